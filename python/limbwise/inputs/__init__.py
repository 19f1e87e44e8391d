"""Whatever a user may name as a recording: finding it, loading it and noticing that it changed."""
