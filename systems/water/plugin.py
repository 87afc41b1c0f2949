"""Registers `water`, provides `Waters`, and runs the water's tick."""

import functools
import operator

import numpy as np
import shapely

from ...ecs import App, Draft, Order, Phase, ReloadEvent, RestoreEvent, Transform
from ...psr import SceneError
from ...psr.errors import warn
from ..destruction import Destruction
from ..images import Sprite
from ..particles import Particles
from ..physics import Body, Physics, Shape
from .buoyancy import Buoyancy
from .component import MOST_AREA, SplashEvent, Water
from .figures import Falls
from .flood import Flood
from .painter import WaterPainter
from .pools import Pools
from .pouring import Pourer
from .pressure import Pressure
from .refilling import Refiller
from .service import NO_WAY_DOWN, Waters
from .splashes import Ripples, show_splash, show_spray
from .survey import Survey

_WIDEST = 100_000
"""One shape of flowing water may be this many pixels wide."""
_SPRAYS_A_SECOND = 20
_MOST_SPRAYS = 40
_gravity_and_bounds = operator.attrgetter("gravity", "bounds")


class _WaterTick:
    """The water's systems."""

    def __init__(self, app: App) -> None:
        self._physics = app.service(Physics)
        self.pools = Pools(app)
        self.flood = Flood(app)
        self.ripples = Ripples()
        self._survey = Survey(app, self.flood)
        self.pourer = Pourer(app, self.pools, self.flood, self._survey)
        self.buoyancy = Buoyancy(app, self.pools, self.flood)
        self.painter = WaterPainter(app, self.pools, self.flood, self.ripples)
        self._settings: object = None
        """The water has felt this gravity and these bounds."""

    def run(self, app: App, dt: float) -> None:
        """Pours what is due, moves the water, and tells of the splashes."""
        for entity, water in self.pools.waters.items():
            if water.flows and (water.inflow or not water.poured):
                self._pour(app, entity, water, dt)
        if self.flood.exists:
            self._move(app, dt)
        if self.buoyancy.splashes or self.ripples.rings:
            self._splash(app, (app.tick + 1) * dt)

    def _pour(self, app: App, entity: int, water: Water, dt: float) -> None:
        if not water.poured and (pool := self.pools.of(entity)):
            if complaint := _too_large(pool.outline, self._physics.pixels_per_unit):
                warn(f"the water of '{app.path(entity)}' is left out: {complaint}")
            else:
                self.pourer.release(pool)
        water.poured = True
        if water.inflow:
            area = min(water.inflow * dt, MOST_AREA / self._physics.pixels_per_unit**2)
            self.pourer.pour(app.component(entity, Transform).world_position, area, water)

    def _move(self, app: App, dt: float) -> None:
        flood = self.flood
        settings = _gravity_and_bounds(app.settings)
        if settings != self._settings and flood.is_surveyed:
            flood.change()
        self._settings = settings
        self._survey.catch_up()
        if flood.is_moving:
            self._survey.spread()
            flood.advance(dt)
            if not flood.exists:
                self._survey.stop()

    def _splash(self, app: App, now: float) -> None:
        self.ripples.expire(now)
        for splash in self.buoyancy.splashes:
            self.ripples.add(splash, now, 1 / self._physics.pixels_per_unit)
            app.emit(splash)
        self.buoyancy.splashes = []

    def show(self, app: App, dt: float) -> None:
        """Throws the spray of the waterfalls. It runs on a mirror too."""
        if not self.flood.is_moving or app.tick % max(round(1 / dt / _SPRAYS_A_SECOND), 1):
            return
        if app.service(Particles).enabled:
            pixel = 1 / self._physics.pixels_per_unit
            falls = Falls.of(self.flood, 2000 * pixel)
            counts = np.minimum(falls.thicknesses / pixel / 2, 6).astype(int)
            places = falls.places(np.ones(1))[:, 0].repeat(counts)[:_MOST_SPRAYS]
            if len(places):
                show_spray(app, places, 1j * self.flood.grid.up, pixel)


def _too_large(outline: shapely.Geometry, pixels_per_unit: float) -> str | None:
    """Returns the limit that an outline of flowing water is past, if any."""
    left, _, right, _ = outline.bounds
    if (right - left) * pixels_per_unit > _WIDEST:
        return f"flowing water may be at most {_WIDEST:,} px wide"
    if outline.area * pixels_per_unit**2 > MOST_AREA:
        return f"flowing water may have an area of at most {MOST_AREA:,.0f} px²"
    return None


def _check(physics: Physics, draft: Draft, water: Water) -> None:
    """Raises `SceneError` for water that cannot work, and keeps its shape from being drawn."""
    shape, body = draft.get(Shape), draft.get(Body)
    if body is not None and not body.sensor and body.mask and body.categories:
        raise SceneError("water cannot have a solid body; remove it, or give it `sensor: true`")
    if body is not None and body.type == "dynamic":
        raise SceneError("water with a dynamic body would fall; make it `static` or `kinematic`")
    if (shape is None or shape.is_traced) and not water.inflow:
        raise SceneError("water needs a shape with a box, a circle or a polygon, or an `inflow`")
    if water.flows and not (physics.borrowed or draft.settings.gravity.y):
        raise SceneError(NO_WAY_DOWN)
    if water.flows and shape is not None and not shape.is_traced:
        scale = physics.scale_for(draft.settings)
        if complaint := _too_large(shape.geometry(), scale):
            raise SceneError(complaint)
    if shape is not None and draft.get(Sprite) is None:
        draft.add(Sprite(visible=False))


def water_plugin(app: App) -> None:
    """Registers `water`, and provides `Waters`. It needs `render_plugin` first."""
    physics = app.service(Physics)
    tick = _WaterTick(app)
    pools, flood = tick.pools, tick.flood
    follow_layers = tick.painter.follow_layers
    flood.on_new_look = follow_layers
    app.provide(Waters(app, pools, flood, tick.pourer, tick.buoyancy))
    app.register_component("water", Water, implies=(Transform,))
    app.register_event("splash", SplashEvent)
    app.register_store("shardkit_flood", flood, repositories={"shardkit_flood": flood.state})
    ripples = {"shardkit_ripples": tick.ripples}
    app.register_store("shardkit_ripples", tick.ripples, repositories=ripples)
    app.watch(Water, added=pools.add, removed=pools.remove)
    # By then a mover has made its body kinematic.
    app.watch(Water, check=functools.partial(_check, physics), order=Order.JUST_AFTER)
    app.watch(Water, added=follow_layers, edited=follow_layers, order=Order.JUST_AFTER)
    refiller = Refiller(app, pools, flood, tick.pourer)
    app.watch(
        Water,
        added=refiller.note_arrival,
        edited=refiller.note_edit,
        removed=refiller.note_removal,
        reloading=refiller.before_reload,
    )
    app.on(ReloadEvent, refiller.after_reload)
    app.watch(Water, removed=follow_layers, order=Order.JUST_BEFORE)
    app.on(SplashEvent, functools.partial(show_splash, app), local=True)
    app.on(RestoreEvent, lambda _: tick.buoyancy.splashes.clear())
    physics.add_influence(tick.buoyancy)
    app.service(Destruction).add_loads(Pressure(app, flood).on)
    app.add_system(tick.run, Phase.BODIES, order=Order.JUST_AFTER, name="water")
    app.add_system(tick.show, Phase.PARTICLES, order=Order.JUST_BEFORE, name="spray", local=True)
