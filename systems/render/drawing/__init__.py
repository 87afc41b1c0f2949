"""Puts art, joints, particles and text on a Surface, or in a host's sprite group.

Start with `draw_list.py`, which turns the entities' art into blits.
"""

from .animated_tile_list import AnimatedTileList as AnimatedTileList
from .draw_list import BackWallList as BackWallList, DrawList as DrawList
from .hud_finder import HudFinder as HudFinder
from .hud_painter import HudPainter as HudPainter, Job as Job
from .joint_painter import (
    draw_joint as draw_joint,
    drawn_joints as drawn_joints,
    ends_on_screen as ends_on_screen,
)
from .particle_painter import ParticlePainter as ParticlePainter
from .runs import Run as Run
from .shard_list import ShardList as ShardList
from .sprite_sync import SpriteSync as SpriteSync, sprite_maker as sprite_maker
