"""The REST door to runs. See `projects.api` for the parts that all views share."""
