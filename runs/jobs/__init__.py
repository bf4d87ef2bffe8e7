"""The worker: one Procrastinate job for each stretch of a run, and the watch over lost ones."""
