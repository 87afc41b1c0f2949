"""Bodies that walk: they stay upright, keep to the ground, and do not sink into walls."""

from .character import Character as Character, Stance as Stance
from .keeper import Characters as Characters
