"""Stress in pieces that have no anchor."""

from .loose_stress import LooseStress as LooseStress
