"""The public face: `App`, and the assembly of all that is behind it."""

from .app import App as App
from .core import Core as Core, core_of as core_of, is_closed as is_closed
from .timeline import Timeline as Timeline
