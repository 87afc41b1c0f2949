"""Turns a scene file into a checked plan for a new world."""

import functools
from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any

from ...psr import Plain, SceneError, record_of
from ..catalog import CORE_SECTIONS, Catalog
from ..plan import Plan
from ..settings import Settings
from ..world import World, check_name
from .definitions import Definitions
from .description import DescriptionReader, bare, read_each
from .document import Document
from .inheritance import Expander, merge
from .reading import PrefabReading

if TYPE_CHECKING:
    from ..core import Core


def plan_scene(core: "Core", path: Path) -> Plan:
    """Raises `SceneError`. The running world is not touched."""
    catalog = core.catalog
    document = Document(path, (*CORE_SECTIONS, *catalog.sections, "entities"))
    definitions = Definitions(core.defined_in_code, path.absolute().parent)
    plan = Plan(core, World(core.world.next_id), definitions)
    plan.report(document.problems)
    _read_settings(plan, merge(core.settings_in_code, document.settings))
    expander = Expander(core.defined_in_code, catalog.alternatives, document.sections)
    try:
        read_definitions(catalog, definitions, expander, document.sections)
    except SceneError as error:
        plan.report(error.problems)
    for name, written in document.sections.get("entities", {}).items():
        plan.declare(name, written, None, expander)
    plan.describe(None, {"repositories": document.sections.get("repositories", {})})
    plan.read_declared()
    plan.check()
    _try_prefabs(plan, expander)
    return plan


def _read_settings(plan: Plan, written: Any) -> None:
    try:
        settings = record_of(Settings).parse(written)
    except SceneError as error:
        plan.report(error.within("settings", written))
        settings = Settings()
    plan.declare_repository(None, "settings", settings)


def read_definitions(
    catalog: Catalog,
    definitions: Definitions,
    expander: Expander,
    written: Mapping[str, Mapping[str, Any]],
) -> None:
    """Checks the written prefabs, subsystems and plugins' sections into `definitions`."""
    sections = {s: written[s] for s in (*catalog.sections, "subsystems", "prefabs") if s in written}
    for section, entries in sections.items():  # so that they can name each other in any order
        definitions.sections.setdefault(section, {}).update({str(name): {} for name in entries})
    reading = PrefabReading(definitions)
    reader = DescriptionReader(catalog, reading)

    def prefab(expanded: Mapping[str, Any]) -> Plain:
        children = {"children": expanded.get("children")}
        read = read_each(children, lambda _, each: read_each(each, lambda _, child: prefab(child)))
        return reader.entity(expanded) | (read if read["children"] else {})

    def entry(section: str, name: str, _: Any) -> None:
        expanded = expander.entry(section, name)
        check_name(name, "a definition's", "/")
        if section in catalog.sections:
            record = catalog.sections[section]
            reading.partial = reading.allows_links = False
            data = record.read(expanded, reading)
            try:
                made = record.decode(data)
                if section in catalog.section_checks:
                    catalog.section_checks[section](made, definitions.root)
            except SceneError as error:
                raise record.locate(error, expanded) from None
        else:
            reading.partial = reading.allows_links = True
            data = prefab(expanded) if section == "prefabs" else reader.subsystem(name, expanded)
        definitions.sections[section][str(name)] = bare(data)

    read_each(sections, lambda name, entries: read_each(entries, functools.partial(entry, name)))


def _try_prefabs(loaded: Plan, expander: Expander) -> None:
    """Plans a spawn of each prefab that a field names, so that it cannot fail in mid-game."""
    names = list(loaded.reading.prefabs_named)
    for name in names:
        trial = Plan(loaded.core, loaded.world, loaded.definitions)
        trial.forgives_absence = True
        try:
            trial.declare(None, {"prefab": name}, None, expander)
            trial.read_declared()
            trial.check()
        except SceneError as error:
            if not trial.reading.missed_an_entity:  # which may be spawned before it is needed
                raise SceneError(*SceneError(*error.within(name)).within("prefabs")) from None
        finally:
            trial.abandon()
        names += [other for other in trial.reading.prefabs_named if other not in names]
