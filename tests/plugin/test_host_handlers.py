"""Any call in a host's collision handler works, at once or after the step."""

import gc

import pymunk
import pytest
from props import ball, block, ground

import shardkit as sk


class Host:
    """A crate of its own and a ball of ours rest on our ground."""

    def __init__(self, steps_itself):
        self.space, self._steps_itself = pymunk.Space(), steps_itself
        self.space.gravity = (0, 900)
        self.crate = pymunk.Body(3, 2000)
        self.crate.position = (0, 470.05)
        self.space.add(self.crate, pymunk.Poly.create_box(self.crate, (60, 60)))
        self.engine = sk.Engine(space=self.space)
        self.ground, self.ball = ground(self.engine), ball(self.engine, (200, 494.05), name="ball")
        self._due, self.outcomes = {}, []
        self.space.on_collision(
            **{n: self._handler(n) for n in ("begin", "post_solve", "separate")}
        )

    def _handler(self, name):
        def handle(*_):
            if action := self._due.pop(name, None):
                try:
                    self.outcomes.append(action())
                except Exception as error:  # which pymunk would swallow
                    self.outcomes.append(error)

        return handle

    def step(self, **actions):
        self._due |= actions
        if self._steps_itself:
            self.space.step(1 / 60)
            self.engine.after_step(1 / 60)
        else:
            self.engine.step()

    def during(self, name, action):
        self.step(**{name: action})
        outcome = self.outcomes.pop()
        assert not isinstance(outcome, Exception), outcome
        return outcome


@pytest.fixture(params=[False, True], ids=["we step", "the host steps"])
def host(request):
    return Host(request.param)


@pytest.mark.parametrize("name", ["begin", "post_solve"])
def test_a_body_is_adopted_anchored_and_joined_to_the_world(host, name):
    def act():
        joint = host.engine.spawn(joint={"a": host.ball})
        return joint, host.engine.adopt(host.crate, anchor="bottom")

    joint, crate = host.during(name, act)
    assert host.engine.physics.joints.constraints(joint)[0] in host.space.constraints
    assert host.crate.body_type == pymunk.Body.STATIC
    assert crate in host.engine.physics.entities_at((1, 470))


def test_changes_that_undo_each_other_leave_the_space_as_the_world_is(host):
    def act():
        engine = host.engine
        gone = block(engine, (400, 0), regions=[{"box": [24, 48], "at": [12, 0], "joint": "pivot"}])
        engine.set("ball/shape.box", (9, 9))
        engine.set("ball/body.type", "static")
        engine.reset(host.ball)
        engine.despawn(gone, pieces=True)

    host.during("post_solve", act)
    (shape,) = host.engine.physics.body(host.ball).shapes
    assert (type(shape), shape.body.body_type) == (pymunk.Circle, pymunk.Body.DYNAMIC)
    assert (len(host.space.bodies), len(host.space.shapes), len(host.space.constraints)) == (
        3,
        3,
        0,
    )


def test_bodies_that_a_handler_spawns_enter_the_space_in_order(host):
    spawned = host.during("begin", lambda: [ball(host.engine, (20 * n, 0)) for n in range(30)])
    assert list(map(host.engine.physics.entity_of, host.space.bodies))[-30:] == spawned


def test_saving_and_restoring_wait_for_the_end_of_the_step(host, tmp_path):
    earlier = host.engine.snapshot()
    later = ball(host.engine, (0, 0))
    host.during(
        "begin", lambda: (host.engine.save(tmp_path / "slot"), host.engine.restore(earlier))
    )
    assert not host.engine.exists(later)
    assert sk.Engine.from_checkpoint(tmp_path / "slot").exists(later)


def test_closing_gives_the_space_back(host):
    host.during("begin", host.engine.close)
    assert list(host.space.bodies) == [host.crate]


def test_stepping_is_refused(host):
    host.step(begin=host.engine.step)
    assert "a collision handler" in str(host.outcomes[0])


def test_a_separate_handler_that_a_split_sets_off_may_despawn_what_is_splitting(host):
    crate = block(host.engine, (400, 476.05))
    host.step()
    host.engine.destruction.shatter(crate)
    host.during("separate", lambda: [host.engine.despawn(crate), host.engine.despawn(crate)])
    assert not host.engine.exists(crate)
    assert len(host.engine.destruction.pieces(crate)) > 5


def test_what_a_separate_handler_asks_of_a_world_that_is_being_replaced_goes_with_it(host):
    host.step()
    saved = host.engine.snapshot()
    host._due["separate"] = lambda: (host.engine.despawn(host.ball), block(host.engine, (0, 0)))
    host.engine.restore(saved)
    assert type(host.outcomes[0][1]) is int
    assert host.engine.state_hash() == saved.digest()
    assert len(host.space.bodies) == 3


def test_a_space_is_freed_safely_with_a_jointed_body_that_has_no_shape():
    engine = sk.Engine()
    pivot = engine.spawn(body={}, joint={})
    engine.step(90)
    assert not engine.physics.body(pivot).is_sleeping
    engine.restore(engine.snapshot())
    gc.collect()
