"""Makes and removes things. New ones are built and checked in a `Plan`, which is then committed."""

from .esper_processors import EsperProcessors as EsperProcessors
from .lifecycle import Lifecycle as Lifecycle
from .plan import Plan as Plan, Planner as Planner
from .plan_checks import find_problems as find_problems
from .resetter import Resetter as Resetter
