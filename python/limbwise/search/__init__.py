"""Libraries of motions, in memory or on disk, and search in them."""
