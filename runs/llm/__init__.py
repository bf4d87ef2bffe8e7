"""Talking to models. No other package imports `openai`."""
