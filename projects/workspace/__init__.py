"""A project's files: a git repository whose objects are rows. A state of them is a tree's id."""
