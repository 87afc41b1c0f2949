"""Makes a random Tiled map, and saves it both as XML and as JSON, the way that Tiled does.

A map is held in the layout of Tiled's JSON. A property is a name, a type and a value, and the value
of a class or of a list is a list of properties.
"""

import base64
import json
import random
import struct
import zlib
from xml.sax.saxutils import escape

from tiled_maps import tag

_OBJECTS = 8


def _color(chance):
    return f"#{chance.randrange(128, 256):02x}{chance.randrange(2**24):06x}"


def _some(chance, options, share=0.4):
    """Picks from a list or a dict."""
    if isinstance(options, dict):
        return dict(_some(chance, options.items(), share))
    return [option for option in options if chance.random() < share]


def _notes(chance):
    """Gives properties that are the game's own."""
    stats = [
        ("hue", "color", _color(chance)),
        ("icon", "file", chance.choice(["", "paints.png"])),
        ("lives", "int", chance.randint(0, _OBJECTS)),
        ("motto", "string", chance.choice(["", "3", "ça va"])),
    ]
    options = [
        ("awake", "bool", chance.random() < 0.5),
        ("friend", "object", chance.randint(0, _OBJECTS)),
        ("glow", "color", chance.choice(["", _color(chance)])),
        ("speech", "string", "two\nlines <&>"),
        ("stats", "class", stats),
        ("worth", "float", chance.choice([0.25, 2, 1e-5, 1_000_000])),
    ]
    return _some(chance, options)


def _overrides(chance, number):
    """Gives the properties of the object with this id. Any object that they name has a body."""
    other = chance.choice([each for each in range(1, _OBJECTS + 1) if each != number])
    body = [("fixed_rotation", "bool", True), ("mass", "int", chance.randint(1, _OBJECTS))]
    looks = [("color", "color", chance.choice(["", _color(chance)])), ("layer", "int", other)]
    ends = [("b", "object", chance.choice([0, other])), ("type", "string", "spring")]
    words = [("color", "color", _color(chance)), ("words", "string", f"#{other:08}")]
    rule = [("after", "int", other), ("despawn", "object", other), ("when", "string", "start")]
    pilot = [("target", "object", other), ("type", "string", "gunner")]
    child = [("joint", "class", ends), ("sprite", "class", looks)]
    options = [
        ("children", "class", [("hook", "class", child)]),
        ("joint", "class", ends),
        ("rules", "list", [("", "class", rule)]),
        ("sprite", "class", looks),
        ("subsystems", "class", [("turret", "class", [("aim", "class", pilot)])]),
        ("text", "class", words),
    ]
    return [("body", "class", body), *_some(chance, options, 0.3)]


def _gid(chance):
    return chance.randint(1, 4) | chance.choice([0, 0, 1, 2, 3]) << 30


def _object(chance, number):
    points = [{"x": 0, "y": 0}, {"x": 12.5, "y": -3}, {"x": 6, "y": chance.randint(5, 15)}]
    size = {"width": chance.randint(4, 20), "height": chance.randint(4, 20)}
    forms = [
        size,
        size | {"ellipse": True},
        size | {"gid": _gid(chance)},
        {"polygon": points},
        {"polyline": points},
        {"template": "thing"},
    ]
    more = {"rotation": chance.randint(-90, 90), "visible": False, "type": "loot"}
    return {
        "id": number,
        "name": chance.choice(["", "twin", f"it{number}"]),
        "x": chance.randint(0, 240) / 4,
        "y": chance.randint(0, 240) / 4,
        "properties": _overrides(chance, number) + _notes(chance),
        **chance.choice(forms),
        **_some(chance, more, 0.3),
    }


def _marker(chance, number):
    text = {"text": "Mind\nthe <gap>", "color": _color(chance), "halign": "center", "wrap": True}
    form = chance.choice([{"point": True}, {"text": text, "width": 60, "height": 30}])
    return {"id": number, "x": 4, "y": 8, "properties": _notes(chance), **form}


def _tile_layer(chance, is_infinite):
    def block():
        gids = [chance.choice([0, _gid(chance)]) for _ in range(16)]
        return {"width": 4, "height": 4, "data": gids}

    layer = {"type": "tilelayer", "compression": chance.choice([None, "", "zlib"])}
    said = [("friction", "float", 0.25), ("one_way", "bool", True), ("solid", "bool", False)]
    layer["properties"] = _some(chance, said)
    if not is_infinite:
        return layer | block()
    chunks = [block() | {"x": x, "y": 4} for x in _some(chance, [-4, 0], 0.5)]
    return layer | {"width": 4, "height": 4, "chunks": chunks}


def _layers(chance, is_infinite):
    objects = [_object(chance, number) for number in range(1, _OBJECTS + 1)]
    objects += [_marker(chance, _OBJECTS + number) for number in (1, 2)]
    image = {"image": chance.choice(["", "paints.png"]), "repeatx": chance.random() < 0.5}
    layers = [
        {"type": "objectgroup", "objects": objects, "draworder": "index"},
        {"type": "imagelayer", **image},
        *(_tile_layer(chance, is_infinite) for _ in range(3)),
    ]
    chance.shuffle(layers)
    group = {"type": "group", "layers": layers[:2]}
    for number, layer in enumerate([group, *layers], 1):
        looks = {"offsetx": 3, "offsety": -2.5, "opacity": 0.5, "tintcolor": _color(chance)}
        looks |= {"visible": False, "parallaxx": 0.5}
        layer |= {"id": number, "name": chance.choice(["", "floor"])} | _some(chance, looks, 0.2)
    return [group, *layers[2:]]


