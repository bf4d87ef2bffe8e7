"""What the commands share: their base class, following a run, and showing its result."""
