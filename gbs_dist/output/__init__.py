"""Results as people and programs read them: on a terminal, and in files."""
