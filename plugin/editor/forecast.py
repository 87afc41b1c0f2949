"""Plays the first moments of a level unseen, to show what will hold and what will break."""

import time
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np
import shapely

from ..ecs import Transform
from ..engine import Engine
from ..engine.rules import Rules
from ..psr import ShardkitError
from ..systems.control import Explosive
from ..systems.destruction import Destructible, Piece
from ..systems.destruction.model import Footings
from ..systems.destruction.model.piece_chunks import numbers_of
from ..systems.fracture import WORLD
from ..systems.geometry import Floats, Ints
from ..systems.physics import Body
from .level import Level

_SECONDS = 1.5
"""This much of the game is played."""
_LOOKS_A_SECOND = 10
_SECONDS_A_FRAME = 0.008
"""It works for about this long in each frame."""
_STRAINED = 0.6
"""A chunk is shown from this share of its limit on."""


class StrainedChunk(NamedTuple):
    """A chunk as it is at rest, and the worst that will happen to it."""

    corners: Floats
    strain: float
    """From 1 on it is damaged, or breaks off."""


@dataclass
class Outlook:
    """What a forecast has found. Points are in the world."""

    resting: Floats = field(default_factory=lambda: np.empty((0, 2)))
    """These anchors hold to other matter."""
    floating: Floats = field(default_factory=lambda: np.empty((0, 2)))
    """These are in the air, and hold to the world."""
    strained: list[StrainedChunk] = field(default_factory=list)
    remarks: dict[str, str] = field(default_factory=dict)
    """It says what each anchored thing rests on, and whether it stands, by the thing's path."""
    breaking: list[str] = field(default_factory=list)
    """The things with these paths do not stand."""


class _Watched:
    """One structure with `stress`, and the worst strain that each of its chunks has had."""

    def __init__(self, engine: Engine, entity: int) -> None:
        self.entity = entity
        self.path = engine.path(entity)
        chunks = engine.destruction.chunks(entity)
        self.numbers: Ints = numbers_of(chunks)
        self.shapes = chunks.shapes(np.arange(len(chunks)))
        self.worst: Floats = np.zeros(len(chunks))
        self.is_broken = False
        self._is_fixed = engine.component(entity, Body).type == "static"

    def look(self, engine: Engine) -> None:
        """Takes in the present strains. What has broken off counts as past its limit."""
        if self.is_broken:
            return  # What follows a break is not what caused it.
        is_there = engine.has(self.entity, Piece)
        pieces = engine.destruction.pieces(self.entity) if is_there else []
        standing = [
            piece
            for piece in pieces
            if (
                engine.component(piece, Body).type == "static"
                if self._is_fixed
                else len(pieces) == 1
            )
        ]
        kept = [
            number for piece in standing for number in numbers_of(engine.destruction.chunks(piece))
        ]
        is_kept = np.isin(self.numbers, kept)
        self.is_broken = not is_kept.all()
        self.worst = np.maximum(self.worst, ~is_kept)
        if self.is_broken:  # What its rubble would smash does stand, and is not to be shown.
            engine.despawn_all(sorted(set(pieces) - set(standing)))
        elif (stress := engine.destruction.stress(self.entity)) is not None:
            bonds = engine.destruction.family(self.entity).bonds
            for ends in bonds.a[stress.bonds], bonds.b[stress.bonds]:
                is_ours = np.isin(ends, self.numbers)
                rows = self.numbers.searchsorted(ends[is_ours])
                np.maximum.at(self.worst, rows, stress.strain[is_ours])


