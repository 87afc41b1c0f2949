"""`App`, the public class that `Engine` extends, and `Core`, the objects that do its work.

`App` has many methods, so they are grouped by subject in base classes, one to a file.
"""

from .app import App as App
from .core import core_of as core_of, is_closed as is_closed, is_idle as is_idle
from .timeline import Timeline as Timeline
