"""Fire, which spreads over the chunks of what can break, chars them, and consumes them.

Each chunk keeps the second at which it caught, among the values that stay with its matter
(`fuel.py`). So a piece carries its fire, and little has to be written or sent while it burns.
`burner.py` is the tick, `flames.py` is what is seen, and `service.py` is what a game calls.
"""

from .plugin import fire_plugin as fire_plugin
from .service import Fire as Fire
from .state import Alight as Alight, IgnitedEvent as IgnitedEvent
