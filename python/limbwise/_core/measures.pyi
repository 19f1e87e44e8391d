"""Counting, gait and comparing."""
