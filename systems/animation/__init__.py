"""Takes sprites through the frames of a sheet."""

from .clips import Clip as Clip, Frame as Frame
from .component import Animation as Animation
from .plugin import animation_plugin as animation_plugin
