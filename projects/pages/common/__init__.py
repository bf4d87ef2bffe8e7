"""What pages are built from, here and in `runs`."""
