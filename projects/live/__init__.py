"""News that passes between processes at once, through Postgres's LISTEN and NOTIFY."""
