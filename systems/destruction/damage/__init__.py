"""How impacts, explosions, orders and stress become damage to bonds."""

from .blast_occlusion import BlastOcclusion as BlastOcclusion
from .blasting import push as push
from .damaging import Damager as Damager
from .structure_stress import Stress as Stress, StructureStress as StructureStress
