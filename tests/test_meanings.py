"""The reference and the inspector explain each field by the meaning in its declaration."""

from shardkit import Engine
from shardkit.cli.reference import reference


def test_every_field_of_every_stock_type_has_a_meaning():
    """The reference lists the components, parts, repositories, sections and nested values."""
    with Engine() as engine:
        lines = reference(engine).splitlines()
    meanings = {}
    for line in lines:
        if line.startswith("### "):
            stock_type = line.removeprefix("### ")
        elif line.startswith("| `"):
            field, *_, meaning = line.removeprefix("| ").removesuffix(" |").split(" | ")
            meanings[f"{stock_type} {field}"] = meaning
    assert len(meanings) > 500
    unexplained = [field for field, meaning in meanings.items() if not meaning]
    assert not unexplained, "these fields have no meaning:\n" + "\n".join(unexplained)
