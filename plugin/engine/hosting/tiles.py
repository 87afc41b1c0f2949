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
from ...psr.scalars import Boolean
from ...systems.destruction import Destructible, TileGrid, TileKind
from ...systems.destruction.model.tile_grid import CellEntity
from ...systems.images import Images, Sprite, corner_of
from ...systems.physics import Body, Collider, Physics, Shape
from .arguments import sprite_fields

_MOST_CELLS = 4_000_000
_MOST_LEGEND_ENTRIES = 30_000
"""A cell's number must fit in 16 bits."""
_SCRATCH_NAME = "shardkit_cell"
_GRID_KEYS = {"sprite", "body", "destructible", "tags"}
"""A grid can hold tiles with only these keys. Any other key needs an entity for each cell."""


def add_tiles(
    app: App,
    rows: Any,
    size: Any,
    legend: Mapping[Any, Any],
    topleft: Point,
    visible: bool,
    collapse: bool,
) -> int:
    """Spawns an entity with a `tile_grid`, and returns it.

    See `Engine.add_tiles`. Raises `SceneError`.
    """
    if not isinstance(legend, Mapping):
        raise SceneError(
            *expected("a mapping from a cell's value to keys", legend).within("legend")
        )
    with within("size"):
        box = size if is_sequence(size) else (size, size)
        cell_size = record_of(Shape).parse({"box": box}).box
    cells = _number_cells(rows, list(legend))
    if max(cells.shape) * max(cell_size) > LARGEST:
        raise SceneError(f"the map reaches beyond {LARGEST:g}")
    builder = _MapBuilder(app, cell_size, cells, len(legend))
    with within("collapse"):
        builder.grid.collapse = bool(Boolean().parse(collapse))
    for number, (value, written) in enumerate(legend.items(), 1):
        if isinstance(value, np.generic):
            value = value.item()
        with within("legend"), within(str(value)):
            builder.add_entry(number, value, written)
    return builder.spawn(topleft, visible)


class _MapBuilder:
    """Sorts a legend's entries into kinds of tile, which a grid holds, and entities."""

    def __init__(self, app: App, cell_size: Vec2, cells: NDArray[np.int16], entries: int) -> None:
        self._app = app
        self._cell_size = cell_size
        self._cells = cells
        self.grid = TileGrid(cell_size, app.service(Physics).is_y_up(app.settings))
        self._kinds: list[TileKind] = []
        self._kind_numbers = np.zeros(entries + 1, np.int16)
        """This has each entry's place in `_kinds`, counted from 1, or 0 if it is an entity."""
        self._cell_entities: list[CellEntity] = []
        self._children: dict[str, Any] = {}
        self._solid_names: dict[str, str] = {}
        """This has the name of the child that collides for each different body and its tags."""

    def add_entry(self, number: int, value: Any, written: Any) -> None:
        """Takes in the entry of the legend whose cells have this number. Raises `SceneError`."""
        if isinstance(written, Mapping) and "collapse" in written:
            raise SceneError("collapse is for the whole map; pass collapse=True to add_tiles")
        keys = _with_defaults(self._app, written, self._cell_size)
        components = _components_from(self._app, keys)
        body = components.get(Body)
        fills_its_cell = "shape" not in written
        is_fixed = body is None or body.type == "static"
        if keys.keys() - {"shape"} <= _GRID_KEYS and fills_its_cell and is_fixed:
            self._kinds.append(self._tile_kind(value, components, keys.get("tags", ())))
            self._kind_numbers[number] = len(self._kinds)
            return
        entity = CellEntity(value, keys, is_tile=Destructible in components)
        for row, column in np.argwhere(self._cells == number).tolist():
            self._children[f"cell_{column}_{row}"] = entity.keys_at(self.grid, column, row)
        plain_keys = _as_plain_data(self._app, keys)
        self._cell_entities.append(dataclasses.replace(entity, keys=plain_keys))

    def _tile_kind(self, value: Any, components: dict[type, Any], tags: Any) -> TileKind:
        body = components.get(Body)
        settings = components.get(Destructible)
        if settings and settings.stress and not self.grid.collapse:
            message = "tiles feel their weight only in a map that can collapse; pass collapse=True"
            raise SceneError.at(None, message, "destructible", "stress")
        kind: TileKind = record_of(TileKind).parse(
            {
                "sprite": components.get(Sprite),
                "destructible": settings,
                "tags": tags,
                "value": value,
                "material": body.material if body else None,
                "body": self._add_solid_child(body, tags) if body else None,
            }
        )
        return kind

    def _add_solid_child(self, body: Body, tags: Any) -> str:
        """Adds the child that collides for a kind of tile, and returns its name.

        Kinds that collide alike share a child, so that there is no seam between them.
        """
        left_out = ("adopted", "filled_in", "copy_group", "material", "mass", *body.filled_in)
        encoded = record_of(Body).encode(body)
        fields = {name: value for name, value in encoded.items() if name not in left_out}
        next_name = f"solid_{len(self._solid_names)}"
        name = self._solid_names.setdefault(repr((fields, tags)), next_name)
        self._children[name] = {"body": fields, "collider": Collider(), "tags": tags}
        return name

    def spawn(self, topleft: Point, visible: bool) -> int:
        """Spawns the map, and returns its entity. Raises `SceneError`."""
        layers = {kind.sprite.layer for kind in self._kinds if kind.sprite}
        if len(layers) > 1:
            raise SceneError("legend: a map is drawn on one layer; call add_tiles once for each")
        can_break = any(kind.destructible for kind in self._kinds)
        has_breakable_entities = any(entity.is_tile for entity in self._cell_entities)
        if self.grid.collapse and not (can_break or has_breakable_entities):
            raise SceneError("collapse: only breakable tiles fall; give some `destructible`")
        self.grid.kinds = tuple(self._kinds)
        self.grid.entities = tuple(self._cell_entities)
        self.grid.cells = self._kind_numbers[self._cells]
        return self._app.spawn(
            transform={"position": corner_of(topleft)},
            tile_grid=self.grid,
            sprite={"layer": min(layers, default=0), "visible": visible},
            children=self._children,
        )


