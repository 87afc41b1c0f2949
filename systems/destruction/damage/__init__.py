"""How impacts, explosions, orders and stress become damage to bonds."""

from .blast_occlusion import BlastOcclusion as BlastOcclusion
from .blasting import push as push
from .damaging import Damager as Damager
from .impact_damage import crushing_budget as crushing_budget
from .loose import LooseStress as LooseStress
from .overload import Stress as Stress
from .structure_stress import StructureStress as StructureStress
