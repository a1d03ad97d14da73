"""A census measures every problem of a small size."""
