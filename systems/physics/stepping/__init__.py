"""The passes that run around each step of the Space. `stepper.py` lists them in order."""

from .columns import Columns as Columns
from .contact_reporter import (
    IMPACT_SPEED as IMPACT_SPEED,
    Aftermath as Aftermath,
    ContactReporter as ContactReporter,
)
from .departures import Departures as Departures
from .platforms import start_platforms as start_platforms, stop_platforms as stop_platforms
from .restored_contacts import RestoredContactFilter as RestoredContactFilter
from .runaways import drop_runaways as drop_runaways
from .settling import SettledEvent as SettledEvent, notice_settling as notice_settling
from .solver import Solver as Solver
from .squeezing import SqueezeRelief as SqueezeRelief
from .state_reader import StateReader as StateReader
from .step import Step as Step
from .sweep import Sweeper as Sweeper
from .wall_check import (
    keep_out_of_walls as keep_out_of_walls,
    lift_out_of_walls as lift_out_of_walls,
)
from .wrapping import wrap_around as wrap_around
