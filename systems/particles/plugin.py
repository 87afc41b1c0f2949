"""Registers `emitter`, `particles` and the stock forces."""

from pathlib import Path

from ...ecs import App, Draft, Phase, Transform
from ..images import Images, images_plugin
from .emitter import Emitter, keep_rhythm
from .forces import Attractor, Directional, Drag, Turbulence, Vortex
from .service import Particles, Thrown
from .system import ParticleSystem

_FORCES = {
    "directional": Directional,
    "drag": Drag,
    "attractor": Attractor,
    "vortex": Vortex,
    "turbulence": Turbulence,
}


def particles_plugin(app: App) -> None:
    """Registers emitters and forces, and provides `Particles`."""
    app.add_plugin(images_plugin)
    particles = Particles(app)

    def give_a_system(draft: Draft, emitter: Emitter) -> None:
        if emitter.system is None and draft.get(ParticleSystem) is None:
            draft.add(ParticleSystem())

    def load_image(system: ParticleSystem, root: Path) -> None:
        app.service(Images).load(system.image, root, "image")

    app.provide(particles)
    app.register_component("emitter", Emitter, implies=(Transform,))
    app.register_component("particles", ParticleSystem)
    for name, cls in _FORCES.items():
        app.register_component(name, cls, implies=(Transform,))
    pools = {"shardkit_particles": particles._state}
    app.register_store("particles", particles, local=True, repositories=pools)
    app.register_event("thrown", Thrown, on_request=True)
    app.watch(Emitter, check=give_a_system, reloading=keep_rhythm)
    app.watch(
        ParticleSystem,
        check=lambda draft, system: load_image(system, draft.root),
        check_edit=lambda _, system, __: load_image(system, app.root),
        loaded=lambda draft, system: load_image(system, draft.root),
        removed=particles._drop_pool,
    )
    app.add_system(particles._move_thrown, Phase.INPUT, name="thrown particles", local=True)
    app.add_system(particles._run_systems, Phase.PARTICLES, name="particles", local=True)
