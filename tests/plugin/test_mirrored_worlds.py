import random
from collections import Counter
from dataclasses import dataclass

import numpy as np
import pygame
import pymunk
import pytest
from battle import SCENE
from mirrors import Party, assert_in_step
from workshop import Kit, workshop

import shardkit
from shardkit import (
    Body,
    CollisionBeginEvent,
    Engine,
    Impact,
    Joint,
    Mirror,
    MirrorError,
    RestoreEvent,
    ShardkitError,
    SplitEvent,
    Sprite,
    Transform,
)
from shardkit.demo.levels import scene_of
from shardkit.engine.updates.wire import unpack_body


@pytest.fixture
def party():
    return Party(Engine.from_file(SCENE, plugins=[workshop]), [workshop])


def wreck(party):
    destruction = party.engine.destruction
    party.step(30)
    destruction.explode((800, 620), 60, impulse=300)
    destruction.carve((2700, 560), 30)
    party.step(20)
    destruction.carve((2730, 570), 40)
    destruction.slice((900, 600), (1100, 680))
    party.step(70)


def picture(engine):
    surface = pygame.Surface((2500, 500), depth=32)
    engine.particles.clear()
    for _ in range(3):  # what is at rest is then drawn exactly
        surface.fill("black")
        engine.draw(surface, (600, 250))
    return pygame.surfarray.array3d(surface).astype(int)


@pytest.mark.slow
def test_an_early_and_a_late_mirror_have_the_authoritys_world_and_look_like_it(party):
    engine, early = party.engine, party.join()
    picture(early), picture(engine)
    wreck(party)
    late, wall = party.join(), engine.entity("wall")
    assert len(engine.destruction.pieces(wall)) > 10
    assert engine.destruction.integrity(engine.entity("hill")) < 0.95
    seen = picture(engine)
    for mirror in (early, late):
        assert_in_step(engine, mirror)
        assert mirror.destruction.pieces(wall) == engine.destruction.pieces(wall)
        assert mirror.get("rod/joint.a") == engine.get("rod/joint.a") != wall
        assert (
            mirror.get("tank/left_gun/weapon.ammo") == engine.get("tank/left_gun/weapon.ammo") < 10
        )
        assert mirror.physics.entities_at((2730, 570)) == []
        assert mirror.physics.entities_at(engine.physics.middle(wall)) == [wall]
        assert (np.abs(picture(mirror) - seen).max(axis=2) > 70).sum() < 0.01 * seen.any(
            axis=2
        ).sum()


