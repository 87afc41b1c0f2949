"""The `follower` component."""

from dataclasses import dataclass

from ....psr import fixed_fields, param


@fixed_fields
@dataclass
class Follower:
    """Marks a body that stands for a Rect of the game's."""

    solid: bool = param(False, "It stops other Rects in `move_rect`, as a lift must.")
