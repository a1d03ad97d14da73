"""A grid measures every combination of a family's parameters, or some tables."""
