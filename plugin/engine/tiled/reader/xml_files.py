"""TMX, TSX and TX files as nodes."""

from xml.parsers import expat

from ....ecs.scene import MAX_DEPTH
from .nodes import Node, Spot


def parse_xml(written: str, name: str) -> Node:
    """Returns the root node of some XML. `name` is the file's name. Raises `SceneError`."""
    parser = expat.ParserCreate("utf-8")
    document = Node("", {}, Spot(name, 0, 0))
    opened: list[tuple[Node, list[str]]] = [(document, [])]  # each with its text so far

    def node_here(tag: str, values: dict[str, str]) -> Node:
        spot = Spot(name, parser.CurrentLineNumber - 1, parser.CurrentColumnNumber)
        return Node(tag, values, spot)

    def start(tag: str, values: dict[str, str]) -> None:
        parent, _ = opened[-1]
        if tag == "tile" and parent.tag in ("data", "chunk"):  # too many for a node each
            node = parent
            parent.gids = parent.gids or []
            parent.gids.append(values.get("gid") or 0)
        else:
            node = node_here(tag, values)
            parent.children.append(node)
        if len(opened) > MAX_DEPTH:
            raise node.error(f"nested deeper than the limit of {MAX_DEPTH}")
        opened.append((node, []))

    def end(_: str) -> None:
        node, words = opened.pop()
        node.words = "".join(words)

    def add_words(words: str) -> None:
        _, words_so_far = opened[-1]
        words_so_far.append(words)

    def refuse_entity(*_: object) -> None:
        raise node_here("", {}).error("a map may not declare XML entities")

    parser.StartElementHandler = start
    parser.EndElementHandler = end
    parser.CharacterDataHandler = add_words
    parser.EntityDeclHandler = refuse_entity
    parser.buffer_text = True
    parser.specified_attributes = True  # a declared default would be copied to every element
    try:
        parser.Parse(written.encode(errors="replace"), True)
    except expat.ExpatError as error:
        raise node_here("", {}).error(f"broken XML: {expat.ErrorString(error.code)}") from None
    return document.children[0]
