import copy
import random
import zlib

import numpy as np
import pygame
import pytest
from battle import SCENE
from mirrors import Party, assert_in_step, shared_state
from workshop import workshop

from shardkit import Authority, Camera, Engine, Mirror, MirrorError, Replay, SceneError
from shardkit.engine.updates.wire import STATE_LIMIT, Topic, pack_body, pack_message, unpack_body

GARAGE = """
settings: {gravity: [0, 0]}
prefabs:
  pellet: {shape: {circle: 2}, body: {}}
  tank:
    shape: {box: [40, 20]}
    body: {}
    subsystems:
      arms:
        gun: {type: gun, projectile: pellet, reload: 0}
        sum: {type: adder, steps: {from: gun.ammo}}
entities:
  red: {prefab: tank, body: {velocity: [9, 0]}}
  blue: {prefab: tank, transform: {position: [0, 300]}}
"""
AIM, FIRE, STICK = "blue/arms/gun.aim", "blue/arms/gun.fire", "blue/arms/sum.stick"


@pytest.fixture
def party(load):
    return Party(load(GARAGE), [workshop])


@pytest.fixture
def mirror(party):
    return party.join([AIM, FIRE, STICK])


def reason_for(receive, *arguments):
    with pytest.raises(MirrorError) as caught:
        receive(*arguments)
    assert str(caught.value).startswith(caught.value.reason.replace("_", " "))
    return caught.value.reason


def reply(inputs, serial=50):
    return pack_message(
        Topic.REPLY, serial, pack_body({"inputs": inputs, "hears": [], "lost_at": None}, 10**6)
    )


ENDLESS = {"inputs": {}, "lost_at": None, "hears": np.empty((10**12, 0))}
DAMAGE = {
    "malformed": [
        lambda message: b"",
        lambda message: message.decode("latin-1"),
        lambda message: b"GET / HTTP/1.1\r\nHost: x",
        lambda message: message[:-1],
        lambda message: message[:20] + bytes([message[20] ^ 1]) + message[21:],
        lambda message: message[:4] + bytes([message[4] ^ 8]) + message[5:],
        lambda message: pack_message(message[3], message[4], b"=\n[\n"),
        lambda message: pack_message(message[3], message[4], b"=\n" + b"[" * 9000 + b"\n"),
        lambda message: pack_message(message[3], message[4], pack_body(ENDLESS, 999)),
        lambda message: pack_message(9, message[4], message[12:]),
    ],
    "version": [lambda message: message[:2] + b"\x02" + message[3:]],
    "oversized": [
        lambda message: message + bytes(STATE_LIMIT),
        lambda message: pack_message(
            message[3], message[4], b"z" + zlib.compress(bytes(STATE_LIMIT + 1), 1)
        ),
    ],
}
CASES = [(reason, damage) for reason, own in DAMAGE.items() for damage in own]


@pytest.mark.parametrize(("reason", "damage"), CASES)
def test_a_damaged_message_is_refused_by_name_and_changes_nothing(reason, damage, party, mirror):
    mirror.send(AIM, 30)
    update, (answer,) = party.next_message(), mirror.outgoing()
    before = mirror.state_hash(), party.engine.state_hash()
    assert reason_for(mirror.receive, damage(update)) == reason
    assert reason_for(party.authority.receive, mirror, damage(answer)) == reason
    mirror.catch_up()
    assert (mirror.state_hash(), party.engine.state_hash()) == before
    mirror.receive(update)
    party.authority.receive(mirror, answer)
    party.step()
    assert_in_step(party.engine, mirror)
    assert mirror.get(AIM) == 30


def test_a_repeated_or_an_old_message_is_refused(party, mirror):
    updates, answers = [], []
    for aim in (1, 2):
        mirror.send(AIM, aim)
        answers += mirror.outgoing()
        party.authority.receive(mirror, answers[-1])
        updates.append(party.next_message())
        mirror.receive(updates[-1])
    assert [reason_for(mirror.receive, each) for each in updates] == ["out_of_order", "repeated"]
    reasons = [reason_for(party.authority.receive, mirror, each) for each in answers]
    assert reasons == ["out_of_order", "repeated"]
    party.step()
    assert (mirror.synced, mirror.get(AIM)) == (True, 2)


