"""Colours, images and the `sprite` component. It needs pygame, but no display."""

from .color import COLOR_KIND as COLOR_KIND, Color as Color
from .host_values import (
    corner_of as corner_of,
    is_rect as is_rect,
    pixels_of as pixels_of,
    rect_of as rect_of,
)
from .library import (
    Images as Images,
    RecentValues as RecentValues,
    label_cells as label_cells,
    palette_of as palette_of,
    solid_mask as solid_mask,
)
from .pixels import Image as Image, Pixels as Pixels
from .plugin import images_plugin as images_plugin
from .sprite import Sprite as Sprite
from .tile_image import TileImage as TileImage
