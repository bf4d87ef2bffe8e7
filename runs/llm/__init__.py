"""Talking to models. No other package imports `aiohttp`."""
