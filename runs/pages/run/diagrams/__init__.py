"""A run's diagrams. `flow` and `trajectory` lay them out, purely, and `svg` draws them."""
