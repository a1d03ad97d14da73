"""Recognising tables that are the same but for the order of their rows and tests."""
