import pytest

from shardkit import BeamEvent, FireEvent, MatchEvent, Transform

RANGE = """
prefabs:
  pellet: {shape: {circle: 2}, body: {}}
entities:
  pane: {transform: {position: [200, 0]}, shape: {box: [20, 200]}, destructible: {anchor: bottom}}
  post:
    transform: {position: [300, 0]}
    shape: {box: [20, 200]}
    body: {type: static}
    tags: target
    subsystems: {life: {health: {type: health, maximum: 80}}}
  hidden: {transform: {position: [400, 0]}, shape: {box: [20, 200]}, destructible: {anchor: bottom}}
  hero:
    transform: {}
    children: {barrel: {transform: {}}}
    subsystems:
      beam: {gun: {type: cutter, ammo: 3, reload: 0.1}}
      cannon:
        gunner: {type: gunner, point: [150, -40], hold: true}
        gun: {type: gun, projectile: pellet, speed: 600, ammo: 1, turns: barrel,
              aim: {from: gunner.aim}, fire: {from: gunner.fire}}
  rules: {subsystems: {game: {referee: {type: referee, hero: /hero, piece_points: 0}}}}
"""


@pytest.fixture
def range_(load):
    return load(RANGE)


def test_a_beam_slices_what_breaks_and_stops_at_and_hurts_what_does_not(range_):
    beams = []
    range_.on(BeamEvent, beams.append)
    range_.set("hero/beam/gun.fire", True)
    range_.step(2)
    pieces = [len(range_.destruction.pieces(range_.entity(name))) for name in ("pane", "hidden")]
    assert (pieces, range_.get("post/vitals.points")) == ([2, 1], 30)
    assert [beam.end for beam in beams] == [pytest.approx((290, 0))]


def test_a_shot_follows_its_arc_through_the_gunners_point(range_):
    shots = []
    range_.on(FireEvent, shots.append)
    range_.step()
    gun = range_.get("hero/cannon/gun")
    arc = gun.arc(every=1 / 60)
    assert (shots, range_.get("hero/barrel/transform.angle")) == ([], pytest.approx(gun.aim))
    assert min((point - (150, -40)).length for point in arc) < 6
    assert arc[-1].x == pytest.approx(190)
    range_.set("hero/cannon/gunner.hold", False)
    for point in arc[1:-2]:
        range_.step()
        assert range_.component(shots[0].projectile, Transform).position == pytest.approx(point)


def test_the_last_target_wins_once_with_points_for_rounds_left(range_):
    results = []
    range_.on(MatchEvent, results.append)
    range_.set("hero/beam/gun.fire", True)
    range_.step(60)
    assert results == [MatchEvent(True, 1000 + 2 * 100)]


@pytest.mark.parametrize(
    ("reason", "changes"),
    [
        ("time", {"rules/game/referee.time_limit": 0.2}),
        ("input", {"rules/game/referee.lose": True}),
        (
            "ammunition",
            {"rules/game/referee.patience": 0.2, "hero/beam/weapon.ammo": 0}
            | {"hero/cannon/weapon.ammo": 0},
        ),
    ],
)
def test_a_loss_names_its_reason(reason, changes, range_):
    range_.step(5)
    assert range_.get("match.outcome") == "playing"
    for path, value in changes.items():
        range_.set(path, value)
    range_.step(20)
    assert (range_.get("match.outcome"), range_.get("match.reason")) == ("lost", reason)
