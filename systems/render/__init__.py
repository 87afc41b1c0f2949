"""Drawing, onto any Surface."""

from .asset_preview import draw_asset
from .camera import Camera
from .renderer import Renderer, render_plugin

__all__ = ["Camera", "Renderer", "draw_asset", "render_plugin"]
