from dataclasses import dataclass

import numpy as np
import pygame
import pytest
import shapely
from leniency import allows_idle_fields
from props import block

from shardkit import Camera, Emitter, Engine, Force, Transform


def source(engine, emitter=(), transform=(), **system):
    emitter = {"burst": 2000, **dict(emitter)}
    return engine.spawn(
        transform=dict(transform), emitter=emitter, particles={"lifetime": 9, **system}
    )


def test_with_gravity_alone_a_particle_follows_the_parabola(engine):
    entity = source(engine, {"burst": 1, "velocity": (100, -500)})
    engine.step(90)
    cloud = engine.particles.cloud(entity)
    assert (*cloud.x, *cloud.y) == pytest.approx((150, -750 + 450 * 1.5**2), abs=0.01)


@pytest.mark.parametrize(
    ("shape", "area"),
    [
        ({"shape": "point"}, shapely.Point(0, 0)),
        ({"shape": "disc", "radius": 9}, shapely.Point(0, 0).buffer(9, quad_segs=64)),
        ({"shape": "line", "size": (20, 5)}, shapely.LineString([(-10, 0), (10, 0)])),
        ({"shape": "box", "size": (20, 6)}, shapely.box(-10, -3, 10, 3)),
        (
            {
                "shape": "polygon",
                "points": (ell := [(0, 0), (20, 0), (20, 4), (4, 4), (4, 9), (0, 9)]),
            },
            shapely.Polygon(ell),
        ),
    ],
)
def test_an_emitter_fills_its_shape_evenly_where_its_entity_is(weightless, shape, area):
    entity = source(weightless, shape, {"position": (100, 50), "angle": 90})
    weightless.step()
    cloud = weightless.particles.cloud(entity)
    local = np.column_stack([cloud.y - 50, 100 - cloud.x])
    assert shapely.dwithin(area, shapely.points(local), 0.01).all()
    assert local.mean(axis=0) == pytest.approx(area.centroid.coords[0], abs=0.4)
    assert (*local.min(axis=0), *local.max(axis=0)) == pytest.approx(area.bounds, abs=0.4)


def test_velocity_has_its_mean_and_spread_and_a_seed_decides_it(weightless):
    spray = {"velocity": (100, 0), "velocity_spread": (10, 30)}
    entities = [source(weightless, {**spray, "seed": seed}, {"angle": 90}) for seed in (1, 1, 2)]
    weightless.step()
    one, same, other = map(weightless.particles.cloud, entities)
    assert (one.vy.mean(), one.vy.std(), one.vx.std()) == pytest.approx((100, 10, 30), abs=1.5)
    assert one.vx.tolist() == same.vx.tolist() != other.vx.tolist()


def test_rates_and_bursts_of_several_emitters_go_into_one_system(weightless):
    weightless.spawn(name="pool", particles={"lifetime": 9})
    weightless.spawn(emitter={"system": "pool", "rate": 7})
    weightless.spawn(emitter={"system": "pool", "burst": 100, "burst_every": 0.5})
    weightless.spawn(name="once", emitter={"system": "pool", "burst": 1000})
    weightless.step(60)
    assert weightless.particles.count == 7 + 200 + 1000
    for enabled in (False, True):
        weightless.set("once/emitter.enabled", enabled)
        weightless.step()
    assert weightless.particles.count == 7 + 300 + 2000


def test_lifetimes_spread_and_at_the_cap_the_oldest_go_first(weightless):
    mortal = source(weightless, lifetime=1, lifetime_spread=0.5)
    capped = source(weightless, {"burst": 0, "rate": 600}, cap=95)
    alive = []
    for ticks in (29, 31, 31):
        weightless.step(ticks)
        alive.append(len(weightless.particles.cloud(mortal).x))
    assert alive == [2000, pytest.approx(1000, abs=80), 0]
    ages = weightless.particles.cloud(capped).age * 9 * 60
    assert ages.round().tolist() == [10] * 5 + [age for age in range(9, 0, -1) for _ in range(10)]


@pytest.mark.parametrize(
    ("force", "velocity"),
    [
        ({"directional": {"acceleration": (60, 0)}, "transform": {"angle": 90}}, (0, 1)),
        ({"attractor": {"strength": 60}, "transform": {"position": (30, 40)}}, (0.6, 0.8)),
        (
            {"attractor": {"strength": 60, "radius": 100}, "transform": {"position": (50, 0)}},
            (0.5, 0),
        ),
        ({"vortex": {"strength": 60}, "transform": {"position": (-50, 0)}}, (0, 1)),
        ({"directional": {"acceleration": (60, 0)}, "drag": {"rate": 60}}, (np.exp(-1), 0)),
    ],
)
def test_a_force_acts_on_every_system_that_names_it_until_it_is_gone(weightless, force, velocity):
    holder = weightless.spawn(name="force", **force)
    systems = [source(weightless, {"burst": 1}, forces=["force"]) for _ in range(2)]
    weightless.step()
    weightless.despawn(holder)
    weightless.step()
    for cloud in map(weightless.particles.cloud, systems):
        assert (*cloud.vx, *cloud.vy) == pytest.approx(velocity, abs=1e-5)


