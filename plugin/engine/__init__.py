"""`Engine`: an `App` with the stock plugins."""

from .engine import Engine

__all__ = ["Engine"]
