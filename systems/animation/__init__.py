"""Sprites that go through the frames of a sheet."""

from .component import Animation as Animation, Clip as Clip
from .plugin import animation_plugin as animation_plugin
