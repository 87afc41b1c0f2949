"""The stock prefabs, and the rule that a game's own names win over stock ones."""

from importlib import resources
from pathlib import Path

from ..ecs import App
from ..ecs.app import core_of
from ..ecs.catalog.first_release import FIRST_ENTRIES

RESERVED_NAMES = {
    "transform",
    "shape",
    "body",
    "collider",
    "joint",
    "sprite",
    "destructible",
    "piece",
    "map_properties",
    "settings",
}
"""A game cannot take these names, since our own code and file formats know the types by them."""


def stock_prefabs_plugin(app: App) -> None:
    """Lets a scene include each file of stock prefabs by its name, as in `include: props`."""
    folder = Path(str(resources.files("shardkit.assets") / "prefabs"))
    for path in sorted(folder.glob("*.yaml")):
        app.register_library(path.stem, path)


def mark_stock_names(app: App) -> None:
    """Marks all that is registered so far as stock, so that a game may take its names.

    Call it after the stock plugins and before the game's.
    """
    core = core_of(app)
    catalog = core.catalog
    for registry in (catalog.components, catalog.parts, catalog.repositories, catalog.events):
        registry.stock = {entry.cls for entry in registry if entry.name not in RESERVED_NAMES}
    catalog.stock_libraries = set(catalog.libraries.values())
    catalog.first_entries = set(FIRST_ENTRIES)
    catalog.yielding_entries = {
        (section, name): entry
        for section, entries in core.in_code.sections.items()
        for name, entry in entries.items()
        if (section, name) not in FIRST_ENTRIES
    }
