"""The demo: a small siege game. It uses public names only, as any game would."""

from .cinema import watch as watch
from .game import play as play
from .stage import (
    WINDOW_SIZE as WINDOW_SIZE,
    draw_backdrop as draw_backdrop,
    frame_scene as frame_scene,
)
