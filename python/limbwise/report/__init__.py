"""Pages that work offline. `page` is their shell, and `recording` fills it for `analyze`."""
