"""Water, in which things float, and which may flow.

Still water is a polygon (`pools.py`). Flowing water is a `Flood`: a depth in each gap that the
static matter leaves in columns of about 8 pixels (`channels.py`), which `flow.py` moves.
`buoyancy.py` says what either does to a body, and `service.py` is what a game sees.
"""

from .component import SplashEvent as SplashEvent, Water as Water
from .plugin import water_plugin as water_plugin
from .service import Waters as Waters
