"""What to shard, and how the answers become results."""
