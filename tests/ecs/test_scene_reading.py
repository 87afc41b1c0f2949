import codecs

import pytest

from shardkit import Engine, SceneError

CLEAN = """\
prefabs:
  stone: {shape: {circle: 10}, body: {mass: 1000, sensor: true}, sprite: {color: red}}
entities:
  käse: {prefab: stone, transform: {position: [-0.5, 10]}}
"""


@pytest.mark.parametrize(
    "raw",
    [
        codecs.BOM_UTF8 + CLEAN.encode(),
        CLEAN.encode("utf-16"),
        CLEAN.encode("utf-16-le"),
        CLEAN.replace("\n", "\r\n").encode(),
        CLEAN.replace("\n", "\r").encode(),
        f"---\n{CLEAN}...\n".encode(),
        CLEAN.replace("1000", "1e3").replace("-0.5, 10", "-.5, 010").encode(),
        CLEAN.replace("1000", '"1000"').replace("true", "Yes").replace("red", "RED").encode(),
        CLEAN.replace("red", '"#f00"').encode(),
    ],
    ids=range(9),
)
def test_a_file_reads_the_same_however_it_was_saved_or_typed(raw, write, tmp_path):
    (tmp_path / "other.yaml").write_bytes(raw)
    assert (
        Engine.from_file(tmp_path / "other.yaml").state_hash()
        == Engine.from_file(write(CLEAN)).state_hash()
    )


def test_the_declared_type_decides_what_text_means(load):
    engine = load("entities: {no: {tags: [on, 010], body: {group: 010}}}")
    assert engine.tags(engine.entity("no")) == {"on", "010"}
    assert engine.get("no/body.group") == 10


@pytest.mark.parametrize(
    ("entity", "message"),
    [
        ("{body: {mass: .nan}}", "2:20: a.body.mass: expected a number, got '.nan'"),
        ("{body: {mass: inf}}", "2:20: a.body.mass: expected a finite number, got 'inf'"),
        ("{body: {mass: yes}}", "2:20: a.body.mass: expected a number, got 'yes'"),
        (
            "{body: {mass: 1, mass: 2}}",
            "2:23: a.body: 'mass' is given twice; the first is on line 2",
        ),
        ("{body: {mass:\xa01}}", "it has a no-break space in it"),
        ("{body: {mass:1}}", "2:14: a.body: unknown field 'mass:1'; put a space after the colon"),
        (
            "{body: {mass: 1,5}}",
            "2:22: a.body: unknown field '5'; decimals take a point, not a comma",
        ),
        ("{sprite: {color: #f00}}", "2:23: a '#' starts a comment: put the colour in quotes"),
        ("{body: {type: statik}}", "did you mean 'static'?"),
        (
            "{body: {material: wod}}",
            "2:24: a.body.material: unknown material 'wod'; did you mean 'wood'?",
        ),
        ("{joint: {a: b}}", "2:18: a.joint.a: no entity is named 'b'"),
        ("{joint: {a: a}}", "2:18: a.joint.a: the entity 'a' has no body"),
        ("{shape: {box: [1, 2], circle: 3}}", "2:28: a.shape: circle and box exclude each other"),
        (
            "{shape: {polygon: [[0, 0], [4, 4], [4, 0], [0, 4]]}}",
            "polygon crosses itself at (2, 2)",
        ),
        ("{destructible: {}}", "2:7: a.destructible: a destructible needs a shape"),
        ("{prefab: crate}", "2:15: a: unknown prefab 'crate'"),
        ("!!python/object/apply:os.getcwd []", "is not allowed: a scene is data"),
        ("&x {children: {b: *x}}", "no finished value above has the anchor &x"),
        ("[" * 100 + "]" * 100, "nested deeper than the limit of 64"),
    ],
)
def test_a_mistake_is_named_with_its_place(entity, message, refusal):
    assert message in refusal(f"entities:\n  a: {entity}\n")


def test_all_mistakes_are_reported_and_an_inherited_one_once_where_it_was_written(refusal):
    text = """
        prefabs:
          heavy: {body: {mass: lots}}
        entities:
          a: {prefab: heavy}
          b: {prefab: heavy, transform: {angel: 3}}
    """
    assert refusal(text).split("\n") == [
        "2:24: prefabs.heavy.body.mass: expected a number, got 'lots'",
        "5:34: b.transform: unknown field 'angel'; did you mean 'angle'?",
    ]


def test_tabs_and_legacy_encodings_are_named(refusal, tmp_path):
    assert refusal("entities:\n\ta: {}") == "2:1: YAML is indented with spaces, not tabs"
    (tmp_path / "old.yaml").write_bytes(CLEAN.encode("cp1252"))
    with pytest.raises(SceneError, match="old.yaml:4:4: .*legacy encoding.*save it as UTF-8"):
        Engine.from_file(tmp_path / "old.yaml")


def test_aliases_cannot_expand_without_bound(refusal):
    lines = ["a0: &a0 [x, x, x, x, x, x, x, x, x]"]
    lines += [f"a{n}: &a{n} [{', '.join([f'*a{n - 1}'] * 9)}]" for n in range(1, 12)]
    assert "expands past the limit" in refusal("\n".join(lines))


def test_prefabs_merge_deeply_and_one_outline_replaces_another(load):
    engine = load("""
        prefabs:
          base:
            {tags: thing, shape: {box: [2, 2]}, body: &heavy {mass: 9, friction: 0.2}, sprite: {}}
          round: {prefab: base, tags: [toy], shape: {circle: 5}, remove: [sprite, body.friction]}
        entities:
          a: {prefab: round, body: {elasticity: 0.5}}
          b: {body: {<<: *heavy, mass: 4}}
    """)
    assert (engine.get("a/shape.box"), engine.get("a/shape.circle")) == (None, 5)
    assert [engine.get(f"a/body.{f}") for f in ("mass", "friction", "elasticity")] == [9, 0.7, 0.5]
    assert engine.tags(engine.entity("a")) == {"thing", "toy"}
    assert (engine.get("b/body.mass"), engine.get("b/body.friction")) == (4, 0.2)
    with pytest.raises(SceneError, match="nothing is named 'sprite'"):
        engine.get("a/sprite.layer")


def test_cycles_are_refused(refusal, write):
    assert "a -> b -> a" in refusal("prefabs: {a: {prefab: b}, b: {prefab: a}}")
    write("include: scene.yaml", "other.yaml")
    assert "scene.yaml -> other.yaml -> scene.yaml" in refusal("include: other.yaml")


def test_a_projectile_that_could_not_be_spawned_is_a_load_error(refusal):
    text = """
        prefabs:
          dud: {destructible: {}}
        entities:
          a: {transform: {}, subsystems: {s: {gun: {type: gun, projectile: dud}}}}
    """
    assert refusal(text).startswith("2:9: prefabs.dud.destructible: a destructible needs a shape")


def test_a_failed_load_or_spawn_leaves_the_world_as_it_was(load, write):
    engine = load(CLEAN)
    before = engine.state_hash()
    with pytest.raises(SceneError):
        engine.load_scene(write("entities: {a: {body: {}}, b: {joint: {a: c}}}", "bad.yaml"))
    with pytest.raises(SceneError, match="children|mass"):
        engine.spawn("stone", name="x", children={"y": {"body": {"mass": -1}}})
    with pytest.raises(SceneError, match="already an entity named 'käse'"):
        engine.spawn(name="käse")
    assert engine.state_hash() == before