def test_after_a_gap_a_mirror_asks_for_a_full_state(party, mirror):
    party.engine.despawn(party.engine.entity("red"))
    party.next_message()
    party.engine.set("blue/body.velocity", (5, 5))
    before = mirror.state_hash()
    assert reason_for(mirror.receive, party.next_message()) == "out_of_order"
    mirror.catch_up()
    assert (mirror.synced, mirror.state_hash()) == (False, before)
    party.recover(mirror)
    assert_in_step(party.engine, mirror)
    assert mirror.granted == [AIM, FIRE, STICK]


def test_a_lost_full_state_and_a_lost_last_message_are_noticed(party):
    party.engine.set("red/body.velocity", (0, 0))
    party.authority.connect(mirror := Mirror(plugins=[workshop]))
    party.next_message()
    assert party.recover(mirror) == {"out_of_order"}
    party.engine.set("red/body.mass", 9)
    party.next_message()
    with pytest.raises(MirrorError, match="out of order"):
        party.step(30)


def test_a_mirror_starts_over_with_another_authority(party, mirror, load):
    party.step(5)
    other = Party(load("entities: {lone: {transform: {}}}"), [workshop])
    other.authority.connect(mirror)
    mirror.start_over()
    other.step()
    assert (mirror.granted, [*map(mirror.name, mirror.entities())]) == ([], ["lone"])


def test_a_mirror_that_lacks_a_plugin_or_an_image_says_so_and_stays_empty(party, load, tmp_path):
    party.authority.connect(mirror := Mirror())
    with pytest.raises(MirrorError, match="malformed: .* part type 'adder'"):
        party.exchange()
    pygame.image.save(pygame.Surface((4, 4)), tmp_path / "dot.png")
    painted = Party(load("entities: {dot: {sprite: {image: dot.png}}}"))
    assert painted.join().entities() == painted.engine.entities()
    painted.authority.connect(mirror := Mirror(root=tmp_path / "elsewhere"))
    with pytest.raises(MirrorError, match="elsewhere.dot.png"):
        painted.exchange()
    assert (mirror.synced, mirror.entities()) == (False, [])


def test_a_world_over_the_limit_is_refused_by_the_authority(party):
    authority = Authority(party.engine, limit=1000)
    authority.connect("guest")
    assert reason_for(authority.outgoing) == "oversized"


def test_two_authorities_of_one_engine_each_keep_their_mirrors_in_step(party, mirror):
    rivals = Party(party.engine, [workshop])
    other = rivals.join()
    party.engine.despawn(party.engine.entity("red"))
    party.step()
    rivals.exchange()
    for each in (mirror, other):
        assert_in_step(party.engine, each)


def test_a_granted_port_follows_the_mirror_until_it_leaves(party, mirror):
    mirror.send(AIM, -45)
    mirror.send(f"{STICK}.throttle", 0.5)
    party.step(2)
    assert (party.engine.get(AIM), mirror.get(f"{STICK}.throttle")) == (-45, 0.5)
    party.engine.reset(party.engine.entity("blue"))
    party.step()
    assert party.engine.get(AIM) == -45
    party.authority.disconnect(mirror)
    assert (party.engine.get(AIM), party.engine.get(f"{STICK}.throttle")) == (0, 0)


def test_a_tap_between_two_ticks_fires_once(party, mirror):
    for is_down in (True, True, False):
        mirror.send(FIRE, is_down)
    party.step(70)
    assert mirror.get("blue/arms/weapon.shots") == 1


