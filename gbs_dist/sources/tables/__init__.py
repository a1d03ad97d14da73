"""From a user's file, array or data frame to a Problem.

A column becomes a test unasked only where it can mean nothing else. Whatever else is seen is a
doubt, and reading stops with all of a file's doubts and the options that settle them.
"""
