"""TRC marker files."""
