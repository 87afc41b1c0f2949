"""The keyboard, the mouse and joysticks."""

from .any_pad import AnyPad as AnyPad
from .devices import Device as Device, Keyboard as Keyboard, Mouse as Mouse
from .joystick import Joystick as Joystick
from .keys import key_of as key_of
from .service import Input as Input, input_plugin as input_plugin, take_codes as take_codes
