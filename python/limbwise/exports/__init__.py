"""Motions in other programs' formats, as docs/exporting.md describes. `formats` reads them."""