def _tileset(chance):
    slope = [{"x": 0, "y": 8}, {"x": 8, "y": 8}, {"x": 8, "y": 0}]
    options = {
        "type": "grass",
        "animation": [{"tileid": index, "duration": 100} for index in (2, 0)],
        "objectgroup": {"objects": [{"id": 1, "x": 0, "y": 0, "polygon": slope}]},
        "properties": [("elasticity", "float", 0.5), *_notes(chance)],
    }
    tiles = [{"id": index} | _some(chance, options, 0.3) for index in range(4)]
    more = {"tileoffset": {"x": 1, "y": -2}, "objectalignment": "center"}
    more |= {"transparentcolor": "#ff00ff"}
    sizes = {"tilewidth": 8, "tileheight": 8, "tilecount": 4, "columns": 2}
    return {"name": "paints", "image": "paints.png", "tiles": tiles} | sizes | _some(chance, more)


def save_random_map(folder, seed):
    """Gives the paths of the .tmx and the .tmj. The folder must have `paints.png` in it."""
    chance = random.Random(seed)
    is_infinite, tileset = chance.random() < 0.5, _tileset(chance)
    template = {"object": {"width": 9, "height": 7, "properties": _notes(chance)}}
    level = {"orientation": "orthogonal", "width": 4, "height": 4, "tilewidth": 8, "tileheight": 8}
    level |= {
        "infinite": is_infinite,
        "renderorder": chance.choice(["right-down", "left-up"]),
        "backgroundcolor": _color(chance),
        "properties": [("settings", "class", [("seed", "int", 3)])],
        "tilesets": [{"firstgid": 1} | chance.choice([tileset, {"source": "paints"}])],
        "layers": _layers(chance, is_infinite),
    }
    files = {"tileset": ("paints.ts", tileset), "template": ("thing.t", template)}
    for kind, (stem, part) in (files | {"map": ("level.tm", level)}).items():
        (folder / f"{stem}x").write_text(_as_xml(kind, part), "utf-8")
        (folder / f"{stem}j").write_text(json.dumps(_as_json(part) | {"type": kind}), "utf-8")
    return folder / "level.tmx", folder / "level.tmj"


def _packed(gids, compression):
    raw = struct.pack(f"<{len(gids)}I", *gids)
    return base64.b64encode(zlib.compress(raw) if compression else raw).decode()


def _as_json(part, compression=None):
    if isinstance(part, list):
        return [_as_json(item, compression) for item in part]
    if not isinstance(part, dict):
        return part
    compression = part.get("compression", compression)
    written = {key: _as_json(value, compression) for key, value in part.items()}
    written.pop("compression", None)
    if compression is not None and "type" in part:
        written |= {"encoding": "base64", "compression": compression}
    if compression is not None and "data" in part:
        written["data"] = _packed(part["data"], compression)
    if "properties" in part:
        written["properties"] = [
            {"name": name, "type": kind, "value": _json_value(kind, value)}
            for name, kind, value in part["properties"]
        ]
    for key, ending in {"source": ".tsj", "template": ".tj"}.items():
        if key in part:
            written[key] += ending
    return written


def _json_value(kind, value):
    if kind == "class":
        return {name: _json_value(*member) for name, *member in value}
    if kind == "list":
        return [{"type": item[0], "value": _json_value(*item)} for _, *item in value]
    return value


def _as_xml(name, part):
    part, inside = dict(part), []
    if name == "layer":
        name = part.pop("type").replace("tilelayer", "layer")
    if properties := part.pop("properties", None):
        inside.append(_xml_properties(properties))
    if source := part.pop("image", None):
        key = {"trans": part.pop("transparentcolor")[1:]} if "transparentcolor" in part else {}
        inside.append(tag("image", source=source, **key))
    if name == "layer":
        inside.append(_xml_cells(part))
    if name == "text":
        inside.append(escape(part.pop("text")))
    for key, value in list(part.items()):
        if key in ("ellipse", "point"):
            inside.append(tag(key))
        elif key in ("polygon", "polyline"):
            inside.append(tag(key, points=" ".join(f"{at['x']},{at['y']}" for at in value)))
        elif key == "animation":
            inside.append(tag(key, *(tag("frame", **frame) for frame in value)))
        elif isinstance(value, list):
            inside += [_as_xml(key.removesuffix("s"), item) for item in value]
        elif isinstance(value, dict):
            inside.append(_as_xml(key, value))
        else:
            ending = {"source": ".tsx", "template": ".tx"}.get(key, "")
            part[key] = int(value) if isinstance(value, bool) else f"{value}{ending}"
            continue
        del part[key]
    return tag(name, *inside, **part)


def _xml_cells(layer):
    """Takes the cells out of a layer."""
    compression = layer.pop("compression")

    def cells(gids):
        return ",".join(map(str, gids)) if compression is None else _packed(gids, compression)

    inside = [cells(layer.pop("data"))] if "data" in layer else []
    for chunk in map(dict, layer.pop("chunks", ())):
        inside.append(tag("chunk", cells(chunk.pop("data")), **chunk))
    if compression is None:
        return tag("data", *inside, encoding="csv")
    return tag("data", *inside, encoding="base64", compression=compression)


def _xml_properties(properties):
    return tag("properties", *(_xml_value("property", *each) for each in properties))


def _xml_value(element, name, kind, value):
    head = {"name": name, "type": kind} if name else {"type": kind}
    if kind == "class":
        return tag(element, _xml_properties(value), **head)
    if kind == "list":
        return tag(element, *(_xml_value("item", *item) for item in value), **head)
    if kind in ("bool", "float"):
        return tag(element, **head, value=f"{value:g}" if kind == "float" else json.dumps(value))
    if "\n" in str(value):
        return tag(element, escape(value), **head)
    return tag(element, **head, value=value)
