"""Drawing, onto any Surface."""

from .camera import Camera
from .overlays import Overlay
from .renderer import Renderer, render_plugin

__all__ = ["Camera", "Overlay", "Renderer", "render_plugin"]
