"""Carrying one envelope to its result. Start at `dispatch`, and go on to `role_loop`."""
