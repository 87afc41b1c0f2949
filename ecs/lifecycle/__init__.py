"""Making and removing things: a plan is checked on the side, and then committed."""

from .committing import Lifecycle as Lifecycle
from .esper_processors import EsperProcessors as EsperProcessors
from .plan import Plan as Plan, Planner as Planner
from .resetting import Resetter as Resetter
