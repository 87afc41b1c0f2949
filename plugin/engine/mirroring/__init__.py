"""One engine simulates, and others show its world. We supply the bytes, and open no socket."""

from .authority import Authority
from .errors import MirrorError
from .mirror import Mirror

__all__ = ["Authority", "Mirror", "MirrorError"]
