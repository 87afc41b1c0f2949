"""What every engine comes with, and which of its names a game may take for itself."""

from importlib import resources
from pathlib import Path

from ..ecs import App
from ..ecs.app import core_of


def stock_prefabs_plugin(app: App) -> None:
    for path in sorted(Path(str(resources.files("shardkit.assets") / "prefabs")).glob("*.yaml")):
        app.register_library(path.stem, path)


_FIXED_NAMES = {
    *("transform", "shape", "body", "collider", "joint", "sprite", "destructible", "piece"),
    *("map_properties", "settings"),
}
"""Our own code and file formats know these types by name."""
_FIRST_ENTRIES = {
    "component": "transform sprite shape body collider joint emitter particles directional drag "
    "attractor vortex turbulence destructible piece explosive drop map_properties",
    "part": "keyboard mouse gunner gun cutter drive move_to move_along_route thruster "
    "joint_motor timer trigger_zone spawner health walker referee",
    "repository": "settings weapon armoury drivetrain fuel_tank clock occupancy brood vitals "
    "footing match",
    "materials": "stone concrete dirt wood glass ice metal",
    "prefabs": "ground terrain crate plank block pane wall boulder ball keg chain "
    "wheel cart buggy cannonball shell bomb turret",
    "subsystems": "battery",
    "store": "particles destructibles stress",
}
"""The stock names of the first release, whose files do not say which are ours. Never add to it."""


def let_the_game_take_names(app: App) -> None:
    """Call it after the stock plugins, so that a name which we add later breaks no game."""
    catalog = core_of(app).catalog
    for registry in (catalog.components, catalog.parts, catalog.repositories, catalog.events):
        registry.stock = {entry.cls for entry in registry if entry.name not in _FIXED_NAMES}
    catalog.stock_libraries = set(catalog.libraries.values())
    catalog.first_entries = {
        (section, name) for section, names in _FIRST_ENTRIES.items() for name in names.split()
    }
    catalog.yielding_entries = {
        (section, name): entry
        for section, entries in core_of(app).in_code.sections.items()
        for name, entry in entries.items()
        if (section, name) not in catalog.first_entries
    }
