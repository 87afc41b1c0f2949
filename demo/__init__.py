"""The demo: a small siege game. It uses public names only, as any game would."""

from .cinema import watch
from .game import play
from .stage import WINDOW_SIZE, draw_backdrop, frame_scene

__all__ = ["WINDOW_SIZE", "draw_backdrop", "frame_scene", "play", "watch"]
