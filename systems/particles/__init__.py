"""Particles, as numpy arrays with no Python object each."""

from .emitter import Emitter
from .forces import Force
from .plugin import particles_plugin
from .pool import Cloud
from .service import Particles
from .system import ParticleSystem

__all__ = ["Cloud", "Emitter", "Force", "ParticleSystem", "Particles", "particles_plugin"]
