"""Sounds for breaks, impacts and explosions."""

from .player import (
    Audio as Audio,
    SoundEvent as SoundEvent,
    SoundName as SoundName,
    audio_plugin as audio_plugin,
)
