"""What the toolkit raises."""

from ...psr import ShardkitError


class FractureError(ShardkitError, ValueError):
    """A structure, a damage or a call that breaks the toolkit's rules. Nothing has changed."""


class ReleasedError(FractureError):
    """An asset, family, actor, joint or group was used after it was released or split."""
