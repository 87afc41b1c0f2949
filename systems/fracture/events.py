"""The events that processing a family or a group reports."""

import enum
from dataclasses import dataclass
from typing import TYPE_CHECKING, TypeAlias

from ..geometry import Floats, Ints
from .actor import Actor

if TYPE_CHECKING:
    from .joint import Joint


@dataclass(frozen=True, eq=False)
class FractureCommands:
    """Tells listeners what damage an actor was dealt, after scaling by materials.

    A chunk or a bond that was hit several times is listed several times.
    """

    actor: Actor
    chunks: Ints
    chunk_damage: Floats
    bonds: Ints
    bond_damage: Floats


@dataclass(frozen=True, eq=False)
class FractureResults:
    """Tells listeners which chunks and bonds lost health, and what they have left."""

    actor: Actor
    chunks: Ints
    chunk_health: Floats
    bonds: Ints
    bond_health: Floats


@dataclass(frozen=True, eq=False)
class SplitEvent:
    """Reports that the actor `parent` has ended, and that `children` are all that is left of it."""

    parent: Actor
    children: tuple[Actor, ...]
    remainder: Actor | None = None
    """This is the first child if it took over the parent's index, as an anchored one does."""
    retired: tuple[int, ...] = ()
    """These chunks were replaced."""
    added: tuple[int, ...] = ()
    """These chunks took the place of the retired ones."""


class JointChange(enum.StrEnum):
    """Says what has happened to a joint, and so what to do with its constraint."""

    EXTERNAL = "external"
    """Its ends have come apart: make the constraint."""
    CHANGED = "changed"
    """An end's actor has split: move the constraint."""
    UNREFERENCED = "unreferenced"
    """An end is gone: remove the constraint."""


@dataclass(frozen=True, eq=False)
class JointEvent:
    """Reports that a joint's ends have come apart, moved to other actors, or gone."""

    joint: "Joint"
    kind: JointChange
    actors: tuple[Actor | None, Actor | None]
    """These actors have its ends now. None is the world, or an end that is gone."""


Event: TypeAlias = SplitEvent | JointEvent
ListenerEvent: TypeAlias = Event | FractureCommands | FractureResults
