"""What a plugin needs beyond `shardkit` itself. The stock systems are built from the same names."""

from .ecs.app import is_closed as is_closed, is_idle as is_idle
from .ecs.catalog import Box as Box, Sources as Sources
from .ecs.scene.text_files import read_text as read_text
from .ecs.state import SavedWorld as SavedWorld
from .ecs.tick import Journal as Journal, Order as Order, listed as listed, recorded as recorded
from .ecs.world import (
    OVERFLOWING as OVERFLOWING,
    Bounds as Bounds,
    Driver as Driver,
    Poses as Poses,
    columns as columns,
    is_excused as is_excused,
)
from .psr.containers import (
    Many as Many,
    Vector as Vector,
    corners_of_box as corners_of_box,
    is_sequence as is_sequence,
)
from .psr.errors import (
    GoneError as GoneError,
    Problem as Problem,
    expected as expected,
    printable as printable,
    reason_of as reason_of,
    suggest as suggest,
    warn as warn,
    within as within,
)
from .psr.fields import (
    Converted as Converted,
    Declaration as Declaration,
    converted_param as converted_param,
    fixed_fields as fixed_fields,
)
from .psr.files import replacing as replacing, tidy as tidy
from .psr.kinds import Summary as Summary
from .psr.names import composed as composed, spellings as spellings
from .psr.plain import digest as digest
from .psr.scalars import (
    Boolean as Boolean,
    Choice as Choice,
    Defined as Defined,
    File as File,
    Integer as Integer,
    Number as Number,
    NumberOrText as NumberOrText,
    String as String,
)
from .psr.source import Place as Place
from .systems.animation import animation_plugin as animation_plugin
from .systems.audio import audio_plugin as audio_plugin
from .systems.control import (
    FlameEvent as FlameEvent,
    Health as Health,
    control_plugin as control_plugin,
)
from .systems.destruction import (
    PieceChunks as PieceChunks,
    TileGrid as TileGrid,
    destruction_plugin as destruction_plugin,
)
from .systems.fire import fire_plugin as fire_plugin
from .systems.force_zones import force_zones_plugin as force_zones_plugin
from .systems.geometry import Floats as Floats, Geometry as Geometry, Ints as Ints, ranges as ranges
from .systems.images import (
    Image as Image,
    Images as Images,
    Pixels as Pixels,
    images_plugin as images_plugin,
)
from .systems.materials import MaterialName as MaterialName, materials_plugin as materials_plugin
from .systems.particles import particles_plugin as particles_plugin, throw_effect as throw_effect
from .systems.physics import (
    BodyArrays as BodyArrays,
    Influence as Influence,
    Layers as Layers,
    LooseThings as LooseThings,
    Outlines as Outlines,
    Points as Points,
    StaticMatter as StaticMatter,
    physics_plugin as physics_plugin,
)
from .systems.render import render_plugin as render_plugin
from .systems.water import water_plugin as water_plugin