class Forecast:
    """Keeps an `Outlook` for a level, a little at a time, while nothing is being changed."""

    def __init__(self, level: Level) -> None:
        self.outlook: Outlook | None = None
        """It is None while there is none for the level as it is."""
        self._level = level
        self._engine = Engine(plugins=level.plugins)
        self._engine.particles.enabled = False
        self._engine.audio.volume = 0
        self._version = -1
        self._idle = 0.0
        self._work: Iterator[None] = iter(())

    def close(self) -> None:
        """Closes its engine."""
        self._engine.close()

    def update(self, dt: float, is_idle: bool) -> None:
        """Starts anew if the level has changed, and works for a part of a frame if it is idle."""
        level = self._level
        if self._version != level.version:
            self._version = level.version
            self.outlook = None
            self._work = self._run()
            self._idle = 0.0
        self._idle = self._idle + dt if is_idle else 0.0
        # Its load takes as long as the level's, and must not come between two quick edits.
        if self._idle >= 2 * level.load_seconds and is_idle and not level.problems:
            until = time.perf_counter() + _SECONDS_A_FRAME
            try:
                next((None for _ in self._work if time.perf_counter() > until), None)
            except ShardkitError as error:
                level.warnings = [f"in play: {error}"]

    def _run(self) -> Iterator[None]:
        level, engine = self._level, self._engine
        if not any(each.anchor or each.stress for _, each in level.engine.query(Destructible)):
            self.outlook = Outlook()
            return
        level.load_into(engine)
        yield
        # Only weight is to act, so nothing may shoot, drive, explode or follow a rule.
        for entity in engine.entities():
            for subsystem in engine.subsystems(entity):
                engine.enable_subsystem(entity, subsystem.name, False)
            for cls in Rules, Explosive:
                if engine.has(entity, cls):
                    engine.remove_component(entity, cls)
        settings = dict(engine.query(Destructible))
        watched = [_Watched(engine, entity) for entity, each in settings.items() if each.stress]
        anchors = {
            entity: _anchors_of(engine, entity) for entity in settings if settings[entity].anchor
        }
        engine.step()
        self.outlook = outlook = _outlook_of_anchors(engine, anchors)
        rate = engine.settings.tick_rate
        for tick in range(round(_SECONDS * rate) if watched else 0):
            yield
            if tick % max(round(rate / _LOOKS_A_SECOND), 1) == 0:
                for structure in watched:
                    structure.look(engine)
                    yield
                _note_strains(outlook, watched)
            engine.step()


def _anchors_of(engine: Engine, entity: int) -> tuple[Ints, Floats]:
    """Returns the chunk that each of a whole thing's anchors is on, and where the anchor is."""
    bonds = engine.destruction.family(entity).bonds
    anchors = np.flatnonzero(bonds.b == WORLD)
    to_world = engine.component(entity, Transform).to_world
    local = bonds.centroid[anchors] - engine.component(entity, Piece).origin
    return bonds.a[anchors], np.array(list(map(to_world, local.tolist()))).reshape(-1, 2)


def _outlook_of_anchors(engine: Engine, anchors: dict[int, tuple[Ints, Floats]]) -> Outlook:
    outlook = Outlook()
    resting, floating = [outlook.resting], [outlook.floating]
    for entity, (chunks, points) in anchors.items():
        if not engine.exists(entity):
            continue
        footing = engine.service(Footings).by_entity.get(entity)
        carried = [] if footing is None else [*footing.resting, *footing.leaning]
        is_resting = np.isin(chunks, carried)
        resting.append(points[is_resting])
        floating.append(points[~is_resting])
        carriers = sorted(footing.carriers) if footing else []
        names = [engine.path(each) for each in carriers if each > 0 and engine.exists(each)]
        holds = [f"rests on {', '.join(names)}"] if names else []
        if not is_resting.all():
            holds.append("is anchored in the air")
        outlook.remarks[engine.path(entity)] = " and ".join(holds)
    outlook.resting, outlook.floating = np.concatenate(resting), np.concatenate(floating)
    return outlook


def _note_strains(outlook: Outlook, watched: list[_Watched]) -> None:
    outlook.breaking = [each.path for each in watched if each.worst.max() >= 1]
    outlook.strained = [
        StrainedChunk(shapely.get_coordinates(each.shapes[row]), each.worst.item(row))
        for each in watched
        for row in np.flatnonzero(each.worst > _STRAINED).tolist()
    ]
