"""Work going in and out: git's wire format on both sides, archives and patches."""
