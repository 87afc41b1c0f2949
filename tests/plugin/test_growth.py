"""The count of live objects levels off, whatever a game keeps making and letting go."""

import collections
import functools
import gc

import pytest
from making import ROUNDS, Note, Yard

from shardkit.engine.advice import tags
from shardkit.engine.hosting import stand_ins
from shardkit.engine.updates import tracker
from shardkit.systems.destruction.families import assets
from shardkit.systems.fracture import compaction
from shardkit.systems.images import library
from shardkit.systems.physics.space import host_original
from shardkit.systems.render.art import art_cache
from shardkit.systems.render.drawing import particle_painter, particle_pictures

ROUNDS_A_COUNT = 15
LIMITS = {
    assets: ["_KEPT"],
    library: ["_KEPT_LOOKS"],
    art_cache: ["_SKINS_KEPT", "_FRAMES_KEPT"],
    particle_painter: ["_STYLES_KEPT"],
    compaction: ["_FEWEST_RETIRED"],
    tracker: ["_SPARE_ASSETS"],
    tags: ["_REMEMBERED"],
    host_original: ["_MOST_SPENT"],
    stand_ins: ["_MOST_HELD"],
}


@pytest.fixture
def yard(tmp_path, monkeypatch):
    """A yard whose caches are small, so that a few rounds fill them."""
    for module, names in LIMITS.items():
        for name in names:
            monkeypatch.setattr(module, name, 2)
    yard = Yard(tmp_path)
    with yard.engine:
        yield yard


def live_objects():
    """Counts by class what is alive, without what a function keeps in a cache that has a limit."""
    cached_function = type(functools.cache(print))
    for found in gc.get_objects():
        if type(found) is cached_function and found.cache_info().maxsize:
            found.cache_clear()
        elif type(found) is particle_pictures.ParticlePictures:  # an array that fills up slowly
            found._pictures[:] = None
            found._unmade = set(range(len(found._pictures)))
    gc.collect()
    return collections.Counter(map(type, gc.get_objects()))


def growth(yard, play_round):
    """Returns the classes that gain an object in most rounds, both early and late."""
    counts = []
    for _ in range(3):
        for _ in range(ROUNDS_A_COUNT):
            yard.play(play_round)
        yard.let_dust_clear()
        counts.append(live_objects())
    gains = (counts[1] - counts[0]) & (counts[2] - counts[1])
    return {cls: gain for cls, gain in gains.items() if gain > ROUNDS_A_COUNT * 0.6}


@pytest.mark.slow
@pytest.mark.parametrize("name", ROUNDS)
def test_nothing_is_left_behind(yard, name):
    assert growth(yard, ROUNDS[name]) == {}


def test_an_object_that_is_kept_in_each_round_is_noticed(yard):
    kept = []
    assert list(growth(yard, lambda _: kept.append(Note()))) == [Note]
