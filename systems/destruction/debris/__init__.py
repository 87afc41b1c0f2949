"""What is left after damage: dust, changed pictures, and rubble to slow down and take away."""

from .dust import Dust as Dust, Puff as Puff
from .piece_damage import DamageWatchers as DamageWatchers, PieceDamage as PieceDamage
from .rubble import RubbleCleanup as RubbleCleanup, RubbleDrag as RubbleDrag
