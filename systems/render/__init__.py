"""Drawing, onto any Surface."""

from .debug import Overlay as Overlay
from .frame import Camera as Camera
from .renderer import Renderer as Renderer, render_plugin as render_plugin
