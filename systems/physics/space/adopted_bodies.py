"""Gives a host its bodies back when the world is replaced, and tells it what we take from it."""

from collections.abc import Callable, Collection, Iterable

import pymunk

from ....ecs import App
from ....psr import Vec2
from .bodies import Bodies
from .host_constraints import new_holders, remake_on
from .host_extras import REMADE_MARK, body_extras
from .host_original import HostOriginal
from .rigid import Rigid
from .space_changer import ConstraintMovedEvent


class AdoptedBodies:
    """Looks after the host's bodies and constraints, through breaks, restores and new levels."""

    def __init__(self, app: App, bodies: Bodies) -> None:
        self._app = app
        self._bodies = bodies
        self._loans = bodies.loans
        bodies.tell_host = self._tell_host
        bodies.changer.announce = self._note_moved_constraint

    def _tell_host(self, event: object) -> None:
        if self._app.is_heard(type(event)):
            self._app.poses.journal.within(False, self._app.emit, event)

    def _note_moved_constraint(self, event: ConstraintMovedEvent) -> None:
        """Tells the host. An original constraint that has left is kept, to be given back."""
        old = event.old
        if event.new is not old and not hasattr(old, REMADE_MARK):
            for body in (old.a, old.b):
                loan = self._loans.of_body(body)
                if loan and old not in loan.constraints:
                    loan.constraints.append(old)
        self._tell_host(event)

    def move_constraints(
        self,
        body: pymunk.Body,
        our_constraints: Collection[pymunk.Constraint],
        holder_at: Callable[[Vec2], pymunk.Body | None],
        heir: pymunk.Body,
    ) -> None:
        """Moves each of the host's constraints to the body at its point, or drops it if none is."""
        for old, holder in new_holders(body, self._bodies.space, our_constraints, holder_at, heir):
            self._bodies.changer.between_steps(self._move_constraint, old, body, holder)

    def _move_constraint(
        self, old: pymunk.Constraint, body: pymunk.Body, holder: pymunk.Body | None
    ) -> None:
        space = self._bodies.space
        if old not in space.constraints:
            return
        new = remake_on(holder, old, body) if holder and holder.space is space else None
        space.remove(old)
        if new is not None:
            vars(new)[REMADE_MARK] = True
            space.add(new)
        self._note_moved_constraint(ConstraintMovedEvent(old, new))

    def pass_on_extras(self, parent: Rigid, pieces: Iterable[int]) -> None:
        """Copies to new pieces what the host has put on their parent's body and shapes."""
        on_body = body_extras(parent.body)
        on_shapes = parent.shape_extras()
        if not (on_body or on_shapes):
            return
        for piece in filter(None, map(self._bodies.by_entity.get, pieces)):
            if on_body:
                on_body.put_on([piece.body])
            if on_shapes:
                on_shapes.put_on(piece.shapes.values())

    def pass_on_extras_again(self, source: int, pieces: Iterable[int]) -> None:
        """Copies what the host has put on its original to the pieces that a restore has built."""
        loan = self._loans.get(source)
        if loan is None or source not in self._bodies.state.adopted:
            return
        on_body = body_extras(loan.body)
        on_shapes = loan.shape_extras()
        for piece in filter(None, map(self._bodies.by_entity.get, pieces)):
            if piece.body is loan.body:
                continue
            if on_body:
                on_body.put_on([piece.body])
            if on_shapes:
                on_shapes.put_on(piece.shapes.values())

    def take_all_out(self) -> None:
        """Takes the host's bodies out of a Space that is being given up."""
        changer = self._bodies.changer
        for loan in self._loans.values():
            changer.between_steps(changer.take_out, loan.body)

    def end_level(self) -> None:
        """Sees that each body is made whole again. One that is in the Space stays there."""
        bodies = self._bodies
        for entity, loan in list(self._loans.items()):
            if loan.body in bodies.by_body:
                bodies.due_back[loan.body] = loan
            elif loan.body.space is None:
                bodies.changer.between_steps(loan.mend, bodies.changer, ())
            self._loans.forget(entity)

    def after_restore(self, were_alive: Collection[HostOriginal]) -> None:
        """Takes out bodies that were gone in the save, and gives back those adopted after it."""
        bodies = self._bodies
        for entity, loan in list(self._loans.items()):
            if loan.body in bodies.by_body:
                continue
            if entity not in bodies.state.adopted:
                if loan in were_alive and loan.is_broken:
                    bodies.changer.between_steps(loan.put_into, bodies.space, bodies.changer, ())
            elif entity not in self._loans.despawned:
                bodies.take_from_host(entity, loan.body, ())
