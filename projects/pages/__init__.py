"""The pages that show no run, a module for each subject."""
