"""Writes small Tiled maps on a grid of 8 px, over a sheet of four plain tiles."""

from xml.sax.saxutils import quoteattr

import pygame

from shardkit import Engine

PAINTS = {"r": "red", "g": "green", "b": "blue", "w": "white", ".": "black"}
"""The first four are the tiles 1 to 4, in two rows."""


def tag(name, /, *inside, **attributes):
    said = "".join(f" {k.rstrip('_')}={quoteattr(str(v))}" for k, v in attributes.items())
    return f"<{name}{said}>{''.join(inside)}</{name}>"


def says(values=(), /, **more):
    pairs = (dict(values) | more).items()
    return tag("properties", *(tag("property", name=k, value=v) for k, v in pairs))


def sheet(*tiles, **attributes):
    given = {"firstgid": 1, "name": "paints", "tilewidth": 8, "tileheight": 8} | attributes
    return tag("tileset", tag("image", source="paints.png"), *tiles, **given)


def blinking(index, *shown, milliseconds=100):
    frames = (tag("frame", tileid=each, duration=milliseconds) for each in shown)
    return tag("tile", tag("animation", *frames), id=index)


def cells(rows, *inside, **attributes):
    """`rows` is like "12.|..3", or one row as a list of ids."""
    rows = [row.replace(".", "0") for row in rows.split("|")] if isinstance(rows, str) else [rows]
    data = tag("data", ",".join(str(each) for row in rows for each in row), encoding="csv")
    given = {"name": "floor", "width": len(rows[0]), "height": len(rows)} | attributes
    return tag("layer", *inside, data, **given)


def thing(*inside, **attributes):
    """An object layer with one object."""
    return tag("objectgroup", tag("object", *inside, **({"id": 1, "name": "it"} | attributes)))


class Maps:
    def __init__(self, folder):
        self.folder = folder
        image = pygame.Surface((16, 16))
        for at, paint in enumerate(list(PAINTS.values())[:4]):
            image.fill(paint, (at % 2 * 8, at // 2 * 8, 8, 8))
        pygame.image.save(image, folder / "paints.png")

    def write(self, name, text):
        (self.folder / name).write_text(text, "utf-8")
        return self.folder / name

    def save(self, *parts, **attributes):
        """Each part has a line of its own, from the second on."""
        given = {"orientation": "orthogonal", "width": 8, "height": 8, "tilewidth": 8}
        given |= {"tileheight": 8} | attributes
        return self.write("level.tmx", tag("map", *(f"\n{each}" for each in parts), **given))

    def load(self, *parts, scene="", plugins=(), **attributes):
        path = self.save(*parts, **attributes)
        if scene:
            path = self.write("scene.yaml", f"include: [props, level.tmx]\n{scene}")
        return Engine.from_file(path, plugins=plugins)


def drawn(engine, camera=None):
    surface = pygame.Surface((64, 64))
    engine.draw(surface, camera)
    return surface


def seen(source, columns=4, rows=1, camera=None):
    """The paint in the middle of each of the first cells, like "rg.|..b"."""
    surface = source if isinstance(source, pygame.Surface) else drawn(source, camera)
    letters = {tuple(pygame.Color(paint)): letter for letter, paint in PAINTS.items()}
    return "|".join(
        "".join(
            letters.get(tuple(surface.get_at((8 * x + 4, 8 * y + 4))), "?") for x in range(columns)
        )
        for y in range(rows)
    )


def holder(engine, column, row=0):
    """The entity that is solid in a cell, or None."""
    hit = engine.physics.ray((8 * column + 4, 8 * row - 1), (8 * column + 4, 8 * row + 7))
    return hit[0].entity if hit else None


def children(engine, name="floor"):
    return [engine.name(each) for each in engine.children(engine.entity(name))]
