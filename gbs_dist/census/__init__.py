"""What a census covers, what it has counted, and what follows from that. Loads no kernel."""
