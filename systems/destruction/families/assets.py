"""Builds the asset that a destructible describes, once for all that describe the same."""

import dataclasses
import weakref
from collections import OrderedDict
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
import shapely

from ....ecs import Draft
from ....psr import Plain, SceneError
from ....psr.errors import suggest
from ....psr.files import tidy
from ...fracture import Asset, FractureError, Pattern, Recipe
from ...fracture.authoring import follow_recipe
from ...geometry import Geometry, GeometryError
from ...images import Images, Sprite, label_cells
from ...physics import JointType, Shape, outline_of
from ..model import Destructible
from .colliders import fused

_KEPT = 256
"""Assets that are remembered after their last instance, so that the next spawn is quick."""


class Assets:
    def __init__(self, images: Images) -> None:
        self.saves: dict[Path, int] = {}
        """How often each file has been saved while the game ran."""
        self._images = images
        self._built: OrderedDict[tuple[Any, ...], tuple[Asset, Geometry]] = OrderedDict()
        self._by_id: weakref.WeakValueDictionary[str, Asset] = weakref.WeakValueDictionary()

    def build(self, draft: Draft, own: Destructible, y_up: bool) -> tuple[Asset, Geometry]:
        """The asset and its outline. Raises `SceneError`, `GeometryError` or `FractureError`."""
        if own.asset is not None:
            key: tuple[Any, ...] = (tidy(draft.root / own.asset),)
            if key not in self._built:
                self._remember(key, *_loaded(key[0]))
            return self._built[key]
        outline = outline_of(draft.get(Shape), draft.get(Sprite), self._images, draft.root, y_up)
        if outline is None:
            raise SceneError("a destructible needs a shape, or a sprite with an image")
        if own.pattern is Pattern.CUTOUT and own.labels is None:
            raise SceneError.at(None, "cutout needs `labels`, an image of the chunks", "pattern")
        self._images.load(own.labels, draft.root, "labels")
        labels = None if own.labels is None else self._images.pixels(own.labels, draft.root)
        sprite = draft.get(Sprite) or Sprite()
        placing = labels and (
            labels,
            self._images.key(sprite, draft.root) if sprite.image else None,
        )
        recipe = tuple(getattr(own, field.name) for field in dataclasses.fields(Recipe))
        key = (outline, recipe, placing, y_up, draft.settings.seed)
        if key not in self._built:
            cells = labels and self._cells(draft, labels.rgba, outline, sprite, y_up)
            self._remember(
                key, follow_recipe(outline, own, cells, y_up, draft.settings.seed), outline
            )
        self._built.move_to_end(key)
        return self._built[key]

    def _cells(self, draft: Draft, rgba: Any, outline: Geometry, sprite: Sprite, y_up: bool) -> Any:
        """Over the sprite's image if there is one, so that labels can be painted on a copy."""
        low, high = np.reshape(outline.bounds, (2, 2))
        size, middle = high - low, (low + high) / 2
        if sprite.image is not None:
            size = np.multiply(self._images.rgba(sprite, draft.root).shape[1::-1], sprite.scale_xy)
            middle = np.zeros(2)
        signs = (-1 if sprite.flip_x else 1, -1 if sprite.flip_y != y_up else 1)
        try:
            cells = label_cells(rgba, 1.0)
        except GeometryError as error:
            raise SceneError.at(None, str(error), "labels") from None
        return shapely.transform(cells, lambda xy: xy * size * signs / rgba.shape[1::-1] + middle)

    def _remember(self, key: tuple[Any, ...], asset: Asset, outline: Geometry) -> None:
        self._built[key] = (self._by_id.setdefault(asset.id, asset), outline)
        if len(self._built) > _KEPT:
            self._built.popitem(last=False)

    def refresh(self, path: Path) -> Callable[[], None]:
        self.saves[path] = self.saves.get(path, 0) + 1
        self._built.pop((path,), None)
        return lambda: self.saves.update({path: self.saves[path] - 1})

    def restored(self, asset_id: str, data: Plain) -> Asset:
        asset = self._by_id.get(asset_id) or Asset.from_data(data)
        return self._by_id.setdefault(asset.id, asset)


def check_joint_types(asset: Asset) -> None:
    """The toolkit takes any word for one."""
    for index, joint in enumerate(asset.joints):
        if joint.type not in list(JointType):
            hint = suggest(joint.type, JointType)
            raise FractureError(f"joint {index} has the unknown type {joint.type!r}{hint}")


def _loaded(path: Any) -> tuple[Asset, Geometry]:
    try:
        asset = Asset.load(path)
        check_joint_types(asset)
    except FractureError as error:
        raise SceneError.at(None, str(error), "asset") from None
    return asset, fused(asset.structure, np.flatnonzero(asset.chunks.support))
