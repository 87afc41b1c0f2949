"""`Engine.add_tiles`: a game's rows and legend, as the description of one entity."""

import dataclasses
from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ...ecs import LARGEST, App
from ...ecs.app import core_of
from ...ecs.catalog import Catalog, Definitions
from ...ecs.loading import make_expander, read_definitions
from ...ecs.scene import Expander, PrefabReading
from ...psr import Point, Role, SceneError, Vec2, record_of
from ...psr.containers import is_sequence
from ...psr.errors import expected, within
from ...systems.destruction import Destructible, TileGrid, TileKind
from ...systems.destruction.model.tile_grid import CellEntity
from ...systems.images import Images, Sprite, corner_of
from ...systems.physics import Body, Collider, Physics, Shape
from .arguments import sprite_fields

_MOST_CELLS = 4_000_000
_SCRATCH_NAME = "shardkit_cell"
_MERGED = {"sprite", "body", "destructible", "tags"}
"""A kind with any other key has an entity for each of its cells."""


def add_tiles(
    app: App, rows: Any, size: Any, legend: Mapping[Any, Any], topleft: Point, visible: bool
) -> int:
    if not isinstance(legend, Mapping):
        raise SceneError(
            *expected("a mapping from a cell's value to keys", legend).within("legend")
        )
    with within("size"):
        cell = record_of(Shape).parse({"box": size if is_sequence(size) else (size, size)}).box
    grid = TileGrid(cell, app.service(Physics).is_y_up(app.settings))
    cells, kinds = _numbered(rows, list(legend)), list[TileKind]()
    if max(cells.shape) * max(cell) > LARGEST:
        raise SceneError(f"the map reaches beyond {LARGEST:g}")
    children: dict[str, Any] = {}
    bodies: dict[str, str] = {}
    entities: list[CellEntity] = []
    numbers = np.zeros(len(legend) + 1, np.int16)
    for at, (value, written) in enumerate(legend.items(), 1):
        value = value.item() if isinstance(value, np.generic) else value
        with within("legend"), within(str(value)):
            keys = _completed(app, written, cell)
            tried = _tried(app, keys)
            body = tried.get(Body)
            if keys.keys() - {"shape"} <= _MERGED and "shape" not in written and _is_fixed(body):
                holder = body and _holder(body, keys, bodies, children)
                kinds.append(_kind(value, tried, keys, holder))
                numbers[at] = len(kinds)
            else:
                placed = CellEntity(value, keys, is_tile=Destructible in tried)
                for row, column in np.argwhere(cells == at).tolist():
                    children[f"cell_{column}_{row}"] = placed.keys_at(grid, column, row)
                entities.append(dataclasses.replace(placed, keys=_as_plain_data(app, keys)))
    layers = {kind.sprite.layer for kind in kinds if kind.sprite}
    if len(layers) > 1:
        raise SceneError("legend: a map is drawn on one layer; call add_tiles once for each")
    grid.kinds, grid.entities, grid.cells = tuple(kinds), tuple(entities), numbers[cells]
    return app.spawn(
        transform={"position": corner_of(topleft)},
        tile_grid=grid,
        sprite={"layer": min(layers, default=0), "visible": visible},
        children=children,
    )


def _numbered(rows: Any, values: list[Any]) -> NDArray[np.int16]:
    """Each cell's place among `values`, counted from 1, or 0. Short rows are padded."""
    rows = rows.strip("\r\n").splitlines() if isinstance(rows, str) else rows
    rows = list(rows) if isinstance(rows, Iterable) and not isinstance(rows, Mapping) else [None]
    if not all(isinstance(row, str) or is_sequence(row) for row in rows):
        raise SceneError(*expected("a list of strings, or of lists", rows).within("rows"))
    width = max(map(len, rows), default=0)
    if width * len(rows) > _MOST_CELLS or len(values) > 30_000:
        raise SceneError(f"the map is {width} by {len(rows)}; the limit is {_MOST_CELLS:,} cells")
    if rows and all(isinstance(row, str) for row in rows):
        for value in (own for own in values if not isinstance(own, str) or len(own) != 1):
            raise SceneError(f"legend: the rows are strings, so {value!r} is in none of them")
    numbers = {value: at for at, value in enumerate(values, 1)}
    cells = np.zeros((len(rows), width), np.int16)
    for at, row in enumerate(rows):
        try:
            cells[at, : len(row)] = [numbers.get(value, 0) for value in row]
        except TypeError:
            raise SceneError(f"rows: a cell of row {at} is not a character or a number") from None
    texts = {str(value) for value in values}
    for cell in (
        (own for row in rows for own in row if str(own) in texts) if not cells.any() else ()
    ):
        raise SceneError(f"legend: the rows hold {cell!r}, which is of another type than its key")
    return cells


