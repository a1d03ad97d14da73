"""Compiled kernels, one technique a file. No I/O and no Ray."""
