"""The types of the dicts that `spawn` takes, such as `ShapeFields`, for a game's annotations.

A type checker reads them from `keywords.pyi`, which is generated. The engine never imports this
module. It is here so that a game can import those names while it runs, too.
"""

from typing import Any


def __getattr__(name: str) -> Any:
    """Returns `Any` in place of each type that only the stub defines."""
    if not name[:1].isupper():
        raise AttributeError(f"module '{__name__}' has no attribute '{name}'")
    return Any
