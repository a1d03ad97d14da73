"""What every kind of job shares: its cells, its journal and its folder."""
