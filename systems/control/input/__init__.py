"""The keyboard and the mouse."""

from .devices import Device as Device, Keyboard as Keyboard, Mouse as Mouse
from .gathering import Input as Input, input_plugin as input_plugin
from .joystick import Joystick as Joystick
