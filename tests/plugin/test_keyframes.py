import pytest
from battle import battle
from props import ball, block, hashes
from workshop import workshop

from shardkit import CheckpointError, Destructible, Engine


@pytest.mark.slow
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


@pytest.mark.slow_after_the_first
@pytest.mark.parametrize("budget", [10**9, 150_000])
def test_every_keyframe_is_the_world_as_it_was_however_that_was_changed(scenes, budget):
    engine = Engine.from_file(scenes / "everything.yaml", plugins=[workshop])
    timeline, hashes = engine.keep_keyframes(every=4, budget=budget), {}
    for round_ in range(14):
        crate = block(engine, (60 * round_, -200), chunks=20)
        engine.step(2)
        engine.component(crate, Destructible).strength = 2 + round_  # which no hook hears of
        engine.destruction.shatter(crate) if round_ % 2 else engine.set_tags(crate, ["kept"])
        engine.step(2)
        hashes[engine.tick] = engine.state_hash()
        engine.despawn(crate) if round_ % 3 == 0 else None
    kept = [tick for tick in timeline.ticks if tick in hashes]
    assert (len(kept) == 14) == (budget > 10**6)
    for tick in reversed(kept):
        timeline.seek(tick)
        assert engine.state_hash() == hashes[tick]
