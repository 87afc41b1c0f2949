"""How splits and cuts become entities and bodies."""

from .breaking import Breaker as Breaker
from .cuts import Cuts as Cuts
