"""What the engine freezes for the cycle collector, it gives back."""

import gc
import time
import weakref

import pygame
import pytest

import shardkit as sk


@pytest.fixture
def window():
    yield pygame.display.set_mode((50, 50))
    pygame.display.quit()
    gc.unfreeze()
    gc.collect()


class Level:
    """It is part of a reference cycle, so only the collector can free it."""

    def __init__(self, window):
        self.itself = self
        self.engine = sk.Engine()
        self.engine.draw(window)


def is_frozen(thing):
    return not any(tracked is thing for tracked in gc.get_objects())


@pytest.mark.parametrize("end", ["close", "clear"])
def test_a_level_is_frozen_until_it_ends_and_through_restores(window, end):
    level = Level(window)
    level.engine.restore(level.engine.snapshot())
    assert is_frozen(level)
    getattr(level.engine, end)()
    assert not is_frozen(level)
    level.engine.draw(window)
    assert is_frozen(level) == (end == "clear")


def test_closing_one_of_two_engines_frees_it_and_the_other_freezes_again(window):
    closed, playing = Level(window), Level(window)
    closed.engine.close()
    reference = weakref.ref(closed)
    del closed
    playing.engine.draw(window)
    assert reference() is None
    assert is_frozen(playing)


def test_the_games_own_collection_frees_an_engine_that_was_dropped(window):
    reference = weakref.ref(Level(window))
    gc.collect(0)  # so that the next is not also due by the count of new objects
    gc.collect()
    assert reference() is None


def test_pythons_own_collections_free_a_dropped_engine_once_nothing_is_drawn(window, monkeypatch):
    def allocate_until_a_full_collection():
        before, kept = gc.get_stats()[2]["collections"], []
        while gc.get_stats()[2]["collections"] == before and len(kept) < 5000:
            kept.append([[] for _ in range(1000)])

    reference, now = weakref.ref(Level(window)), time.monotonic()
    monkeypatch.setattr(time, "monotonic", lambda: now)
    allocate_until_a_full_collection()
    assert is_frozen(reference())
    now += 60
    allocate_until_a_full_collection()
    assert reference() is None


@pytest.mark.parametrize("game_is_first", [False, True])
def test_what_the_game_froze_itself_stays_frozen(window, game_is_first):
    gc.collect()
    games_own = []
    if game_is_first:
        gc.freeze()
    level = Level(window)
    if not game_is_first:
        gc.freeze()
    assert is_frozen(level) != game_is_first
    level.engine.clear()
    level.engine.draw(window)
    level.engine.close()
    gc.collect()
    assert is_frozen(games_own)


def test_a_game_that_collects_and_freezes_in_mid_play_is_not_counted(window, monkeypatch):
    level = Level(window)
    gc.unfreeze()
    gc.collect()
    gc.freeze()
    counts = []
    monkeypatch.setattr(gc, "get_freeze_count", lambda: counts.append(1) or 10**6)
    level.engine.draw(window)
    assert counts == []
