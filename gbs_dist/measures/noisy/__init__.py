"""GBS against an oracle that errs. Its figures follow from worst_max, with no search."""
