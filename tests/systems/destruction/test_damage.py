import random

import pytest
from props import ball, block, energy, ground, heard

from shardkit import Body, Engine, SceneError, SplitEvent

MATERIALS = ["glass", "ice", "wood", "dirt", "stone", "concrete", "metal"]


def integrities(engine, entities):
    return [engine.destruction.integrity(entity) for entity in entities]


def test_resting_rolling_walking_and_overlaps_do_no_damage(engine):
    floor = block(engine, (0, 520), (3000, 40), material="glass", chunks=200, anchor="bottom")
    pile = [
        block(engine, (48 * x, 476 - 48 * y), material="glass") for x in range(5) for y in range(10)
    ]
    overlapping = [block(engine, (-400 + 20 * n, 485), material="glass") for n in range(2)]
    ball(engine, (500, 480), (300, 0), mass=200, radius=20)
    walker = engine.component(
        engine.spawn(
            transform={"position": (-1400, 480)},
            shape={"box": (20, 40)},
            body={"mass": 80, "fixed_rotation": True},
        ),
        Body,
    )
    for tick in range(200):
        walker.velocity = (250, walker.velocity.y)
        engine.step()
        if tick == 100:
            engine.restore(engine.snapshot())
            walker = [body for _, body in engine.query(Body)][-1]
    assert set(integrities(engine, [floor, *pile, *overlapping])) == {1}


@pytest.mark.parametrize(("height", "breaks"), [(50, False), (500, True)])
def test_a_crate_survives_a_short_fall_and_not_a_long_one(engine, height, breaks):
    ground(engine)
    crate = block(engine, (0, 476 - height))
    engine.step(120)
    assert (engine.destruction.splits > 0, engine.destruction.integrity(crate) < 1) == (
        breaks,
        breaks,
    )


def test_damage_grows_with_energy_and_falls_with_the_material(weightless):
    def left(material, speed):
        weightless.clear()
        wall = block(weightless, (0, 0), (300, 600), material=material, chunks=400, anchor="right")
        ball(weightless, (-200, 0), (speed, 0))
        weightless.step(12)
        return weightless.destruction.integrity(wall)

    by_material = [left(material, 1400) for material in MATERIALS]
    assert by_material == sorted(set(by_material))
    assert 1 == left("stone", 400) > left("stone", 900) > left("stone", 1800)


@pytest.mark.parametrize("material", MATERIALS)
@pytest.mark.parametrize("radius", [5, 80])
def test_an_explosion_of_damage_1_breaks_any_stock_material(weightless, material, radius):
    crate = block(weightless, (0, 0), (100, 100), material=material, chunks=6)
    weightless.destruction.explode((10, 10), radius)
    weightless.step()
    assert len(weightless.destruction.pieces(crate)) > 1


def test_a_user_adds_a_material_in_yaml(load):
    engine = load("""
        materials:
          adamant: {prefab: metal, blast_resistance: .inf, toughness: .inf}
        entities:
          a: {shape: {box: [50, 50]}, destructible: {material: adamant}}
    """)
    engine.destruction.explode((0, 0), 90, damage=1e6)
    engine.destruction.hit((0, 0), 1e15)
    engine.step()
    assert engine.destruction.integrity(1) == 1


@pytest.mark.parametrize(
    ("settings", "shot", "breaks"),
    [
        ({}, {"velocity": (1400, 0)}, True),
        ({"threshold": 1e8}, {"velocity": (1400, 0)}, False),
        ({"strength": 100}, {"velocity": (1400, 0)}, False),
        ({"break_speed": 300}, {"velocity": (290, 0), "mass": 500}, False),
        ({"break_speed": 300}, {"velocity": (310, 0), "mass": 0.1}, True),
        ({"damaged_by": "shell"}, {"velocity": (1400, 0)}, False),
        ({"damaged_by": "shell"}, {"velocity": (1400, 0), "tags": "shell"}, True),
    ],
)
def test_an_author_says_what_it_takes_to_break_a_thing(weightless, settings, shot, breaks):
    block(weightless, (0, 0), (60, 200), material="stone", chunks=60, anchor="bottom", **settings)
    ball(weightless, (-80, 0), **shot)
    weightless.step(20)
    assert (weightless.destruction.splits > 0) == breaks


