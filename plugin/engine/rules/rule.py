"""The `rules` component, and the two that hold what rules have yet to do."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Annotated, Any

from ...ecs import LARGEST
from ...psr import (
    REQUIRED,
    Plain,
    PrefabName,
    Reading,
    Record,
    SceneError,
    Vec2,
    fixed_fields,
    param,
    state,
)
from ...psr.links import LINK_KEY, is_link
from ...psr.scalars import File
from ...systems.audio import SoundName
from .kinds import Amounts, Flag, LastValues, Target, Values, When, is_others

_WITH_ANOTHER = ("touched", "parted", "hit", "split", "destroyed", "died")


@dataclass(frozen=True)
class Spawn:
    """A prefab's name is short for `{prefab: ...}`."""

    __shardkit_shorthand__ = "prefab"

    prefab: PrefabName = param(REQUIRED)
    count: int = param(1, min=0, max=1000)
    offset: Vec2 = param(Vec2(), "From the rule's entity.", unit="px", min=-1e6, max=1e6)
    speed: float = param(
        0.0, "With which each flies off, some way or other.", unit="px/s", min=0, max=1e6
    )


@dataclass(frozen=True)
class Blast:
    """A number is short for `{radius: ...}`."""

    __shardkit_shorthand__ = "radius"

    radius: float = param(60.0, unit="px", above=0, max=LARGEST / 4)
    damage: float = param(1.0, min=0, max=1e18)
    impulse: float = param(400.0, min=-1e18, max=1e18)


@dataclass(frozen=True)
class Rule:
    """When something happens, its actions are done, in the order in which they are listed here."""

    when: When = param(REQUIRED)
    by: str | None = param(None, "The tag that the other entity must have.")
    only_if: Flag | None = param(None, "It must be on.")
    unless: Flag | None = param(None, "It must be off.")
    once: bool = param(False)
    after: float = param(0.0, "The actions wait this long.", unit="s", min=0, max=1e9)
    respawn: Target | None = param(None, "Puts it back as it was spawned.")
    set: Values = param({})
    add: Amounts = param({}, "The sum is kept within the field's range.")
    hurt: float = param(0.0, "The points that the other entity loses.")
    spawn: Spawn | None = param(None, "At this entity.")
    explode: Blast | None = param(None, "At this entity.")
    shatter: Target | None = param(None)
    sound: SoundName | None = param(None)
    shake: float = param(0.0, "Shakes the camera.", unit="px", min=0, max=1e4)
    despawn: Target | None = param(None)
    restart: bool = param(False, "Loads this level again.")
    level: Annotated[str, File()] | None = param(None, "Loads another scene.")

    def __post_init__(self) -> None:
        paths = [*self.targets(), *self.field_paths()]
        needs_another = self.by or self.hurt or any(map(is_others, paths))
        if needs_another and self.when not in _WITH_ANOTHER:
            raise ValueError(
                f"when is '{self.when}', which has no other entity for by, hurt or other"
            )

    @property
    def waits_for_a_flag(self) -> bool:
        """Whether `when` is a flag's path, and not an event."""
        return "." in self.when

    def targets(self) -> Iterator[str]:
        """Yields each path in it that names an entity."""
        yield from filter(None, (self.respawn, self.shatter, self.despawn))

    def read_paths(self) -> Iterator[str]:
        """Yields each path in it whose value is read when it fires."""
        yield from filter(None, (self.only_if, self.unless))
        for given in (*self.set.values(), *self.add.values()):
            if is_link(given):
                yield given[LINK_KEY]

    def field_paths(self) -> Iterator[str]:
        """Yields each path in it that names a field."""
        if self.waits_for_a_flag:
            yield self.when
        yield from self.set
        yield from self.add
        yield from self.read_paths()


class _LocatedRule(Record):
    """It is never merged with another, so it can be checked while its line is still known."""

    def read(self, value: Any, reading: Reading) -> Plain:
        data = super().read(value, reading)
        try:
            self.decode(data)
        except SceneError as error:
            raise self.locate(error, value) from None
        return data


@fixed_fields
@dataclass
class Rules:
    """What happens when. It is written as a list of rules, which are tried in their order."""

    __shardkit_shorthand__ = "items"

    items: tuple[Annotated[Rule, _LocatedRule(Rule)], ...] = param(())
    spent: tuple[int, ...] = state((), "The places in the list of those that will fire no more.")
    on: tuple[int, ...] = state((), "The places of those whose flag was on at the last look.")
    started: bool = state(False, "Whether the entity has had its first tick.")
    fired: tuple[int, ...] = state((), "The places of those that have fired at least once.")
    scopes: dict[str, int] = state(
        {}, "For each path that does not start in the world, the entity in which it starts."
    )


@fixed_fields
@dataclass
class WaitingRule:
    """A rule's actions, for as long as they wait. They are an entity, so they outlast their own."""

    rule: Rule | None = state(None, "The rule whose actions wait.")
    due: int = state(0, "The tick in which they are done.")
    entity: int = state(0, "The rule's entity, which may have gone.")
    other: int | None = state(None, "The entity that touched or hit it.")
    place: Vec2 = state(Vec2(), "Where the entity was last.", unit="px")
    scopes: dict[str, int] = state({}, "The entities in which its paths start, as in `rules`.")
    last_values: LastValues = state({}, "What the fields that it reads held when its entity went.")


@dataclass(frozen=True)
class Chain:
    """The rules' actions that have led to a rule's firing, with no wait between them."""

    length: int = state(0, "How many spawns, respawns and raised flags it has had.", min=0)
    latest: tuple[str, ...] = state((), "Those since the last rule that could have ended it.")


@dataclass(frozen=True)
class Firing:
    """A rule that something has set off."""

    rule: Rule = state(REQUIRED, "The rule.")
    entity: int = state(0, "Its entity, which may have gone.")
    other: int | None = state(None, "The entity that touched or hit that one.")
    place: Vec2 = state(Vec2(), "Where its entity was last.", unit="px")
    scopes: dict[str, int] = state({}, "The entities in which its paths start, as in `rules`.")
    index: int = state(0, "The rule's place in its entity's list.", min=0)
    chain: Chain = state(Chain(), "What led to it.")
    last_values: LastValues = state({}, "What the fields that it reads held when its entity went.")


@fixed_fields
@dataclass
class RuleBacklog:
    """The rules for which a tick had no room. Its entity is there only while some are left."""

    firings: tuple[Firing, ...] = state((), "In the order in which they will fire.")
