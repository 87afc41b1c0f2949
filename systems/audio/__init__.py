"""Sounds for breaks, impacts and explosions."""

from .player import Audio as Audio, audio_plugin as audio_plugin
from .sounds import SoundEvent as SoundEvent, SoundName as SoundName
