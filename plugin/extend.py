"""What a plugin needs beyond `shardkit` itself. The stock systems are built from the same names."""

from .ecs.app import is_closed as is_closed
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
from .systems.control import control_plugin as control_plugin
from .systems.destruction import (
    PieceChunks as PieceChunks,
    destruction_plugin as destruction_plugin,
)
from .systems.images import Image as Image, Images as Images, images_plugin as images_plugin
from .systems.materials import MaterialName as MaterialName, materials_plugin as materials_plugin
from .systems.particles import particles_plugin as particles_plugin, throw_effect as throw_effect
from .systems.physics import (
    BodyArrays as BodyArrays,
    Layers as Layers,
    physics_plugin as physics_plugin,
)
from .systems.render import render_plugin as render_plugin
