"""The pymunk body and shapes of each entity, kept in step with its row of the poses."""

import bisect
import cmath
import math
from collections.abc import Callable, Container, Iterable

import numpy as np
import pymunk

from ....ecs import LARGEST, Poses
from ....psr import record_of
from ...geometry import Floats
from ..components import Body, BodyType, Collider, Part
from .adoption import HostOriginal, body_fields
from .batches import BatchReader
from .body_index import BodyIndex, BodyStates, center_of_mass, state_of
from .host_events import RemovedFromSpaceEvent
from .host_extras import Extras
from .loans import Loans
from .one_way import fixed_rule
from .physics_state import PhysicsState
from .pushes import Pushes
from .rigid import TYPES, Rigid, apply_surface, inertia, make_shapes, write_state
from .sleepers import Sleepers
from .space_changes import SpaceChanger
from .traits import Mover, PieceTraits, Trait, traits_of

_PLAIN_RUBBLE = PieceTraits(is_rubble=True, break_speed=None)
# Plain ints are quicker than enum members in a loop over many pieces.
_MOVER = int(Trait.MOVER)
_PHYSICS = int(Mover.PHYSICS)
_RUBBLE = int(Mover.RUBBLE)
_STATE = np.dtype((np.void, 6 * 8))
"""A row of states as one item, which numpy moves far quicker."""


