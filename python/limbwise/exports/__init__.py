"""Motions in other programs' formats. docs/exporting.md describes each."""
