"""What the passes around a step tell each other."""

from dataclasses import dataclass, field

import pymunk

from ..contacts import Crossing, Impact
from ..space import NO_CONTACTS, Bodies, BodyStates, ContactBatch, Contacts


@dataclass(eq=False, slots=True)
class Step:
    """The findings of the passes. Each stays until the same pass of a later step replaces it."""

    dt: float = 0.0
    pixel: float = 1.0
    """This is the size of a pixel, in the world's units."""
    is_first: bool = True
    """This is false if the host's own code has had no turn since the step before."""
    is_last: bool = True
    """This is true for the last step of a tick."""
    is_by_host: bool = False
    """This is true if the host called `space.step` itself."""

    # From `StateReader`.
    before: BodyStates = field(default_factory=BodyStates.empty)
    after: BodyStates = field(default_factory=BodyStates.empty)
    changes_before: int = 0
    """This is what `Bodies.changes` was before the step."""
    is_still: bool = False
    """This is true if no body has moved, come or gone."""
    was_still: bool = False
    """This is what `is_still` was for the step before."""

    # From `Sweeper`.
    has_fast_bodies: bool = False
    true_starts: dict[pymunk.Body, complex] = field(default_factory=dict)
    """For each body that was moved back before the step, this has where its centre had been."""
    crossings: list[Crossing] = field(default_factory=list)

    # From `ContactReporter`.
    contacts: ContactBatch | None = None
    """This is None until a pass asks `contacts_of` for it."""
    fast_contacts: Contacts = NO_CONTACTS
    """These are the contacts that may be impacts."""
    impacts: list[Impact] = field(default_factory=list)

    # From `SqueezeRelief`.
    deep_in_walls: list[int] = field(default_factory=list)
    """These are the places in `after` of the bodies that were found too deep in what is fixed."""


def contacts_of(step: Step, bodies: Bodies) -> ContactBatch:
    """Returns the contacts of a step that has just been made. They are read once at most."""
    if step.contacts is None:
        step.contacts = bodies.reader.contacts(bodies.space)
    return step.contacts
