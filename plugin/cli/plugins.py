"""`--plugin`: the one way in which the command line runs a game's own code."""

import contextlib
import importlib
import os
import sys
import traceback
from collections.abc import Callable, Iterator
from pathlib import Path
from types import ModuleType
from typing import Any

from ..psr import ShardkitError
from ..psr.errors import suggest


def load_plugin(spec: str) -> Callable[[Any], object]:
    """Returns the plugin that `MODULE` or `FILE.py`, with an optional `:FUNCTION`, names.

    Raises `ShardkitError` if it cannot be imported or has no such function.
    """
    source, _, name = spec.rpartition(":")
    if not (source and name.isidentifier()):
        source = spec
        name = ""
    with _blame_plugin(spec):
        module = _import(source)
    function = _find_function(module, name, spec)

    def plugin(app: Any) -> None:
        with _blame_plugin(spec):
            function(app)

    plugin.__module__ = module.__name__  # so that its file is known to be an input
    return plugin


def _import(source: str) -> ModuleType:
    """Imports a module by its name or by the path of its file."""
    folder = Path.cwd()
    if source.endswith(".py") or "/" in source or os.sep in source:
        if not Path(source).is_file():
            raise ShardkitError("there is no such file")
        folder = Path(source).absolute().parent
        source = Path(source).stem
    if str(folder) not in sys.path:
        sys.path.insert(0, str(folder))
    return importlib.import_module(source)


def _find_function(module: ModuleType, name: str, spec: str) -> Any:
    """Returns the named function, or else `plugin`, or else the module's only `*_plugin`."""
    defined = [
        key
        for key, value in vars(module).items()
        if callable(value) and getattr(value, "__module__", None) == module.__name__
    ]
    candidates = [key for key in defined if key.endswith("_plugin")]
    if name:
        wanted = name
    elif len(candidates) == 1 and not hasattr(module, "plugin"):
        wanted = candidates[0]
    else:
        wanted = "plugin"
    if not callable(getattr(module, wanted, None)):
        advice = (
            suggest(name, defined) if name else "; write one that takes the app, or MODULE:FUNCTION"
        )
        raise ShardkitError(f"--plugin {spec}: it has no function named '{wanted}'{advice}")
    return getattr(module, wanted)


@contextlib.contextmanager
def _blame_plugin(spec: str) -> Iterator[None]:
    """Turns any exception into a `ShardkitError` that names the plugin's file and line."""
    try:
        yield
    except Exception as error:
        frames = traceback.extract_tb(error.__traceback__)
        library_paths = (str(Path(__file__).parents[1]), str(Path(importlib.__file__).parent), "<")
        game_frames = [frame for frame in frames if not frame.filename.startswith(library_paths)]
        place = f"{game_frames[0].filename}:{game_frames[0].lineno}: " if game_frames else ""
        kind = "" if isinstance(error, ShardkitError) else f"{type(error).__name__}: "
        raise ShardkitError(f"{place}--plugin {spec}: {kind}{error}") from None
