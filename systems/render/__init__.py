"""Draws a world onto any Surface. Start with `renderer.py`."""

from .camera import Camera as Camera
from .components import Bar as Bar, ShakeEvent as ShakeEvent, Text as Text
from .overlays import Overlay as Overlay
from .renderer import (
    Renderer as Renderer,
    frame_of_groups as frame_of_groups,
    note_last_tick as note_last_tick,
    render_plugin as render_plugin,
    scene_camera as scene_camera,
    show_new_things as show_new_things,
)
from .view import newest_camera as newest_camera
