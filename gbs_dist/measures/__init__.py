"""One module a measure: from a Problem to Bounds and their witnesses."""
