"""The REST door's views of what lasts, a module for each subject. They only call operations."""
