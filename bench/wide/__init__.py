"""What each page, API call, git operation and command costs, in a small and a large project."""
