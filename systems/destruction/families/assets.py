"""Builds the asset that a destructible describes, once for all that describe the same."""

import dataclasses
import functools
import weakref
from collections import OrderedDict
from collections.abc import Callable
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import shapely

from ....ecs import Settings
from ....psr import Plain, SceneError
from ....psr.errors import suggest
from ....psr.files import tidy
from ...fracture import Asset, FractureError, Pattern, Recipe
from ...fracture.authoring import follow_recipe
from ...geometry import Geometry, GeometryError
from ...images import Color, Images, Pixels, Sprite, label_cells
from ...physics import JointType, Shape, outline_of
from ..model import Destructible, MaterialMap
from .colliders import united_chunks
from .material_maps import painted_outline, painted_regions

_KEPT = 256
"""This many assets are remembered after their last instance, so that the next spawn is quick."""
_KEPT_CHUNKS = 100_000
"""Those may have this many chunks between them, besides the newest one's."""


class Looks(NamedTuple):
    """What an asset is built from, besides the destructible's own fields."""

    shape: Shape | None
    sprite: Sprite | None
    root: Path
    """Files are found from this folder."""
    settings: Settings
    y_up: bool


class BuiltAsset(NamedTuple):
    """An asset, and the outline of all its chunks."""

    asset: Asset
    outline: Geometry


class Assets:
    """Builds and loads assets, and keeps the latest ones."""

    def __init__(self, images: Images) -> None:
        self.saves: dict[Path, int] = {}
        """It counts how often each file has been saved while the game ran."""
        self._images = images
        self._built: OrderedDict[tuple[Any, ...], BuiltAsset] = OrderedDict()
        self._by_id: weakref.WeakValueDictionary[str, Asset] = weakref.WeakValueDictionary()

    def build(self, destructible: Destructible, looks: Looks) -> BuiltAsset:
        """Returns a destructible's asset. Raises `SceneError`, `GeometryError`, `FractureError`."""
        if destructible.asset is not None:
            return self._load(tidy(looks.root / destructible.asset))
        material_map = destructible.material_map
        colors = self._pixels(material_map and material_map.image, looks, "material_map")
        given_outline = outline_of(looks.shape, looks.sprite, self._images, looks.root, looks.y_up)
        outline = given_outline
        if outline is None and material_map and colors:
            traced = _traced_map(colors, material_map.empty, tuple(material_map.colors.items()))
            outline = shapely.transform(traced, lambda points: points * _scale(looks))
        if outline is None:
            raise SceneError("a destructible needs a shape, or a sprite with an image")
        if destructible.pattern is Pattern.CUTOUT and destructible.labels is None:
            raise SceneError.at(None, "cutout needs `labels`, an image of the chunks", "pattern")
        labels = self._pixels(destructible.labels, looks, "labels")
        recipe = tuple(getattr(destructible, field.name) for field in dataclasses.fields(Recipe))
        images_key = self._images_key(labels, colors, material_map, looks)
        key = outline, recipe, images_key, looks.y_up, looks.settings.seed
        if key not in self._built:
            place = functools.partial(self._placed, looks, given_outline)
            cells = place(labels, _cells(labels)) if labels else None
            regions = []
            if material_map and colors:
                painted = painted_regions(material_map, colors.rgba)
                regions = [(name, place(colors, area)) for name, area in painted]
            seed = looks.settings.seed
            asset = follow_recipe(outline, destructible, cells, looks.y_up, seed, regions)
            self._remember(key, asset, outline)
        self._built.move_to_end(key)
        return self._built[key]

    def _load(self, path: Path) -> BuiltAsset:
        if (path,) not in self._built:
            try:
                asset = Asset.load(path)
                check_joint_types(asset)
            except FractureError as error:
                raise SceneError.at(None, str(error), "asset") from None
            outline = united_chunks(asset.structure, np.flatnonzero(asset.chunks.support))
            self._remember((path,), asset, outline)
        return self._built[path,]

    def _pixels(self, image: Any, looks: Looks, field: str) -> Pixels | None:
        """Returns the pixels of an optional image. A bad file is an error at its field."""
        self._images.load(image, looks.root, field)
        return None if image is None else self._images.pixels(image, looks.root)

    def _images_key(
        self,
        labels: Pixels | None,
        colors: Pixels | None,
        material_map: MaterialMap | None,
        looks: Looks,
    ) -> object:
        """Returns a value that is equal wherever labels and a material map give the same areas."""
        if not (labels or colors):
            return None
        sprite = looks.sprite or Sprite()
        legend = (material_map.empty, *material_map.colors.items()) if material_map else None
        picture = self._images.key(sprite, looks.root) if sprite.image else None
        return labels, colors, legend, sprite.flip_x, sprite.flip_y, picture

    def _placed(self, looks: Looks, outline: Geometry | None, image: Pixels, shapes: Any) -> Any:
        """Stretches shapes from an image's pixels over the sprite's image, or else the outline."""
        size = np.array(image.rgba.shape[1::-1])
        scale = _scale(looks)
        middle = np.zeros(2)
        if looks.sprite is not None and looks.sprite.image is not None:
            scale = scale * self._images.rgba(looks.sprite, looks.root).shape[1::-1] / size
        elif outline is not None:
            low, high = np.reshape(outline.bounds, (2, 2))
            scale = np.sign(scale) * (high - low) / size
            middle = (low + high) / 2
        return shapely.transform(shapes, lambda points: points * scale + middle)

    def _remember(self, key: tuple[Any, ...], asset: Asset, outline: Geometry) -> None:
        chunks = sum(len(kept.asset.chunks) for kept in self._built.values())
        while len(self._built) >= _KEPT or chunks > _KEPT_CHUNKS:
            _, oldest = self._built.popitem(last=False)
            chunks -= len(oldest.asset.chunks)
        self._built[key] = BuiltAsset(self._by_id.setdefault(asset.id, asset), outline)

    def refresh(self, path: Path) -> Callable[[], None]:
        """Forgets what a file held before it was saved, and returns the function that undoes it."""
        self.saves[path] = self.saves.get(path, 0) + 1
        self._built.pop((path,), None)
        return lambda: self.saves.update({path: self.saves[path] - 1})

    def restored(self, asset_id: str, data: Plain) -> Asset:
        """Returns the asset of some saved data, and reuses a living one that has the same id."""
        asset = self._by_id.get(asset_id) or Asset.from_data(data)
        return self._by_id.setdefault(asset.id, asset)


def _scale(looks: Looks) -> Any:
    """Returns the size of one of the sprite's pixels in the entity's frame, with its flips."""
    sprite = looks.sprite or Sprite()
    signs = (-1 if sprite.flip_x else 1, -1 if sprite.flip_y != looks.y_up else 1)
    return np.multiply(sprite.scale_xy, signs)


def _cells(labels: Pixels) -> Any:
    try:
        return label_cells(labels.rgba, 1.0)
    except GeometryError as error:
        raise SceneError.at(None, str(error), "labels") from None


@functools.lru_cache(maxsize=8)
def _traced_map(image: Pixels, empty: Color | None, colors: tuple[Any, ...]) -> Geometry:
    return painted_outline(MaterialMap(image, dict(colors), empty), image.rgba)


def check_joint_types(asset: Asset) -> None:
    """Raises `FractureError` for a joint that the physics lacks. The toolkit takes any word."""
    for index, joint in enumerate(asset.joints):
        if joint.type not in list(JointType):
            hint = suggest(joint.type, JointType)
            raise FractureError(f"joint {index} has the unknown type {joint.type!r}{hint}")
