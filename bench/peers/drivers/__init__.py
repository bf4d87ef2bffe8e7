"""Each peer's team. These run in the peers' own environments, where Agency is not installed."""
