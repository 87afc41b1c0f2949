"""Makes the pieces of one round of fractures, sets them flying, and tells the game."""

import dataclasses
from dataclasses import dataclass, field
from itertools import islice

import numpy as np

from ....ecs import App, Box
from ... import fracture
from ...geometry import Ints
from ...physics import Physics, lift_out_of_walls
from ..damage import AnchoredStress, LooseStress
from ..dust import Dust
from ..families import JointTracker
from ..model import (
    Breakable,
    Cause,
    DamageCause,
    DamageCauses,
    DamageQueue,
    DamageWatchers,
    Destructibles,
    Piece,
    PieceDamage,
    SplitEvent,
    Strike,
)
from .crater import Crater
from .fractures import Fractures, Outcome, find_fractures
from .integrity import Integrity
from .scatter import Scatter, undo_bounces
from .splitter import CUTS, Splitter

_BLOWS = (Cause.IMPACT, Cause.EXPLOSION, Cause.STRESS)
"""These causes set pieces moving. A cut leaves them where they are."""


@dataclass
class _Split:
    """One of the toolkit's splits, on its way to becoming entities."""

    breakable: Breakable
    event: fracture.SplitEvent
    splitter: Splitter
    cause: DamageCause | None
    material: str = ""
    """The game is told that this material broke."""
    components: list[list[object]] = field(default_factory=list)
    """Each new piece is spawned with one of these lists."""


