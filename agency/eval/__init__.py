"""`agency eval`: the same cases for the team and for a single role, judged by hidden checks."""
