"""The `follower` component."""

from dataclasses import dataclass


@dataclass
class Follower:
    """Marks a body that stands for a Rect of the game's, and so is in no other Rect's way."""
