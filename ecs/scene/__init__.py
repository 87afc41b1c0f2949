"""Turns the text of scene files into checked descriptions.

A `Document` gathers what a file and its includes say, as it was written. An `Expander` merges
prefabs into what is written of an entity. A `DescriptionReader` checks the expanded entity and
returns its description, which is plain data.
"""

from .description import (
    DescriptionReader as DescriptionReader,
    read_each as read_each,
    strip_marks as strip_marks,
)
from .document import Document as Document
from .inheritance import (
    Expander as Expander,
    as_mapping as as_mapping,
    as_names as as_names,
    merge as merge,
)
from .origin import CodeDefinitions as CodeDefinitions, SceneOrigin as SceneOrigin
from .overrides import (
    fill_placeholders as fill_placeholders,
    overrides_of as overrides_of,
    with_placeholders as with_placeholders,
    without_placeholders as without_placeholders,
)
from .reading import PrefabReading as PrefabReading, WorldReading as WorldReading
from .repeat import expand_repeat as expand_repeat
from .schema import scene_schema as scene_schema
from .shared_bases import undone_overrides as undone_overrides
from .text_files import (
    decode_text as decode_text,
    read_bytes as read_bytes,
    read_text as read_text,
)
from .yaml_reader import (
    MAX_DEPTH as MAX_DEPTH,
    parse_yaml as parse_yaml,
    yaml_events as yaml_events,
)
