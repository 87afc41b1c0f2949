"""One walking body, and what is done to it before and after each step.

pymunk moves a body by its velocity first, and looks for contacts afterwards. So a body that is
given its speed in every tick sinks into walls, and flies off every brow. Both are put right here.
"""

import math
from dataclasses import dataclass

import pymunk

from ....psr import Vec2, fixed_fields, param
from ..space import ONE_WAY, Bodies, Rigid, nudge
from .feeler import LEAST_RISE, Feeler, Touch, dot, pair, touches_of

_LEAVING = 1.0
"""A body that moves away from its ground by more, in px/s, has been thrown or has jumped."""
_TAKING_OFF = 40.0
"""A body that moves away from a contact by more, in px/s, does not stand on it."""
_TURN = 0.02
"""The ground has changed its slope if its normal has moved this far."""
_STEP_SHARE = 0.2
"""By default, a body climbs steps of up to this share of its height."""
_STEEPEST_DESCENT = math.radians(60)
_DROP_SECONDS = 0.2
_DROP_SPEED = 60.0
"""A drop through a platform starts at this speed, in px/s, so that it needs little gravity."""


@fixed_fields
@dataclass
class Stance:
    """Holds how a walking body stands. The physics writes it after each step."""

    is_grounded: bool = param(False, "It is true while the body is on ground that it can walk on.")
    normal: Vec2 = param(Vec2(0, -1), "This points out of that ground.", min=-1.001, max=1.001)
    ground_velocity: Vec2 = param(
        Vec2(), "The ground moves at this velocity, or did when the body left it.", unit="px/s"
    )
    dropping: float = param(
        0.0, "The body falls through the platform that it stood on for this long.", unit="s", min=0
    )
    angle: float = param(0.0, "The body stands upright at this angle.", unit="°")
    tick: int | None = param(None, "The body last walked in this tick.", min=0)


