"""The stock fields that work only under a condition, and what to tell a user who misses it."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Any

from ...ecs import Settings, Transform
from ...ecs.catalog import Definitions, Resolver
from ...ecs.world import World
from ...psr import record_of
from ...systems.animation import Animation, Clip, Frame
from ...systems.control import Drop, Explosive, Mover, Referee
from ...systems.control.combat.gun import Gun
from ...systems.control.combat.health import Health
from ...systems.control.movement.drive import Drive
from ...systems.control.movement.joint_motor import JointMotor
from ...systems.control.movement.walker import Walker
from ...systems.destruction import Destructible, Piece, TileGrid
from ...systems.destruction.model.destructible import Rubble
from ...systems.fracture import Region
from ...systems.fracture.recipe import PATTERNS_THAT_USE
from ...systems.images import Sprite
from ...systems.particles import Emitter, ParticleSystem
from ...systems.physics import Body, Collider, Joint, Shape
from ...systems.physics.components import Follower
from ...systems.render.components import AnimatedTiles, Bar, Sights, Text
from ..rules.rule import Rule, Rules


@dataclass(frozen=True)
class Surroundings:
    """The entity that holds a field, and its world, which may be one that is only planned."""

    entity: int | None
    world: World
    resolver: Resolver
    definitions: Definitions

    def get(self, cls: type) -> Any:
        """Returns the entity's component of a class, or None."""
        return self.resolver.component(self.entity, cls) if self.entity else None

    def has(self, *classes: type) -> bool:
        """Whether the entity has a component or a part of one of these classes."""
        return any(map(self.get, classes)) or self._have_part([self.entity], classes)

    def anyone_has(self, *part_classes: type) -> bool:
        """Whether any entity has a part of one of these classes."""
        return self._have_part(self.world.records, part_classes)

    def _have_part(self, entities: Iterable[int | None], classes: tuple[type, ...]) -> bool:
        return any(
            isinstance(part, classes)
            for entity in filter(None, entities)
            for subsystem in self.world.records[entity].subsystems.values()
            for part in subsystem.parts.values()
        )

    def has_texture(self) -> bool:
        """Whether the entity's material is painted with an image."""
        holder = self.get(Destructible) or self.get(Body)
        materials = self.definitions.sections.get("materials", {})
        return bool(holder and materials.get(holder.material, {}).get("texture"))


@dataclass(frozen=True)
class Condition:
    """Some fields have an effect only while `is_met` says so."""

    fields: str
    """These are their names, with spaces between."""
    decided_by: str | None
    """`is_met` chiefly looks at this field of the same component."""
    is_met: Callable[[Any, Surroundings], object]
    advice: str
    """It follows "has no effect", and may name the fields beside it in braces."""


@dataclass(frozen=True)
class Need:
    """A whole component or part has an effect only while `is_met` says so."""

    is_met: Callable[[Surroundings], object]
    advice: str
    """It follows "has no effect"."""


def _only_with(fields: str, choice: str, *values: str) -> Condition:
    """Makes the condition that the field `choice` has one of these values."""
    choices = " or ".join(filter(None, (", ".join(values[:-1]), values[-1])))
    advice = f"with `{choice}: {{{choice}}}`; it is for `{choice}` {choices}"
    return Condition(fields, choice, lambda owner, _: getattr(owner, choice) in values, advice)


def _needs(fields: str, other: str) -> Condition:
    """Makes the condition that the field `other` is given too."""
    advice = f"without `{other}`; give that too"
    return Condition(fields, other, lambda owner, _: getattr(owner, other), advice)


def _replaced_by(fields: str, other: str) -> Condition:
    """Makes the condition that the field `other` is not given."""
    advice = f"beside `{other}`, which takes its place; give only one of them"
    return Condition(fields, other, lambda owner, _: getattr(owner, other) in (None, ()), advice)


def _event_needs(events: str, is_possible: Callable[[Surroundings], bool], what: str) -> Condition:
    """Makes the condition that a rule which waits for one of these events can ever fire."""

    def can_fire(rule: Rule, around: Surroundings) -> bool:
        return rule.when not in events.split() or is_possible(around)

    return Condition("when", None, can_fire, f"since `{{when}}` never happens without {what}")


def _needs_a_place(fields: str) -> Condition:
    advice = "with nowhere to be drawn; give an `anchor` on the screen, or the entity a `transform`"
    return Condition(
        fields, "anchor", lambda gauge, around: gauge.anchor or around.has(Transform), advice
    )


