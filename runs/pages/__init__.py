"""The pages that show runs, and those that set up how runs go."""