def _number_cells(given_rows: Any, values: list[Any]) -> NDArray[np.int16]:
    """Returns each cell's place among `values`, counted from 1, or 0. Short rows are padded."""
    rows = _listed_rows(given_rows)
    width = max(map(len, rows), default=0)
    if width * len(rows) > _MOST_CELLS or len(values) > _MOST_LEGEND_ENTRIES:
        raise SceneError(f"the map is {width} by {len(rows)}; the limit is {_MOST_CELLS:,} cells")
    if rows and all(isinstance(row, str) for row in rows):
        _require_characters(values)
    numbers = {value: number for number, value in enumerate(values, 1)}
    cells = np.zeros((len(rows), width), np.int16)
    for index, row in enumerate(rows):
        try:
            cells[index, : len(row)] = [numbers.get(value, 0) for value in row]
        except TypeError:
            message = f"rows: a cell of row {index} is not a character or a number"
            raise SceneError(message) from None
    if not cells.any():
        _refuse_mismatched_types(rows, values)
    return cells


def _listed_rows(rows: Any) -> list[Any]:
    """Returns a list of strings or sequences. Raises `SceneError` if that is not what was given."""
    if isinstance(rows, str):
        rows = rows.strip("\r\n").splitlines()
    is_listed = isinstance(rows, Iterable) and not isinstance(rows, Mapping)
    listed = list(rows) if is_listed else [None]
    if not all(isinstance(row, str) or is_sequence(row) for row in listed):
        raise SceneError(*expected("a list of strings, or of lists", listed).within("rows"))
    return listed


def _require_characters(values: list[Any]) -> None:
    for value in values:
        if not isinstance(value, str) or len(value) != 1:
            raise SceneError(f"legend: the rows are strings, so {value!r} is in none of them")


def _refuse_mismatched_types(rows: list[Any], values: list[Any]) -> None:
    """Raises `SceneError` if, say, the rows hold `"1"` where the legend has `1`."""
    texts = {str(value) for value in values}
    for row in rows:
        for cell in row:
            if str(cell) in texts:
                raise SceneError(
                    f"legend: the rows hold {cell!r}, which is of another type than its key"
                )


def _with_defaults(app: App, written: Any, cell_size: Vec2) -> dict[str, Any]:
    """Returns the keys of a legend's entry, with a tile's defaults filled in.

    A tile is a static box, and its image fills that. An entry with no keys at all is solid.
    """
    if not isinstance(written, Mapping):
        raise expected("the keys of spawn, such as {'sprite': {'image': ...}, 'body': {}}", written)
    keys = dict(written)
    if "prefab" not in keys and (not keys or keys.keys() & {"body", "destructible"}):
        body = keys.get("body") or {}
        keys["body"] = {"type": "static", **body} if isinstance(body, Mapping) else body
        keys.setdefault("shape", {"box": cell_size})
    sprite = keys.get("sprite")
    if isinstance(sprite, Mapping) and sprite.get("image") is not None:
        with within("sprite"):
            fields = sprite_fields(app, sprite["image"])
            size = app.service(Images).size(record_of(Sprite).parse(sprite), app.root)
        scale = np.divide(cell_size, np.maximum(size, 1)).tolist()
        keys["sprite"] = fields | {"scale": scale} | dict(sprite) | {"image": fields["image"]}
    return keys


def _components_from(app: App, keys: Mapping[str, Any]) -> dict[type, Any]:
    """Returns the components that `spawn` would make, or raises `SceneError` as that would."""
    core = core_of(app)
    plan = core.planner.plan()
    with plan.checking():
        expander = Expander(core.current.definitions.sections, core.catalog.alternatives)
        plan.declare(None, keys, None, expander)
        plan.read_declared()
    components = plan.components[plan.new[0].id]
    plan.abandon()
    return components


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
    """Returns a description without its state fields, which `spawn` would refuse.

    They are there if a component was given as an object.
    """
    kept = dict(description)
    for key, data in description.items():
        if key == "children":
            kept[key] = {name: _without_state(catalog, child) for name, child in data.items()}
        elif entry := catalog.components.get(key):
            roles = {name: entry.record.fields[name].declaration.role for name in data}
            kept[key] = {name: data[name] for name in data if roles[name] is not Role.STATE}
    return kept
