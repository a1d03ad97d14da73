"""Spreads cells and shards over workers, and keeps the journal. No mathematics."""
