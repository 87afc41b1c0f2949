import pytest
from battle import battle
from props import ball, hashes

from shardkit import CheckpointError


def test_a_rewind_brings_back_a_past_tick_exactly_and_a_new_tick_drops_the_future():
    engine = battle()
    timeline = engine.keep_keyframes(every=10)
    past = dict(enumerate(hashes(engine, 56), 45))
    assert timeline.ticks == [45, 50, 60, 70, 80, 90, 100]
    assert (timeline.rewind(0.4), engine.state_hash()) == (70, past[70])
    assert (timeline.rewind(), engine.state_hash()) == (60, past[60])
    assert (timeline.seek(95), engine.state_hash()) == (90, past[90])
    assert timeline.seek(0) == 45
    engine.step(6)
    assert timeline.ticks == [45, 50]


def test_the_oldest_keyframes_go_to_keep_within_the_budget(engine):
    for column in range(20):
        ball(engine, (column * 20, 0))
    timeline = engine.keep_keyframes(every=1, budget=100_000)
    for _ in range(60):
        engine.step()
        assert 0 < timeline.bytes <= 100_000
    assert 3 < len(timeline.ticks) < 30
    assert timeline.ticks[-1] == 60
    timeline.close()
    assert timeline.bytes == 0


def test_another_world_empties_the_timeline_and_a_sync_does_not(engine, tmp_path):
    timeline = engine.keep_keyframes(every=1)
    engine.step(3)
    engine.save(tmp_path / "a", sync=True)
    assert timeline.ticks == [1, 2, 3]
    engine.clear()
    with pytest.raises(CheckpointError, match="no keyframe yet"):
        timeline.rewind()
