"""Learn from your own examples."""

from limbwise.cli import train_exercise, train_form, train_gestures

COMMANDS = {"exercise": train_exercise, "form": train_form, "gestures": train_gestures}
