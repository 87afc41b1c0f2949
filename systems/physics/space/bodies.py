"""Makes, changes and removes the pymunk body and shapes of each entity."""

import bisect
import math
from collections.abc import Callable, Container, Iterable

import numpy as np
import pymunk

from ....ecs import Poses
from ....psr import record_of
from ...geometry import Ints
from ..components import Body, BodyType, Collider, Part
from .host_extras import Extras
from .host_original import HostOriginal, Loans, body_fields
from .one_way import fixed_rule
from .pose_sync import PoseSync
from .pushes import Pushes
from .pymunk_internals import address_of, new_body, set_body, state_of, write_state
from .rigid import PYMUNK_TYPES, Rigid, apply_surface, inertia, make_shapes
from .space_changer import RemovedFromSpaceEvent
from .steady_forces import SteadyForces
from .traits import DEBRIS_REACH, Mover, PieceTraits, Trait, traits_of

_PLAIN_RUBBLE = PieceTraits(is_rubble=True, break_speed=None)


class Bodies(PoseSync):
    """Holds the Space, and a `Rigid` for each entity that has a body."""

    def __init__(self, space: pymunk.Space, poses: Poses) -> None:
        super().__init__(space, poses)
        self.pushes = Pushes(self)
        self.one_way = fixed_rule(0.0, -1.0)
        self.part_of: dict[pymunk.Shape, Part] = {}
        """For each shape that we made, this has the part of a collider that it stands for."""
        self.sensors: dict[int, Rigid] = {}
        self.moving_sensors: set[int] = set()
        self.ghosts: dict[int, Rigid] = {}
        """These bodies collide with nothing, so pymunk's queries do not find them either."""
        self.followers: set[int] = set()
        """These entities stand for Rects of the game's, and do not stop other Rects."""
        self.with_own_air: set[int] = set()
        """These entities have a gravity scale or a drag of their own."""
        self.steady = SteadyForces()
        self.addresses: Ints = np.zeros(0, np.int64)
        """This has the address of each row's C struct, or 0 for a row with no body."""
        self.least_break_speed = math.inf
        """This is the lowest `break_speed` that any body has had."""
        self.loans = Loans()
        self.on_offer: HostOriginal | None = None
        """The next adopted `Body` that is added takes this body of the host's."""
        self.due_back: dict[pymunk.Body, HostOriginal] = {}
        """These host's bodies are to be made whole again when their entities go with the level."""
        self.tell_host: Callable[[object], object] = lambda _: None

    def is_current(self, rigid: Rigid) -> bool:
        """Returns whether a body is still its entity's. It may go while a change to it waits."""
        return self.by_entity.get(rigid.entity) is rigid

    # Adding.

    def add(self, new: list[tuple[int, Body, Collider]], restoring: bool) -> list[Rigid]:
        """Makes or adopts a pymunk body for each entity. A restore keeps the poses' velocities."""
        poses = self.poses
        self._grow_tables()
        self._body_index = self._last_awake = None
        self.changes += 1
        rows = [poses.row_of[entity] for entity, _, _ in new]
        states = poses.world.take(rows, axis=0).tolist()
        rigids = []
        to_build = []
        for (entity, component, collider), row, state in zip(new, rows, states, strict=True):
            fields = vars(component)
            if component.type == "static":
                state[3:] = 0.0, 0.0, 0.0
                self.static_changes += 1
            elif not restoring:
                state[3:] = *fields["velocity"], math.radians(fields["angular_velocity"])
            loan = (self.on_offer or self.loans.get(entity)) if component.adopted else None
            if loan:
                body = loan.body
            else:
                body = new_body(*inertia(component, collider), PYMUNK_TYPES[component.type])
            rigid = Rigid(entity, row, component, collider, body, {}, 0, None, loan)
            rigids.append(rigid)
            self.by_entity[entity] = self.by_body[body] = self.by_row[row] = rigid
            self._row_by_id[body.id] = row
            if component.drag or component.gravity_scale != 1:
                self.with_own_air.add(entity)
            # From now on, the component reads its velocity from here.
            fields["_row"] = row
            fields["_bodies"] = self
            if loan is None:
                to_build.append((rigid, state))
            else:
                poses.world[row] = state
                self._borrow(rigid, loan)
        self.addresses[rows] = [address_of(rigid.body) for rigid in rigids]
        if to_build:
            self._build(to_build)
        return rigids

    def _grow_tables(self) -> None:
        """Gives our tables as many rows as the poses have."""
        missing = len(self.poses.world) - len(self.traits)
        if missing > 0:
            self.traits = np.pad(self.traits, ((0, missing), (0, 0)))
            self._reported = np.pad(self._reported, ((0, missing), (0, 0)))
            self.addresses = np.pad(self.addresses, (0, missing))
            self.steady.grow(missing)

    def _build(self, to_build: list[tuple[Rigid, list[float]]]) -> None:
        """Gives new bodies their states and their shapes, and puts them into the Space."""
        rigids, states = map(list, zip(*to_build, strict=True))
        rows = np.array([rigid.row for rigid in rigids])
        self.poses.world[rows] = self._reported[rows] = states
        self.traits[rows] = [traits_of(rigid.component, rigid.collider, None) for rigid in rigids]
        for rigid, state in to_build:
            component = rigid.component
            if rigid.collider.center == (0, 0):
                write_state(rigid.body, state)
            else:
                rigid.body.center_of_gravity = rigid.collider.center
                write_state(rigid.body, state)
                self._reported[rigid.row, :2] = rigid.body.position  # which pymunk has rounded
            self.poses.set_free(rigid.row, component.type != "static")
            self._make_shapes(rigid, rigid.collider.parts)
            if component.sensor or is_ghost(component):
                self._list_sensor_or_ghost(rigid)
        self.changer.between_steps(self._add_to_space, rigids)

    def _add_to_space(self, rigids: list[Rigid]) -> None:
        rigids = list(filter(self.is_current, rigids))
        shapes = (shape for rigid in rigids for shape in rigid.shapes.values())
        self.space.add(*[rigid.body for rigid in rigids], *shapes)
        if self.static_watches:
            for rigid in rigids:
                self._note_boxes(rigid, rigid.shapes.values())

    def _make_shapes(
        self, rigid: Rigid, parts: Iterable[Part], extras: Extras | None = None
    ) -> list[pymunk.Shape]:
        shapes = make_shapes(rigid, parts)
        rigid.shapes.update(shapes)
        if extras:
            extras.put_on(shapes.values())
        for part, shape in shapes.items():
            self.part_of[shape] = part
        if rigid.component.type == "static":
            self.static_boxes.note(shapes.values())
        return list(shapes.values())

    def _list_sensor_or_ghost(self, rigid: Rigid) -> None:
        """Brings the body's entries in `sensors`, `moving_sensors` and `ghosts` up to date."""
        component = rigid.component
        if component.sensor:
            self.sensors[rigid.entity] = rigid
            if component.type == "static":
                self.moving_sensors.discard(rigid.entity)
            else:
                self.moving_sensors.add(rigid.entity)
        else:
            self.sensors.pop(rigid.entity, None)  # in `moving_sensors` it costs only a look
        if is_ghost(component):
            self.ghosts[rigid.entity] = rigid
        else:
            self.ghosts.pop(rigid.entity, None)

    # Changing.

    def note_pieces(self, pieces: Iterable[tuple[int, PieceTraits | None]]) -> None:
        """Notes of each entity that its body can break, or with None that it no longer can."""
        self._forget_traits()
        for entity, piece in pieces:
            rigid = self.by_entity.get(entity)
            if rigid is None:
                continue
            rigid.piece = piece
            if piece == _PLAIN_RUBBLE and self.traits.item(rigid.row, Trait.MOVER) == Mover.PHYSICS:
                self.traits[rigid.row, Trait.MOVER] = Mover.RUBBLE  # which is all that differs
            else:
                self._update_traits(rigid)

    def _update_traits(self, rigid: Rigid) -> None:
        self._forget_traits()
        self.traits[rigid.row] = traits_of(rigid.component, rigid.collider, rigid.piece)
        rigid.edges = None
        if rigid.component.drag or rigid.component.gravity_scale != 1:
            self.with_own_air.add(rigid.entity)
        else:
            self.with_own_air.discard(rigid.entity)
        if rigid.piece and rigid.piece.break_speed is not None:
            self.least_break_speed = min(self.least_break_speed, rigid.piece.break_speed)
        if rigid.loan is not None:
            self.traits[rigid.row, :2] = rigid.loan.center

    def apply_surface(self, rigid: Rigid) -> None:
        """Gives a body's shapes the friction, the filter and the like that it now has."""
        apply_surface(rigid, rigid.shapes.values())
        self._note_boxes(rigid, rigid.shapes.values())
        self._note_if_static(rigid)
        self._list_sensor_or_ghost(rigid)
        self.tell_if_fixed(rigid)

    def refit(self, rigid: Rigid, collider: Collider) -> None:
        """Makes all of a body's shapes anew from a collider. An adopted body is taken over."""
        rigid.collider = collider
        if rigid.loan is None:
            self.reshape(rigid, list(rigid.shapes), collider.parts)
        self.take_over(rigid)
        self.tell_if_fixed(rigid)

    def reshape(self, rigid: Rigid, removed: Iterable[Part], added: Iterable[Part]) -> None:
        """Removes the shapes of some parts, and makes shapes for others."""
        self._note_if_static(rigid)
        extras = rigid.shape_extras()
        old = [rigid.shapes.pop(part) for part in removed]
        for shape in old:
            del self.part_of[shape]
        self.static_boxes.forget(old)
        new = self._make_shapes(rigid, added, extras)
        self.changer.between_steps(self._swap_shapes, rigid, old, new)

    def _swap_shapes(self, rigid: Rigid, old: list[pymunk.Shape], new: list[pymunk.Shape]) -> None:
        space = self.space
        self._note_boxes(rigid, old)
        self.changer.remove([shape for shape in old if shape.space is space])
        _detach(old)
        # A new shape, or its body, may have gone again while this waited.
        if rigid.body.space is space:
            space.add(*[shape for shape in new if shape in self.part_of and shape.space is None])
        self._note_boxes(rigid, new)

    def reweigh(self, rigid: Rigid) -> None:
        """Applies the type, the mass and the centre of mass again. No point of the body moves."""
        component = rigid.component
        body = rigid.body
        self.pull(rigid.row)
        if body.body_type != PYMUNK_TYPES[component.type]:
            self.wake(rigid)
            self.static_changes += 1
            for watcher in self.fixed_watchers:
                watcher(rigid.entity)
            self._note_boxes(rigid, body.shapes)
            body.body_type = pymunk.Body.DYNAMIC  # or pymunk objects to its constraints
            body.body_type = PYMUNK_TYPES[component.type]
            if component.type is BodyType.STATIC:
                self.poses.world[rigid.row, 3:] = 0.0
                self.static_boxes.note(rigid.shapes.values())
            else:
                self.static_boxes.forget(rigid.shapes.values())
        if component.type is BodyType.DYNAMIC:
            body.mass, body.moment = inertia(component, rigid.collider, rigid.walks)
        body.center_of_gravity = rigid.collider.center
        self._update_traits(rigid)
        self.poses.set_free(rigid.row, component.type is not BodyType.STATIC)
        self._list_sensor_or_ghost(rigid)
        self.put(rigid.row)

    # The host's bodies.

    def _borrow(self, rigid: Rigid, loan: HostOriginal) -> None:
        """Adopts a host's body. It keeps its pose, unless a restore or a reset brings it back."""
        self.loans.lend(rigid.entity, loan)
        is_new = self.on_offer is not None
        self.on_offer = None
        if rigid.entity not in self.state.adopted:
            bisect.insort(self.state.adopted, rigid.entity)
            self.state.adopted_areas[rigid.entity] = loan.area
        self._update_traits(rigid)
        self.poses.set_free(rigid.row, True)
        self._reported[rigid.row] = state_of(loan.body)
        if is_new:
            self.poses.world[rigid.row] = self._reported[rigid.row]
        self.changer.between_steps(self._add_loan_to_space, rigid, loan, is_new)

    def _add_loan_to_space(self, rigid: Rigid, loan: HostOriginal, is_new: bool) -> None:
        if self.is_current(rigid):
            loan.put_into(self.space, self.changer, self.part_of)
            if not is_new:
                self.put(rigid.row)

    def take_over(self, rigid: Rigid) -> None:
        """Replaces the host's shapes on an adopted body with ours. Any other is left as it is."""
        loan = rigid.loan
        if loan is None:
            return
        fields = body_fields(loan)  # which the host may have changed
        parsed = record_of(Body).parse(fields)
        vars(rigid.component).update(
            {name: getattr(parsed, name) for name in fields}, adopted=False
        )
        rigid.loan = None
        self._update_traits(rigid)
        self._list_sensor_or_ghost(rigid)
        shapes = self._make_shapes(rigid, rigid.collider.parts, loan.shape_extras())
        self._note_if_static(rigid)
        self.changer.between_steps(self._swap_loaned_shapes, rigid, loan, shapes)
        self.tell_host(RemovedFromSpaceEvent(rigid.entity, tuple(loan.shapes)))

    def _swap_loaned_shapes(
        self, rigid: Rigid, loan: HostOriginal, new: list[pymunk.Shape]
    ) -> None:
        body = loan.body
        mass = body.mass
        moment = body.moment
        center = body.center_of_gravity
        position = body.position
        self._swap_shapes(rigid, loan.shapes, new)
        if body.body_type == pymunk.Body.DYNAMIC:  # shapes with a density take the mass with them
            body.mass = mass
            body.moment = moment
            body.center_of_gravity = center
            body.position = position

    def take_from_host(
        self, entity: int, body: pymunk.Body, our_shapes: Container[pymunk.Shape]
    ) -> None:
        """Takes a body out of the Space, and tells the host what of its own has gone with it."""
        host_objects: list[pymunk.Body | pymunk.Shape] = [body] if self.loans.of_body(body) else []
        host_objects += [shape for shape in body.shapes if shape not in our_shapes]
        leaving = tuple(thing for thing in host_objects if thing.space)
        self.changer.between_steps(self.changer.take_out, body)
        if leaving:
            self.tell_host(RemovedFromSpaceEvent(entity, leaving))

    # Removing.

    def remove(self, entity: int) -> None:
        """Removes an entity's body, if it has one. The component keeps its last velocity."""
        rigid = self.by_entity.pop(entity, None)
        if rigid is None:
            return
        component = rigid.component
        vars(component).update(
            velocity=component.velocity, angular_velocity=component.angular_velocity, _row=-1
        )
        del self.by_body[rigid.body], self.by_row[rigid.row], self._row_by_id[rigid.body.id]
        for table in (self.sensors, self.ghosts, *self.state.tables_by_entity()):
            table.pop(entity, None)
        self.shifted.discard(entity)
        self.moving_sensors.discard(entity)
        self.with_own_air.discard(entity)
        self.addresses[rigid.row] = 0
        self.steady.put(rigid.row, 0j, 0.0)
        self.poses.world[rigid.row, 3:] = 0.0
        self.poses.set_free(rigid.row, False)
        self._body_index = self._last_awake = self.sleepers.awake = None
        self.sleepers.resting.discard(rigid.body)
        self.changes += 1
        self._note_if_static(rigid)
        self.tell_if_fixed(rigid)
        self._note_boxes(rigid, rigid.shapes.values())
        for shape in rigid.shapes.values():
            del self.part_of[shape]
        self.static_boxes.forget(rigid.shapes.values())
        original = self.due_back.pop(rigid.body, None)
        if rigid.loan is None:  # a level change leaves the host its own unbroken body
            self._remove_from_space(rigid, original)

    def _remove_from_space(self, rigid: Rigid, original: HostOriginal | None) -> None:
        """Takes a body out, or turns it back into the host's `original` if there is one."""
        changer = self.changer
        body = rigid.body
        our_shapes = rigid.shapes.values()
        if original is not None:
            changer.between_steps(self._swap_shapes, rigid, list(our_shapes), [])
            changer.between_steps(original.put_into, self.space, changer, ())
        elif self.loans.of_body(body) or len(body.shapes) > len(our_shapes):
            self.take_from_host(rigid.entity, body, set(our_shapes))
            changer.between_steps(_detach, list(our_shapes))  # since the body may be put back
        else:
            changer.between_steps(changer.take_out, body)


def _detach(shapes: list[pymunk.Shape]) -> None:
    """Takes removed shapes off their body, which would otherwise keep them alive."""
    for shape in shapes:
        if shape.space is None:
            set_body(shape, None)


def is_debris_body(bodies: Bodies, body: pymunk.Body | None, pixel: float) -> bool:
    """Returns whether one body is small rubble. `is_debris` tells the same of many."""
    rigid = bodies.by_body.get(body)  # type: ignore[arg-type]
    return (
        rigid is not None
        and bodies.traits.item(rigid.row, Trait.MOVER) == Mover.RUBBLE
        and bodies.traits.item(rigid.row, Trait.REACH) < DEBRIS_REACH * pixel
    )


def is_ghost(body: Body | None) -> bool:
    """Returns whether a body collides with nothing."""
    return body is not None and not (body.mask and body.categories)
