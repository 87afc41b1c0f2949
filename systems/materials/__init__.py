"""Materials: the `materials` section of a scene, and the stock ones."""

from .material import Material, MaterialName
from .plugin import materials_plugin

__all__ = ["Material", "MaterialName", "materials_plugin"]
