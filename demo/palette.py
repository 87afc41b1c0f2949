"""The game's colours. `assets/scenes/kit.yaml` keeps to them too."""

INK = "#1f2233"
SLATE = "#383d57"
MIST = "#a9aec8"
PAPER = "#f6ecd9"
GOLD = "#f2b84b"
TEAL = "#5fd0c6"
RED = "#e8645a"
HOVERED = "#50567a"
SUN = "#fde9bd"
SKY = ("#2e3a62", "#6b5583", "#c9787a", "#f6c88f")
"""The sky's colours, from the top down."""
RIDGES = ("#b87f83", "#93697f", "#6f5573")
"""The colours of the hills, from the farthest to the nearest."""