class Bodies:
    def __init__(self, space: pymunk.Space, poses: Poses) -> None:
        self.space = space
        self.changer = SpaceChanger(lambda: self.space, poses.journal)
        self.poses = poses
        self.reader = BatchReader()
        self.by_entity: dict[int, Rigid] = {}
        self.by_body: dict[pymunk.Body, Rigid] = {}
        self.by_row: dict[int, Rigid] = {}
        self.part_of: dict[pymunk.Shape, Part] = {}
        self.sensors: dict[int, Rigid] = {}
        self.moving_sensors: set[int] = set()
        self.followers: set[int] = set()
        self.state = PhysicsState()
        self.pushes = Pushes(self)
        self.on_offer: HostOriginal | None = None
        self.loans = Loans()
        self.due_back: dict[pymunk.Body, HostOriginal] = {}
        """Those that are to be whole again when their entities go with the level."""
        self.tell_host: Callable[[object], object] = lambda _: None
        self.departed: dict[int, pymunk.Body] = {}
        """By id: those that a host's handler took out of the Space in the last step."""
        self.ghosts: dict[int, Rigid] = {}
        """Those that collide with nothing, which pymunk's queries do not find either."""
        self.traits: Floats = np.zeros((0, len(Trait)))
        """By row."""
        self.least_break_speed = math.inf
        """Of all that there have been."""
        self.changes = 0
        """Counts bodies that came, went or were moved by hand."""
        self.static_changes = 0
        """Counts changes to static bodies, whose shapes others keep copies of."""
        self.shifted: set[int] = set()
        """Entities that have been moved by hand since the last update that ran a tick."""
        self._outdated: set[int] = set()
        """On a mirror: rows that have moved, of which pymunk is told only if it is asked."""
        self._row_by_id: dict[int, int] = {}
        self._reported: Floats = np.zeros((0, 6))
        """What pymunk last said. It rounds what it is given, so a row is overwritten only when
        pymunk says something new; that keeps a restored or written pose exact."""
        self._body_index: BodyIndex | None = None
        self._states: BodyStates | None = None
        self._raw = b""
        self._few: BodyStates | None = None
        self.sleepers = Sleepers()
        self.one_way = fixed_rule(0.0, -1.0)
        self._foreign: dict[int, pymunk.Body] = {}

    @property
    def is_stepping(self) -> bool:
        return self.changer.is_stepping

    def synced_space(self) -> pymunk.Space:
        """Returns the Space, after making the changes to it that were put off."""
        self.changer.catch_up()
        self.push_outdated()
        return self.space

    def note_pieces(self, pieces: Iterable[tuple[int, PieceTraits | None]]) -> None:
        """Notes of each entity that its body can break, or with None that it no longer can."""
        for entity, piece in pieces:
            rigid = self.by_entity.get(entity)
            if rigid is None:
                continue
            rigid.piece = piece
            if piece == _PLAIN_RUBBLE and self.traits.item(rigid.row, _MOVER) == _PHYSICS:
                self.traits[rigid.row, _MOVER] = _RUBBLE  # which is all that differs
            else:
                self.describe(rigid)

    def add(self, due: list[tuple[int, Body, Collider]], restoring: bool) -> list[Rigid]:
        poses, made, fresh = self.poses, [], []
        if len(self.traits) < len(poses.world):
            room = ((0, len(poses.world) - len(self.traits)), (0, 0))
            self.traits, self._reported = np.pad(self.traits, room), np.pad(self._reported, room)
        self._body_index = self._few = None
        self.changes += 1
        rows = [poses.row_of[entity] for entity, _, _ in due]
        states = poses.world.take(rows, axis=0).tolist()
        for (entity, component, collider), row, state in zip(due, rows, states, strict=True):
            own = vars(component)
            if component.type is BodyType.STATIC:
                state[3:] = 0.0, 0.0, 0.0
                self.static_changes += 1
            elif not restoring:
                state[3:] = *component.velocity, math.radians(component.angular_velocity)
            loan = (self.on_offer or self.loans.get(entity)) if component.adopted else None
            body = (
                loan.body
                if loan
                else pymunk.Body(*inertia(component, collider), TYPES[component.type])
            )
            made.append(rigid := Rigid(entity, row, component, collider, body, {}, 0, None, loan))
            self.by_entity[entity] = self.by_body[body] = self.by_row[row] = rigid
            self._row_by_id[body.id] = row
            own["_row"], own["_bodies"] = row, self
            if loan is None:
                fresh.append((rigid, state))
            else:
                poses.world[row] = state
                self._borrow(rigid, loan)
        if fresh:
            self._build(fresh)
        return made

    def _build(self, fresh: list[tuple[Rigid, list[float]]]) -> None:
        rigids, states = map(list, zip(*fresh, strict=True))
        rows = np.array([rigid.row for rigid in rigids])
        self.poses.world[rows] = self._reported[rows] = states
        self.traits[rows] = [traits_of(own.component, own.collider, None) for own in rigids]
        for rigid, state in fresh:
            component, center = rigid.component, rigid.collider.center
            if center != (0, 0):
                rigid.body.center_of_gravity = center
            write_state(rigid.body, state)
            if center != (0, 0):
                self._reported[rigid.row, :2] = rigid.body.position
            self.poses.set_free(rigid.row, component.type is not BodyType.STATIC)
            self._make_shapes(rigid, rigid.collider.parts)
            if component.sensor or is_ghost(component):
                self._file(rigid)
        self.changer.between_steps(self._put_in, rigids)

    def _file(self, rigid: Rigid) -> None:
        own = rigid.component
        if own.sensor:  # one that has since gone or become static costs only a look
            (self.moving_sensors.discard if own.type == "static" else self.moving_sensors.add)(
                rigid.entity
            )
        for kind, is_one in ((self.sensors, own.sensor), (self.ghosts, is_ghost(own))):
            if is_one:
                kind[rigid.entity] = rigid
            else:
                kind.pop(rigid.entity, None)

    def describe(self, rigid: Rigid) -> None:
        """Brings its traits up to date."""
        self.traits[rigid.row] = traits_of(rigid.component, rigid.collider, rigid.piece)
        if rigid.piece and rigid.piece.break_speed is not None:
            self.least_break_speed = min(self.least_break_speed, rigid.piece.break_speed)
        if rigid.loan is not None:
            self.traits[rigid.row, :2] = rigid.loan.center

    def is_current(self, rigid: Rigid) -> bool:
        """One that a change has waited for may have gone since."""
        return self.by_entity.get(rigid.entity) is rigid

    def _put_in(self, rigids: list[Rigid]) -> None:
        rigids = list(filter(self.is_current, rigids))
        shapes = (shape for rigid in rigids for shape in rigid.shapes.values())
        self.space.add(*[rigid.body for rigid in rigids], *shapes)

    def _borrow(self, rigid: Rigid, loan: HostOriginal) -> None:
        self.loans.lend(rigid.entity, loan)
        is_new, self.on_offer = self.on_offer is not None, None
        if rigid.entity not in self.state.adopted:
            bisect.insort(self.state.adopted, rigid.entity)
            self.state.adopted_areas[rigid.entity] = loan.area
        self.describe(rigid)
        self.poses.set_free(rigid.row, True)
        self._reported[rigid.row] = state_of(loan.body)
        if is_new:
            self.poses.world[rigid.row] = self._reported[rigid.row]
        self.changer.between_steps(self._put_loan_in, rigid, loan, is_new)

    def _put_loan_in(self, rigid: Rigid, loan: HostOriginal, is_new: bool) -> None:
        if self.is_current(rigid):
            loan.put_into(self.space, self.changer, self.part_of)
            if not is_new:
                self.put(rigid.row)

    def take_from_host(self, entity: int, body: pymunk.Body, ours: Container[pymunk.Shape]) -> None:
        """Takes a body out of the Space, and tells the host what of its own has gone with it."""
        theirs: list[pymunk.Body | pymunk.Shape] = [own for own in body.shapes if own not in ours]
        theirs = [own for own in [body] * bool(self.loans.of_body(body)) + theirs if own.space]
        self.changer.between_steps(self.changer.take_out, body)
        if theirs:
            self.tell_host(RemovedFromSpaceEvent(entity, tuple(theirs)))

    def take_over(self, rigid: Rigid) -> None:
        if (loan := rigid.loan) is None:
            return
        now = record_of(Body).parse(body_fields(loan))  # the host may have changed them
        vars(rigid.component).update(
            {name: getattr(now, name) for name in body_fields(loan)}, adopted=False
        )
        rigid.loan = None
        self.describe(rigid)
        self._file(rigid)
        shapes = self._make_shapes(rigid, rigid.collider.parts, loan.shape_extras())
        self._note_if_static(rigid)
        self.changer.between_steps(self._swap_loaned_shapes, loan, shapes)
        self.tell_host(RemovedFromSpaceEvent(rigid.entity, tuple(loan.shapes)))

    def _swap_loaned_shapes(self, loan: HostOriginal, ours: list[pymunk.Shape]) -> None:
        body = loan.body
        mass, moment, center = body.mass, body.moment, body.center_of_gravity
        state = state_of(body)
        self._swap_shapes(loan.shapes, ours)
        if body.body_type == pymunk.Body.DYNAMIC:  # shapes with a density take the mass with them
            body.mass, body.moment, body.center_of_gravity = mass, moment, center
            body.position = state[0], state[1]

    def remove(self, entity: int) -> None:
        rigid = self.by_entity.pop(entity, None)
        if rigid is None:
            return
        component = rigid.component
        last = {"velocity": component.velocity, "angular_velocity": component.angular_velocity}
        vars(component).update(last, _row=-1)
        del self.by_body[rigid.body], self.by_row[rigid.row], self._row_by_id[rigid.body.id]
        for each in (self.sensors, self.ghosts, *self.state.by_entity()):
            each.pop(entity, None)
        self.shifted.discard(entity)
        self.moving_sensors.discard(entity)
        self.poses.world[rigid.row, 3:] = 0.0
        self.poses.set_free(rigid.row, False)
        self._body_index = self._few = self.sleepers.awake = None
        self.sleepers.unwatched.discard(rigid.body)
        self.changes += 1
        self._note_if_static(rigid)
        for shape in rigid.shapes.values():
            del self.part_of[shape]
        back = self.due_back.pop(rigid.body, None)
        if rigid.loan is None:  # a level change leaves the host its own unbroken body
            self._take_out(rigid, back)

    def _take_out(self, rigid: Rigid, back: HostOriginal | None) -> None:
        body, ours, between = rigid.body, rigid.shapes.values(), self.changer.between_steps
        if back is not None:
            between(self._swap_shapes, list(ours), [])
            between(back.put_into, self.space, self.changer, ())
        elif self.loans.of_body(body) or len(body.shapes) > len(ours):
            self.take_from_host(rigid.entity, body, set(ours))
            between(_let_go, list(ours))  # it may be put back
        else:
            between(self.changer.take_out, body)

    def _note_if_static(self, rigid: Rigid) -> None:
        self.static_changes += rigid.component.type is BodyType.STATIC

    def _make_shapes(
        self, rigid: Rigid, parts: Iterable[Part], extras: Extras | None = None
    ) -> list[pymunk.Shape]:
        rigid.shapes.update(made := make_shapes(rigid, parts))
        if extras:
            extras.put_on(made.values())
        for part, shape in made.items():
            self.part_of[shape] = part
        return list(made.values())

    def apply_surface(self, rigid: Rigid) -> None:
        """Applies friction, filter and the like again."""
        apply_surface(rigid, rigid.shapes.values())
        self._note_if_static(rigid)
        self._file(rigid)

    def refit(self, rigid: Rigid, collider: Collider) -> None:
        """All of its shapes are made anew. An adopted body is handed over by that."""
        rigid.collider = collider
        if rigid.loan is None:
            self.reshape(rigid, list(rigid.shapes), collider.parts)
        self.take_over(rigid)

    def reshape(self, rigid: Rigid, removed: Iterable[Part], added: Iterable[Part]) -> None:
        self._note_if_static(rigid)
        extras = rigid.shape_extras()
        old = [rigid.shapes.pop(part) for part in removed]
        for shape in old:
            del self.part_of[shape]
        self.changer.between_steps(self._swap_shapes, old, self._make_shapes(rigid, added, extras))

    def _swap_shapes(self, old: list[pymunk.Shape], new: list[pymunk.Shape]) -> None:
        self.changer.remove([shape for shape in old if shape.space is self.space])
        _let_go(old)
        wanted = (shape for shape in new if shape in self.part_of and shape.space is None)
        self.space.add(*[each for each in wanted if each.body and each.body.space is self.space])

    def reweigh(self, rigid: Rigid) -> None:
        """Applies the type, the mass and the centre of mass again. No point of the body moves."""
        self.pull(rigid.row)
        if rigid.body.body_type != TYPES[rigid.component.type]:
            self.wake(rigid)
            self.static_changes += 1
            rigid.body.body_type = pymunk.Body.DYNAMIC  # or pymunk objects to its constraints
            rigid.body.body_type = TYPES[rigid.component.type]
            if rigid.component.type is BodyType.STATIC:
                self.poses.world[rigid.row, 3:] = 0.0
        self._weigh(rigid)
        self._file(rigid)
        self.put(rigid.row)

    def _weigh(self, rigid: Rigid) -> None:
        component, collider, body = rigid.component, rigid.collider, rigid.body
        if component.type is BodyType.DYNAMIC:
            body.mass, body.moment = inertia(component, collider)
        body.center_of_gravity = collider.center
        self.describe(rigid)
        self.poses.set_free(rigid.row, component.type is not BodyType.STATIC)

    def _write(self, rigid: Rigid) -> None:
        write_state(rigid.body, state := self.poses.world[rigid.row].tolist())
        self._reported[rigid.row] = *rigid.body.position, *state[2:]

    def wake(self, rigid: Rigid) -> None:
        """pymunk does not wake what sleeps on a static body when that moves or changes."""
        if rigid.body.body_type == pymunk.Body.STATIC:
            sleepers: list[pymunk.Body] = []
            rigid.body.each_arbiter(lambda arbiter: sleepers.extend(arbiter.bodies))
            for body in sleepers:
                body.activate()
        else:
            rigid.body.activate()

    def _reindex(self, rigid: Rigid) -> None:
        if rigid.body.space is self.space:
            self.wake(rigid)
            self.space.reindex_shapes_for_body(rigid.body)

    def push(self, row: int) -> None:
        rigid = self.by_row.get(row)
        if rigid is not None and rigid.component.type is not BodyType.DYNAMIC and not rigid.loan:
            self._note_shift(rigid)
        self.put(row)

    def _note_shift(self, rigid: Rigid) -> None:
        x, y, angle = self.poses.world[rigid.row, :3].tolist()
        middle = complex(x, y) + complex(*rigid.collider.center) * cmath.rect(1, angle)
        shift = middle - complex(*center_of_mass(rigid.body))
        if abs(shift) + abs(turn := math.remainder(angle - rigid.body.angle, math.tau)) > 1e-9:
            x, y, angle, time = self.state.shifts.get(rigid.entity, (0.0, 0.0, 0.0, 0.0))
            self.state.shifts[rigid.entity] = [x + shift.real, y + shift.imag, angle + turn, time]
            self.shifted.add(rigid.entity)

    def put(self, row: int) -> None:
        """As `push`, for a pose that is no movement of the game's."""
        if (rigid := self.by_row.get(row)) is not None:
            self.changes += 1
            self._note_if_static(rigid)
            self._raw = b""
            self.sleepers.stir(rigid.body)
            self._write(rigid)
            self.changer.between_steps(self._reindex, rigid)

    def push_later(self, rows: list[int]) -> None:
        self._outdated.update(rows)

    def push_outdated(self) -> None:
        while self._outdated:
            self.put(self._outdated.pop())

    def pull(self, row: int) -> None:
        if (rigid := self.by_row.get(row)) is not None:
            state = state_of(rigid.body)
            if list(state) != self._reported[row].tolist():
                self.poses.world[row] = self._reported[row] = state
                self.poses.revision += 1
                self._raw = b""

    def pull_all(self) -> None:
        self.read()

    def read(self) -> BodyStates:
        """Fills the poses from pymunk in one batch, and returns that batch."""
        ids, states = self.reader.bodies(self.space)
        body_index, last = self._body_index, self._states
        if body_index is None or body_index.key != ids.tobytes():
            body_index = self._body_index = BodyIndex(ids.copy(), self._row_by_id)
        raw = states.tobytes()
        if last is not None and last.body_index is body_index and raw == self._raw:
            return last
        self._take_in(body_index, states)
        self._states, self._raw = BodyStates(body_index, states.copy(), self.traits), raw
        return self._states

    def _take_in(self, body_index: BodyIndex, states: Floats) -> None:
        if not len(body_index.ours):
            return
        a, b, c = (states != self._reported.take(body_index.rows, axis=0)).view(np.uint16).T
        differs = a | b | c
        differs[body_index.hosts] = 0
        if len(changed := differs.nonzero()[0]):
            rows, whole = body_index.rows.take(changed), states.take(changed, axis=0).view(_STATE)
            self.poses.world.view(_STATE).put(rows, whole)
            self._reported.view(_STATE).put(rows, whole)
            self.poses.note_moved(rows)

    def read_awake(self, touched: Iterable[int] = ()) -> BodyStates:
        """As `read`, for only those that are awake, and the bodies with the ids in `touched`."""
        listed = {body.id: body for body in self.sleepers.awake or ()}
        listed |= {
            own: body for own in touched if own not in listed and (body := self.with_id(own))
        }
        ids, last = np.fromiter(listed, np.intp, len(listed)), self._few
        states = np.array(list(map(state_of, listed.values())), float).reshape(-1, 6)
        is_same = last is not None and last.body_index.key == ids.tobytes()
        if last and is_same and last.states.tobytes() == states.tobytes():
            return last
        body_index = last.body_index if last and is_same else BodyIndex(ids, self._row_by_id)
        self._take_in(body_index, states)
        self._few, self._raw = BodyStates(body_index, states, self.traits), b""
        return self._few

    def with_id(self, body_id: int) -> pymunk.Body | None:
        """Ours or a host's. None if it has left the Space."""
        if body_id in self._row_by_id:
            return self.by_row[self._row_by_id[body_id]].body
        if body_id in self.departed:
            return self.departed[body_id]
        known = self._foreign.get(body_id)
        if known is None or known.space is not self.space:
            foreign = (self.space.bodies - self.by_body.keys()) | {self.space.static_body}
            self._foreign = {body.id: body for body in foreign}
        return self._foreign.get(body_id)

    def velocity(self, row: int) -> tuple[float, float, float]:
        self.pull(row)
        x, y, spin = self.poses.world[row, 3:].tolist()
        return x, y, spin

    def set_velocity(self, row: int, velocity: tuple[float, float, float]) -> None:
        rigid = self.by_row[row]
        if rigid.component.type is not BodyType.STATIC:
            self.pull(row)
            self.sleepers.stir(rigid.body)
            velocity = tuple(min(max(each, -LARGEST), LARGEST) for each in velocity)  # type: ignore[assignment]
            rigid.body.velocity, rigid.body.angular_velocity = velocity[:2], velocity[2]
            self.poses.world[row, 3:] = self._reported[row, 3:] = velocity
            self._raw = b""


def _let_go(shapes: list[pymunk.Shape]) -> None:
    """Or their body would keep them alive."""
    for shape in shapes:
        if shape.space is None:
            shape.body = None


def is_ghost(body: Body | None) -> bool:
    """Whether it collides with nothing."""
    return body is not None and not (body.mask and body.categories)
