"""Two recordings of one movement, aligned in time: what changed, and whether it is certain."""
