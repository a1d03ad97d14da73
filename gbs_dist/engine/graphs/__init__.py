"""The graph whose vertices are the tests."""
