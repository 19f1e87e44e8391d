"""Naming movements from a library, in a recording or as they happen."""
