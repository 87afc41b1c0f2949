"""Colours, images and the `sprite` component. It needs pygame, but no display."""

from .color import Color
from .library import Images, label_cells, load_pixels, solid_mask
from .pixels import Image, Pixels
from .plugin import images_plugin
from .sprite import Sprite

__all__ = [
    "Color",
    "Image",
    "Images",
    "Pixels",
    "Sprite",
    "images_plugin",
    "label_cells",
    "load_pixels",
    "solid_mask",
]
