"""The rules of a run, as pure values and functions: no Django and no I/O."""