def _shows_an_image(sprite: Sprite, around: Surroundings) -> bool:
    """Returns whether a sprite has an image, or will get one, as a followed thing does."""
    body = around.get(Body)
    gets_one = around.has(Animation, AnimatedTiles, Follower) or (body and body.adopted)
    return sprite.image is not None or bool(gets_one)


def _is_placed_as_an_image(sprite: Sprite, around: Surroundings) -> bool:
    destructible = around.get(Destructible)
    is_mapped = destructible and (destructible.labels or destructible.material_map)
    return _shows_an_image(sprite, around) or bool(is_mapped)


def _is_twisted(joint: Joint, around: Surroundings) -> bool:
    """Returns whether anything can put a torque on a joint."""
    is_held = joint.type == "weld" or joint.limits is not None or joint.motor_torque > 0
    return is_held or around.anyone_has(Drive, JointMotor)


def _may_be_mounted(around: Surroundings) -> bool:
    parent = around.world.records[around.entity].parent if around.entity else None
    return parent is not None and around.resolver.component(parent, Piece) is not None


def _is_random(recipe: Destructible, _: Surroundings) -> bool:
    is_laid_out = recipe.pattern in ("bricks", "grid", "cutout") or bool(recipe.sites)
    return bool(recipe.levels) or not is_laid_out


def _has_an_action(rule: Rule, _: Surroundings) -> bool:
    restraints = ("when", "by", "only_if", "unless", "once", "after")
    return any(getattr(rule, name) for name in record_of(Rule).fields if name not in restraints)


def _is_not_itself_when_gone(action: str) -> Condition:
    def has_a_target(rule: Rule, _: Surroundings) -> bool:
        return rule.when != "gone" or getattr(rule, action) != "."

    advice = "on an entity that has gone; use `spawn`, or an earlier event such as `died`"
    return Condition(action, None, has_a_target, advice)


_NO_IMAGE = "without an `image`; give one, or change `color` or the shape"
_RECIPE = "pattern chunks levels seed anchor regions sites clusters center angle jitter"

