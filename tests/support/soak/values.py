"""Values for calls: mostly ordinary, some at the edge of their range, and some that are junk."""

import math

import pygame

import shardkit as sk
from shardkit.psr.containers import Fixed, Keyed, Many, Nullable
from shardkit.psr.records import Record
from shardkit.psr.scalars import Boolean, Choice, Defined, Integer, Number, Reference, String

JUNK = (None, -1, 0, math.nan, math.inf, 1e300, "x", "", [], {}, [[1]], True, sk.Body, (1, 2, 3))
NAMES = ("a", "b", "gear", "wall", "caf\u00e9", "cafe\u0301", "x.y", "7", "e\x1b[31m\0")
TAGS = ("enemy", "player", "target")
_TARGETED = ("respawn", "shatter", "despawn")
_WHENS = (
    *("start", "start", "touched", "touched", "parted", "hit", "split", "destroyed", "died"),
    *("gone", "gone", "won", "lost", "settled", "alarm.value", "score.value"),
)


def or_junk(chance, value, share=0.08):
    return chance.choice(JUNK) if chance.random() < share else value


def point(chance):
    return chance.uniform(-260, 260), chance.uniform(-160, 110)


def picture(chance):
    surface = pygame.Surface((chance.randint(4, 40), chance.randint(4, 40)), pygame.SRCALPHA)
    pygame.draw.ellipse(surface, (chance.randrange(256), 90, 40), surface.get_rect())
    return surface


def outline(chance):
    size = chance.uniform(6, 45)
    corners = chance.choice((3, 5, 11))
    ring = [
        sk.Vec2(size * chance.uniform(0.5, 1), 0).rotated(360 * n / corners) for n in range(corners)
    ]
    box = {"box": (size * 2, chance.uniform(4, 90))}
    return chance.choice(
        (box, box, {"circle": size}, {"capsule": (size, size * 2)}, {"polygon": ring})
    )


def area(chance, at):
    size = chance.choice((2, 12, 40))
    scribble = [at + sk.Vec2(*point(chance)) * size / 200 for _ in range(5)]
    forms = scribble, pygame.Rect(0, 0, 2 * size, size), (picture(chance), at)
    return or_junk(chance, chance.choice((*forms, {"circle": size, "at": at})))


def destructible(chance):
    options = {
        "material": chance.choice(("wood", "stone", "glass", "dirt")),
        "pattern": chance.choice(("voronoi", "bricks", "radial", "slices", "impact")),
        "anchor": chance.choice(("bottom", "left")),
        "stress": True,
        "holds": 5,
        "islands": chance.choice(("stay", "crumble")),
        "back_wall": 0.5,
        "levels": [2],
        "damaged_by": ["enemy"],
        "rubble": chance.choice(
            ({"lifetime": 0.1}, {"smallest": 400}, {"stress": True}, {"drag": 3, "tags": "target"})
        ),
        "regions": [{"box": [200, 200], "at": [102, 0], "material": "metal", "joint": "pivot"}],
    }
    chosen = {key: own for key, own in options.items() if chance.random() < 0.3}
    if chance.random() < 0.3:
        chosen["rubble"] = chosen.get("rubble", {}) | {"shards": chance.choice((150, math.inf))}
    return chosen | {"chunks": chance.choice((1, 4, 4, 9, 45))}


def of_kind(game, chance, kind):
    """One that its declaration allows, though the rest of the world may not."""

    def inner(each):
        return of_kind(game, chance, each)

    match kind:
        case Nullable():
            return None if chance.random() < 0.25 else inner(kind.inner)
        case Integer():
            return int(kind.clamp(chance.choice((0, 1, 2, 3, 7, -2))))
        case Number():
            edges = [each for each in (kind.min, kind.max) if each is not None]
            if edges and chance.random() < 0.15:
                return chance.choice(edges)
            return kind.clamp(chance.choice((0.0, 0.01, 0.5, 3.0, 40.0, 300.0, -20.0)))
        case Boolean():
            return chance.random() < 0.5
        case Choice():
            return chance.choice(list(kind.options))
        case Reference():
            return game.entity(chance, kind.requires)
        case Defined(section="materials"):
            return chance.choice(("wood", "glass", "metal", "odd"))
        case Defined():
            return chance.choice(game.PREFABS)
        case Fixed():
            return [inner(each) for each in kind.items]
        case Many():
            return [inner(kind.item) for _ in range(chance.choice((0, 1, 2, 4)))]
        case Keyed():
            return {inner(kind.key): inner(kind.item) for _ in range(chance.randrange(3))}
        case Record():
            return fields(game, chance, kind)
        case String() if type(kind) is String:
            return chance.choice(NAMES + TAGS)
    return chance.choice(("red", 2, [1], picture(chance), "dot.png"))


def fields(game, chance, record, share=0.2):
    """Some of a type's, and all that it requires."""
    return {
        name: of_kind(game, chance, field.kind)
        for name, field in record.fields.items()
        if field.declaration.role in (sk.Role.PARAMETER, sk.Role.INPUT)
        and (field.default is sk.REQUIRED or chance.random() < share)
    }


def rules(chance):
    """Returns rules that the soak's scene can carry out, among them some that feed each other."""
    actions = {
        "add": {"score.value": chance.choice((1, -1))},
        "set": chance.choice(
            (
                {"alarm.value": chance.random() < 0.5},
                {"lamp/body.velocity": [0, -200]},
                {"score.value": {"from": "alarm.value"}},
            )
        ),
        "spawn": {"prefab": chance.choice(("odd", "odd", "keg", "spark")), "speed": 90},
        "explode": 30,
        "shake": 2,
        "sound": "coin",
        **{key: chance.choice((".", ".", "crate", "lamp")) for key in _TARGETED},
    }
    restraints = {"once": True, "after": 0.05, "only_if": "alarm.value", "unless": "score.value"}
    made = []
    for _ in range(chance.choice((1, 1, 3))):
        rule = {"when": chance.choice(_WHENS)}
        rule |= dict(chance.sample(sorted(actions.items()), chance.choice((1, 2))))
        rule |= {key: value for key, value in restraints.items() if chance.random() < 0.2}
        if rule["when"] in ("touched", "hit") and chance.random() < 0.4:
            rule |= chance.choice(({"by": "enemy"}, {"hurt": 40}, {"despawn": "other"}))
        if chance.random() < 0.03:
            rule |= {"restart": True, "after": 0.2}
        made.append(rule)
    return made
