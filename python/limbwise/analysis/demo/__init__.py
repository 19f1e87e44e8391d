"""The demo: film a figure whose motion is known, analyse the film, and compare."""
