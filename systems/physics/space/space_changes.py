"""Changes to the Space, made when pymunk allows them: it aborts on most in a host's handler."""

from collections.abc import Callable, Iterable
from typing import Any

import pymunk

from ....ecs.tick import Journal
from .handler_order import separating_in_order
from .host_events import ConstraintMovedEvent
from .one_way import ONE_WAY


class SpaceChanger:
    """pymunk can put off adding and removing by itself, but then adds in no fixed order."""

    def __init__(self, space: Callable[[], pymunk.Space], journal: Journal) -> None:
        self._space = space
        self._journal = journal
        self._waiting: list[Callable[[], object]] = []
        self._is_changing = False
        self.announce: Callable[[ConstraintMovedEvent], object] = lambda _: None

    @property
    def is_stepping(self) -> bool:
        """True inside a callback of pymunk's, which has no getter for it."""
        return self._space()._locked

    @property
    def has_handlers(self) -> bool:
        """Whether a host may be letting some contacts pass. pymunk has no getter for it."""
        handlers = self._space()._handlers
        return len(handlers) > ((ONE_WAY, None) in handlers)

    @property
    def is_behind(self) -> bool:
        """Whether the Space lacks changes that the world has."""
        return bool(self._waiting)

    def between_steps(self, change: Callable[..., object], *arguments: Any) -> None:
        """Makes a change now, or after the step if a host's handler asked for it."""
        if self.is_stepping:
            self._waiting.append(lambda: change(*arguments))
        else:
            self.catch_up()
            change(*arguments)

    def catch_up(self) -> None:
        if self._waiting and not (self._is_changing or self.is_stepping):
            self._is_changing = True  # so that a change made of several keeps its place
            try:
                while self._waiting:
                    self._waiting.pop(0)()
            finally:
                self._is_changing = False

    def make_static_body(self) -> None:
        """Makes the static body now. pymunk would on first use, and aborts if that is in a step."""
        self.between_steps(getattr, self._space(), "static_body")

    def remove(self, things: Iterable[Any]) -> None:
        """It may run the host's `separate` handlers, in the middle of a change of ours."""
        self._journal.interrupting(True, self._remove_now, *things)

    def _remove_now(self, *things: Any) -> None:
        space = self._space()
        if self.has_handlers:
            with separating_in_order(space):
                space.remove(*things)
        else:
            space.remove(*things)
        # pymunk holds removed shapes for their contacts until its next step, and a mirror's Space
        # never steps.
        if space.current_time_step == 0 and not self.is_stepping:
            space._removed_shapes.clear()

    def remove_constraints(self, constraints: Iterable[pymunk.Constraint]) -> None:
        space, constraints = self._space(), list(constraints)
        space._add_later.difference_update(constraints)
        space.remove(*[each for each in constraints if each in space.constraints])

    def drop_constraints(self, constraints: Iterable[pymunk.Constraint]) -> None:
        """For a host's, which it is told of."""
        self.remove_constraints(theirs := list(filter(self.has, constraints)))
        for constraint in theirs:
            self.announce(ConstraintMovedEvent(constraint, None))

    def put_back(self, constraint: pymunk.Constraint) -> None:
        if not self.has(constraint):
            self._space().add(constraint)
            self.announce(ConstraintMovedEvent(constraint, constraint))

    def has(self, constraint: pymunk.Constraint) -> bool:
        """Also one that the host has added in a handler, which pymunk adds after the next step."""
        return constraint in self._space().constraints or constraint in self._space()._add_later

    def take_out(self, body: pymunk.Body) -> None:
        """With whatever a host has attached, or pymunk would be left holding a dangling body."""
        space = self._space()
        if len(body.constraints):
            self.drop_constraints(body.constraints)
        for shape in list(body.shapes):  # one at a time, since a handler may remove the rest
            if shape.space is space:
                self.remove([shape])
        if body.space is space:
            self.remove([body])
