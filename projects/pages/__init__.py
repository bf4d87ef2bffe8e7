"""The pages of a project that show no run, and what all pages share."""
