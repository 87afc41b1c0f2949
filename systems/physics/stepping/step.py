"""What the passes around a step tell each other."""

from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np
import pymunk
from numpy.typing import NDArray

from ...geometry import Floats, Ints
from ..contacts import Crossing, Impact
from ..space import NO_CONTACTS, BodyStates, Contacts, Points


class Overlaps(NamedTuple):
    """Contacts that are deep, a row for each. A second axis is for the contact's two bodies."""

    ids: Ints
    places: Ints
    """These say where each body is in the step's `after`."""
    normals: Points
    depths: Floats
    is_deep: NDArray[np.bool_]
    """This marks each body of ours that is in deeper than its thickness allows."""
    traits: Floats


@dataclass(eq=False, slots=True)
class Step:
    """The findings of the passes. Each stays until the same pass of a later step replaces it."""

    dt: float = 0.0
    pixel: float = 1.0
    """This is the size of a pixel, in the world's units."""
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
    contacts: Contacts = NO_CONTACTS
    fast_contacts: Contacts = NO_CONTACTS
    """These are the contacts that may be impacts."""
    impacts: list[Impact] = field(default_factory=list)

    # From `SqueezeRelief`.
    overlaps: Overlaps | None = None
    """This is None if there are none, or if they were not looked for."""
