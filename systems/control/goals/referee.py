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
    """How a level stands. It is the world's: `match.score`."""

    outcome: Literal["playing", "won", "lost"] = param("playing")
    reason: Literal["", "targets", "input", "hero", "time", "ammunition"] = param("")
    score: int = param(0)
    targets: int = param(0, "Still standing.", min=0)
    most_targets: int = param(0, "That there have been at once.", min=0)
    seconds: float = param(0.0, "Played.", unit="s", min=0)
    unarmed: float = param(0.0, "Since the hero's last shot was spent.", unit="s", min=0)


@dataclass(frozen=True)
class MatchEvent:
    """A match has been decided."""

    won: bool
    score: int


@fixed_fields
@dataclass
class Referee(Controller):
    """Keeps the score, and decides once. A target is down when dead, destroyed or gone."""

    title: str = param("", "For a HUD.")
    goal: str = param("", "For a HUD.")
    hero: EntityRef = param(None, "The match is lost when it is down.")
    targets: str = param("target", "Their tag.")
    sweep_wins: bool = param(True, "The match is won when all targets are down.")
    time_limit: float | None = param(None, unit="s", above=0)
    patience: float | None = param(
        None, "It is lost this long after the hero's last round.", unit="s", min=0
    )
    target_points: int = param(1000)
    piece_points: int = param(5, "For each that breaks off.")
    round_points: int = param(100, "For each that the hero has left at a win.")
    win: bool = input_port(False)
    lose: bool = input_port(False)
    quiet: bool = output_port(True, "True until the hero's first shot, and once it is decided.")
    had_hero: bool = output_port(False, "True from the first tick with a hero.")
    match: Match = creates("/match")

    def init(self) -> None:
        self.listen(SplitEvent, self._count_pieces)
        self.listen(ReloadEvent, self._count_targets_anew)

    def _count_targets_anew(self, _: ReloadEvent) -> None:
        """A target that an edit of the scene removes was not brought down, and scores nothing."""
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
        if entity is None:
            return False
        own = self.app.try_component(entity, Destructible)
        vitals = self.app.repositories(entity).of_type(Vitals).values()
        return not (own and own.destroyed) and not any(each.dead for each in vitals)

    def update(self, dt: float) -> None:
        app, match = self.app, self.match
        if match.outcome != "playing":
            return
        subsystems = app.subsystems(self.hero) if self.hero else ()
        arms = [p for own in subsystems for p in own.parts.values() if isinstance(p, Armament)]
        rounds = sum(armament.rounds for armament in arms)
        standing = self._standing_targets()
        self.had_hero |= self.hero is not None
        self.quiet = not any(each.weapon.shots for each in arms)
        match.score += self.target_points * max(match.targets - standing, 0)
        match.targets, match.most_targets = standing, max(match.most_targets, standing)
        match.seconds += dt
        match.unarmed = match.unarmed + dt if arms and not rounds else 0.0
        is_swept = self.sweep_wins and match.most_targets and not standing
        if self.win or is_swept:
            match.outcome, match.reason = "won", "input" if self.win else "targets"
            match.score += self.round_points * rounds
        elif reason := self._reason_to_lose():
            match.outcome, match.reason = "lost", reason
        if match.outcome != "playing":
            self.quiet = True
            app.emit(MatchEvent(match.outcome == "won", match.score))

    def _reason_to_lose(self) -> Literal["", "input", "hero", "time", "ammunition"]:
        if self.lose:
            return "input"
        if self.had_hero and not self._stands(self.hero):
            return "hero"
        if self.time_limit is not None and self.match.seconds >= self.time_limit:
            return "time"
        is_spent = self.patience is not None and self.match.unarmed > self.patience
        return "ammunition" if is_spent else ""
