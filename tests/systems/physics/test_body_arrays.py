"""A plugin reads and pushes many bodies at once."""

import numpy as np
import pytest
from props import ball

import shardkit as sk


def test_the_arrays_have_the_dynamic_bodies_in_a_box(weightless):
    near = ball(weightless, (10, 20), (3, 4))
    far = ball(weightless, (500, 0))
    weightless.spawn(shape={"box": (9, 9)}, body={"type": "static"})
    found = weightless.physics.bodies_in((-50, -50, 50, 50))
    assert found.entities.tolist() == [near]
    assert (found.positions.tolist(), found.velocities.tolist()) == ([[10, 20]], [[3, 4]])
    assert found.masses.tolist() == [weightless.component(near, sk.Body).mass]
    assert weightless.physics.bodies_in().entities.tolist() == [near, far]
    assert weightless.physics.bodies_in((900, 900, 901, 901)).positions.shape == (0, 2)


@pytest.mark.parametrize("wake", [False, True])
def test_forces_push_what_is_awake_and_wake_only_on_request(engine, wake):
    engine.spawn(transform={"position": (0, 20)}, shape={"box": (99, 20)}, body={"type": "static"})
    engine.spawn(shape={"box": (20, 20)}, body={})
    engine.step(120)
    ball(engine, (500, 0))
    before = engine.physics.bodies_in()
    assert before.asleep.tolist() == [True, False]
    engine.physics.apply_forces(before.entities, np.outer(before.masses, (6000, 0)), wake)
    engine.step()
    after = engine.physics.bodies_in()
    assert after.velocities[1, 0] == pytest.approx(100)
    assert after.asleep.tolist() == [not wake, False]


@pytest.mark.parametrize("forces", [[(1, 2)] * 3, (np.nan, 0), "up"])
def test_bad_forces_are_refused(weightless, forces):
    with pytest.raises(sk.SceneError, match="forces"):
        weightless.physics.apply_forces([ball(weightless, (0, 0))], forces)
