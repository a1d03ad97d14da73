"""A user's own claim, as a predicate that is asked about problems."""
