"""The user's character: recognising its bones, keeping all else, and refusing what is no body."""

import base64
import json
import struct

import numpy as np
import pytest

import limbwise as lw
import scenes
from characters import Played, node_of, rig, saved
from limbwise.cli import main
from limbwise.formats.gltf import character, scene_file

MOTION = scenes.walk(scenes.clock(0.5))
IN_VRM = {"pelvis": "hips", "head": "head"} | {
    f"{side}_{part}": side + bone
    for side in ("left", "right")
    for part, bone in zip(
        ("collar", "shoulder", "elbow", "wrist", "hip", "knee", "ankle", "toe"),
        ("Shoulder", "UpperArm", "LowerArm", "Hand", "UpperLeg", "LowerLeg", "Foot", "Toes"),
        strict=True,
    )
}


@pytest.fixture(autouse=True)
def _in_scratch(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def played(path, **options):
    lw.write_motion(MOTION, path.with_name("out.glb"), onto=path, **options)
    return Played(path.with_name("out.glb"))


def renamed(name):
    scene = rig()
    for number, node in enumerate(scene["nodes"]):
        node["name"] = name(number, node["name"])
    return scene


def assert_as_usual(found, tmp_path):
    usual = played(saved(tmp_path / "usual.glb"))
    for part, world in usual.world.items():
        assert found.world[part] == pytest.approx(world, abs=1e-5)


def test_the_character_is_kept_whole(tmp_path):
    scene = rig() | {
        "meshes": [{"primitives": [{"attributes": {"POSITION": 0}, "material": 0}]}],
        "materials": [{"name": "Häut ☃", "extensions": {"KHR_materials_unlit": {}}}],
        "images": [{"bufferView": 0, "mimeType": "image/png"}, {"uri": "data:image/png;base64,AA"}],
        "accessors": [{"bufferView": 0, "count": 1, "type": "VEC3", "componentType": 5126}],
        "bufferViews": [{"buffer": 0, "byteLength": 13}, {"buffer": 1, "byteLength": 90}],
        "buffers": [{"byteLength": 13, "name": "own"}, {"byteLength": 90, "extensions": {"X": {}}}],
        "animations": [{"name": "Motion", "channels": [], "samplers": []}],
        "extensions": {"X": {"big": 2**70, "small": 1e-300}},
    }
    further = struct.pack("<I4s", 4, b"MORE") + b"last"
    path = saved(tmp_path / "in.glb", scene, b"thirteen byte", further)
    before, found = path.read_bytes(), played(path)
    assert path.read_bytes() == before
    assert found.binary.startswith(b"thirteen byte") and found.binary.endswith(further)
    assert [animation["name"] for animation in found.scene["animations"]] == ["Motion", "Motion 2"]
    found.scene["buffers"][0]["byteLength"] = 13
    for grown in ("accessors", "bufferViews", "animations"):
        del found.scene[grown][len(scene[grown]) :]
    assert found.scene == scene


def test_a_matrix_becomes_the_same_transform_only_where_it_is_animated(tmp_path):
    found = played(saved(tmp_path / "in.glb", rig(matrices=True, seed=1, unit=0.01)))
    assert "matrix" in node_of(found.scene, "left_finger")
    for part, rest in played(saved(tmp_path / "in.glb", rig(seed=1, unit=0.01))).rest.items():
        assert found.rest[part] == pytest.approx(rest, abs=1e-9)


def test_text_with_embedded_data_is_read(tmp_path):
    uri = "data:application/octet-stream;base64," + base64.b64encode(b"mesh").decode()
    path = tmp_path / "in.gltf"
    path.write_text(json.dumps(rig() | {"buffers": [{"uri": uri, "byteLength": 4}]}))
    found = played(path)
    assert found.binary.startswith(b"mesh") and "uri" not in found.scene["buffers"][0]
    assert_as_usual(found, tmp_path)


@pytest.mark.parametrize(
    "name", [lambda n, name: f"{name}_0{n}", lambda _, name: name.replace(":", "")]
)
def test_what_exporters_add_to_names_is_passed_over(tmp_path, name):
    assert_as_usual(played(saved(tmp_path / "in.glb", renamed(name))), tmp_path)


def test_a_rig_needs_no_skin(tmp_path):
    assert_as_usual(played(saved(tmp_path / "in.glb", rig() | {"skins": []})), tmp_path)


@pytest.mark.parametrize("version", ["VRM", "VRMC_vrm"])
def test_vrm_names_its_own_bones(tmp_path, version):
    scene = renamed(lambda n, _: f"骨{n}")
    table = {b: {"node": scene["nodes"].index(node_of(scene, p))} for p, b in IN_VRM.items()}
    if version == "VRM":
        table = [entry | {"bone": bone} for bone, entry in table.items()]
    scene["extensions"] = {version: {"humanoid": {"humanBones": table}}}
    assert_as_usual(played(saved(tmp_path / "in.vrm", scene)), tmp_path)


def test_an_unknown_rig_can_be_mapped(tmp_path, capsys):
    scene = renamed(lambda n, _: f"Bone.{n:03}")
    saved(tmp_path / "in.glb", scene)
    lw.write_motion(MOTION, "walk.npz")
    command = ["convert", "walk.npz", "mine.glb", "--onto", "in.glb"]
    assert main(command) != 0
    error = capsys.readouterr().err
    assert all(word in error for word in ("in.glb", "left_shoulder", "Bone.003", "--bones FILE"))
    assert "--joints" not in error
    parts = [part for part in IN_VRM if not part.endswith(("collar", "pelvis"))]
    lines = [f'{part} = "{node_of(scene, part)["name"]}"' for part in parts]
    (tmp_path / "bones.toml").write_text("\n".join(lines))
    assert main([*command, "--bones", "bones.toml"]) == 0
    assert_as_usual(Played(tmp_path / "mine.glb"), tmp_path)


def test_one_odd_bone_can_be_mapped(tmp_path):
    path = saved(tmp_path / "in.glb", renamed(lambda _, name: name.replace("RightLeg", "Odd")))
    with pytest.raises(lw.InputError, match='right_knee = "NAME"'):
        played(path)
    assert_as_usual(played(path, bones={"right_knee": "mixamorig:Odd"}), tmp_path)


def changed(part, **fields):
    scene = rig()
    node_of(scene, part).update(fields)
    return scene


def exchanged(_, name):
    return name.replace("Left", "?").replace("Right", "Left").replace("?", "Right")


@pytest.mark.parametrize(
    ("scene", "cause"),
    [
        ({"asset": {"version": "1.0"}}, "only glTF 2"),
        ({"asset": {"version": "2.0"}}, "unknown rig"),
        ([1], "not a glTF file"),
        (rig() | {"nodes": {"a": 1}}, "nodes are not a list"),
        (rig() | {"skins": [{"joints": [999]}]}, "skin's joints"),
        (rig() | {"buffers": [{"byteLength": 8}]}, "shorter than it says"),
        (rig() | {"buffers": [{"uri": "data:;base64,?", "byteLength": 1}]}, "base64"),
        (rig() | {"buffers": [{"uri": "body.bin", "byteLength": 8}]}, "another file, 'body.bin'"),
        (rig() | {"images": [{"uri": "skin.png"}]}, "another file, 'skin.png'"),
        (rig() | {"extensions": {"VRM": {"humanoid": 3}}}, "VRM table"),
        (changed("head", children=[-1]), "children"),
        (changed("head", children=[0]), "two parents"),
        (changed("head", children=[len(rig()["nodes"]) - 1]), "its own ancestor"),
        (changed("head", translation=[0, np.nan, 0]), "no finite number"),
        (changed("head", translation=[0, "1", 0]), "not 3 numbers"),
        (changed("head", rotation=[0, 0, 0, 0]), "no unit quaternion"),
        (changed("head", matrix=[1] * 16), "shears"),
        (changed("left_knee", translation=[0, 0, 0]), "in one place"),
        (changed("head", name="mixamorig:LeftLeg"), "the same point"),
        (changed(None, scale=[1, 1.3, 1]), "apply the scale"),
        (changed(None, rotation=[0, 0, 0, 1]), "upright"),
        (renamed(exchanged), "mirrored"),
        (rig() | {"nodes": [{}] * 100_001}, "over 100,000 nodes"),
        (rig() | {"nodes": [{}] * 10_001, "skins": []}, "over 10,000 bones"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bad_character_is_refused(tmp_path, scene, cause):
    with pytest.raises(lw.InputError, match=f"in.glb: .*{cause}"):
        played(saved(tmp_path / "in.glb", scene))
    assert [path.name for path in tmp_path.iterdir()] == ["in.glb"]


def test_a_damaged_file_is_refused_or_gives_finite_keys(tmp_path):
    path, rng = saved(tmp_path / "in.glb", rig(seed=0)), np.random.default_rng(0)
    whole = path.read_bytes()
    for size in (0, 3, 11, 19, 500, len(whole) - 1):
        path.write_bytes(whole[:size])
        with pytest.raises(lw.InputError):
            played(path)
    odd = [None, "x", -1, 1e29, 1e-200, 10**400, [], {}, [[]], [0] * 3, [1e29] * 3, [1e-200] * 3]
    for _ in range(150):
        scene = rig(seed=0)
        field = rng.choice(["name", "children", "translation", "rotation", "scale", "matrix"])
        scene["nodes"][rng.integers(len(scene["nodes"]))][field] = odd[rng.integers(len(odd))]
        try:
            lw.write_motion(MOTION, "out.glb", onto=saved(path, scene))
        except lw.InputError:
            continue
        content = (tmp_path / "out.glb").read_bytes()
        keys = np.frombuffer(content, "<f4", offset=28 + int.from_bytes(content[12:16], "little"))
        assert np.isfinite(keys).all()


def test_sizes_are_limited(tmp_path, monkeypatch):
    path = saved(tmp_path / "in.glb")
    monkeypatch.setattr(character, "MAX_KEYS", 100)
    with pytest.raises(lw.InputError, match="over 100 keys"):
        played(path)
    monkeypatch.setattr(scene_file, "MAX_JSON_BYTES", 100)
    with pytest.raises(lw.InputError, match="its JSON is over"):
        played(path)
    with path.open("r+b") as file:
        file.truncate((2 << 30) + 1)
    with pytest.raises(lw.InputError, match="over 2 GB"):
        played(path)


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("out.bvh --onto in.glb", "written as .glb"),
        ("out.glb --onto in.glb --rigid", "no rigid"),
        ("out.glb --onto in.glb --no-video", "--no-video"),
        ("out.glb --onto in.glb --footage walk.npz", "footage"),
        ("out.glb --onto absent.glb", "does not exist"),
        ("out.glb --bones part.toml", "there is none"),
        ("out.glb --onto in.glb --bones part.toml", "no part 'tail'"),
        ("out.glb --onto in.glb --bones name.toml", "mapped to 'Nut'"),
        ("out.glb --onto in.glb --bones twice.toml", "two parts"),
        ("in.glb --onto in.glb --replace", "is an input"),
    ],
)
def test_options_that_cannot_apply_are_refused(tmp_path, capsys, arguments, cause):
    before = saved(tmp_path / "in.glb").read_bytes()
    lw.write_motion(MOTION, "walk.npz")
    tables = {"part": 'tail = "x"', "name": 'head = "Nut"', "twice": 'left_toe = "mixamorig:Neck"'}
    for name, text in tables.items():
        (tmp_path / f"{name}.toml").write_text(text)
    assert main(["convert", "walk.npz", *arguments.split()]) != 0
    assert cause in capsys.readouterr().err
    assert (tmp_path / "in.glb").read_bytes() == before and not [*tmp_path.glob("out.*")]


def test_the_character_is_never_overwritten(tmp_path):
    with pytest.raises(lw.InputError, match="is an input"):
        lw.write_motion(MOTION, "in.glb", onto=saved(tmp_path / "in.glb"), replace=True)
