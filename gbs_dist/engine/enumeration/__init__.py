"""Listing and measuring every small table, for a census."""
