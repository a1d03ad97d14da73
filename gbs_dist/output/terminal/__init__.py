"""What each command shows to a person at a terminal."""
