"""Builds the asset that a destructible describes, once for all that describe the same."""

import dataclasses
import functools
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
from ...images import Color, Images, Pixels, Sprite, label_cells
from ...physics import JointType, Shape, outline_of
from ..model import Destructible, MaterialMap
from .colliders import fused
from .painted_regions import painted_outline, painted_regions

_KEPT = 256
"""Assets that are remembered after their last instance, so that the next spawn is quick."""
_KEPT_CHUNKS = 100_000
"""The most chunks that those may have between them, besides the newest one's."""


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
        key_map, sprite = own.material_map, draft.get(Sprite) or Sprite()
        self._images.load(key_map and key_map.image, draft.root, "material_map")
        colors = key_map and self._images.pixels(key_map.image, draft.root)
        outline = outline_of(draft.get(Shape), draft.get(Sprite), self._images, draft.root, y_up)
        is_traced = outline is None
        if outline is None and key_map and colors:
            outline = _painted_outline(colors, key_map.empty, tuple(key_map.colors.items()))
            outline = shapely.transform(outline, lambda xy: xy * _scale(sprite, y_up))
        if outline is None:
            raise SceneError("a destructible needs a shape, or a sprite with an image")
        if own.pattern is Pattern.CUTOUT and own.labels is None:
            raise SceneError.at(None, "cutout needs `labels`, an image of the chunks", "pattern")
        self._images.load(own.labels, draft.root, "labels")
        labels = None if own.labels is None else self._images.pixels(own.labels, draft.root)
        placing = (labels or colors) and (
            labels,
            colors,
            key_map and (key_map.empty, *key_map.colors.items()),
            sprite.flip_x,
            sprite.flip_y,
            self._images.key(sprite, draft.root) if sprite.image else None,
        )
        recipe = tuple(getattr(own, field.name) for field in dataclasses.fields(Recipe))
        key = (outline, recipe, placing, y_up, draft.settings.seed)
        if key not in self._built:
            place = functools.partial(self._placed, draft, None if is_traced else outline, y_up)
            cells = labels and place(labels, _cells(labels))
            painted = [
                (name, place(colors, area))
                for name, area in (
                    painted_regions(key_map, colors.rgba) if key_map and colors else ()
                )
            ]
            asset = follow_recipe(outline, own, cells, y_up, draft.settings.seed, painted)
            self._remember(key, asset, outline)
        self._built.move_to_end(key)
        return self._built[key]

    def _placed(
        self, draft: Draft, outline: Geometry | None, y_up: bool, image: Any, shapes: Any
    ) -> Any:
        """From an image's pixels. Over the sprite's if there is one, to be painted on a copy."""
        sprite, size = draft.get(Sprite) or Sprite(), np.array(image.rgba.shape[1::-1])
        scale, middle = _scale(sprite, y_up), np.zeros(2)
        if sprite.image is not None:
            scale = scale * self._images.rgba(sprite, draft.root).shape[1::-1] / size
        elif outline is not None:
            low, high = np.reshape(outline.bounds, (2, 2))
            scale, middle = np.sign(scale) * (high - low) / size, (low + high) / 2
        return shapely.transform(shapes, lambda xy: xy * scale + middle)

    def _remember(self, key: tuple[Any, ...], asset: Asset, outline: Geometry) -> None:
        chunks = sum(len(kept.chunks) for kept, _ in self._built.values())
        while len(self._built) >= _KEPT or chunks > _KEPT_CHUNKS:
            _, (oldest, _) = self._built.popitem(last=False)
            chunks -= len(oldest.chunks)
        self._built[key] = (self._by_id.setdefault(asset.id, asset), outline)

    def refresh(self, path: Path) -> Callable[[], None]:
        self.saves[path] = self.saves.get(path, 0) + 1
        self._built.pop((path,), None)
        return lambda: self.saves.update({path: self.saves[path] - 1})

    def restored(self, asset_id: str, data: Plain) -> Asset:
        asset = self._by_id.get(asset_id) or Asset.from_data(data)
        return self._by_id.setdefault(asset.id, asset)


def _scale(sprite: Sprite, y_up: bool) -> Any:
    signs = (-1 if sprite.flip_x else 1, -1 if sprite.flip_y != y_up else 1)
    return np.multiply(sprite.scale_xy, signs)


def _cells(labels: Pixels) -> Any:
    try:
        return label_cells(labels.rgba, 1.0)
    except GeometryError as error:
        raise SceneError.at(None, str(error), "labels") from None


@functools.lru_cache(maxsize=8)
def _painted_outline(image: Pixels, empty: Color | None, colors: tuple[Any, ...]) -> Geometry:
    return painted_outline(MaterialMap(image, dict(colors), empty), image.rgba)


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
