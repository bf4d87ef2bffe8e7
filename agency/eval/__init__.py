"""`agency eval`: the same tasks for the team and for a single role, judged by hidden checks."""
