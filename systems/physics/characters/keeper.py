"""Lends bodies to the parts that walk them, a tick at a time, and takes them back."""

import cmath
import math

import pymunk

from ....psr import Vec2
from ..space import Bodies, Rigid, apply_friction_and_elasticity, inertia, nudge
from .character import Character, Stance

_UPRIGHT = 1e-3
"""A body within this many radians of upright is left so."""


class Characters:
    """Holds the bodies that walk. Nothing here is saved, since each is taken again every tick."""

    def __init__(self, bodies: Bodies) -> None:
        self.by_entity: dict[int, Character] = {}
        self._bodies = bodies

    def take(
        self,
        rigid: Rigid,
        stance: Stance,
        tick: int,
        *,
        gravity: Vec2,
        base_gravity: Vec2 | None,
        most_turn: float,
        max_slope: float,
        step_height: float | None,
        pixel: float,
    ) -> Character:
        """Makes a body a character for this tick, so that it does not turn, rub or bounce.

        Given the world's `base_gravity`, the body leans as far as its own differs from that.
        """
        character = self.by_entity.get(rigid.entity)
        is_unknown = character is None or character.rigid is not rigid
        if character is None or is_unknown:
            character = self.by_entity[rigid.entity] = Character(self._bodies, rigid)
            self._set_walking(rigid, True)
        character.stance = stance
        character.up = _up_in(gravity)
        character.is_pulled_down = any(gravity)
        character.max_slope = math.radians(max_slope)
        character.step_height = step_height
        character.pixel = pixel

        is_new = stance.tick != tick - 1
        if is_new:
            self._stand_up(rigid, stance)
        if base_gravity is not None and any(gravity):
            upright = cmath.phase(character.up / _up_in(base_gravity))
            self._turn_toward(rigid, upright, math.pi if is_new else most_turn)
        if is_new or is_unknown:
            self._bodies.synced_space()
            character.find_ground(is_new)
        stance.tick = tick
        stance.angle = math.degrees(rigid.body.angle)
        return character

    def _stand_up(self, rigid: Rigid, stance: Stance) -> None:
        """Stops a body's spin, and rights one that has toppled since it last walked."""
        self._bodies.set_spin(rigid.row, 0.0)
        if stance.tick is not None:
            rigid.body.angle = math.radians(stance.angle)
            self._bodies.pull(rigid.row)

    def _turn_toward(self, rigid: Rigid, angle: float, most_turn: float) -> None:
        turn = math.remainder(angle - rigid.body.angle, math.tau)
        if abs(turn) > _UPRIGHT:  # a needless write would keep it awake
            rigid.body.angle += max(-most_turn, min(turn, most_turn))
            nudge(rigid.body, (0, 0))
            self._bodies.pull(rigid.row)

    def _set_walking(self, rigid: Rigid, walks: bool) -> None:
        rigid.walks = walks
        apply_friction_and_elasticity(rigid, rigid.shapes.values())
        if rigid.body.body_type == pymunk.Body.DYNAMIC:
            _, rigid.body.moment = inertia(rigid.component, rigid.collider, walks)
        self._bodies.sleepers.stir(rigid.body)

    def give_back_the_idle(self, tick: int) -> None:
        """Makes ordinary again each body that nothing has taken in this tick."""
        for entity, character in list(self.by_entity.items()):
            if character.stance.tick != tick or not self._bodies.is_current(character.rigid):
                del self.by_entity[entity]
                self._bodies.one_way.dropping.discard(character.rigid.body)
                if self._bodies.is_current(character.rigid):
                    self._set_walking(character.rigid, False)

    def _active(self) -> list[Character]:
        """Returns, in order, the characters that forces move and that touch things."""
        return [
            character
            for _, character in sorted(self.by_entity.items())
            if self._bodies.is_current(rigid := character.rigid)
            and rigid.body.body_type == pymunk.Body.DYNAMIC
            and rigid.shapes
            and not rigid.component.sensor
        ]

    def before_step(self) -> None:
        """Has each character follow its lift, and lets through platforms those that drop."""
        active = self._active()
        dropping = (character for character in active if character.stance.dropping)
        self._bodies.one_way.dropping = {character.rigid.body for character in dropping}
        for character in active:
            character.before_step()

    def after_step(self, dt: float) -> None:
        """Keeps each character on its ground, and out of walls."""
        for character in self._active():
            character.after_step(dt)

    def clear(self) -> None:
        """Forgets all characters, whose world is going."""
        self.by_entity.clear()
        self._bodies.one_way.dropping = set()


def _up_in(gravity: Vec2) -> complex:
    """Returns the way that is up. With no gravity, that is toward -y."""
    return -complex(*gravity.normalized()) if any(gravity) else -1j
