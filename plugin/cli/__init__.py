"""The `shardkit` command."""

from .main import main as main
