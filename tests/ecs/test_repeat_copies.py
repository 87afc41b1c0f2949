"""Single copies of a `repeat` can differ, or be left out."""

import pytest

from shardkit import SceneError

CHAIN = "include: props\nentities:\n  rope: {prefab: chain, repeat: {count: 4, %s}}\n"


def test_a_copy_that_is_left_out_takes_its_joints_along_and_the_others_keep_their_numbers(load):
    engine = load(CHAIN % "without: 2, copies: {4: {body: {mass: 9}}, 3-4: {joint: {type: weld}}}")
    children = engine.children(engine.entity("rope"))
    assert sorted(map(engine.name, children)) == ["1", "3", "3-4", "4"]
    assert (engine.get("rope/4/body.mass"), engine.get("rope/3-4/joint.type")) == (9, "weld")
    assert engine.get("rope/4/transform.position") == (0, 48)


@pytest.mark.parametrize(
    ("keys", "said"),
    [
        ("copies: {5: {}}", "there is no copy 5"),
        ("without: 2, copies: {2: {}}", "there is no copy 2"),
        ("copies: {1: {bdy: {}}}", "did you mean 'body'"),
        ("copies: [1]", "a mapping of numbers"),
    ],
)
def test_a_mistake_in_them_is_refused_with_its_line(load, keys, said):
    with pytest.raises(SceneError, match=f":3:.*{said}"):
        load(CHAIN % keys)
