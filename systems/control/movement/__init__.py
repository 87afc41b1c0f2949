"""Parts that move things, and those that steer them."""

from .drive import Drive as Drive, DriveCommand as DriveCommand, Drivetrain as Drivetrain
from .joint_motor import JointMotor as JointMotor
from .mover import Mover as Mover, add_movers as add_movers
from .navigation import MoveAlongRoute as MoveAlongRoute, MoveTo as MoveTo
from .thruster import FuelTank as FuelTank, Thruster as Thruster
from .walker import Footing as Footing, Walker as Walker