class Character:
    """A body that walks in the running tick. Vectors are complex numbers."""

    stance: Stance
    up: complex
    is_pulled_down: bool
    max_slope: float
    """This is in radians."""
    step_height: float | None
    pixel: float

    def __init__(self, bodies: Bodies, rigid: Rigid) -> None:
        self.rigid = rigid
        self._bodies = bodies
        self._body = rigid.body
        self._ground: pymunk.Body | None = None
        self._foot = 0j
        """The ground was touched this far from the body's position."""
        self._clings = False
        """It is true if the body is to stay on the ground through the running step."""
        self._start = 0j
        """The body began the running step here."""
        self._speed = 0.0
        """The body began the running step at this speed along its ground, or level in the air."""

    def _feeler(self, felt: list[Touch] | None = None) -> Feeler:
        return Feeler(self._bodies, self.rigid, self.up, self.pixel, felt)

    def _is_walkable(self, normal: complex) -> bool:
        return dot(normal, self.up) >= math.cos(self.max_slope) - 1e-9

    def _relative_velocity(self) -> complex:
        return complex(*self._body.velocity) - complex(*self.stance.ground_velocity)

    def _velocity_of_ground(self, ground: pymunk.Body) -> Vec2:
        velocity = Vec2(*ground.velocity_at_world_point(self._body.position + pair(self._foot)))
        if ground.mass < self._body.mass:  # It is pushed along, and does not carry the body.
            up = Vec2(*pair(self.up))
            return up * velocity.dot(up)
        return velocity

    def _stand_on(self, touch: Touch) -> None:
        self._ground = touch.body
        self._foot = touch.points[0] - complex(*self._body.position)

    def find_ground(self, is_new: bool) -> None:
        """Looks for ground where no step has. A new body at rest takes on that ground's motion."""
        drops = self._feeler().drops_from(0j, 2 * self.pixel)
        ground = next((touch for _, touch in drops if self._is_walkable(touch.normal)), None)
        if ground is not None:
            self._stand_on(ground)
        if is_new:
            stance = self.stance
            stance.is_grounded = ground is not None
            stance.normal = Vec2(*pair(ground.normal if ground else self.up))
            is_moving = ground is not None and any(self._body.velocity)
            stance.ground_velocity = self._velocity_of_ground(self._ground) if is_moving else Vec2()  # type: ignore[arg-type]

    def is_standing(self) -> bool:
        """Returns whether the body is on the ground, and is not being thrown off it."""
        away = dot(self._relative_velocity(), complex(*self.stance.normal))
        return self.stance.is_grounded and away <= _TAKING_OFF * self.pixel

    def drop(self) -> bool:
        """Starts a fall through one-way platforms, if only those hold it. Returns if it did."""
        under = [touch for _, touch in self._feeler().drops_from(0j, self.pixel)]
        if not under or any(touch.shape.collision_type != ONE_WAY for touch in under):
            return False
        nudge(self._body, pair(-self.up * self.pixel))
        self._body.velocity -= pair(self.up * _DROP_SPEED * self.pixel)
        self._bodies.pull(self.rigid.row)
        self.stance.dropping = _DROP_SECONDS
        self.stance.is_grounded = False
        return True

    # Around a step.

    def before_step(self) -> None:
        """Passes on to the body any change in the velocity of a lift that it stands on."""
        stance = self.stance
        ground = self._ground
        if stance.is_grounded and ground is not None and ground.body_type != pymunk.Body.DYNAMIC:
            velocity = self._velocity_of_ground(ground)
            if velocity != stance.ground_velocity:
                self._body.velocity += velocity - stance.ground_velocity
                self._bodies.pull(self.rigid.row)
                stance.ground_velocity = velocity
        relative = self._relative_velocity()
        normal = complex(*stance.normal)
        self._start = complex(*self._body.position)
        self._speed = dot(relative, normal * 1j)
        is_held_down = stance.is_grounded and self.is_pulled_down
        self._clings = is_held_down and not self._is_leaving(relative)

    def _is_leaving(self, relative: complex) -> bool:
        return dot(relative, complex(*self.stance.normal)) > _LEAVING * self.pixel

    def _is_in_the_way(self, touch: Touch) -> bool:
        heading = complex(*self.stance.normal) * 1j * math.copysign(1, self._speed)
        return abs(self._speed) > 1e-6 * self.pixel and dot(touch.normal, heading) < -0.01

    def after_step(self, dt: float) -> None:
        """Takes the body out of walls, up a step or down to the ground, and notes how it stands."""
        stance = self.stance
        stance.dropping = max(stance.dropping - dt, 0.0)
        if self._body.is_sleeping:
            return
        touches = touches_of(self._body)
        in_the_way = list(filter(self._is_in_the_way, touches))
        if not in_the_way and self._is_leaving(self._relative_velocity()):
            self._clings = False
        walls = [touch for touch in in_the_way if not self._is_walkable(touch.normal)]

        if self._clings and walls and (step := self._climb(walls, touches, dt)):
            self._note_ground(step._replace(normal=self.up))
            self._set_speed(self._speed)
        else:
            self._leave_walls(touches, walls, dt)
            self._follow_ground(touches, walls, dt)
        self._bodies.pull(self.rigid.row)

    def _follow_ground(self, touches: list[Touch], walls: list[Touch], dt: float) -> None:
        stance = self.stance
        old_normal = complex(*stance.normal)
        old_relative = self._relative_velocity()
        touched = self._best_ground(touches)
        ground = touched or (self._descend(touches, dt) if self._clings else None)
        self._note_ground(ground)
        if ground is None and touches:  # What it has struck has ended the lift's motion too.
            stance.ground_velocity = Vec2()
        if not self._clings:
            return

        normal = complex(*stance.normal)
        if any(wall.is_fixed and abs(dot(wall.normal, self.up)) > LEAST_RISE for wall in walls):
            self._set_speed(0.0)  # or it would run up what is too steep, or under what is too low
        elif ground is None:  # It leaves an edge on the level, not as its round foot would roll.
            fall = min(dot(old_relative, old_normal), 0.0)
            self._set_speed(dot(old_relative, old_normal * 1j), fall)
        elif ground.is_fixed and not walls and abs(normal - old_normal) > _TURN:
            self._set_speed(self._speed)
        elif not touched or dot(self._relative_velocity(), normal) > 1e-3 * self.pixel:
            self._set_speed(dot(self._relative_velocity(), normal * 1j))

    def _best_ground(self, touches: list[Touch]) -> Touch | None:
        """Returns the walkable contact that the body is least about to leave, if any."""
        velocity = complex(*self._body.velocity)

        def away_from(touch: Touch) -> float:
            its_velocity = complex(*touch.body.velocity_at_world_point(pair(touch.points[0])))
            return dot(velocity - its_velocity, touch.normal)

        def rank(touch: Touch) -> tuple[int, bool, float]:
            leaving = round(away_from(touch) / self.pixel / _LEAVING)
            return leaving, not touch.is_fixed, -dot(touch.normal, self.up)

        walkable = (touch for touch in touches if self._is_walkable(touch.normal))
        best = min(walkable, key=rank, default=None)
        if best is None or self._clings or away_from(best) <= _TAKING_OFF * self.pixel:
            return best
        return None

    def _note_ground(self, ground: Touch | None) -> None:
        stance = self.stance
        stance.is_grounded = ground is not None
        stance.normal = Vec2(*pair(ground.normal if ground else self.up))
        if ground is None:
            self._ground = None
        else:
            self._stand_on(ground)
            stance.ground_velocity = self._velocity_of_ground(ground.body)
            stance.dropping = 0.0

    def _set_speed(self, along: float, away: float = 0.0) -> None:
        """Gives the body a velocity, relative to its ground."""
        relative = complex(*self.stance.normal) * complex(away, along)
        self._body.velocity = self.stance.ground_velocity + pair(relative)

    def _shift(self, shift: complex) -> None:
        # A step of no time forgets pymunk's own push out of the overlap, which would come on top.
        pymunk.Body.update_position(self._body, 0.0)
        nudge(self._body, pair(shift))

    # Walls, steps and brows.

    def _leave_walls(self, touches: list[Touch], walls: list[Touch], dt: float) -> None:
        """Shifts the body out of what is fixed, and back out of a loose thing that it pushes."""
        slop = self._bodies.space.collision_slop
        allowed = slop + 0.05 * self.pixel
        if all(touch.depth <= allowed for touch in touches):
            return
        fixed = [touch for touch in touches if touch.is_fixed]
        fixed.sort(key=lambda touch: not self._is_walkable(touch.normal))
        pushed = [
            wall._replace(depth=min(wall.depth, slop + abs(self._speed) * dt))
            for wall in walls
            if not wall.is_fixed
        ]
        shift = 0j
        for touch in (*pushed, *fixed, *fixed):
            depth = touch.depth - dot(shift, touch.normal)
            if depth > allowed:
                way = self._way_out(touch.normal, depth, dt)
                shift += way * (depth - slop) / dot(way, touch.normal)
        is_squeezed = any(
            touch.depth - dot(shift, touch.normal) > max(touch.depth, allowed) for touch in fixed
        )
        if shift and not is_squeezed:
            self._shift(shift)

    def _way_out(self, normal: complex, depth: float, dt: float) -> complex:
        """A body leaves a floor straight up, and a wall along its ground, so that neither slips."""
        if self._is_walkable(normal):
            return self.up
        along = complex(*self.stance.normal) * 1j
        facing = abs(dot(along, normal))
        has_walked_in = depth <= facing * abs(self._speed) * dt + self.pixel / 4
        return (
            along
            if self._clings and (facing > 0.3 or (has_walked_in and facing > 0.02))
            else normal
        )

    def _highest_step(self, feet: float, head: float) -> float:
        return (head - feet) * _STEP_SHARE if self.step_height is None else self.step_height

    def _climb(self, walls: list[Touch], touches: list[Touch], dt: float) -> Touch | None:
        """Lifts the body onto what is in its way, if that is a low step. Returns the step."""
        if not all(wall.is_fixed or wall.body.mass >= self._body.mass for wall in walls):
            return None
        feeler = self._feeler(touches)
        feet, head = feeler.extent()
        ceiling = feet + self._highest_step(feet, head) + self.pixel / 2
        points = (point for wall in walls for point in wall.points)
        edge = max(points, key=lambda point: dot(point, self.up))
        top = self._top_beyond(edge, feet, ceiling, feeler)
        if top is None:
            return None
        lift = top - feet + self.pixel / 4
        # The guard against tunnelling may have stopped it short. It goes on if there is room.
        heading = self.up * 1j * math.copysign(1, self._speed)
        gone = dot(complex(*self._body.position) - self._start, heading)
        missed = max(abs(self._speed) * dt - gone, 0.0)
        for advance in (missed, min(missed, 2 * self.pixel), 0.0):
            above = self.up * lift + heading * advance
            if all(touch.depth <= self.pixel / 2 for touch in feeler.touches_at(above)):
                drops = feeler.drops_from(above, lift + self.pixel)
                drop, step = drops[0] if drops else (0.0, walls[0])
                self._shift(above - self.up * drop)
                return step
        return None

    def _top_beyond(
        self, edge: complex, feet: float, ceiling: float, feeler: Feeler
    ) -> float | None:
        """Returns the level of walkable ground just beyond a contact, if it is under a ceiling."""
        level = dot(edge, self.up)
        heading = self.up * 1j * math.copysign(1, self._speed)
        distance = self.pixel / 2
        while level < ceiling and distance <= 2 * (ceiling - feet):
            above = edge + heading * distance + self.up * (ceiling - level)
            point, normal = feeler.surface_under(above, ceiling - level + self.pixel) or (0j, 0j)
            if not normal:
                return None
            if self._is_walkable(normal):
                return max(dot(point, self.up), level)
            distance *= 2
        return None

    def _descend(self, touches: list[Touch], dt: float) -> Touch | None:
        """Lowers the body toward ground that is a step or a slope below it. Returns that ground."""
        feeler = self._feeler(touches)
        motion = complex(*self.stance.normal) * 1j * self._speed * dt
        down_a_slope = abs(motion) * math.tan(min(self.max_slope, _STEEPEST_DESCENT))
        reach = max(self._highest_step(*feeler.extent()), down_a_slope)
        drops = feeler.drops_from(0j, reach + max(dot(motion, self.up), 0.0) + self.pixel)
        ground = next((touch for _, touch in drops if self._is_walkable(touch.normal)), None)
        if ground is None:
            return None
        drop, first = drops[0]
        self._shift(-self.up * max(drop, 0.0))
        # A round foot may rest on a stair's edge on its way down. It walks on, on the level.
        return ground if first is ground else first._replace(normal=self.up)
