"""The `shardkit` command."""

from .main import main

__all__ = ["main"]
