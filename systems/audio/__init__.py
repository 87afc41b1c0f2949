"""Sounds for breaks, impacts and explosions."""

from .player import Audio, audio_plugin

__all__ = ["Audio", "audio_plugin"]
