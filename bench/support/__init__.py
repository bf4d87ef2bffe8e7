"""The parts that the measurements are made of."""
