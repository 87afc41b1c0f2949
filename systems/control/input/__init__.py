"""The keyboard, the mouse and joysticks."""

from .devices import Device as Device, Keyboard as Keyboard, Mouse as Mouse
from .joystick import Joystick as Joystick
from .service import Input as Input, input_plugin as input_plugin
