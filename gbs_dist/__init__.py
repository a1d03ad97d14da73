"""Exactly how bad Generalized Binary Search can get, over every hypothesis and every tie-break."""

import lazy_loader

__version__ = "0.2.0"

# The names are in __init__.pyi. Each loads on first use, so that a command which searches nothing
# never imports numba.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
