"""What people do to runs. See `projects.operations` for the rules that operations follow."""
