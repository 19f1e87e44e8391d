"""The colours of a body's left, right and trunk, in every picture and page."""

BLUE, ORANGE, GREY = "#1768b5", "#c4500a", "#566373"
ON_PAPER = {"left": BLUE, "right": ORANGE, "trunk": GREY}
#: Brighter, to stand out from clothes.
ON_FOOTAGE = {"left": "#3ca0ff", "right": "#ff8728", "trunk": "#f5f5f5"}
