"""Motions in other programs' formats. docs/exporting.md describes each.

`reading_back` reads these files as they were written; `limbwise.formats` reads everyone else's.
"""
