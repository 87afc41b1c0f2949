"""Drawing, onto any Surface."""

from .camera import Camera
from .renderer import Renderer, render_plugin

__all__ = ["Camera", "Renderer", "render_plugin"]
