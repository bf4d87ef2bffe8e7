"""What model calls cost: the price of one, and the bill for many."""
