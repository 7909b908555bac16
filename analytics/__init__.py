"""Pure functions from a `Dataset` to tables."""
