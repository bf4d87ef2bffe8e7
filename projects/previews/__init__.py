"""A tree of files, served as a web site."""
