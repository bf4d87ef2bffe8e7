"""Each page that shows a run."""
