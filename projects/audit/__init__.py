"""The audit trail's chain of hashes, and how it is guarded, searched and verified."""
