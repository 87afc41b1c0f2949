"""The game's colours. `assets/scenes/kit.yaml` keeps to them too."""

INK, SLATE, MIST, PAPER = "#1f2233", "#383d57", "#a9aec8", "#f6ecd9"
GOLD, TEAL, RED = "#f2b84b", "#5fd0c6", "#e8645a"
SKY = ("#2e3a62", "#6b5583", "#c9787a", "#f6c88f")
SUN = "#fde9bd"
RIDGES = ("#b87f83", "#93697f", "#6f5573")
