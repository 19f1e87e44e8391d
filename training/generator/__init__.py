"""Exercises that no capture shows, declared as poses and performed by the articulated body."""
