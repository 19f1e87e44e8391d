"""Putting files into a library."""
