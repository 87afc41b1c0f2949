"""Materials: the `materials` section of a scene, and the stock ones."""

from .material import (
    Band as Band,
    Debris as Debris,
    Material as Material,
    MaterialName as MaterialName,
)
from .plugin import materials_plugin as materials_plugin
