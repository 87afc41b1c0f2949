"""Why a message, or a call, was refused."""

import contextlib
from collections.abc import Iterator
from typing import Literal

from ...ecs.state import describe
from ...psr import ShardkitError
from ...psr.errors import printable

Reason = Literal[
    "malformed", "oversized", "repeated", "out_of_order", "version", "ungranted", "misuse"
]


class MirrorError(ShardkitError):
    """Nothing has changed. `reason` names the cause in one word."""

    def __init__(self, reason: Reason, message: str) -> None:
        super().__init__(reason, message)
        self.reason = reason

    def __str__(self) -> str:
        return printable(f"{self.reason.replace('_', ' ')}: {self.args[1]}")


@contextlib.contextmanager
def refusing_malformed() -> Iterator[None]:
    try:
        yield
    except MirrorError:
        raise
    except Exception as error:  # from whichever code was handed the data
        raise MirrorError("malformed", describe(error)) from error
