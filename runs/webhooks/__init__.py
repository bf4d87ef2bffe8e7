"""Webhooks: queued with their event, and sent by the worker as Standard Webhooks specifies."""