@pytest.mark.parametrize("anchor", [["top", "bottom"], []])
def test_a_shell_flies_on_through_glass_slowed_and_no_energy_is_gained(weightless, anchor):
    speeds = []
    for width in (6, 20, 50):
        weightless.clear()
        block(weightless, (0, 0), (width, 200), material="glass", chunks=width * 2, anchor=anchor)
        shell, before = ball(weightless, (-90, 3), (1200, 0)), energy(weightless)
        for _ in range(20):
            weightless.step()
            assert energy(weightless) <= before * 1.0001
        assert weightless.get(f"{shell}/transform.position.x") > 100
        speeds.append(weightless.get(f"{shell}/body.velocity.x"))
    assert 1195 > speeds[0] > speeds[1] > speeds[2] > 600


def test_a_shell_bounces_off_what_it_cannot_break(weightless):
    block(weightless, (0, 0), (20, 200), material="metal", anchor="bottom")
    shell = ball(weightless, (-90, 0), (600, 0))
    weightless.step(20)
    assert weightless.get(f"{shell}/body.velocity.x") < 0


def test_a_blow_on_a_lodged_shell_goes_on_into_the_wall(weightless):
    wall = block(weightless, (0, 0), (60, 200), material="stone", chunks=60, anchor="bottom")
    ball(weightless, (-35.95, 0))
    ball(weightless, (-120, 0), (1800, 0))
    weightless.step(10)
    assert weightless.destruction.integrity(wall) < 0.98


def test_a_slab_that_topples_onto_its_face_breaks(engine):
    ground(engine)
    slab = block(engine, (0, 300), (40, 400), material="stone", pattern="bricks", chunks=80)
    engine.component(slab, Body).apply_impulse((4000, 0), (0, 120))
    engine.step(240)
    assert engine.destruction.integrity(slab) < 0.6


@pytest.mark.parametrize("moving", [False, True])
@pytest.mark.parametrize(("speed", "radius"), [(1400, 6), (5000, 2), (30_000, 3)])
def test_fast_projectiles_do_not_tunnel(weightless, speed, radius, moving):
    body = {"mass": 1e9} if moving else {"type": "static"}
    weightless.spawn(shape={"box": (3, 9000)}, body=body)
    shells = [
        ball(
            weightless,
            (-100 - n * 7.3, n * 40 - 2000),
            (speed, speed * (n % 3 - 1) * 0.01),
            radius=radius,
        )
        for n in range(100)
    ]
    weightless.step(45)
    assert max(weightless.get(f"{shell}/transform.position.x") for shell in shells) < 0


def test_an_explosion_pushes_with_falloff(weightless):
    balls = [ball(weightless, at, mass=2, radius=1) for at in ((11, 0), (0, 63.5), (-150, 0))]
    weightless.destruction.explode((0, 0), 100, impulse=400)
    weightless.step()
    velocities = [each for entity in balls for each in weightless.get(f"{entity}/body.velocity")]
    assert velocities == pytest.approx([200, 0, 0, 100, 0, 0])


@pytest.mark.parametrize("shielded", [False, True])
def test_an_explosion_can_be_shielded(weightless, shielded):
    weightless.spawn(
        transform={"position": (30, 0)}, shape={"box": (6, 90)}, body={"type": "static"}
    )
    hidden, exposed = (block(weightless, (x, 0), material="glass") for x in (70, -70))
    weightless.destruction.explode((0, 0), 200, impulse=100, shielded=shielded)
    weightless.step()
    assert weightless.destruction.integrity(exposed) == 0
    assert (
        weightless.destruction.integrity(hidden),
        weightless.get(f"{hidden}/body.velocity").length == 0,
    ) == (shielded, shielded)


