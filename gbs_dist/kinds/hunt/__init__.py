"""A hunt searches for the tables on which GBS does worst."""
