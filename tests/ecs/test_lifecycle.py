from dataclasses import dataclass

import pytest
from props import ball, block, heard
from workshop import Kit, Tally

from shardkit import (
    Body,
    Controller,
    DespawnEvent,
    Engine,
    PartError,
    SceneError,
    ShardkitError,
    SpawnEvent,
    TickBeginEvent,
    TickEndEvent,
    Transform,
)


@dataclass(frozen=True)
class Ping:
    entity: int | None = None


@pytest.fixture
def log(engine):
    log = []

    @dataclass
    class Diary(Controller):
        label: str = ""
        fails_in: str = ""

        def note(self, what):
            log.append(f"{self.label}.{what}")
            if what == self.fails_in:
                raise KeyError("boom")

        def init(self):
            self.listen(Ping, lambda _: self.note("ping"))
            self.note("init")

        def seed(self):
            self.note("seed")

        def post_init(self):
            self.note("post_init")

        def reinit(self, field):
            self.note(f"reinit({field})")

        def update(self, dt):
            self.note("update")

        def teardown(self):
            self.note("teardown")

    engine.register_part("diary", Diary)
    return log


def diary(label, **fields):
    return {"subsystems": {"s": {"d": {"type": "diary", "label": label, **fields}}}}


def test_parents_init_first_and_children_post_init_and_tear_down_first(engine, log):
    parent = engine.spawn(name="a", **diary("p"), children={"b": diary("c")})
    assert log == ["p.seed", "c.seed", "p.init", "c.init", "c.post_init", "p.post_init"]
    log.clear()
    engine.set("a/s/d.priority", 3)
    engine.enable_subsystem(parent, "s", False)
    engine.emit(Ping())
    engine.despawn(parent)
    engine.emit(Ping())
    assert log == ["p.reinit(priority)", "c.ping", "c.teardown", "p.teardown"]


def test_a_restore_rebuilds_parts_without_seeding_or_doubling_their_listeners(engine, log):
    engine.spawn(**diary("p"))
    log.clear()
    engine.restore(engine.snapshot())
    engine.emit(Ping())
    assert log == ["p.teardown", "p.init", "p.post_init", "p.ping"]


@pytest.mark.parametrize("method", ["update", "ping"])
def test_an_exception_names_the_part_and_the_engine_can_still_be_saved_and_closed(
    engine, log, method
):
    engine.spawn(name="a", **diary("bad", fails_in=method))
    engine.spawn(**diary("good"))
    engine.add_system(lambda app, dt: app.emit(Ping()))
    with pytest.raises(
        PartError, match="entity 'a', subsystem 's', part 'd': .*KeyError: 'boom'"
    ) as caught:
        engine.step()
    assert isinstance(caught.value.__cause__, KeyError)
    assert (engine.tick, f"good.{method}" in log) == (1, True)
    engine.restore(engine.snapshot())
    engine.close()
    assert log[-2:] == ["good.teardown", "bad.teardown"]
    with pytest.raises(ShardkitError, match="closed"):
        engine.step()


@pytest.mark.parametrize("method", ["seed", "init", "post_init"])
def test_a_part_that_fails_to_start_leaves_the_world_as_it_was(engine, log, write, method):
    block(engine, (0, 0))
    before, spawns = engine.state_hash(), heard(engine, SpawnEvent)
    with pytest.raises(PartError, match=method):
        engine.spawn(
            name="a", shape={"box": (9, 9)}, destructible={}, **diary("p", fails_in=method)
        )
    assert (engine.state_hash(), len(engine.physics.space.bodies), spawns) == (before, 1, [])
    with pytest.raises(PartError, match=method):
        engine.load_scene(write(f"entities: {{a: {diary('p', fails_in=method)}}}"))
    assert engine.state_hash() == before


def test_a_failing_teardown_still_despawns(engine, log):
    entity = engine.spawn(**diary("p", fails_in="teardown"))
    with pytest.raises(PartError, match="teardown"):
        engine.despawn(entity)
    assert engine.entities() == []


def test_reset_goes_back_to_the_loaded_state_under_the_same_ids(engine):
    wall = block(engine, (100, 100), name="wall", anchor="bottom")
    bob = ball(engine, (0, 0), name="bob", kit={"rival": "wall"})
    rope = engine.spawn(joint={"type": "pin", "a": "bob", "at": (50, 0)})
    engine.destruction.shatter(wall)
    engine.step(20)
    for entity in (wall, bob):
        engine.reset(entity)
    assert engine.entities() == [wall, bob, rope]
    assert (engine.get("wall/body.type"), engine.get("bob/kit.rival")) == ("static", wall)
    assert (engine.get("bob/transform.position"), engine.get("bob/body.velocity")) == (
        (0, 0),
        (0, 0),
    )
    assert engine.physics.joints.constraints(rope)[0].a is engine.physics.body(bob)


def test_events_are_heard_in_order_after_the_systems(engine):
    told = []
    for cls in (TickBeginEvent, TickEndEvent, SpawnEvent, DespawnEvent):
        engine.on(cls, lambda event: told.append(type(event).__name__))
    engine.on(SpawnEvent, lambda _: told.append("early"), order=-1)
    engine.add_system(lambda app, dt: (app.despawn(app.spawn()), told.append("system")))
    engine.step()
    assert told == [
        "TickBeginEvent",
        "system",
        "early",
        "SpawnEvent",
        "DespawnEvent",
        "TickEndEvent",
    ]


