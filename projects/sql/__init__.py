"""Prepared statements, for the few queries that are made at every step. All else is ORM."""
