"""TMX, TSX and TX files as nodes."""

from xml.parsers import expat

from ....ecs.scene import MAX_DEPTH
from .nodes import Node, Spot


def parse_xml(written: str, name: str) -> Node:
    """Raises `SceneError`."""
    parser = expat.ParserCreate("utf-8")
    document = Node("", {}, Spot(name, 0, 0))
    opened: list[tuple[Node, list[str]]] = [(document, [])]

    def here(tag: str, values: dict[str, str]) -> Node:
        spot = Spot(name, parser.CurrentLineNumber - 1, parser.CurrentColumnNumber)
        return Node(tag, values, spot)

    def start(tag: str, values: dict[str, str]) -> None:
        node = parent = opened[-1][0]
        if tag == "tile" and parent.tag in ("data", "chunk"):  # too many for a node each
            parent.gids = parent.gids or []
            parent.gids.append(values.get("gid") or 0)
        else:
            parent.children.append(node := here(tag, values))
        if len(opened) > MAX_DEPTH:
            raise node.error(f"nested deeper than the limit of {MAX_DEPTH}")
        opened.append((node, []))

    def end(_: str) -> None:
        node, words = opened.pop()
        node.words = "".join(words)

    def refuse_entity(*_: object) -> None:
        raise here("", {}).error("a map may not declare XML entities")

    parser.StartElementHandler, parser.EndElementHandler = start, end
    parser.CharacterDataHandler = lambda words: opened[-1][1].append(words)
    parser.EntityDeclHandler, parser.buffer_text = refuse_entity, True
    parser.specified_attributes = True  # a declared default would be copied to every element
    try:
        parser.Parse(written.encode(errors="replace"), True)
    except expat.ExpatError as error:
        raise here("", {}).error(f"broken XML: {expat.ErrorString(error.code)}") from None
    return document.children[0]
