"""What is left after damage: dust, marks on pieces, and rubble to take away."""

from .dust import Dust as Dust, Puff as Puff
from .piece_damage import PieceDamage as PieceDamage, process as process
from .rubble_cleanup import RubbleCleanup as RubbleCleanup
from .rubble_drag import RubbleDrag as RubbleDrag
