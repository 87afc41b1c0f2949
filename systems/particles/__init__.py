"""Particles, as numpy arrays with no Python object each."""

from .emitter import Emitter as Emitter
from .forces import Force as Force
from .plugin import particles_plugin as particles_plugin
from .pool import Cloud as Cloud
from .service import (
    Particles as Particles,
    replay_throws as replay_throws,
    throw_effect as throw_effect,
)
from .system import ParticleSystem as ParticleSystem
