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
    """`MODULE` or `FILE.py`, and perhaps `:FUNCTION`. Raises `ShardkitError`."""
    source, _, name = spec.rpartition(":")
    if not (source and name.isidentifier()):
        source, name = spec, ""
    with _blaming(spec):
        module = _import(source)
    function = _function(module, name, spec)

    def plugin(app: Any) -> None:
        with _blaming(spec):
            function(app)

    plugin.__module__ = module.__name__  # so that its file is known to be an input
    return plugin


def _import(source: str) -> ModuleType:
    folder = Path.cwd()
    if source.endswith(".py") or "/" in source or os.sep in source:
        if not Path(source).is_file():
            raise ShardkitError("there is no such file")
        folder, source = Path(source).absolute().parent, Path(source).stem
    if str(folder) not in sys.path:
        sys.path.insert(0, str(folder))
    return importlib.import_module(source)


def _function(module: ModuleType, name: str, spec: str) -> Any:
    own = [
        key
        for key, value in vars(module).items()
        if callable(value) and getattr(value, "__module__", None) == module.__name__
    ]
    named = [key for key in own if key.endswith("_plugin")]
    wanted = name or ("plugin" if hasattr(module, "plugin") or len(named) != 1 else named[0])
    if not callable(getattr(module, wanted, None)):
        advice = (
            suggest(name, own) if name else "; write one that takes the app, or MODULE:FUNCTION"
        )
        raise ShardkitError(f"--plugin {spec}: it has no function named '{wanted}'{advice}")
    return getattr(module, wanted)


@contextlib.contextmanager
def _blaming(spec: str) -> Iterator[None]:
    try:
        yield
    except Exception as error:
        frames = traceback.extract_tb(error.__traceback__)
        ours = (str(Path(__file__).parents[1]), str(Path(importlib.__file__).parent), "<")
        theirs = [frame for frame in frames if not frame.filename.startswith(ours)]
        place = f"{theirs[0].filename}:{theirs[0].lineno}: " if theirs else ""
        kind = "" if isinstance(error, ShardkitError) else f"{type(error).__name__}: "
        raise ShardkitError(f"{place}--plugin {spec}: {kind}{error}") from None
