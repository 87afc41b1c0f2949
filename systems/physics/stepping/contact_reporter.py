"""Turns a step's contacts into impacts and collision events.

pymunk reports contacts through handlers, which are slow, and which would take the place of the
host's own. So the contacts are read in one batch after the step.
"""

from typing import NamedTuple

from ....ecs import App
from ..contacts import Collisions, ForceMeter, Impact, SolvedStep, find_impacts, relayed_impacts
from ..space import NO_CONTACTS, Bodies, SpaceSettings
from .step import Step, contacts_of

IMPACT_SPEED = 120.0
"""Bodies that close more slowly, in px/s, make no impact. In a pile they stay under 60."""
_FEW_CONTACTS = 100
"""Among fast bodies, weeding out the slow ones of this many contacts costs more than it saves."""


class Aftermath(NamedTuple):
    """What destruction needs of the running tick's steps, beside the impacts."""

    steps: dict[int, SolvedStep]
    """This gives the step of each impact on something that can break, by the impact's `id`."""
    crushed: list[int]
    """These are the entities of debris that has been left no room."""


class ContactReporter:
    """The passes that read a step's contacts and report them. It keeps the tick's impacts."""

    def __init__(
        self,
        app: App,
        bodies: Bodies,
        collisions: Collisions,
        meter: ForceMeter,
        settings: SpaceSettings,
    ) -> None:
        self._app = app
        self._bodies = bodies
        self._collisions = collisions
        self._meter = meter
        self._settings = settings
        self.clear()

    def clear(self) -> None:
        """Forgets the last tick's impacts."""
        self.impacts: list[Impact] = []
        self.aftermath = Aftermath({}, [])

    def may_have_news(self, step: Step) -> bool:
        """Returns whether the step's contacts are worth reading."""
        if not step.is_still:
            return True
        pairs_are_known = (
            step.was_still
            and not step.crossings
            and self._collisions.static_changes == self._bodies.static_changes
            and not self._settings.is_borrowed  # whose host may change it unseen
        )
        return not pairs_are_known and self._collisions.wanted

    def note_quiet_step(self) -> None:
        """Stands in for the passes after a step that has no news."""
        if not self._collisions.wanted:
            self._collisions.clear()

    def pick_fast_contacts(self, step: Step) -> None:
        """Picks out the contacts that could be blows. With no fast body, none is even read."""
        bodies = self._bodies
        if step.is_by_host:  # who may have set any velocity since we looked
            step.fast_contacts = contacts_of(step, bodies).contacts()
            return
        least_speed = min(IMPACT_SPEED * step.pixel, bodies.least_break_speed)
        step.fast_contacts = NO_CONTACTS
        if step.before.could_any_close_at(least_speed):
            batch = contacts_of(step, bodies)
            # An old contact at one point only rolls on, as a wheel's does.
            is_wanted = batch.is_new_or_flat
            if len(is_wanted) > _FEW_CONTACTS or not step.has_fast_bodies:
                is_wanted &= ~(step.before.most_closing_speeds(batch.ids) < least_speed)
            step.fast_contacts = batch.contacts(is_wanted.nonzero()[0])

    def find_impacts(self, step: Step) -> None:
        """Picks out the contacts that are blows."""
        step.impacts = find_impacts(
            self._bodies, step.fast_contacts, step.before, step.dt, IMPACT_SPEED * step.pixel
        )

    def report_impacts(self, step: Step) -> None:
        """Keeps the step's impacts for the damage phase, and emits them if anything listens."""
        if not step.impacts:
            return
        impacts = step.impacts + relayed_impacts(self._bodies, step.impacts, step.pixel)
        self.impacts += impacts
        if self._is_any_breakable(impacts):
            contacts = contacts_of(step, self._bodies)
            solved = SolvedStep(self._bodies, step.before, step.after, contacts, step.dt)
            self.aftermath.steps.update(dict.fromkeys(map(id, impacts), solved))
            self._meter.on_blows(impacts, step.dt)
        if self._app.is_heard(Impact):
            for impact in step.impacts:
                self._app.emit(impact)

    def _is_any_breakable(self, impacts: list[Impact]) -> bool:
        by_entity = self._bodies.by_entity
        rigids = (by_entity.get(entity or 0) for impact in impacts for entity in impact.entities)
        return any(rigid and rigid.piece for rigid in rigids)

    def report_collisions(self, step: Step) -> None:
        """Notes what has entered each sensor, and emits the collision events."""
        crossings = step.crossings
        step.crossings = []
        entered = self._bodies.state.entered
        for sensor, visitor, _, _ in crossings:
            if visitor and sensor in self._bodies.sensors:
                entered[sensor] = sorted({visitor, *entered.get(sensor, ())})
        if self._collisions.wanted:
            contacts = contacts_of(step, self._bodies)
            self._collisions.update(contacts, step.after.body_index, crossings, step.is_last)
        else:
            self._collisions.clear()
