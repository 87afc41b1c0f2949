"""Particles, as numpy arrays with no Python object for each one."""

from .emitter import Emitter as Emitter
from .forces import Force as Force
from .plugin import particles_plugin as particles_plugin
from .pool import VARIANTS as VARIANTS, Cloud as Cloud, Column as Column
from .service import (
    Particles as Particles,
    land_particles_with as land_particles_with,
    replay_throws as replay_throws,
    throw_effect as throw_effect,
)
from .system import ParticleSystem as ParticleSystem
