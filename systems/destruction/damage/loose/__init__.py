"""Stress in pieces that have no anchor."""

from .damaging import LooseStress as LooseStress
