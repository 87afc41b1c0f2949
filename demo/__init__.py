"""The demo: a small siege game. It uses public names only, as any game would."""

from .game import play as play
from .replay_viewer import watch as watch
from .stage import (
    WINDOW_SIZE as WINDOW_SIZE,
    draw_backdrop as draw_backdrop,
    frame_scene as frame_scene,
)