def test_listeners_filter_by_tag_and_entity_even_of_the_despawned(engine):
    foe, friend = engine.spawn(tags="foe"), engine.spawn()
    foes, friends = heard(engine, DespawnEvent, tag="foe"), heard(engine, Ping, entity=friend)
    engine.emit(Ping(foe))
    engine.emit(Ping(friend))
    engine.despawn_all([foe, friend])
    assert ([event.entity for event in foes], friends) == ([foe], [Ping(friend)])


def test_in_a_listener_step_is_refused_and_restore_and_close_wait(engine):
    start, ticks = engine.snapshot(), []
    handle = engine.on(TickEndEvent, lambda _: engine.step())
    with pytest.raises(ShardkitError, match="step cannot be called from a listener"):
        engine.step()
    handle.disconnect()
    engine.on(TickEndEvent, lambda _: (engine.restore(start), ticks.append(engine.tick)))
    engine.step()
    assert (ticks, engine.tick) == ([2], 0)
    engine.on(TickBeginEvent, lambda _: engine.close())
    engine.step(5)
    with pytest.raises(ShardkitError, match="closed"):
        engine.spawn()


def test_listeners_that_answer_each_other_for_ever_are_stopped(engine):
    engine.on(Ping, engine.emit)
    with pytest.raises(ShardkitError, match="emitted Ping for 1000 rounds"):
        engine.emit(Ping())


def test_a_system_goes_in_any_phase(engine):
    phases = [
        "input",
        "controllers",
        "actuators",
        "physics",
        "damage",
        "fracture",
        "bodies",
        "particles",
        "listeners",
    ]
    ran = []
    for phase in reversed(phases):
        engine.add_system(lambda app, dt, phase=phase: ran.append(phase), phase)
    engine.step()
    assert ran == phases
    with pytest.raises(SceneError, match="did you mean 'physics'"):
        engine.add_system(print, "physic")


def test_update_runs_the_ticks_that_are_due_up_to_a_cap():
    engine = Engine()
    assert [engine.update(dt) for dt in (0.01, 0.01, 1 / 30, 10)] == [0, 1, 2, 5]


@pytest.fixture
def family(load):
    return load("""
        entities:
          arm:
            tags: limb
            transform: {position: [100, 0], angle: 90}
            shape: {box: [20, 4]}
            children:
              hand:
                tags: limb
                transform: {position: [10, 0], angle: 90}
                subsystems: {s: {adder: {type: adder}}}
                children:
                  ring: {transform: {position: [5, 0]}, shape: {circle: 1}, kit: {}}
    """)


def test_children_have_local_and_world_transforms(family):
    ring = family.component(family.entity("arm/hand/ring"), Transform)
    assert (ring.position, ring.angle, ring.world_angle) == ((5, 0), 0, 180)
    assert ring.world_position == pytest.approx((95, 10))
    assert family.bounds(family.entity("arm")) == pytest.approx((94, -10, 102, 11))
    family.set("arm/transform.position", (0, 0))
    assert ring.world_position == pytest.approx((-5, 10))
    family.set_parent(family.entity("arm/hand/ring"), None)
    assert ring.position == pytest.approx((-5, 10))
    with pytest.raises(SceneError, match="cannot be a child of itself"):
        family.set_parent(family.entity("arm"), family.entity("arm/hand"))


def test_a_body_carries_its_children_but_not_those_with_a_body_of_their_own(weightless):
    kids = {
        "hat": {"transform": {"position": (0, -9)}},
        "pet": {"body": {}},
        "aura": {"body": {"type": "static"}},
    }
    ball(weightless, (0, 0), (60, 0), name="a", children=kids)
    weightless.step(10)
    assert weightless.get("a/hat/transform").world_position == (10, -9)
    assert weightless.physics.body(weightless.entity("a/aura")).position == (10, 0)
    assert weightless.get("a/pet/transform.position") == (-10, 0)


def test_search_goes_locally_up_down_or_from_the_root(family):
    arm, hand, ring = family.entities()
    assert family.search(arm, Transform, where="local") == [arm, hand]
    assert family.search(ring, tag="limb", where="up") == [hand, arm]
    assert family.search(arm, Kit) == [ring]
    assert family.search(ring, Tally, tag="limb", where="root") == [hand]


def test_a_component_that_another_needs_cannot_be_removed(engine):
    entity = ball(engine, (0, 0))
    with pytest.raises(SceneError, match="needs its transform for its (shape|body)"):
        engine.remove_component(entity, Transform)
    engine.remove_component(entity, Body)
    assert len(engine.physics.space.bodies) == 0
    engine.add_component(entity, Body(mass=2))
    assert engine.physics.body(entity).mass == 2


def test_a_hook_can_take_all_of_a_spawn_together_and_is_undone_if_it_raises(engine):
    batches, removed = [], []

    def take(pairs):
        batches.append([entity for entity, _ in pairs])
        if len(pairs) == 2:
            raise ValueError("two")

    engine.watch(Transform, added_together=take, removed=lambda entity, _: removed.append(entity))
    made = engine.spawn_built([[Transform((x, 0))] for x in range(3)])
    assert [engine.component(each, Transform).position.x for each in made] == [0, 1, 2]
    with pytest.raises(ValueError, match="two"):
        engine.spawn_built([[Transform()], [Transform()]])
    assert batches == [made, sorted(removed)]
    assert engine.entities() == made
