"""Turns a scene file into a checked plan for a new world."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from ...psr import Plain, Problem, SceneError, record_of, unknown
from ...psr.errors import LimitError
from ...psr.files import relative_to, tidy
from ..catalog import Catalog, Current, Definitions, Sources
from ..lifecycle import Plan, Planner, find_problems
from ..scene import (
    CodeDefinitions,
    Document,
    Expander,
    PrefabReading,
    as_names,
    merge,
)
from ..wiring import DECLARED, set_fields
from ..world import Settings, World
from .definitions import make_expander, read_definitions


@dataclass(eq=False)
class ScenePlanner:
    """Plans new worlds from scene files, for loads and reloads."""

    _catalog: Catalog
    _current: Current
    _in_code: CodeDefinitions
    _planner: Planner

    def plan_scene(self, path: Path, sources: Sources, earlier: Plain = None) -> tuple[Plan, Plain]:
        """Returns a checked plan of a scene's world, and the `SceneOrigin.data` for it.

        The running world is not touched. `earlier` is its origin data in a reload, and the entities
        that it lists keep their ids. Raises one `SceneError` for all the scene's problems.
        """
        catalog = self._catalog
        document = Document(path, catalog, sources, self._in_code.sections)
        definitions = self._defined_in_code(tidy(path).parent)
        plan = Plan(self._planner, World(self._current.world.next_id), definitions, sources)
        if earlier:
            plan.ids = {(parent, name): entity for entity, parent, name in earlier["entities"]}
        plan.problems.knows_all_names = document.is_whole
        plan.problems.add(document.problems)
        written_settings = merge(self._in_code.settings, document.settings)
        settings = _read_settings(plan, written_settings)
        expander = make_expander(catalog, definitions.sections, document.sections)
        reading = PrefabReading(definitions, sources)
        try:
            read_definitions(catalog, reading, expander, document.sections)
        except LimitError:
            raise
        except SceneError as error:
            plan.problems.add(error.problems)
        for name, written in _written_entities(plan, document, expander).items():
            plan.declare(name, written, None, expander)
        written_repositories = document.sections.get("repositories", {})
        world_description = plan.describe(None, {"repositories": written_repositories})
        with plan.problems.blame(None):
            plan.add_world_repositories()
        plan.read_declared()
        if settings.get("keep"):
            check_kept_names(plan, written_settings)
        find_problems(plan)
        _try_prefabs(plan, expander)
        plan.conclude()
        repositories = world_description["repositories"]
        return plan, {
            "file": path.name,
            "files": sorted(relative_to(definitions.root, file) for file in sources.stamps),
            "entities": [[record.id, record.parent, record.name] for record in plan.new],
            "repositories": repositories | {"settings": {"type": "settings", **settings}},
        }

    def _defined_in_code(self, root: Path) -> Definitions:
        """Returns the definitions that the game gave in code, with file paths relative to `root`.

        Entries that name files are read again, since their paths started from an earlier scene's
        folder.
        """
        definitions = Definitions(self._in_code.sections, root)
        for (section, name), folder in self._in_code.folders.items():
            reading = PrefabReading(definitions)
            reading.folders = [folder]
            written = {section: {name: self._in_code.sections[section][name]}}
            read_definitions(self._catalog, reading, Expander({}, {}, written), written)
        return definitions


def _read_settings(plan: Plan, written: Any) -> Plain:
    """Gives the planned world its settings, or defaults if they are wrong, and returns the data."""
    record = record_of(Settings)
    data = {}
    settings = Settings()
    try:
        data = record.read(written, plan.reading)
        settings = record.decode(data)
    except SceneError as error:
        plan.problems.add(record.locate(error, written).within("settings", written))
    plan.declare_repository(None, "settings", settings)
    return data


def _written_entities(plan: Plan, document: Document, expander: Expander) -> Mapping[str, Any]:
    """Returns the scene's top-level entities by name, with those of any included maps."""
    entities: dict[str, Any] = {}
    problems: list[Problem] = []
    for placer in document.placers:
        entities |= placer(expander, plan.world.repositories["settings"], problems)
    plan.problems.add(problems)
    return entities | document.sections.get("entities", {})


def _try_prefabs(loaded: Plan, expander: Expander) -> None:
    """Plans a spawn of each prefab that a field names, so that it cannot fail in mid-game."""
    names = list(loaded.reading.prefabs_named)
    for name in names:  # The list grows, since a prefab may name others.
        trial = Plan(
            loaded.planner, loaded.world, loaded.definitions, loaded.reading.sources, after=loaded
        )
        trial.allows_missing_targets = True
        try:
            # Whatever spawns it will give it a transform.
            trial.declare(None, {"prefab": name, "transform": {}}, None, expander)
            trial.read_declared()
            trial.check()
        except SceneError as error:
            if not trial.reading.missed_an_entity:  # That may be spawned before it is needed.
                loaded.problems.add(SceneError(*error.within(name)).within("prefabs"))
        finally:
            trial.abandon()
        names += [other for other in trial.reading.prefabs_named if other not in names]


class _EveryEntity:
    """A container that holds every id."""

    def __contains__(self, _: object) -> bool:
        return True


def check_kept_names(plan: Plan, written_settings: Any) -> None:
    """Adds a problem for each name in `keep` that is not one of the world's repositories."""
    manager = plan.world.repositories
    if not manager["settings"].keep:
        return
    known = [name for name in manager if manager.creator(name) == DECLARED and name != "settings"]
    for name in as_names(written_settings["keep"]):
        if name not in known and not plan.unresolved:
            error: SceneError = unknown("entry of `repositories`", name, known)
            plan.problems.add(SceneError(*error.within("keep")).within("settings"))


def copy_kept_repositories(old: World, new: World) -> None:
    """Copies the values of the repositories that the new world keeps from the old one.

    The old world's entities are about to go, so references to them become None.
    """
    for name in new.repositories["settings"].keep:
        source = old.repositories.get(name)
        target = new.repositories.get(name)
        if target is not None and type(source) is type(target):
            record = record_of(type(target))
            copied = record.restore(record.encode(source))
            copied = record.forget(copied, _EveryEntity())
            set_fields(target, {field: getattr(copied, field) for field in record.fields})