@pytest.mark.parametrize("only", [2, "target"])
@pytest.mark.parametrize(
    "damage",
    [
        lambda d, only: d.explode((0, 0), 90, impulse=50, only=only),
        lambda d, only: d.carve((0, 0), 20, only=only),
        lambda d, only: d.slice((-90, 1), (90, 1), only=only),
        lambda d, only: d.hit((0, 0), 2e6, only=only),
    ],
)
def test_any_damage_can_be_aimed_at_an_entity_or_a_tag(weightless, damage, only):
    spared, target = block(weightless, (-24, 0)), block(weightless, (24, 0))
    weightless.set_tags(target, "target")
    damage(weightless.destruction, only)
    weightless.step()
    assert weightless.destruction.integrity(spared) == 1 > weightless.destruction.integrity(target)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda d: d.slice((1, 1), (1, 1)), "the same point"),
        (lambda d: d.slice((0, float("nan")), (1, 1)), "start.1: expected a finite number"),
        (lambda d: d.carve((0, 0), -3), "radius: must be above 0"),
        (lambda d: d.explode((0, 0), float("nan")), "radius: expected a finite number"),
        (lambda d: d.explode((0, 0), 5, damage=-1), "damage: must be at least 0"),
        (lambda d: d.explode((0, 0), 5, only=99), "no entity with the id 99"),
        (lambda d: d.shatter(2), "is not destructible"),
    ],
)
def test_bad_damage_is_refused_before_anything_changes(engine, call, message):
    block(engine, (0, 0))
    ball(engine, (99, 0))
    before = engine.state_hash()
    with pytest.raises(SceneError, match=message):
        call(engine.destruction)
    assert engine.state_hash() == before


def test_an_impact_in_any_substep_counts():
    for offset in range(4):
        engine = Engine(settings={"gravity": (0, 0), "substeps": 4})
        splits = heard(engine, SplitEvent)
        block(engine, (0, 0), (20, 200), chunks=20, anchor="bottom")
        shell = ball(engine, (-60 - offset * 5, 0), (1200, 0))
        engine.step(8)
        assert (splits[0].cause, splits[0].by) == ("impact", shell)


@pytest.mark.parametrize(("tags", "breaks"), [("fire", True), ("water", False)])
def test_a_culprits_tags_count_though_it_is_gone_by_the_next_tick(engine, tags, breaks):
    wall, bomb = block(engine, (0, 0), name="wall", damaged_by="fire"), engine.spawn(tags=tags)
    engine.destruction.explode((0, 0), 60, by=bomb, only="wall")
    engine.despawn(bomb)
    engine.step()
    assert (engine.destruction.integrity(wall) < 1) == breaks
    with pytest.raises(SceneError, match="is kept by the game"):
        engine.set("wall/destructible.integrity", 1)


@pytest.mark.parametrize("seed", range(12))
def test_an_order_wakes_only_tiles_that_it_harms_and_harms_those_that_entities_would_be(seed):
    chance = random.Random(seed)
    kinds = {
        number: {
            "tags": [chance.choice(("soft", "hard"))],
            "destructible": {
                "chunks": 4,
                "material": chance.choice(("dirt", "wood", "metal")),
                "damaged_by": chance.choice((None, None, ["fire"], ["ice"])),
                "strength": chance.choice((1, 1, 1e30)),
            },
        }
        for number in range(1, 7)
    }
    only, power = chance.choice((None, None, "soft")), chance.choice((None, 1.5, 3))

    def blast(engine):
        culprit = engine.spawn(tags=["fire"])
        engine.destruction.explode((48, 8), 400, damage=0.01, only=only, power=power, by=culprit)
        engine.step()
        return culprit

    plain, tiled = Engine(), Engine()
    blocks = [
        plain.spawn(
            transform={"position": (16 * number - 8, 8)},
            shape={"box": (16, 16)},
            body={"type": "static"},
            **keys,
        )
        for number, keys in kinds.items()
    ]
    blast(plain)
    harmed = sum(plain.destruction.integrity(entity) < 1 - 1e-9 for entity in blocks)
    tiled.add_tiles([list(kinds)], 16, kinds)
    last_before = blast(tiled)
    assert tiled.spawn() - last_before - 1 == harmed
