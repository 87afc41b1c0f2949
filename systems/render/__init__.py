"""Drawing, onto any Surface."""

from .debug import Overlay
from .frame import Camera
from .renderer import Renderer, render_plugin

__all__ = ["Camera", "Overlay", "Renderer", "render_plugin"]
