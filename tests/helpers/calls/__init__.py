"""A small valid call of everything that Python can call, for the tests of embedding."""
