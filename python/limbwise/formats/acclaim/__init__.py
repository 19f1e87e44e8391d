"""Acclaim's skeletons and motions."""