def _completed(app: App, written: Any, cell: Vec2) -> dict[str, Any]:
    """A tile is a static box, and its image fills that. With no keys at all it is solid."""
    if not isinstance(written, Mapping):
        raise expected("the keys of spawn, such as {'sprite': {'image': ...}, 'body': {}}", written)
    keys = dict(written)
    if "prefab" not in keys and (not keys or keys.keys() & {"body", "destructible"}):
        body = keys.get("body") or {}
        keys["body"] = {"type": "static", **body} if isinstance(body, Mapping) else body
        keys.setdefault("shape", {"box": cell})
    sprite = keys.get("sprite")
    if isinstance(sprite, Mapping) and sprite.get("image") is not None:
        with within("sprite"):
            fields = sprite_fields(app, sprite["image"])
            size = app.service(Images).size(record_of(Sprite).parse(sprite), app.root)
        scale = np.divide(cell, np.maximum(size, 1)).tolist()
        keys["sprite"] = fields | {"scale": scale} | dict(sprite) | {"image": fields["image"]}
    return keys


def _tried(app: App, keys: Mapping[str, Any]) -> dict[type, Any]:
    """The components that a spawn would give. Raises `SceneError` as that would."""
    core = core_of(app)
    plan = core.planner.plan()
    with plan.checking():
        expander = Expander(core.current.definitions.sections, core.catalog.alternatives)
        plan.declare(None, keys, None, expander)
        plan.read_declared()
    components = plan.components[plan.new[0].id]
    plan.abandon()
    return components


def _is_fixed(body: Body | None) -> bool:
    return body is None or body.type == "static"


def _holder(
    body: Body, keys: Mapping[str, Any], bodies: dict[str, str], children: dict[str, Any]
) -> str:
    """Kinds that collide alike share a child, so that there is no seam between them."""
    left_out = ("adopted", "filled_in", "material", "mass", *body.filled_in)
    fields = {
        name: own for name, own in record_of(Body).encode(body).items() if name not in left_out
    }
    tags = keys.get("tags", ())
    name = bodies.setdefault(repr((fields, tags)), f"solid_{len(bodies)}")
    children[name] = {"body": fields, "collider": Collider(), "tags": tags}
    return name


def _kind(
    value: Any, tried: dict[type, Any], keys: Mapping[str, Any], holder: str | None
) -> TileKind:
    body, tags = tried.get(Body), keys.get("tags", ())
    own = {"sprite": tried.get(Sprite), "destructible": tried.get(Destructible), "tags": tags}
    kind: TileKind = record_of(TileKind).parse(
        own | {"value": value, "material": body and body.material, "body": holder}
    )
    return kind


def _as_plain_data(app: App, keys: Mapping[str, Any]) -> dict[str, Any]:
    """Returns the keys in a form that can be saved. A prefab alone goes on following its edits."""
    if keys.keys() == {"prefab"} and isinstance(keys["prefab"], str):
        return dict(keys)
    core = core_of(app)
    scratch = Definitions(core.current.definitions.sections, app.root)
    written = {"prefabs": {_SCRATCH_NAME: keys}}
    expander = make_expander(core.catalog, scratch.sections, written)
    read_definitions(core.catalog, PrefabReading(scratch), expander, written)
    return _without_state(core.catalog, scratch.sections["prefabs"][_SCRATCH_NAME])


def _without_state(catalog: Catalog, description: dict[str, Any]) -> dict[str, Any]:
    """A component that was given as an object has its state too, which `spawn` would refuse."""
    kept = dict(description)
    for key, data in description.items():
        if key == "children":
            kept[key] = {name: _without_state(catalog, child) for name, child in data.items()}
        elif entry := catalog.components.get(key):
            roles = {name: entry.record.fields[name].declaration.role for name in data}
            kept[key] = {name: data[name] for name in data if roles[name] is not Role.STATE}
    return kept