@pytest.mark.parametrize(
    "path",
    [
        "red/arms/gun.aim",
        "blue/arms/gun.power",
        "blue/arms/weapon.ammo",
        "blue/arms/gun.aimless",
        f"{STICK}./../../../red/arms/gun.aim",
    ],
)
def test_a_write_to_an_ungranted_port_is_refused_on_both_sides(path, party, mirror):
    assert reason_for(mirror.send, path, 1) == "ungranted"
    assert reason_for(party.authority.receive, mirror, reply({AIM: [9], path: [1]})) == "ungranted"
    party.step()
    assert party.engine.get(AIM) == 0


@pytest.mark.parametrize("value", ["left", float("nan"), 1e300, None, [1], {"from": "gun.power"}])
def test_a_bad_value_for_a_granted_port_is_refused_on_both_sides(value, party, mirror):
    with pytest.raises(SceneError, match="gun.aim"):
        mirror.send(AIM, value)
    assert reason_for(party.authority.receive, mirror, reply({AIM: [value]})) == "malformed"


@pytest.mark.parametrize(
    ("path", "cause"),
    [
        ("blue/body.mass", "not an input"),
        ("blue/arms/sum.steps", "is linked"),
        ("blue/arms/gun.ain", "did you mean 'aim'"),
    ],
)
def test_only_a_free_input_can_be_granted(path, cause, party):
    with pytest.raises(SceneError, match=cause):
        party.join([path])
    assert party.authority.peers == []


def test_a_grant_is_taken_back_and_a_lost_tank_is_no_error(party, mirror):
    mirror.send(FIRE, True)
    party.step(2)
    party.authority.grant(mirror, [AIM])
    party.step(40)
    assert (party.engine.get(FIRE), mirror.granted) == (False, [AIM])
    mirror.send(AIM, 5)
    party.engine.despawn(party.engine.entity("blue"))
    party.step(2)
    mirror.send(AIM, 6)
    party.step()
    assert_in_step(party.engine, mirror)


def test_a_recording_holds_what_a_mirror_did(party, mirror, tmp_path):
    with party.engine.record(tmp_path / "match.replay"):
        mirror.send(FIRE, True)
        party.step(5)
    replay = Replay(tmp_path / "match.replay", plugins=[workshop])
    assert replay.verify() is None
    assert replay.engine.get("blue/arms/weapon.shots") == 4


ODD = [None, -1, 0, 3, 2**70, 1e300, float("nan"), "", "x", [], [[]], {}, True, np.zeros(3)]


def mutated(data, rng):
    """With one value, somewhere in it, replaced or dropped."""
    holder = data = copy.deepcopy(data)
    while True:
        key = rng.choice(list(holder) if isinstance(holder, dict) else range(len(holder)))
        inner = holder[key]
        if not (isinstance(inner, dict | list) and inner and rng.random() < 0.93):
            break
        holder = inner
    if isinstance(inner, np.ndarray) and inner.size and rng.random() < 0.7:
        inner.flat[rng.randrange(inner.size)] = rng.choice([0, 1, 100, 127])
    elif rng.random() < 0.15:
        del holder[key]
    else:
        holder[key] = rng.choice(ODD)
    return data


@pytest.mark.slow
def test_a_well_formed_message_of_nonsense_is_refused_whole_or_can_be_drawn():
    engine, rng, refused = Engine.from_file(SCENE, plugins=[workshop]), random.Random(0), 0
    party, surface = Party(engine), pygame.Surface((200, 100), depth=32)
    party.authority.connect("guest")
    full = party.next_message()
    engine.destruction.explode((800, 420), 40)
    engine.destruction.carve((2700, 560), 30)
    update, mirror = party.next_message(), Mirror(plugins=[workshop])
    for turn in range(60):
        mirror.start_over()
        mirror.receive(full)
        before, victim = shared_state(mirror), full if turn % 3 == 0 else update
        body = pack_body(mutated(unpack_body(victim[12:], STATE_LIMIT), rng), STATE_LIMIT)
        try:
            mirror.receive(pack_message(victim[3], 2, body))
            mirror.catch_up()
        except MirrorError:
            refused += 1
            assert shared_state(mirror) == before
        mirror.step()
        mirror.draw(surface, Camera((1500, 500), 0.06))
    assert refused > 30
