"""Makes a breakable prefab of an image that has been dropped on the window."""

import filecmp
import shutil
from pathlib import Path
from typing import Any

import pygame

from ..psr import ShardkitError
from ..psr.errors import reason_of
from ..psr.files import relative_to, tidy
from .entities import free_name
from .level import Level

_LARGEST = 400
"""An image is scaled down to this many pixels."""


def add_image_prefab(level: Level, image: Path, taken: set[str]) -> str:
    """Adds a prefab, and returns its name. An image from elsewhere is copied beside the scene."""
    main = level.files.path
    with level.editing() as writer:
        try:
            longest = max(pygame.image.load(image).get_size())
            kept = _within(main.parent, tidy(image))
        except (pygame.error, OSError) as error:
            reason = reason_of(error) if isinstance(error, OSError) else error
            raise ShardkitError(f"{image.name} cannot be taken as an image: {reason}") from None
        sprite: dict[str, Any] = {"image": relative_to(main.parent, kept)}
        scale = min(_LARGEST / longest, 1) / level.engine.physics.pixels_per_unit
        if scale != 1:
            sprite["scale"] = float(f"{scale:.3g}")
        wanted = "".join(letter if letter.isalnum() else "_" for letter in image.stem)
        name = free_name(wanted, {*level.engine.prefabs, *taken})
        changes = writer.changes
        if not changes.has(("prefabs",), main):
            keys = list(changes.get((), main))
            before = keys[: keys.index("entities")] if "entities" in keys else keys
            changes.insert(("prefabs",), {}, before[-1] if before else None, main)
        prefab = {"sprite": sprite, "destructible": {"material": "stone", "chunks": 24}}
        changes.put(("prefabs", name), prefab, main)
    return name


def _within(folder: Path, image: Path) -> Path:
    """Returns an image's path in a folder, where it is copied if need be, never over another."""
    if image.is_relative_to(folder):
        return image
    target = folder / image.name
    taken: set[str] = set()
    while target.exists() and not filecmp.cmp(image, target, shallow=False):
        taken.add(target.stem)
        target = target.with_stem(free_name(image.stem, taken))
    if not target.exists():
        shutil.copyfile(image, target)
    return target
