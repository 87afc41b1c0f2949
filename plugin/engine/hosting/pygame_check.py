"""pygame and pygame-ce install into one folder, and the later one breaks the earlier in silence."""

import functools
import warnings
from importlib import metadata


@functools.cache
def _both_are_installed() -> bool:
    try:
        return bool(metadata.version("pygame") and metadata.version("pygame-ce"))
    except metadata.PackageNotFoundError:
        return False


def warn_of_two_pygames() -> None:
    """Warns if pygame and pygame-ce are both installed, and says how to repair that."""
    if _both_are_installed():
        warnings.warn(
            "pygame and pygame-ce are both installed, and have overwritten each other. To keep "
            "pygame-ce: pip uninstall -y pygame && pip install --force-reinstall pygame-ce",
            RuntimeWarning,
            stacklevel=3,
        )