class Breaker:
    """Turns `Fractures` into entities and events. It keeps nothing from one call to the next."""

    def __init__(self, app: App) -> None:
        self._app = app
        self._physics = app.service(Physics)
        self._destructibles = app.service(Destructibles)
        self._queue = app.service(DamageQueue)
        self._dust = app.service(Dust)
        self._watchers = app.service(DamageWatchers)
        self._joints = app.service(JointTracker)
        self._anchored_stress = app.service(AnchoredStress)
        self._loose_stress = app.service(LooseStress)
        self._integrity = app.service(Integrity)

    def break_now(
        self,
        breakable: Breakable,
        outcome: Outcome,
        causes: DamageCauses | None = None,
        cut: Box | None = None,
        crater: Crater | None = None,
    ) -> None:
        """Carries out what is queued on one family, and makes its pieces, in a round of its own."""
        fractures = find_fractures(self._app, [breakable], cut)
        self.make_pieces(fractures, causes or DamageCauses(), outcome, crater)

    def make_pieces(
        self,
        fractures: Fractures,
        causes: DamageCauses,
        outcome: Outcome,
        crater: Crater | None = None,
    ) -> None:
        """Makes the pieces of a round. A split that has no cause is not announced."""
        app = self._app
        outcome.joint_events += fractures.joint_events
        # A game's own system may have despawned something since its fractures were found.
        all_damage = [damage for damage in fractures.damage if app.has(damage.entity, Piece)]
        living_splits = [pair for pair in fractures.splits if _keep_if_there(*pair)]
        self._raise_dust(all_damage)
        if crater and len(all_damage) == 1 and not all_damage[0].chunks:
            all_damage[0].hole = crater.outline
        splits = [self._begin_split(breakable, event, causes) for breakable, event in living_splits]
        giving_way = self._undo_bounces(splits, causes)
        boxes = {damage.entity: damage.box for damage in all_damage}
        for split in splits:
            if split.cause is not None:
                split.splitter.note_mounts(boxes.get(split.splitter.entity), split.cause.by)
            self._divide(split, crater)
        batch = [components for split in splits for components in split.components]
        spawned = iter(app.spawn_built(batch) if batch else ())
        broken_bonds = {damage.entity: damage.broken for damage in reversed(all_damage)}
        for split in splits:
            entity = split.splitter.entity
            pieces = split.splitter.finish(list(islice(spawned, len(split.components))))
            outcome.parted.append(entity)
            outcome.shards += split.splitter.shards
            if split.cause is not None:
                self._scatter(
                    split, split.cause, pieces, giving_way, broken_bonds.get(entity), outcome
                )
                self._announce(split, split.cause, pieces, outcome)
        for split in splits:
            if split.splitter.is_vacated:
                self._succeed(split, outcome)
        self._assess(all_damage, causes, outcome)

    def _succeed(self, split: _Split, outcome: Outcome) -> None:
        """It comes after all of a round's splits, which may have changed the other islands."""
        entity = split.splitter.entity
        if box := split.splitter.succeed():
            self._app.mark_changed(entity)
            self._joints.track_all_on(entity)
            self.show(PieceDamage(entity, split.breakable, regrown=box, box=box), outcome)

    def _raise_dust(self, all_damage: list[PieceDamage]) -> None:
        """It comes before the splits, while each piece's frame is still that of its bonds."""
        for damage in all_damage:
            if damage.broken is not None and len(damage.broken):
                self._dust.along_bonds(damage.breakable, damage.broken, damage.entity)

    def _begin_split(
        self, breakable: Breakable, event: fracture.SplitEvent, causes: DamageCauses
    ) -> _Split:
        splitter = Splitter(self._app, breakable, event)
        return _Split(breakable, event, splitter, causes.get(splitter.entity))

    def _undo_bounces(self, splits: list[_Split], causes: DamageCauses) -> dict[int, Strike]:
        """Lets strikers go on through what gave way. Returns those strikes by the impact's `id`."""
        giving_way: dict[int, Strike] = {}
        for split in splits:
            for strike in causes.strikes_on(split.splitter.entity):
                if strike.has_snapped or _gave_way(split, strike.chunk):
                    giving_way.setdefault(id(strike.impact), strike)
        if giving_way:
            all_strikes = [strike for cause in causes.values() for strike in cause.strikes]
            undo_bounces(self._app, all_strikes, giving_way)
        return giving_way

    def _divide(self, split: _Split, crater: Crater | None) -> None:
        """Leaves the entity to one piece, and works out the components of the others."""
        cause = split.cause
        # The material is asked for first, since the family is released if nothing is left of it.
        split.material = cause.material if cause and cause.material else _material_freed(split)
        if cause and cause.strikes:
            lift_out_of_walls(self._physics.body(split.splitter.entity), split.breakable.pixel)
        split.components = split.splitter.divide(cause.cause if cause else None, crater)

    def _scatter(
        self,
        split: _Split,
        cause: DamageCause,
        pieces: list[int],
        giving_way: dict[int, Strike],
        broken_bonds: Ints | None,
        outcome: Outcome,
    ) -> None:
        if not pieces or cause.cause not in _BLOWS:
            return
        scatter = Scatter(self._app, split.breakable, pieces, split.splitter.shards)
        for strike in cause.strikes:
            if giving_way.get(id(strike.impact)) is strike and not strike.has_snapped:
                scatter.follow_through(strike)
        scatter.unwedge()
        if cause.cause is Cause.STRESS and split.event.parent.anchored:
            scatter.tip_over(broken_bonds)
        outcome.ways_out.update(dict.fromkeys(pieces[1:], scatter.way_out))
        for shard in split.splitter.shards:
            shard.way_out = scatter.way_out

    def _announce(
        self, split: _Split, cause: DamageCause, pieces: list[int], outcome: Outcome
    ) -> None:
        children = split.event.children
        came_free = split.event.parent.anchored and not any(child.anchored for child in children)
        if len(children) > 1 or (pieces and came_free):
            if split.splitter.is_vacated:  # It goes on as another island, and so still comes first.
                pieces = [split.splitter.entity, *pieces]
            event = SplitEvent(
                split.breakable.source,
                split.splitter.entity,
                tuple(pieces),
                cause.position,
                split.material,
                cause.cause,
                cause.energy,
                cause.by,
            )
            self._queue.splits += 1
            outcome.split_events.append(event)
            self._app.emit(event)

    def _assess(
        self, all_damage: list[PieceDamage], causes: DamageCauses, outcome: Outcome
    ) -> None:
        """Tells the stress solvers, the integrity and the watchers of what a round has done."""
        for entity in causes:
            breakable = self._destructibles.breakables.get(entity)
            if breakable is not None and breakable.settings.destroyed:
                self._integrity.turn_to_rubble(breakable)
        for damage in all_damage:
            breakable = damage.breakable
            if damage.entity == breakable.source:
                self._anchored_stress.note_damage(breakable.source, damage.changes_graph)
            elif damage.changes_graph:
                self._anchored_stress.note_broken_rubble(breakable.source)
            if damage.changes_graph:
                self._loose_stress.watch(damage.entity)
            counts = damage.entity == breakable.source or breakable.settings.islands == "stay"
            if counts and damage.entity in causes:
                self._integrity.lower(breakable, causes[damage.entity])
            damage.is_cut = damage.entity in causes and causes[damage.entity].cause in CUTS
            self.show(damage, outcome)

    def show(self, damage: PieceDamage, outcome: Outcome) -> None:
        """Tells the watchers that a piece looks different."""
        if damage.regrown is not None:
            outcome.regrown[damage.breakable] = None
        self._watchers.tell(damage)

    def move_joints(self, outcome: Outcome, quietly: bool = False) -> None:
        """Has the joints follow all splits so far. Call it once those have their entities."""
        joint_events, outcome.joint_events = outcome.joint_events, []
        parted, outcome.parted = outcome.parted, []
        self._joints.follow(joint_events, quietly)
        for entity in parted:
            self._joints.follow_dormant(entity)

    def correct_events(self, outcome: Outcome) -> None:
        """Takes out of the waiting events the pieces that a crater or the cap has taken since."""
        for event in outcome.split_events:
            left = tuple(filter(self._app.exists, event.pieces))
            if left != event.pieces:
                self._app.replace_event(event, dataclasses.replace(event, pieces=left))


def _material_freed(split: _Split) -> str:
    """Returns the name of the material of which the most has come off."""
    freed = split.event.children[1:] or split.event.children
    if len(split.breakable.materials) == 1 or not freed:
        return split.breakable.material_name(0)
    return split.breakable.main_material(np.concatenate([actor.chunk_array for actor in freed]))


def _gave_way(split: _Split, chunk: int) -> bool:
    """Returns whether a struck chunk has left the main body, or that body has come free."""
    remainder = split.event.remainder
    if remainder is None or remainder.size == 1:
        return True
    came_free = split.event.parent.anchored and not remainder.anchored
    return came_free or split.breakable.family.actor_indices[chunk] != remainder.index


def _keep_if_there(breakable: Breakable, event: fracture.SplitEvent) -> bool:
    """Returns whether a split's entity is still there. If not, its children are released."""
    if event.parent.index in breakable.entities:
        return True
    for child in event.children:
        if child.alive:
            child.release()
    return False
