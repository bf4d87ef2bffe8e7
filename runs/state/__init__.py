"""What is stored of a run, as operations and workers both read and change it."""
