"""Changes the Space only when pymunk allows it: it aborts on most changes in a host's handler."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Any

import pymunk

from ....ecs.tick import Journal
from .one_way import ONE_WAY
from .pymunk_internals import (
    cancel_adding,
    handlers_of,
    is_locked,
    is_waiting_to_be_added,
    release_removed_shapes,
    separating_in_order,
)


@dataclass(frozen=True)
class ConstraintMovedEvent:
    """A host's constraint has followed a piece, or has gone. `old` has left the Space.

    When a restore or a reset gives one back, it is both `old` and `new`.
    """

    old: pymunk.Constraint
    new: pymunk.Constraint | None
    """This is None if what it held has gone, or neither of its ends could move any more."""


@dataclass(frozen=True)
class RemovedFromSpaceEvent:
    """A host's shapes have left the Space since their body broke, or with their body."""

    entity: int
    objects: tuple[pymunk.Body | pymunk.Shape, ...]


class SpaceChanger:
    """Queues the changes that are asked for during a step, and makes them afterward in order.

    pymunk can put off adding and removing by itself, but then adds in no fixed order.
    """

    def __init__(self, get_space: Callable[[], pymunk.Space], journal: Journal) -> None:
        self._get_space = get_space
        self._journal = journal
        self._waiting: list[Callable[[], object]] = []
        self._is_catching_up = False
        self.announce: Callable[[ConstraintMovedEvent], object] = lambda _: None
        """This is called for each constraint of the host's that is dropped or put back."""

    @property
    def is_stepping(self) -> bool:
        """Whether we are inside one of pymunk's callbacks."""
        return is_locked(self._get_space())

    @property
    def has_handlers(self) -> bool:
        """Whether the host has collision handlers, which may be letting some contacts pass."""
        handlers = handlers_of(self._get_space())
        our_count = 1 if (ONE_WAY, None) in handlers else 0
        return len(handlers) > our_count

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
        """Makes the changes that are waiting, unless the Space is still stepping."""
        if self._waiting and not (self._is_catching_up or self.is_stepping):
            self._is_catching_up = True  # so that a change made of several keeps its place
            try:
                while self._waiting:
                    self._waiting.pop(0)()
            finally:
                self._is_catching_up = False

    def make_static_body(self) -> None:
        """Makes the static body now. pymunk would on first use, and aborts if that is in a step."""
        self.between_steps(getattr, self._get_space(), "static_body")

    def remove(self, things: Iterable[Any]) -> None:
        """Removes shapes or bodies.

        That may run the host's `separate` handlers, whose calls wait until our change is whole.
        """
        self._journal.interrupting(True, self._remove_now, *things)

    def _remove_now(self, *things: Any) -> None:
        space = self._get_space()
        if self.has_handlers:
            with separating_in_order(space):
                space.remove(*things)
        else:
            space.remove(*things)
        never_steps = space.current_time_step == 0  # as a mirror's Space does not
        if never_steps and not self.is_stepping:
            release_removed_shapes(space)

    def remove_constraints(self, constraints: Iterable[pymunk.Constraint]) -> None:
        """Removes those of the constraints that are in the Space, or are about to be."""
        space = self._get_space()
        constraints = list(constraints)
        cancel_adding(space, constraints)
        space.remove(*[constraint for constraint in constraints if constraint in space.constraints])

    def drop_constraints(self, constraints: Iterable[pymunk.Constraint]) -> None:
        """Removes constraints of the host's, and tells it so."""
        present = list(filter(self.has, constraints))
        self.remove_constraints(present)
        for constraint in present:
            self.announce(ConstraintMovedEvent(constraint, None))

    def put_back(self, constraint: pymunk.Constraint) -> None:
        """Adds a constraint of the host's again, and tells it so."""
        if not self.has(constraint):
            self._get_space().add(constraint)
            self.announce(ConstraintMovedEvent(constraint, constraint))

    def has(self, constraint: pymunk.Constraint) -> bool:
        """Returns whether a constraint is in the Space, or will be after the next step."""
        space = self._get_space()
        return constraint in space.constraints or is_waiting_to_be_added(space, constraint)

    def take_out(self, body: pymunk.Body) -> None:
        """Removes a body and all that is attached to it, which pymunk would leave dangling."""
        space = self._get_space()
        if len(body.constraints):
            self.drop_constraints(body.constraints)
        for shape in list(body.shapes):  # one at a time, since a handler may remove the rest
            if shape.space is space:
                self.remove([shape])
        if body.space is space:
            self.remove([body])
