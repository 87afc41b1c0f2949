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

_WITH_ANOTHER = ("touched", "parted", "hit", "split", "destroyed", "died", "ignited")


@dataclass(frozen=True)
class Spawn:
    """What a rule spawns. A prefab's name alone is short for `{prefab: ...}`."""

    __shardkit_shorthand__ = "prefab"

    prefab: PrefabName = param(REQUIRED, "This prefab is spawned.")
    count: int = param(1, "This many are spawned.", min=0, max=1000)
    offset: Vec2 = param(
        Vec2(), "They appear this far from the rule's entity.", unit="px", min=-1e6, max=1e6
    )
    speed: float = param(
        0.0, "Each flies off at this speed, in a random direction.", unit="px/s", min=0, max=1e6
    )


@dataclass(frozen=True)
class Blast:
    """The explosion that a rule sets off. A number alone is short for `{radius: ...}`."""

    __shardkit_shorthand__ = "radius"

    radius: float = param(
        60.0, "The explosion reaches this far.", unit="px", above=0, max=LARGEST / 4
    )
    damage: float = param(1.0, "This is the damage, as `explode` takes it.", min=0, max=1e18)
    impulse: float = param(400.0, "This is the push, as `explode` takes it.", min=-1e18, max=1e18)


@dataclass(frozen=True)
class Rule:
    """When something happens, its actions are done, in the order in which they are listed here."""

    when: When = param(REQUIRED, "The rule fires at this event, or when this flag comes on.")
    by: str | None = param(None, "The other entity must have this tag.")
    only_if: Flag | None = param(None, "The rule fires only while this flag is on.")
    unless: Flag | None = param(None, "The rule fires only while this flag is off.")
    once: bool = param(False, "If true, the rule fires only the first time.")
    after: float = param(0.0, "The actions wait this long.", unit="s", min=0, max=1e9)
    respawn: Target | None = param(None, "This entity is put back as it was spawned.")
    set: Values = param({}, "Each of these fields is set to its value.")
    add: Amounts = param({}, "Each amount is added to its field, within the field's range.")
    hurt: float = param(0.0, "The other entity loses this many points.")
    spawn: Spawn | None = param(None, "This is spawned where the rule's entity is.")
    explode: Blast | None = param(None, "This explodes where the rule's entity is.")
    ignite: float = param(
        0.0, "What burns is lit within this radius of the rule's entity.", unit="px", min=0, max=1e8
    )
    douse: float = param(
        0.0, "Fire is put out within this radius of the rule's entity.", unit="px", min=0, max=1e8
    )
    shatter: Target | None = param(None, "This entity breaks into all its chunks.")
    sound: SoundName | None = param(None, "This sound is played.")
    shake: float = param(0.0, "The camera shakes this far.", unit="px", min=0, max=1e4)
    despawn: Target | None = param(None, "This entity is removed.")
    restart: bool = param(False, "If true, this level is loaded again.")
    level: Annotated[str, File()] | None = param(None, "This scene is loaded next.")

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
    """The kind of a rule in a list. A rule is never merged, so it is checked as it is read."""

    def read(self, value: Any, reading: Reading) -> Plain:
        """Returns a rule's data. Raises `SceneError`, with the rule's line, if it is unsound."""
        data = super().read(value, reading)
        try:
            self.decode(data)
        except SceneError as error:
            raise self.locate(error, value) from None
        return data


@fixed_fields
@dataclass
class Rules:
    """An entity's rules. It is written as a list of them, and they are tried in that order."""

    __shardkit_shorthand__ = "items"

    items: tuple[Annotated[Rule, _LocatedRule(Rule)], ...] = param((), "These are the rules.")
    spent: tuple[int, ...] = state((), "The rules at these places in the list will fire no more.")
    on: tuple[int, ...] = state(
        (), "The flags of the rules at these places were on at the last look."
    )
    started: bool = state(False, "It is true once the entity has had its first tick.")
    fired: tuple[int, ...] = state((), "The rules at these places have fired at least once.")
    scopes: dict[str, int] = state(
        {}, "This has the entity in which each path starts, unless that is the world."
    )


@fixed_fields
@dataclass
class WaitingRule:
    """A rule's delayed actions. They have an entity of their own, so they outlast the rule's."""

    rule: Rule | None = state(None, "This rule's actions are waiting.")
    due: int = state(0, "The actions are done in this tick.")
    entity: int = state(0, "This is the rule's entity, which may have gone.")
    other: int | None = state(None, "This entity touched or hit the rule's entity.")
    place: Vec2 = state(Vec2(), "The rule's entity was last here.", unit="px")
    scopes: dict[str, int] = state({}, "Its paths start in these entities, as in `rules`.")
    last_values: LastValues = state(
        {}, "The fields that it reads held these values when its entity went."
    )


@dataclass(frozen=True)
class Chain:
    """The rules' actions that have led to a rule's firing, with no wait between them."""

    length: int = state(0, "It has had this many spawns, respawns and raised flags.", min=0)
    latest: tuple[str, ...] = state((), "These came since the last rule that could have ended it.")


@dataclass(frozen=True)
class Firing:
    """A rule that something has set off."""

    rule: Rule = state(REQUIRED, "This rule was set off.")
    entity: int = state(0, "This is the rule's entity, which may have gone.")
    other: int | None = state(None, "This entity touched or hit the rule's entity.")
    place: Vec2 = state(Vec2(), "The rule's entity was last here.", unit="px")
    scopes: dict[str, int] = state({}, "Its paths start in these entities, as in `rules`.")
    index: int = state(0, "The rule is at this place in its entity's list.", min=0)
    chain: Chain = state(Chain(), "These actions led to the firing.")
    last_values: LastValues = state(
        {}, "The fields that it reads held these values when its entity went."
    )


@fixed_fields
@dataclass
class RuleBacklog:
    """The rules for which a tick had no room. Its entity is there only while some are left."""

    firings: tuple[Firing, ...] = state((), "They will fire in this order.")
