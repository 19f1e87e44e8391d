"""What a `Motion` does in a notebook: tables, datasets, descriptions and plots."""
