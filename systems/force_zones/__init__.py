"""Force zones: the forces that move particles also move the bodies and shards in a place."""

from .plugin import force_zones_plugin as force_zones_plugin
from .zone import ForceZone as ForceZone
