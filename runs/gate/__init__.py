"""The code that decides whether work is accepted."""