CONDITIONS: dict[type, tuple[Condition, ...]] = {
    Joint: (
        _only_with("length", "type", "pin", "slide", "spring"),
        _only_with("min_length", "type", "slide"),
        _only_with("stiffness damping", "type", "spring", "wheel"),
        _only_with("axis travel", "type", "wheel"),
        _only_with(
            "limits motor_speed motor_torque", "type", "pivot", "pin", "slide", "spring", "wheel"
        ),
        _needs("motor_speed", "motor_torque"),
        _needs("collide", "b"),
        Condition(
            "break_torque",
            "type",
            _is_twisted,
            "where nothing resists turning; give `limits` or a motor, or use `break_force`",
        ),
    ),
    Body: (
        _only_with("velocity angular_velocity", "type", "dynamic", "kinematic"),
        Condition(
            "mass",
            "type",
            lambda body, around: body.type == "dynamic" or around.has(Destructible, Piece),
            "with `type: {type}`; it is for `type` dynamic",
        ),
        Condition(
            "velocity",
            None,
            lambda _, around: not around.has(Mover),
            "under a `mover`; give `mover.speed`",
        ),
        Condition(
            "friction elasticity one_way",
            "sensor",
            lambda body, _: not body.sensor,
            "on a sensor, which touches nothing; leave out `sensor`",
        ),
    ),
    Shape: (
        Condition(
            "tolerance",
            None,
            lambda shape, _: shape.is_traced,
            "on a given outline; leave the outline out to trace the sprite's image",
        ),
    ),
    Sprite: (
        Condition("color_key region tint tile pixel_art", "image", _shows_an_image, _NO_IMAGE),
        Condition("flip_x flip_y", "image", _is_placed_as_an_image, _NO_IMAGE),
        Condition(
            "scale",
            "image",
            lambda sprite, around: _is_placed_as_an_image(sprite, around) or around.has_texture(),
            _NO_IMAGE,
        ),
        Condition(
            "color",
            None,
            lambda _, around: around.has(Shape, Collider, TileGrid, Joint),
            "without a `shape` to fill; give the entity one",
        ),
        Condition(
            "color",
            None,
            lambda _, around: not around.has_texture(),
            "under its material's `texture`; use a material that has none",
        ),
    ),
    Destructible: (
        _replaced_by(f"{_RECIPE} labels material_map", "asset"),
        _replaced_by("chunks sites clusters center angle jitter", "labels"),
        Condition(
            "pattern",
            "labels",
            lambda recipe, _: recipe.labels is None or recipe.pattern in ("cutout", "impact"),
            "beside `labels`, which give the chunks; use `pattern: cutout`, or leave them out",
        ),
        *(_only_with(field, "pattern", *users) for field, users in PATTERNS_THAT_USE.items()),
        _replaced_by("chunks clusters", "sites"),
        Condition("seed", "pattern", _is_random, "where no chunk is random; leave it out"),
        Condition(
            "islands",
            "anchor",
            lambda recipe, around: (
                recipe.anchor or recipe.asset or around.get(Body).type != "dynamic"
            ),
            "on a loose thing; give it an `anchor`",
        ),
    ),
    Region: (_needs("joint_at", "joint"),),
    Rubble: (_needs("fade", "lifetime"),),
    Emitter: (
        _only_with("radius", "shape", "disc"),
        _only_with("size", "shape", "line", "box"),
        _only_with("points", "shape", "polygon"),
        _needs("burst_every", "burst"),
    ),
    ParticleSystem: (
        _only_with("image", "draw", "sprites"),
        _only_with("sizes size_spread", "draw", "streaks", "discs", "puffs", "squares", "sprites"),
        Condition(
            "pick_color",
            "colors",
            lambda particles, _: len(particles.colors) > 1,
            "with a single colour; give more `colors`",
        ),
    ),
    Explosive: (
        _needs("material into", "fill"),
        Condition(
            "on",
            None,
            lambda explosive, around: "contact" not in (explosive.on or ()) or around.has(Body),
            "for `contact` without a `body`; give the entity one",
        ),
        Condition(
            "on",
            None,
            lambda explosive, around: (
                "broken" not in (explosive.on or ()) or around.has(Destructible, Health)
            ),
            "for `broken` on what never breaks or dies; give it `destructible` or a `health`",
        ),
    ),
    Drop: (
        Condition(
            "prefab",
            None,
            lambda _, around: around.has(Destructible, Health),
            "on what is never destroyed and never dies; give it `destructible` or a `health`",
        ),
    ),
    Mover: (_needs("speed wait then", "path"),),
    Bar: (_needs_a_place("value"),),
    Text: (
        _needs_a_place("words value"),
        Condition(
            "value decimals",
            "words",
            lambda text, _: "{}" in text.words,
            "while the `words` have no place for it; write `{{}}` in them",
        ),
        _replaced_by("align", "anchor"),
    ),
    Animation: (_replaced_by("clip", "choice"), _replaced_by("size margin spacing", "sheet")),
    Clip: (
        Condition(
            "rate",
            "frames",
            lambda clip, _: not all(frame.seconds for frame in clip.frames),
            "since every frame has `seconds`; give only one of them",
        ),
    ),
    Frame: (_replaced_by("number", "region"),),
    Referee: (_needs("patience round_points", "hero"),),
    Rule: (
        _event_needs("touched parted", lambda around: around.has(Body), "a `body` on the entity"),
        _event_needs(
            "split destroyed",
            lambda around: around.has(Destructible, Piece),
            "a `destructible` on the entity",
        ),
        _event_needs("unmounted", _may_be_mounted, "a parent that has a `destructible`"),
        _event_needs("died", lambda around: around.has(Health), "a `health` on the entity"),
        _event_needs("won lost", lambda around: around.anyone_has(Referee), "a `referee`"),
        Condition("when", None, _has_an_action, "in a rule with no action; add one"),
        *map(_is_not_itself_when_gone, ("respawn", "shatter", "despawn")),
        Condition(
            "shatter",
            None,
            lambda rule, around: rule.shatter != "." or around.has(Destructible, Piece),
            "on what cannot break; give the entity `destructible`, or use `despawn`",
        ),
        _replaced_by("restart", "level"),
    ),
    Settings: (_needs("wrap", "bounds"),),
}
"""These are each class's conditions. If a field misses several, the first is told."""

NEEDS: dict[type, tuple[Need, ...]] = {
    Sights: (
        Need(
            lambda around: around.has(Gun),
            "without a `gun` on the same entity; move the sights to the gun's entity",
        ),
    ),
    Mover: (
        Need(
            lambda around: not (around.has(Destructible) and around.get(Destructible).anchor),
            "on a thing that has an `anchor`, which holds it still; leave that out",
        ),
    ),
    Walker: (
        Need(
            lambda around: around.get(Body).type == "dynamic" or around.has(Rules),
            "on a body that is not dynamic; leave out `body.type`",
        ),
    ),
}

NESTED: dict[type, tuple[str, ...]] = {
    Destructible: ("regions", "rubble"),
    Animation: ("clips",),
    Clip: ("frames",),
    Rules: ("items",),
}
"""These fields hold values that have conditions of their own."""
