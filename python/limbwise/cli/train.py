"""Learn from your own examples."""

from limbwise.cli import train_form, train_gestures

COMMANDS = {"form": train_form, "gestures": train_gestures}
