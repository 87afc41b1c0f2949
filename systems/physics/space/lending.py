"""Gives a host its bodies back when the world is replaced, and tells it what we take from it."""

from collections.abc import Callable, Collection, Iterable

import pymunk

from ....ecs import App
from ....psr import Vec2
from .adoption import HostOriginal
from .bodies import Bodies
from .host_constraints import holders, remade
from .host_events import ConstraintMovedEvent
from .host_extras import body_extras
from .rigid import Rigid


class Lending:
    def __init__(self, app: App, bodies: Bodies) -> None:
        self._app, self._bodies, self._loans = app, bodies, bodies.loans
        bodies.tell_host, bodies.changer.announce = self._tell, self._announce

    def _tell(self, event: object) -> None:
        if self._app.is_heard(type(event)):
            self._app.poses.journal.within(False, self._app.emit, event)

    def _announce(self, event: ConstraintMovedEvent) -> None:
        old = event.old
        for loan in filter(None, map(self._loans.of_body, (old.a, old.b))):
            is_first = not hasattr(old, "_is_remade")
            if event.new is not old and is_first and old not in loan.constraints:
                loan.constraints.append(old)
        self._tell(event)

    def move_constraints(
        self,
        body: pymunk.Body,
        ours: Collection[pymunk.Constraint],
        holder_at: Callable[[Vec2], pymunk.Body | None],
        heir: pymunk.Body,
    ) -> None:
        """The host's, each to the holder at its point. One with no holder goes."""
        for old, holder in holders(body, self._bodies.space, ours, holder_at, heir):
            self._bodies.changer.between_steps(self._move, old, body, holder)

    def _move(self, old: pymunk.Constraint, body: pymunk.Body, holder: pymunk.Body | None) -> None:
        space = self._bodies.space
        if old in space.constraints:
            new = remade(old, body, holder) if holder and holder.space is space else None
            space.remove(old)
            if new is not None:
                vars(new)["_is_remade"] = True
                space.add(new)
            self._announce(ConstraintMovedEvent(old, new))

    def pass_on(self, parent: Rigid, pieces: Iterable[int]) -> None:
        """What the host has put on a body and its shapes."""
        on_body, on_shapes = body_extras(parent.body), parent.shape_extras()
        for piece in (
            filter(None, map(self._bodies.by_entity.get, pieces)) if on_body or on_shapes else ()
        ):
            if on_body:
                on_body.put_on([piece.body])
            if on_shapes:
                on_shapes.put_on(piece.shapes.values())

    def pass_on_again(self, source: int, pieces: Iterable[int]) -> None:
        """To pieces that a restore has built."""
        loan = self._loans.get(source) if source in self._bodies.state.adopted else None
        for piece in filter(None, map(self._bodies.by_entity.get, pieces)) if loan else ():
            if loan and piece.body is not loan.body:
                for extras, things in (
                    (body_extras(loan.body), [piece.body]),
                    (loan.shape_extras(), list(piece.shapes.values())),
                ):
                    if extras:
                        extras.put_on(things)

    def take_all_out(self) -> None:
        """Of a Space that is given up."""
        for loan in self._loans.values():
            self._bodies.changer.between_steps(self._bodies.changer.take_out, loan.body)

    def end_level(self) -> None:
        """Each body is to be whole again. One that is in the Space stays there."""
        bodies = self._bodies
        for entity, loan in list(self._loans.items()):
            if loan.body in bodies.by_body:
                bodies.due_back[loan.body] = loan
            elif loan.body.space is None:
                bodies.changer.between_steps(loan.mend, bodies.changer, ())
            self._loans.forget(entity)

    def after_restore(self, were_alive: Collection[HostOriginal]) -> None:
        """Takes out those that have broken or gone by then, and gives back those adopted later."""
        bodies, changer = self._bodies, self._bodies.changer
        for entity, loan in list(self._loans.items()):
            if loan.body in bodies.by_body:
                continue
            if entity not in bodies.state.adopted:
                if loan in were_alive and loan.is_broken:
                    changer.between_steps(loan.put_into, bodies.space, changer, ())
            elif entity not in self._loans.spent:
                bodies.take_from_host(entity, loan.body, ())
