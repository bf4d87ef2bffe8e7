"""One run's page, what is pushed to it, and what it opens on demand."""
