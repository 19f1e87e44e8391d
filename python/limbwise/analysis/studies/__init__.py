"""Many recordings of many people: from a folder or a manifest to tables and pages of progress."""
