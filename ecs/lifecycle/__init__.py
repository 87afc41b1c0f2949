"""Making and removing things: a plan is checked on the side, and then committed."""

from .esper_processors import EsperProcessors as EsperProcessors
from .lifecycle import Lifecycle as Lifecycle
from .plan import Plan as Plan, Planner as Planner
from .resetter import Resetter as Resetter
