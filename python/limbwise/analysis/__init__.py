"""Whole jobs, from files to results: analysing, comparing and indexing."""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