@pytest.mark.slow
@pytest.mark.parametrize("every", [1, 7])
def test_a_mirror_is_in_step_after_every_update(every, party):
    mirror = party.join()
    party.engine.destruction.explode((800, 620), 60, impulse=300)
    for _ in range(84 // every):
        party.engine.step(every)
        party.exchange()
        assert_in_step(party.engine, mirror)


@pytest.mark.slow
@pytest.mark.parametrize("seed", [0, 1, 30, 64])
def test_a_mirror_follows_whatever_a_host_does(seed, party):
    engine, mirror, rng = party.engine, party.join(), random.Random(seed)

    def anything(cls=Transform):
        return rng.choice([entity for entity, _ in engine.query(cls)] or [0])

    def spot():
        return engine.physics.middle(anything(shardkit.Piece)) + shardkit.Vec2(rng.gauss(0, 9), 3)

    def subsystem():
        part = rng.choice(engine.parts() or [None])
        return (part.entity, part.subsystem.name) if part else (0, "")

    def spawn():
        name = rng.choice(["a", "b", None])
        engine.spawn(name=name, parent=rng.choice([None, anything()]), shape={"circle": 5}, kit={})

    deeds = [
        spawn,
        lambda: engine.despawn(anything()),
        lambda: engine.reset(anything()),
        lambda: engine.reset(anything(shardkit.Destructible)),
        lambda: engine.set_parent(anything(), rng.choice([None, anything()])),
        lambda: engine.set_tags(anything(), [rng.choice("xyz")]),
        lambda: engine.add_component(anything(), rng.choice([Kit(), Sprite(), Body()])),
        lambda: engine.remove_component(anything(cls := rng.choice([Kit, Joint, Body])), cls),
        lambda: engine.add_subsystem(anything(), "sum", {"adder": {"type": "adder"}}),
        lambda: engine.remove_subsystem(*subsystem()),
        lambda: engine.enable_subsystem(*subsystem(), False),
        lambda: engine.set(
            f"{engine.path(anything(Body))}/body.type", rng.choice(["static", "dynamic"])
        ),
        lambda: engine.set(f"{engine.path(anything(shardkit.Shape))}/shape.circle", 12),
        lambda: engine.set(f"{engine.path(anything(Joint))}/joint.type", "spring"),
        lambda: engine.set(f"{engine.path(anything())}/transform.angle", rng.randrange(360)),
        lambda: engine.component(anything(Kit), Kit).scores.setdefault("a", []).append(1),
        lambda: engine.component(anything(Kit), Kit).grid.fill(rng.randrange(9)),
        lambda: engine.destruction.carve(spot(), 15),
        lambda: engine.destruction.explode(spot(), 30, 0.3),
        lambda: engine.destruction.shatter(anything(shardkit.Piece)),
        lambda: engine.step(3),
        lambda: engine.step(3),
    ]
    surface, done = pygame.Surface((400, 200), depth=32), 0
    for _ in range(40):
        for deed in rng.choices(deeds, k=4):
            try:
                deed()
                done += 1
            except ShardkitError:
                pass
        party.exchange()
        assert_in_step(engine, mirror)
        mirror.draw(surface, shardkit.Camera((1200, 400), 0.1))
    assert done > 90


def test_a_reset_that_changes_only_the_other_pieces_reaches_a_mirror(party):
    engine, gate = party.engine, party.engine.entity("gate")
    mirror = party.join()
    (door,) = set(engine.destruction.pieces(gate)) - {gate}
    engine.destruction.carve(spot := engine.physics.middle(door), 8, only=door)
    party.step()
    assert mirror.physics.entities_at(spot) == []
    engine.reset(gate)
    party.exchange()
    assert_in_step(engine, mirror)
    assert mirror.physics.entities_at(spot) != []


@pytest.mark.slow
def test_a_mirror_hears_the_same_events_and_throws_its_own_dust(party):
    mirror, heard = party.join(), {}
    names = ("Split", "Cut", "Destroyed", "Explosion", "Joint", "Fire", "Trigger", "Despawn")
    for side in (party.engine, mirror):
        for cls in [
            Impact,
            CollisionBeginEvent,
            *(getattr(shardkit, f"{name}Event") for name in names),
        ]:
            side.on(cls, heard.setdefault((side, cls), []).append)
        side.on(shardkit.DespawnEvent, heard.setdefault((side, "tag"), []).append, tag="doomed")
    party.exchange()
    party.exchange()
    party.engine.set_tags(party.engine.entity("mill"), ["doomed"])
    party.exchange()
    party.engine.despawn(party.engine.entity("mill"))
    party.engine.destruction.carve((2700, 560), 30)
    party.step()
    mirror.step()
    assert any(system.cap == 4000 and pool.count for system, pool in mirror.particles.pools())
    wreck(party)
    for (side, cls), events in heard.items():
        if side is mirror and cls is Impact:
            assert [e.point for e in events] == [e.point for e in heard[party.engine, cls]] != []
            assert all(isinstance(body, pymunk.Body) for body in events[0].bodies)
        elif side is mirror:
            assert Counter(events) == Counter(heard[party.engine, cls]) != {}


def test_contacts_are_followed_only_while_a_mirror_listens(weightless):
    party = Party(weightless)
    handle = party.join().on(CollisionBeginEvent, print)
    assert not weightless.is_heard(CollisionBeginEvent)
    party.step(2)
    assert weightless.is_heard(CollisionBeginEvent)
    handle.disconnect()
    party.step(2)
    assert not weightless.is_heard(CollisionBeginEvent)


def test_a_mirror_plays_the_sounds_of_impacts_and_breaks(party):
    pygame.mixer.init()
    try:
        party.engine.audio.volume = 0
        mirror = party.join()
        party.engine.destruction.explode((800, 620), 60)
        party.step()
        mirror.step()
        assert mirror.audio.playing
    finally:
        pygame.mixer.quit()


def test_a_mirror_runs_no_rules_but_runs_what_is_local():
    calls = []

    def plugin(app):
        app.add_system(lambda *_: calls.append("rule"))
        app.on(SplitEvent, lambda _: calls.append("scoring"))
        app.on(SplitEvent, lambda _: calls.append("effect"), local=True)

    party = Party(Engine.from_file(SCENE, plugins=[workshop]), [workshop, plugin])
    mirror = party.join()
    before = mirror.get("boulder/transform.position"), mirror.get("tank/left_gun/weapon.ammo")
    mirror.step(30)
    assert (
        mirror.get("boulder/transform.position"),
        mirror.get("tank/left_gun/weapon.ammo"),
    ) == before
    assert mirror.particles.count > 0
    party.engine.destruction.shatter(party.engine.entity("wall"))
    party.step()
    assert set(calls) == {"effect"}


@dataclass
class Secret:
    word: str = ""


def secrecy(app):
    app.register_component("secret", Secret, local=True)


def test_a_local_component_is_never_sent_and_a_mirrors_own_stays(load):
    engine = load(
        """
        prefabs: {spy: {secret: {word: swordfish}, transform: {}}}
        entities: {mole: {prefab: spy}}
        """,
        plugins=[secrecy],
    )
    authority, mirror = shardkit.Authority(engine), Mirror(plugins=[workshop, secrecy])
    authority.connect("guest")
    mole, bodies = engine.entity("mole"), []

    def deliver():
        for _, message in authority.outgoing():
            bodies.append(repr(unpack_body(message[12:], 10**9)))
            mirror.receive(message)
        mirror.catch_up()

    deliver()
    assert not mirror.has(mole, Secret)
    mirror.add_component(mole, Secret("mine"))
    badge = mirror.spawn(parent=mole, transform={"position": (0, -9)})
    engine.spawn("spy")
    engine.set("mole/transform.position", (50, 0))
    deliver()
    assert mirror.component(badge, Transform).world_position == (50, -9)
    engine.restore(engine.snapshot())
    deliver()
    assert ("mole" in bodies[0], "swordfish" in "".join(bodies)) == (True, False)
    assert mirror.component(mole, Secret).word == "mine"


@pytest.mark.parametrize("change", ["restore", "load", "reload", "define"])
def test_a_new_world_reaches_mirrors_as_a_full_state(change, load, write):
    scene = (
        "materials: {wood: {color: %s}}\nentities: {box: {shape: {circle: 9}, destructible: {}}}"
    )
    engine = load(scene % "red")
    party, restores, saved = Party(engine, [workshop]), [], engine.snapshot()
    mirror = party.join()
    mirror.on(RestoreEvent, restores.append)
    party.step(5)
    path = write(scene % "blue")
    {
        "restore": lambda: engine.restore(saved),
        "load": lambda: engine.load_scene(path),
        "reload": engine.reload_scene,
        "define": lambda: engine.define("materials", {"wood": {"color": "blue"}}),
    }[change]()
    party.step()
    assert_in_step(engine, mirror)
    assert mirror.definition("materials", "wood") == engine.definition("materials", "wood")
    assert len(restores) == 1


def test_an_adopted_body_is_mirrored_and_its_image_is_sent_once():
    space, crate, image = pymunk.Space(), pymunk.Body(5, 5000), pygame.Surface((80, 80))
    space.add(crate, pymunk.Poly.create_box(crate, (80, 80)))
    pygame.surfarray.blit_array(image, np.random.default_rng(0).integers(0, 255, (80, 80, 3)))
    party = Party(Engine(space=space))
    mirror, entity = party.join(), party.engine.adopt(crate, image, material="wood")
    party.step()
    assert party.bytes > 80 * 80 * 3
    party.bytes = 0
    party.engine.destruction.shatter(entity)
    party.step(2)
    assert_in_step(party.engine, mirror)
    assert (len(mirror.entities()) > 5, party.bytes < 80 * 80) == (True, True)


def test_a_plugins_store_and_private_data_are_mirrored():
    class Weather:
        rain = 0.0

        def save(self):
            return self.rain

        def prepare(self, data):
            return lambda: setattr(self, "rain", data)

        def clear(self):
            self.rain = 0.0

    @dataclass
    class Diary:
        pages: list = shardkit.cache([])

        def save_private(self):
            return self.pages

        def load_private(self, data):
            self.pages = data

    def plugin(app):
        app.provide(weather := Weather())
        app.register_store("weather", weather)
        app.register_component("diary", Diary)

    party = Party(Engine(plugins=[plugin]), [plugin])
    entity, mirror = party.engine.spawn(diary={}), party.join()
    party.engine.service(Weather).rain = 0.5
    party.engine.component(entity, Diary).pages.append("wet")
    party.step()
    assert (mirror.service(Weather).rain, mirror.component(entity, Diary).pages) == (0.5, ["wet"])


def test_a_world_at_rest_costs_next_to_no_bytes():
    party = Party(Engine.from_file(scene_of("sandbox")))
    party.join()
    party.step(240)
    party.bytes = 0
    party.step(120)
    assert 0 < party.bytes / 120 < 2


@pytest.mark.parametrize(("every", "jitter"), [(1, 0), (3, 0), (1, 0.04), (6, 0.04)])
def test_motion_is_smooth_however_updates_arrive(every, jitter, weightless):
    ball = weightless.spawn(shape={"circle": 5}, body={"velocity": (120, 0)})
    party, rng, under_way, places = Party(weightless), random.Random(0), [], []
    mirror = party.join()
    for frame in range(144 * 4):
        if weightless.update(1 / 144) and weightless.tick % every == 0:
            for _, message in party.authority.outgoing():
                under_way.append((frame + 144 * (0.03 + rng.random() * jitter), message))
        while under_way and under_way[0][0] <= frame:
            mirror.receive(under_way.pop(0)[1])
        mirror.update(1 / 144)
        before, now = (
            own[mirror.poses.row_of[ball], 0] for own in (mirror.poses.previous, mirror.poses.world)
        )
        places.append(before + (now - before) * mirror.tick_fraction)
    speeds = np.diff(places[144 * 2 :]) * 144
    assert 105 < speeds.min() <= speeds.max() < 135
    assert mirror.component(ball, Body).velocity == pytest.approx((120, 0), abs=2)
    assert (
        0 < weightless.get(f"{ball}/transform.position.x") - places[-1] < 120 * (0.15 + every / 60)
    )


def test_a_mirror_pauses_with_the_authority_and_still_shows_its_edits(party):
    mirror = party.join()
    party.engine.paused = True
    party.engine.set("lamp/transform.position", (5, 6))
    party.exchange(catch_up=False)
    assert (mirror.update(0.1), mirror.get("lamp/transform.position")) == (0, (5, 6))


@pytest.mark.parametrize(
    "misdeed",
    [
        lambda mirror: mirror.set("lamp/body.mass", 3),
        lambda mirror: mirror.despawn(mirror.entity("wall"), pieces=True),
        lambda mirror: mirror.destruction.explode((0, 0), 5),
        lambda mirror: mirror.load_scene(SCENE),
        lambda mirror: mirror.save("never.save"),
    ],
)
def test_a_mirror_refuses_to_change_what_is_the_authoritys(misdeed, party):
    mirror = party.join()
    with pytest.raises(ShardkitError, match="authority"):
        misdeed(mirror)
    assert_in_step(party.engine, mirror)


def test_a_mirror_that_was_meddled_with_is_mended(party):
    mirror = party.join()
    mirror.remove_subsystem(mirror.entity("tank"), "left_gun")
    party.engine.step()
    party.exchange(catch_up=False)
    with pytest.raises(MirrorError, match="left_gun"):
        mirror.update(1 / 30)
    assert mirror.get("tank/left_gun/weapon.ammo") == 10
    assert party.recover(mirror) <= {"out_of_order"}
    assert_in_step(party.engine, mirror)


@pytest.mark.slow
def test_being_mirrored_changes_nothing_in_the_run(party):
    alone = Engine.from_file(SCENE, plugins=[workshop])
    party.join().on(Impact, lambda _: None)
    party.step(90)
    alone.step(90)
    assert party.engine.state_hash() == alone.state_hash()


def test_dust_of_the_old_world_is_not_thrown_in_a_new_one(party, write):
    mirror = party.join()
    party.engine.destruction.shatter(party.engine.entity("boulder"))
    party.step()
    party.engine.load_scene(write("entities: {}"))
    party.exchange()
    mirror.step()
    assert mirror.particles.count == 0


def test_a_body_that_turns_round_and_back_does_so_on_a_mirror(weightless):
    walls = weightless.add_walls([(100, 0, 50, 50)])
    party = Party(weightless)
    mirror = party.join()
    for _ in range(2):
        weightless.add_component(walls, shardkit.Shape(circle=40))
        party.step()
        assert mirror.physics.entities_at((30, 0)) == [walls]
        weightless.reset(walls)
        party.step()
        assert mirror.physics.entities_at((30, 0)) == weightless.physics.entities_at((30, 0))
