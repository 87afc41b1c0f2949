"""How splits and cuts become entities and bodies."""

from .breaking import Breaker as Breaker
from .cuts import Cuts as Cuts
from .fusing import Fuser as Fuser
from .impact_cracks import ImpactCracks as ImpactCracks
