"""Draws a world onto any Surface. Start with `renderer.py`."""

from .components import Bar as Bar, ShakeEvent as ShakeEvent, Text as Text
from .debug import Overlay as Overlay
from .frame import Camera as Camera, newest_camera as newest_camera
from .renderer import (
    Renderer as Renderer,
    render_plugin as render_plugin,
    scene_camera as scene_camera,
)
