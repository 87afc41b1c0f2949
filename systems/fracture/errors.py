"""The errors that the toolkit raises."""

from ...psr import ShardkitError


class FractureError(ShardkitError, ValueError):
    """A structure, some damage or a call broke the toolkit's rules. Nothing has changed."""


class ReleasedError(FractureError):
    """An asset, family, actor, joint or group was used after it was released or split."""
