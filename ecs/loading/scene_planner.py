"""Turns a scene file into a checked plan for a new world."""

import functools
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from ...psr import Plain, Problem, SceneError, record_of
from ...psr.errors import LimitError
from ...psr.files import relative_to, tidy
from ..catalog import Catalog, Current, Definitions, Sources
from ..lifecycle import Plan, Planner
from ..scene import (
    CodeDefinitions,
    DescriptionReader,
    Document,
    Expander,
    PrefabReading,
    bare,
    merge,
    read_each,
)
from ..world import Settings, World, check_name
from .keeping import check_kept


@dataclass(eq=False)
class ScenePlanner:
    _catalog: Catalog
    _current: Current
    _in_code: CodeDefinitions
    _planner: Planner

    def plan_scene(self, path: Path, sources: Sources, earlier: Plain = None) -> tuple[Plan, Plain]:
        """The plan, and the `SceneOrigin` data of its world. The running world is not touched.

        Entities that were in the `earlier` origin keep their ids. Raises `SceneError`.
        """
        catalog = self._catalog
        document = Document(path, catalog, sources, self._in_code.sections)
        definitions = self._defined_in_code(tidy(path).parent)
        plan = Plan(self._planner, World(self._current.world.next_id), definitions, sources)
        plan.ids = {(parent, name): e for e, parent, name in earlier["entities"]} if earlier else {}
        plan.problems.knows_all_names = document.is_whole
        plan.problems.add(document.problems)
        written_settings = merge(self._in_code.settings, document.settings)
        settings = _read_settings(plan, written_settings)
        expander = make_expander(catalog, definitions.sections, document.sections)
        try:
            read_definitions(
                catalog, PrefabReading(definitions, sources), expander, document.sections
            )
        except LimitError:
            raise
        except SceneError as error:
            plan.problems.add(error.problems)
        for name, written in _entities(plan, document, expander).items():
            plan.declare(name, written, None, expander)
        own = plan.describe(None, {"repositories": document.sections.get("repositories", {})})
        with plan.problems.blame(None):
            plan.add_world_repositories()
        plan.read_declared()
        check_kept(plan, written_settings["keep"] if settings.get("keep") else ())
        plan.find_problems()
        _try_prefabs(plan, expander)
        plan.conclude()
        return plan, {
            "file": path.name,
            "files": sorted(relative_to(definitions.root, each) for each in sources.stamps),
            "entities": [[record.id, record.parent, record.name] for record in plan.new],
            "repositories": own["repositories"] | {"settings": {"type": "settings", **settings}},
        }

    def _defined_in_code(self, root: Path) -> Definitions:
        """Their file paths started from the folder of whatever scene was loaded at the time."""
        definitions = Definitions(self._in_code.sections, root)
        for (section, name), folder in self._in_code.folders.items():
            reading = PrefabReading(definitions)
            reading.folders = [folder]
            written = {section: {name: self._in_code.sections[section][name]}}
            read_definitions(self._catalog, reading, Expander({}, {}, written), written)
        return definitions


def _read_settings(plan: Plan, written: Any) -> Plain:
    record, data, settings = record_of(Settings), {}, Settings()
    try:
        data = record.read(written, plan.reading)
        settings = record.decode(data)
    except SceneError as error:
        plan.problems.add(record.locate(error, written).within("settings", written))
    plan.declare_repository(None, "settings", settings)
    return data


def _entities(plan: Plan, document: Document, expander: Expander) -> Mapping[str, Any]:
    entities: dict[str, Any] = {}
    problems: list[Problem] = []
    for place in document.placers:
        entities |= place(expander, plan.world.repositories["settings"], problems)
    plan.problems.add(problems)
    return entities | document.sections.get("entities", {})


def make_expander(
    catalog: Catalog,
    known: Mapping[str, Mapping[str, Any]],
    written: Mapping[str, Mapping[str, Any]],
) -> Expander:
    """A written entry builds on no stock namesake that is younger than the game may be."""
    afresh = {
        (section, name)
        for (section, name), entry in catalog.yielding_entries.items()
        if known.get(section, {}).get(name) == entry
    }
    sections = {section: dict(own) for section, own in known.items()}
    return Expander(sections, catalog.alternatives, written, afresh)


def read_definitions(
    catalog: Catalog,
    reading: PrefabReading,
    expander: Expander,
    written: Mapping[str, Mapping[str, Any]],
) -> None:
    """Checks the written prefabs, subsystems and plugins' sections into `reading.definitions`."""
    definitions, reader = reading.definitions, DescriptionReader(catalog, reading)
    sections = {s: written[s] for s in (*catalog.sections, "subsystems", "prefabs") if s in written}
    for section, entries in sections.items():  # so that they can name each other in any order
        definitions.sections.setdefault(section, {}).update({str(name): {} for name in entries})
    prefabs: dict[int, Plain] = {}

    def prefab(expanded: Mapping[str, Any]) -> Plain:
        def read(key: str, value: Any) -> Plain:
            if key == "children":
                return read_each(value, lambda _, child: prefab(child))
            return bare(reader.entry(key, value))

        if id(expanded) not in prefabs:  # the expander keeps it alive
            prefabs[id(expanded)] = read_each(expanded, read)
        return prefabs[id(expanded)]

    def entry(section: str, name: str, _: Any) -> None:
        expanded = expander.entry(section, name)
        check_name(name, "a definition's", "/")
        reading.partial = reading.allows_links = section not in catalog.sections
        if section == "prefabs":
            data = prefab(expanded)
        elif section == "subsystems":
            data = bare(reader.subsystem(name, expanded))
        else:
            data = bare(_read_entry(catalog, section, expanded, reading))
        definitions.sections[section][str(name)] = data

    read_each(sections, lambda name, entries: read_each(entries, functools.partial(entry, name)))


def _read_entry(catalog: Catalog, section: str, written: Any, reading: PrefabReading) -> Plain:
    record = catalog.sections[section]
    data = record.read(written, reading)
    try:
        made = record.decode(data)
        if section in catalog.section_checks:
            catalog.section_checks[section](made, reading.definitions.root)
    except SceneError as error:
        raise record.locate(error, written) from None
    return data


def _try_prefabs(loaded: Plan, expander: Expander) -> None:
    """Plans a spawn of each prefab that a field names, so that it cannot fail in mid-game."""
    names = list(loaded.reading.prefabs_named)
    for name in names:
        trial = Plan(
            loaded.planner, loaded.world, loaded.definitions, loaded.reading.sources, loaded
        )
        trial.forgives_absence = True
        try:
            # Whatever spawns it gives it a place.
            trial.declare(None, {"prefab": name, "transform": {}}, None, expander)
            trial.read_declared()
            trial.check()
        except SceneError as error:
            if not trial.reading.missed_an_entity:  # which may be spawned before it is needed
                loaded.problems.add(SceneError(*error.within(name)).within("prefabs"))
        finally:
            trial.abandon()
        names += [other for other in trial.reading.prefabs_named if other not in names]
