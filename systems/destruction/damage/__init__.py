"""How impacts, explosions, orders and stress become damage to bonds."""

from .anchored_stress import AnchoredStress as AnchoredStress
from .borne_loads import Loader as Loader
from .crushing import crushing_budget as crushing_budget
from .damager import Damager as Damager
from .explosions import Blast as Blast
from .loose import LooseStress as LooseStress
from .overload import Stress as Stress, rounds_of_tick as rounds_of_tick
