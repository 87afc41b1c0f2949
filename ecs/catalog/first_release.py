"""The stock names of release 0.1.0, which are needed to open the files that it wrote.

Those files do not say which names are stock and which are the game's own. These tables record a
release, so never add to them.
"""

FIRST_FIELDS = {
    "transform": 2,
    "sprite": 11,
    "shape": 6,
    "body": 15,
    "collider": 6,
    "joint": 16,
    "emitter": 15,
    "particles": 14,
    "directional": 1,
    "drag": 1,
    "attractor": 2,
    "vortex": 2,
    "turbulence": 3,
    "destructible": 27,
    "piece": 6,
    "explosive": 10,
    "drop": 5,
    "map_properties": 1,
}
"""How many fields each stock component had. Later fields are declared after those.

In a Tiled map, a property with the name of a later component or field may be the game's own.
"""

_NAMES_BY_CATEGORY = {
    # A checkpoint or a recording that has a type of one of these names means the stock type.
    "component": " ".join(FIRST_FIELDS),
    "part": "keyboard mouse gunner gun cutter drive move_to move_along_route thruster "
    "joint_motor timer trigger_zone spawner health walker referee",
    "repository": "settings weapon armoury drivetrain fuel_tank clock occupancy brood vitals "
    "footing match",
    # Every checkpoint has these stores, so one that lacks any is damaged.
    "store": "particles destructibles stress",
    # A scene that defines one of these may count on its being merged with the stock definition.
    "materials": "stone concrete dirt wood glass ice metal",
    "prefabs": "ground terrain crate plank block pane wall boulder ball keg chain "
    "wheel cart buggy cannonball shell bomb turret",
    "subsystems": "battery",
}

FIRST_ENTRIES = frozenset(
    (category, name) for category, names in _NAMES_BY_CATEGORY.items() for name in names.split()
)
"""The stock types, stores and definitions, each as its category or section and its name."""
