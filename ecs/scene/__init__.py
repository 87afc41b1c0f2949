"""From the text of scene files to checked descriptions."""

from .code_definitions import CodeDefinitions as CodeDefinitions
from .description import (
    DescriptionReader as DescriptionReader,
    bare as bare,
    read_each as read_each,
)
from .document import Document as Document
from .inheritance import (
    Expander as Expander,
    as_mapping as as_mapping,
    as_names as as_names,
    merge as merge,
)
from .origin import SceneOrigin as SceneOrigin
from .overrides import (
    inherited as inherited,
    overrides_of as overrides_of,
    with_own as with_own,
    with_placeholders as with_placeholders,
)
from .reading import PrefabReading as PrefabReading, WorldReading as WorldReading
from .repeat import lay_out as lay_out
from .schema import scene_schema as scene_schema
from .shared_bases import undone_overrides as undone_overrides
from .text_files import read_text as read_text
from .yaml_reader import MAX_DEPTH as MAX_DEPTH, parse_yaml as parse_yaml
