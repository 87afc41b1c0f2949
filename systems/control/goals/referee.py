"""A level's goal, its score, and whether it has been won or lost."""

from dataclasses import dataclass
from typing import Literal

from ....ecs import Controller, ReloadEvent
from ....psr import EntityRef, creates, fixed_fields, input_port, output_port, param
from ...destruction import Destructible, SplitEvent
from ..combat import Armament, Vitals


@fixed_fields
@dataclass
class Match:
    """Holds the score and outcome of a level. It belongs to the world: `match.score`."""

    outcome: Literal["playing", "won", "lost"] = param(
        "playing", "It says whether the match is still being played, or how it ended."
    )
    reason: Literal["", "targets", "input", "hero", "time", "ammunition"] = param(
        "", "It says what decided the match, and is empty until then."
    )
    score: int = param(0, "The player has earned this many points.")
    targets: int = param(0, "This many targets are still standing.", min=0)
    most_targets: int = param(0, "This is the most targets that have stood at once.", min=0)
    seconds: float = param(0.0, "The match has been played for this long.", unit="s", min=0)
    unarmed: float = param(
        0.0, "The hero has been out of ammunition for this long.", unit="s", min=0
    )


@dataclass(frozen=True)
class MatchEvent:
    """A match has been decided."""

    won: bool
    score: int


@fixed_fields
@dataclass
class Referee(Controller):
    """Keeps the score, and decides once whether the level is won or lost.

    An entity is down when it is dead, destroyed or gone.
    """

    title: str = param("", "A HUD may show this as the level's name.")
    goal: str = param("", "A HUD may show this to tell the player what to do.")
    hero: EntityRef = param(None, "The match is lost when this entity is down.")
    targets: str = param("target", "Entities with this tag are the targets.")
    sweep_wins: bool = param(True, "The match is won when all targets are down.")
    time_limit: float | None = param(
        None, "The match is lost after this long. By default there is no limit.", unit="s", above=0
    )
    patience: float | None = param(
        None,
        "The match is lost this long after the hero's last round. By default, running out does "
        "not lose it.",
        unit="s",
        min=0,
    )
    target_points: int = param(1000, "Each target that goes down scores this many points.")
    piece_points: int = param(5, "Each piece that breaks off anything scores this many points.")
    round_points: int = param(
        100, "Each round that the hero has left at a win scores this many points."
    )
    win: bool = input_port(False, "The match is won when this comes on.")
    lose: bool = input_port(False, "The match is lost when this comes on.")
    quiet: bool = output_port(
        True, "It is true until the hero's first shot, and again once the match is decided."
    )
    had_hero: bool = output_port(False, "It is true from the first tick in which there is a hero.")
    match: Match = creates("/match", "This repository holds the score and the outcome.")

    def init(self) -> None:
        """Listens for splits, which score, and for reloads, which may change the targets."""
        self.listen(SplitEvent, self._count_pieces)
        self.listen(ReloadEvent, self._recount_targets)

    def _recount_targets(self, _: ReloadEvent) -> None:
        """Counts the targets after a reload, so that one which an edit removed scores nothing."""
        match = self.match
        if match.outcome == "playing":
            down = max(match.most_targets - match.targets, 0)
            match.targets = self._standing_targets()
            match.most_targets = match.targets + down

    def _standing_targets(self) -> int:
        return sum(map(self._stands, self.app.tagged(self.targets)))

    def _count_pieces(self, event: SplitEvent) -> None:
        if self.match.outcome == "playing":
            self.match.score += self.piece_points * max(len(event.pieces) - 1, 0)

    def _stands(self, entity: int | None) -> bool:
        """Returns whether the entity is there, and is neither destroyed nor dead."""
        if entity is None:
            return False
        destructible = self.app.try_component(entity, Destructible)
        if destructible is not None and destructible.destroyed:
            return False
        all_vitals = self.app.repositories(entity).of_type(Vitals).values()
        return not any(vitals.dead for vitals in all_vitals)

    def _hero_armaments(self) -> list[Armament]:
        if not self.hero:
            return []
        return [
            part
            for subsystem in self.app.subsystems(self.hero)
            for part in subsystem.parts.values()
            if isinstance(part, Armament)
        ]

    def update(self, dt: float) -> None:
        """Scores the targets that have gone down, and decides the match if it can."""
        match = self.match
        if match.outcome != "playing":
            return
        armaments = self._hero_armaments()
        rounds = sum(armament.rounds for armament in armaments)
        standing = self._standing_targets()
        self.had_hero |= self.hero is not None
        self.quiet = not any(armament.weapon.shots for armament in armaments)
        match.score += self.target_points * max(match.targets - standing, 0)
        match.targets = standing
        match.most_targets = max(match.most_targets, standing)
        match.seconds += dt
        match.unarmed = match.unarmed + dt if armaments and not rounds else 0.0
        self._decide(rounds)

    def _decide(self, rounds_left: int) -> None:
        """Ends the match, with a `MatchEvent`, if it has been won or lost."""
        match = self.match
        are_all_down = match.most_targets > 0 and match.targets == 0
        if self.win or (self.sweep_wins and are_all_down):
            match.outcome = "won"
            match.reason = "input" if self.win else "targets"
            match.score += self.round_points * rounds_left
        elif reason := self._reason_to_lose():
            match.outcome = "lost"
            match.reason = reason
        else:
            return
        self.quiet = True
        self.app.emit(MatchEvent(match.outcome == "won", match.score))

    def _reason_to_lose(self) -> Literal["", "input", "hero", "time", "ammunition"]:
        """Returns why the match is lost, or an empty string if it is not."""
        if self.lose:
            return "input"
        if self.had_hero and not self._stands(self.hero):
            return "hero"
        if self.time_limit is not None and self.match.seconds >= self.time_limit:
            return "time"
        if self.patience is not None and self.match.unarmed > self.patience:
            return "ammunition"
        return ""
