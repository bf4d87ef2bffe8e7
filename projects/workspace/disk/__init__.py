"""The folder that a command runs in. Nothing else in a workspace touches a disk."""