def test_turbulence_stirs_without_a_drift(weightless):
    weightless.spawn(name="air", turbulence={"strength": 600})
    entity = source(weightless, {"shape": "box", "size": (3000, 3000)}, forces="air")
    weightless.step()
    cloud = weightless.particles.cloud(entity)
    assert (
        np.hypot(cloud.vx, cloud.vy).mean() > 5 > 0.5 > np.hypot(cloud.vx.mean(), cloud.vy.mean())
    )


def test_a_game_adds_its_own_emitters_and_forces(load):
    @dataclass
    class Ring(Emitter):
        def positions(self, count, random):
            return np.tile([self.radius, 0.0], (count, 1))

    @dataclass
    class Freeze(Force):
        def apply(self, cloud, place, time, dt):
            cloud.vx[:] = place.position.x

    def plugin(app):
        app.register_component("ring", Ring)
        app.register_component("freeze", Freeze, implies=(Transform,))

    text = """
        entities:
          a: {ring: {burst: 1, radius: 5}}
          b: {ring: {burst: 1}, particles: {forces: cold}}
          cold: {freeze: {}, transform: {position: [60, 0]}}
    """
    engine = load(text, plugins=[plugin])
    engine.step()
    assert [engine.particles.cloud(entity).x.tolist() for entity in (1, 2)] == [[5], [11]]


def test_a_reference_to_the_wrong_kind_of_thing_is_a_load_error(refusal):
    text = """
        entities:
          rock: {body: {}}
          a: {particles: {forces: [rock]}}
          b: {emitter: {system: rock}}
    """
    assert refusal(text).split("\n") == [
        "3:28: a.particles.forces: the entity 'rock' has no force",
        "4:25: b.emitter.system: the entity 'rock' has no particles",
    ]


def drawn(engine, depth=32, camera=None):
    surface = pygame.Surface((140, 140), depth=depth).subsurface((20, 20, 100, 100))
    surface.fill((40, 40, 40))
    engine.draw(surface, camera)
    return surface


@pytest.mark.parametrize("depth", [32, 24])
@pytest.mark.parametrize("draw", ["points", "streaks", "discs", "sprites"])
@pytest.mark.parametrize(
    ("look", "expected"),
    [({}, (100, 0, 100)), ({"alphas": (1, 0)}, (70, 20, 70)), ({"additive": True}, (140, 40, 140))],
)
@allows_idle_fields
def test_colour_and_alpha_follow_life_plain_or_additive(weightless, draw, look, expected, depth):
    white = pygame.Surface((4, 4))
    white.fill("white")
    colors = [(200, 0, 0), (0, 0, 200)]
    source(
        weightless,
        {"burst": 1},
        {"position": (10, 15)},
        lifetime=1,
        colors=colors,
        draw=draw,
        image=white,
        **look,
    )
    weightless.step(30)
    assert drawn(weightless, depth, Camera((0, 0), 2)).get_at((70, 80))[:3] == pytest.approx(
        expected, abs=6
    )


def test_size_follows_life_and_colour_spreads(weightless):
    source(
        weightless, {"burst": 1}, {"position": (50, 50)}, lifetime=1, draw="discs", sizes=(0, 60)
    )
    weightless.step(30)
    assert np.count_nonzero(
        pygame.surfarray.array_red(drawn(weightless))[:, 50] > 147
    ) == pytest.approx(30, abs=2)
    weightless.clear()
    source(weightless, {"shape": "box", "size": (300, 300)}, colors="gray50", color_spread=0.3)
    weightless.step()
    reds = np.unique(pygame.surfarray.array_red(drawn(weightless)))[1:]
    assert (len(reds) > 8, reds.min() >= 127 * 0.6, reds.max() <= 127 * 1.4) == (True, True, True)


@pytest.mark.parametrize(
    ("material", "kinds"),
    [("stone", {"discs"}), ("wood", {"discs", "streaks"}), ("metal", {"streaks"})],
)
def test_a_material_throws_its_own_debris_along_the_bonds_that_broke(weightless, material, kinds):
    weightless.destruction.shatter(
        block(weightless, (300, 0), (200, 100), material=material, sites=[(-9, 0), (9, 0)])
    )
    weightless.step()
    assert {system.draw for system, _ in weightless.particles.pools()} == kinds
    for _, pool in weightless.particles.pools():
        assert (pool.cloud.x == 300).all()
        assert abs(pool.cloud.y).max() <= 50
    weightless.step(120)
    assert weightless.particles.count == 0


def test_turning_particles_off_changes_no_bodys_path(repository):
    paths = []
    for enabled in (True, False):
        engine = Engine.from_file(repository / "assets" / "scenes" / "outpost.yaml")
        engine.particles.enabled = enabled
        engine.step(130)
        assert (engine.particles.count > 0) == enabled
        paths.append([(entity, own.position, own.angle) for entity, own in engine.query(Transform)])
    assert paths[0] == paths[1]
