"""What `process` reports."""

import enum
from dataclasses import dataclass
from typing import TYPE_CHECKING, TypeAlias

from ..geometry import Floats, Ints
from .actor import Actor

if TYPE_CHECKING:
    from .joint import Joint


@dataclass(frozen=True, eq=False)
class FractureCommands:
    """For listeners only: the damage that an actor was dealt, after materials. Ids may repeat."""

    actor: Actor
    chunks: Ints
    chunk_damage: Floats
    bonds: Ints
    bond_damage: Floats


@dataclass(frozen=True, eq=False)
class FractureResults:
    """For listeners only: the chunks and bonds that lost health, and what they have left."""

    actor: Actor
    chunks: Ints
    chunk_health: Floats
    bonds: Ints
    bond_health: Floats


@dataclass(frozen=True, eq=False)
class SplitEvent:
    """`parent` has ended, and `children` are all that is left of it."""

    parent: Actor
    children: tuple[Actor, ...]
    remainder: Actor | None = None
    """The first child, if it took over the parent's storage. An anchored child always does."""
    retired: tuple[int, ...] = ()
    """The chunks that were replaced."""
    added: tuple[int, ...] = ()
    """The chunks that took their place."""


class JointChange(enum.StrEnum):
    """What has happened to a joint."""

    EXTERNAL = "external"
    """Its ends have come apart: make the constraint."""
    CHANGED = "changed"
    """An end's actor has split: move the constraint."""
    UNREFERENCED = "unreferenced"
    """An end is gone: remove the constraint."""


@dataclass(frozen=True, eq=False)
class JointEvent:
    """A joint's ends have come apart, moved to other actors, or gone."""

    joint: "Joint"
    kind: JointChange
    actors: tuple[Actor | None, Actor | None]
    """Where its ends are now. None is the world, or an end that is gone."""


Event: TypeAlias = SplitEvent | JointEvent
ListenerEvent: TypeAlias = Event | FractureCommands | FractureResults
