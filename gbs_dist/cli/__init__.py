"""The gbs-dist command: thin layers over the public API."""
