"""Finds what each anchored thing was built on, and lets it fall when that has gone.

An anchor is a bond to the world in the toolkit. What is kept here is who may break it. Footings
are looked at again at the end of a tick, so a wall that is replaced within the tick still holds.
"""

from collections.abc import Callable, Collection

import numpy as np
import pymunk

from ....ecs import App, Box
from ....psr import Plain, Vec2
from ...geometry import Floats, Ints
from ...physics import Body, BodyType, Collider, Physics
from ..damage import AnchoredStress
from ..model import (
    THE_WORLD,
    Cause,
    DamageCause,
    DamageCauses,
    DamageWatchers,
    Destructibles,
    Footing,
    Footings,
    Piece,
    PieceDamage,
)
from ..pieces import Breaker, Outcome
from .anchors import Anchors
from .carriers import Carriers, has_moved
from .probes import Touches, find_touches, fixed_shapes_around

_LEAST_FOOTHOLD = 1 / 3
"""An anchor of a thing with `stress` gives way when it has less than this share of its ground."""


class Supports:
    """Places anchored things on their carriers, and breaks the anchors that have lost theirs."""

    def __init__(self, app: App) -> None:
        self._app = app
        self._physics = app.service(Physics)
        self._breakables = app.service(Destructibles).breakables
        self._carriers = app.service(Carriers)
        self._stress = app.service(AnchoredStress)
        self._state = app.service(Footings)
        self._footings = self._state.by_entity
        self._is_from_a_save = False
        """It is true if the footings of a restored world came with it."""
        self._harmed: set[int] = set()
        """These things have had bonds broken in the running tick."""
        self._boxes: dict[int, Floats] = {}
        """Each thing that has a footing has the boxes around its anchors here."""
        self._all_boxes: tuple[Ints, Floats] | None = None
        """These are the same in one table, with the entity of each column."""
        self._stress.riders_of = self._carriers.riders_of
        self._carriers.on_cut.append(self._note_cut)
        self._physics.core.bodies.fixed_watchers.append(self.note_change)
        app.service(DamageWatchers).add(self._note_damage)

    # What comes, changes and goes.

    def add_pieces(self, pieces: list[tuple[int, Piece]]) -> None:
        """Places the anchored originals among some new pieces, or takes up restored footings."""
        app = self._app
        if not app.simulates:
            return
        if app.restoring and self._is_from_a_save:
            for entity, _ in pieces:
                if footing := self._footings.get(entity):
                    self._carriers.add_restored(entity, footing.carriers)
                    self._index(entity)
            return
        for entity, piece in pieces:
            if entity == piece.source and self._may_rest(entity):
                # A file of an earlier release has no footings. It stood with no weight on them.
                shape_count = self._place(entity, has_weight=not app.restoring)
                if not app.restoring:
                    self._state.fresh[entity] = shape_count

    def forget(self, entity: int, *_: object) -> None:
        """Lets a thing hold to the world alone, or forgets one that has gone."""
        self._state.fresh.pop(entity, None)
        if self._footings.pop(entity, None):
            self._carriers.forget(entity)
            self._boxes.pop(entity, None)
            self._all_boxes = None

    def note_change(self, entity: int, *_: object) -> None:
        """Has a thing looked at in the next tick, if its body or its settings may matter."""
        if self._app.restoring or not self._app.simulates:
            return
        if entity in self._footings or (entity in self._breakables and self._may_rest(entity)):
            self.look_at([entity])

    def look_at(self, entities: Collection[int]) -> None:
        """Has the footings of some things looked at when the tick ends."""
        self._state.due = sorted({*self._state.due, *entities})

    def _note_damage(self, damage: PieceDamage) -> None:
        footing = self._footings.get(damage.entity)
        if footing is None:
            return
        self._stress.look_at_loads_again()
        if damage.chunks or damage.changes_graph:
            self._harmed.add(damage.entity)
            if len(footing.leaning):  # A cut anywhere may have parted these from the others.
                self.look_at([damage.entity])
        if not len(footing.feet):  # It has been fused, and its chunks have new numbers.
            footing.pose = self._pose_of(damage.entity)
            self._index(damage.entity)
            self.look_at([damage.entity])

    def _note_cut(self, box: Box) -> None:
        if not self._boxes:
            return
        if self._all_boxes is None:
            owners = np.repeat(list(self._boxes), list(map(len, self._boxes.values())))
            self._all_boxes = owners, np.concatenate(list(self._boxes.values())).T.copy()
        owners, (lefts, tops, rights, bottoms) = self._all_boxes
        left, top, right, bottom = box
        near = owners[(lefts <= right) & (rights >= left) & (tops <= bottom) & (bottoms >= top)]
        if len(near):
            self.look_at(near.tolist())

    def _index(self, entity: int) -> None:
        self._boxes[entity] = Anchors(self._app, entity, as_built=True).probes.boxes
        self._all_boxes = None

    # Placing.

    def _may_rest(self, entity: int) -> bool:
        """Returns whether an entity is fixed by anchors that may hold to other matter."""
        piece = self._app.try_component(entity, Piece)
        breakable = self._breakables.get(piece.source) if piece else None
        if piece is None or breakable is None or breakable.settings.anchor_to == "world":
            return False
        actor = breakable.family.try_actor(piece.actor)
        body = self._app.try_component(entity, Body)
        return bool(actor and actor.anchored and body and body.type is BodyType.STATIC)

    def _pose_of(self, entity: int) -> tuple[float, float, float]:
        return self._app.poses.pose(self._app.poses.row_of[entity])

    def _shapes_near(
        self, entity: int, anchors: Anchors, but_for: Collection[pymunk.Body] = ()
    ) -> list[pymunk.Shape]:
        """Returns the fixed shapes around some anchors, but for those that move with the thing.

        Those are its children, and a lift or the like that it is a child of.
        """
        app = self._app
        ancestors = app.search(entity, Body, where="up")
        lifts = [lift for lift in ancestors if app.component(lift, Body).type is BodyType.KINEMATIC]
        relatives = map(self._physics.core.body_or_ground, [*app.search(entity, Body), *lifts])
        return fixed_shapes_around(self._physics, anchors.probes.boxes, {*relatives, *but_for})

    def _place(self, entity: int, has_weight: bool = True) -> int:
        """Has a thing rest on what its anchors touch now. Returns how many shapes are near."""
        self.forget(entity)
        anchors = Anchors(self._app, entity)
        shapes = self._shapes_near(entity, anchors)
        touches = find_touches(self._physics, anchors.probes, shapes)
        if not touches.shapes:
            return len(shapes)
        is_resting = anchors.are_touching(touches)
        is_leaning = anchors.find_leaning(touches)
        self._footings[entity] = Footing(
            self._pose_of(entity),
            anchors.cells[is_resting],
            anchors.cells[is_leaning],
            anchors.feet(touches, holds_the_world=~(is_resting | is_leaning)),
            has_weight,
        )
        self._carriers.add(entity, touches.shapes)
        self._index(entity)
        if ring := self._unrooted_around(entity):  # They were placed in the air together.
            self.forget(max(sorted(ring), key=self._area_of))
        return len(shapes)

    def _area_of(self, entity: int) -> float:
        return self._app.component(entity, Collider).area

    def place_fresh(self) -> None:
        """Places the newest things again, if matter has been spawned beside them since."""
        fresh, self._state.fresh = self._state.fresh, {}
        for entity, shape_count in sorted(fresh.items()):
            if self._may_rest(entity):
                anchors = Anchors(self._app, entity)
                if len(self._shapes_near(entity, anchors)) > shape_count:
                    self._place(entity)

    def place_again(self, entities: Collection[int]) -> None:
        """Has those of some entities that have a footing rest on what they touch now."""
        for entity in sorted(self._footings.keys() & entities):
            if self._may_rest(entity):
                self._place(entity)

    def _unrooted_around(self, entity: int) -> set[int]:
        """Returns all that a thing stands on, if those stand only on each other, or else none."""
        seen = {entity}
        waiting = [entity]
        while waiting:
            footing = self._footings.get(waiting.pop())
            if footing is None:
                return set()
            waiting += footing.carriers - seen
            seen.update(waiting)
        return seen

    def stands_on(self, entity: int, is_sought: Callable[[int], bool]) -> bool:
        """Returns whether a thing stands on a sought entity, through any number of others."""
        seen: set[int] = set()
        waiting = [entity]
        while waiting:
            if footing := self._footings.get(waiting.pop()):
                waiting += footing.carriers - seen
                seen.update(waiting)
        return any(map(is_sought, seen))

    # Falling.

    def settle(self, moved: Collection[pymunk.Body], outcome: Outcome) -> None:
        """Looks at the things that are due. What that frees makes its own riders due in turn."""
        due, self._state.due = self._state.due, []
        harmed, self._harmed = self._harmed, set()
        for entity in due:
            footing = self._footings.get(entity)
            if not self._may_rest(entity):
                self.forget(entity)
            elif footing is None or has_moved(footing.pose, self._pose_of(entity)):
                self._place(entity)
            else:
                self._check(entity, footing, moved, entity in harmed, outcome)
        if due:
            self._stress.look_at_loads_again()

    def end_tick(self) -> None:
        """Forgets which things the running tick has harmed."""
        self._harmed.clear()

    def _check(
        self,
        entity: int,
        footing: Footing,
        moved: Collection[pymunk.Body],
        is_harmed: bool,
        outcome: Outcome,
    ) -> None:
        anchors = Anchors(self._app, entity)
        is_resting = np.isin(anchors.cells, footing.resting)
        is_leaning = np.isin(anchors.cells, footing.leaning)
        touches = self._touches_of(entity, anchors, is_resting, moved)
        is_lost = is_resting & ~anchors.are_touching(touches)
        feet_before = footing.feet
        footing.feet = anchors.feet(touches, holds_the_world=~(is_resting | is_leaning))
        has_shrunk = _stance(footing.feet) < _stance(feet_before) * (1 - 1e-6)
        if has_shrunk:
            is_lost |= self._weaken(entity, anchors, feet_before, footing.feet, outcome)
        if is_leaning.any() and (is_harmed or has_shrunk or is_lost.any()):
            is_lost |= is_leaning & ~anchors.find_borne(touches)
        self._carriers.forget(entity)
        self._carriers.add(entity, touches.shapes)
        if self._unrooted_around(entity):
            is_lost[:] = True
        if is_lost.any():
            self._release(entity, anchors, is_lost, outcome)
        if not touches.shapes or not self._may_rest(entity):
            self.forget(entity)

    def _weaken(
        self, entity: int, anchors: Anchors, feet_before: Floats, feet: Floats, outcome: Outcome
    ) -> np.ndarray:
        """Cracks each anchor of a thing with `stress` by the share of its ground that has gone.

        It returns which of the anchors are left on too little to hold.
        """
        breakable = self._breakables[self._app.component(entity, Piece).source]
        lengths_before = anchors.contact_lengths(feet_before)
        lengths = anchors.contact_lengths(feet)
        is_narrowed = (lengths > 0) & (lengths < 0.99 * lengths_before)
        is_narrowed &= breakable.settings.stress
        if is_narrowed.any():
            bonds = anchors.bonds[is_narrowed]
            lost_shares = 1 - lengths[is_narrowed] / lengths_before[is_narrowed]
            breakable.family.damage_bonds(bonds, breakable.family.bond_healths[bonds] * lost_shares)
            self._app.service(Breaker).break_now(breakable, outcome, DamageCauses())
        return is_narrowed & (breakable.family.bond_healths[anchors.bonds] < _LEAST_FOOTHOLD)

    def _touches_of(
        self,
        entity: int,
        anchors: Anchors,
        is_resting: np.ndarray,
        moved: Collection[pymunk.Body],
    ) -> Touches:
        shapes = self._shapes_near(entity, anchors, but_for=moved)
        touches = find_touches(self._physics, anchors.probes, shapes)
        return touches.select(np.flatnonzero(is_resting[touches.probes]))

    def _release(
        self, entity: int, anchors: Anchors, is_lost: np.ndarray, outcome: Outcome
    ) -> None:
        breakable = self._breakables[self._app.component(entity, Piece).source]
        bonds = anchors.bonds[is_lost]
        middle = anchors.probes.centers[is_lost].mean()
        position = Vec2(float(middle.real), float(middle.imag))
        material = breakable.main_material(breakable.family.bonds.a[bonds])
        cause = DamageCause(Cause.UNDERMINED, position, 0.0, material=material)
        breakable.family.damage_bonds(bonds, np.inf)
        breaker = self._app.service(Breaker)
        breaker.break_now(breakable, outcome, DamageCauses({entity: cause}))
        breaker.move_joints(outcome)

    # Saving.

    def save(self) -> Plain:
        """Returns all footings as plain data."""
        footings = sorted(self._footings.items())
        return {
            "footings": [[entity, *footing.save()] for entity, footing in footings],
            "due": list(self._state.due),
            "fresh": [list(entry) for entry in sorted(self._state.fresh.items())],
        }

    def prepare(self, data: Plain) -> Callable[[], None]:
        """Reads what `save` gave, and returns the function that puts it in place."""
        footings = {int(entity): Footing.load(saved) for entity, *saved in data["footings"]}
        due = sorted(map(int, data["due"]))
        fresh = {int(entity): int(count) for entity, count in data["fresh"]}

        def commit() -> None:
            self._footings.update(footings)
            self._state.due = due
            self._state.fresh = fresh
            self._is_from_a_save = True

        return commit

    def clear(self) -> None:
        """Forgets all footings."""
        for entity in list(self._footings):
            self.forget(entity)
        self._state.due = []
        self._state.fresh = {}
        self._is_from_a_save = False


def _stance(feet: Floats) -> float:
    """Returns the length along which a thing touches other matter."""
    return float(feet[feet[:, 0] != THE_WORLD, 3].sum())
