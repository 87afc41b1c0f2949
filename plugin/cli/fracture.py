"""`shardkit fracture`: breaks an image into an asset, and shows the result."""

import argparse
from pathlib import Path
from typing import Any

import numpy as np

from ..engine import Engine
from ..psr import SceneError
from ..systems.fracture import WORLD
from ..systems.images import Images, Sprite
from ..systems.render.asset_preview import draw_asset
from .outputs import refuse_overwriting, save_picture

_RECIPE = ("pattern", "chunks", "seed", "anchor", "levels", "clusters", "angle", "labels")
"""The options that are passed on as fields of `destructible`."""


def run(arguments: argparse.Namespace) -> int:
    """Breaks the image, writes what was asked for, and returns the exit status.

    It goes through an engine, so that the asset is the very one that a scene would get.
    """
    options = vars(arguments)
    recipe: Any = {name: options[name] for name in _RECIPE if options[name] is not None}
    refuse_overwriting(arguments, ("preview", "save"), [arguments.image, arguments.labels])
    if arguments.labels is not None:
        recipe.setdefault("pattern", "cutout")
    with Engine() as engine:
        try:
            entity = engine.spawn(
                sprite={"image": arguments.image, "color_key": arguments.color_key},
                shape={"tolerance": arguments.tolerance},
                destructible=recipe,
            )
        except SceneError as error:
            raise _blame_options(error, arguments.image) from None
        asset = engine.destruction.family(entity).asset
        rgba = engine.service(Images).rgba(engine.component(entity, Sprite), engine.root)
    if arguments.preview:
        save_picture(draw_asset(asset, rgba), arguments.preview)
    if arguments.save:
        asset.save(arguments.save)
    support = np.count_nonzero(asset.chunks.support)
    anchors = np.count_nonzero(asset.bonds.b == WORLD)
    below = f" ({len(asset.chunks) - support} more below them)" if arguments.levels else ""
    print(
        f"{support} chunks{below}, {len(asset.bonds) - anchors} bonds, {anchors} anchors",
        file=arguments.output,
    )
    return 0


def _blame_options(error: SceneError, image: Path) -> SceneError:
    """Returns the error reworded to name the command's options, and not a scene's fields."""
    options = (*_RECIPE, "tolerance", "color_key")
    lines = []
    for problem in error.problems:
        field = next((key for key in problem.path if key in options), None)
        culprit = "--" + field.replace("_", "-") if field else image
        lines.append(f"{culprit}: {problem.message}")
    return SceneError(*lines)
