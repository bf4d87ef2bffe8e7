"""The REST door's shared parts, and its views of what lasts. Views only call operations."""
