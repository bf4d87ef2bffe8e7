"""What the API's views are built from, here and in `runs`."""
