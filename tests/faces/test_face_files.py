import json
import sys

import numpy as np
import pytest
from PIL import Image

import limbwise as lw
from heads import ACTIONS, head
from limbwise.cli import main

POINTS = [[1.5, -2, 3], [4, 5.25, 6], [7, 8, 10], [0, 0, 1]]
OBJ = "v 1.5 -2 3\nv 4 5.25 6\nv 7 8 10\nv 0 0 1\n"
PLY = (
    "ply\nformat ascii 1.0\ncomment TextureFile skin.png, café\nelement vertex 4\n"
    "property float x\nproperty float y\nproperty float z\n"
    "element face 2\nproperty list uchar int vertex_indices\nend_header\n"
) + OBJ.replace("v ", "")


def saved(folder, name, text):
    (folder / name).write_bytes(text.encode())
    return folder / name


@pytest.mark.parametrize("kind", ["obj", "ply", "stl", "off", "xyz"])
def test_round_trip(tmp_path, kind):
    scan = head()[0]
    scan.vertices[7] = np.nan
    lw.write_scan(scan, tmp_path / f"face.{kind}")
    read, scan = lw.read_scan(tmp_path / f"face.{kind}"), scan.present()
    if kind == "xyz":
        np.testing.assert_allclose(read.vertices, scan.vertices, atol=1e-4)
    else:
        assert len(read.vertices) <= len(scan.vertices)
        corners = read.vertices[read.triangles], scan.vertices[scan.triangles]
        np.testing.assert_allclose(*corners, atol=1e-4)


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.xyz", "\ufeff1.5 -2 3\r\n 4\t5.25  6\r\n\r\n7 8 10\r\n0 0 1"),
        ("a.pts", "4\n1.5 -2 3 255 0 0\n4 5.25 6 255 0 0\n7 8 10 0 0 0\n0 0 1 9 9 9\n"),
        (
            "a.csv",
            "Scan of 3 May\nid;Z (mm);X (mm);Y (mm)\n1;3;1,5;-2\n2;6;4;5,25\n3;10;7;8\n4;1;0;0\n",
        ),
        ("a.txt", "//X,Y,Z\n1.5, -2, 3\n4, 5.25, 6\n7, 8, 10\n0, 0, 1\n"),
        ("a.obj", "mtllib ../skin.mtl\n" + OBJ + "vt 0 0\nusemtl a\nf 1/1 2/1 3/1\ng b\nf 1 3 4\n"),
        ("a.obj", "# café\n" + OBJ.replace(" ", "\t").replace("v", " v") + "f -1/1 -2/2 -3/3 # a"),
        ("a.obj", OBJ + "usemtl a\nf 1 2 3\nusemtl b\nf 1 3 4\n"),
        ("a.ply", (PLY + "3 0 1 2\n3 0 2 3\n").replace("\n", "\r")),
    ],
)
def test_files_as_people_save_them(tmp_path, name, text):
    np.testing.assert_array_equal(lw.read_scan(saved(tmp_path, name, text)).vertices, POINTS)


def test_a_remark_in_any_encoding_is_passed_over(tmp_path):
    lw.write_scan(lw.Scan(POINTS, [[0, 1, 2], [0, 2, 3]]), path := tmp_path / "a.ply")
    path.write_bytes(path.read_bytes().replace(b"\nelement", b"\ncomment caf\xe9\nelement", 1))
    np.testing.assert_array_equal(lw.read_scan(path).vertices, POINTS)


def test_a_first_row_with_a_gap_is_kept(tmp_path):
    scan = lw.read_scan(saved(tmp_path, "a.csv", "x,y,z\n,2,3\n4,5,6\n"))
    np.testing.assert_array_equal(scan.vertices, [[np.nan, 2, 3], [4, 5, 6]])


def test_vert_takes_the_triangles_beside_it(tmp_path):
    path = saved(tmp_path, "a.vert", OBJ.replace("v ", ""))
    assert len(lw.read_scan(path).triangles) == 0
    saved(tmp_path, "a.tri", "1 2 3\n1 3 4\n")
    assert lw.read_scan(path).triangles.tolist() == [[0, 1, 2], [0, 2, 3]]
    saved(tmp_path, "a.tri", "1 2 9\n")
    with pytest.raises(lw.InputError, match=r"a\.tri: a triangle names vertex"):
        lw.read_scan(path)


def test_a_mesh_opens_no_other_file(tmp_path):
    saved(tmp_path, "skin.mtl", "newmtl a\nmap_Kd skin.png\n")
    Image.new("RGB", (2, 2)).save(tmp_path / "skin.png")
    paths = [
        saved(tmp_path, "a.obj", f"mtllib {tmp_path}/skin.mtl\nusemtl a\n{OBJ}f 1 2 3\n"),
        saved(tmp_path, "a.ply", PLY + "3 0 1 2\n3 0 2 3\n"),
    ]
    opened = []
    sys.addaudithook(
        lambda event, args: event == "open" and "skin." in str(args[0]) and opened.append(args)
    )
    assert [len(lw.read_scan(path).triangles) for path in paths] == [1, 2]
    assert not opened


@pytest.mark.parametrize(
    ("name", "text", "cause"),
    [
        ("a.xyz", "1 2 3\n4 5\n", "line 2: the row is cut off"),
        ("a.xyz", "1 2 3\n4 five 6\n", "line 2.*not a number"),
        ("a.xyz", "".join(f"{i} 5 6 7\n" for i in range(9)), "counts the rows"),
        ("a.obj", OBJ.replace(".", ","), "decimal commas"),
        ("a.obj", OBJ + "f 1 2", "cut off"),
        ("a.obj", OBJ + "f 0 1 2", "counts from 1"),
        ("a.obj", (OBJ + "f -1 -2 -3\n") * 2, "backwards"),
        ("a.obj", "hello", "no vertices"),
        ("a.ply", PLY + "3 0 1 2\n", "cut off"),
        ("a.ply", PLY + "3 0 1 2\n3 0 2", "cut off"),
        ("a.off", "OFF\n4 2 0\n" + OBJ.replace("v ", "") + "3 0 1 2\n", "cut off"),
        ("a.stl", "solid a\nfacet normal 0 0 1\n", "cut off"),
        ("a.glb", "x", "must end in"),
        ("a.png", "x", "--intrinsics"),
    ],
)
def test_bad_files_name_their_cause(tmp_path, name, text, cause):
    with pytest.raises(lw.InputError, match=f"{name}.*{cause}"):
        lw.read_scan(saved(tmp_path, name, text))


def test_depth_files(tmp_path):
    depth = np.array([[500, 500, 0], [500, 500, 900]], np.uint16)
    Image.fromarray(depth).save(tmp_path / "a.png")
    np.save(tmp_path / "a.npy", depth.astype(np.float32))
    matrix = [[100, 0, 1], [0, 50, 0], [0, 0, 1]]
    for name, intrinsics in (("a.png", (100, 50, 1, 0)), ("a.npy", matrix)):
        scan = lw.read_scan(tmp_path / name, intrinsics)
        assert scan.vertices[2].tolist() == [-5, -10, -500]
        assert (len(scan.vertices), len(scan.triangles)) == (5, 2)
    Image.new("L", (4, 4), 9).save(tmp_path / "a.png")
    with pytest.raises(lw.InputError, match="16 bits"):
        lw.read_scan(tmp_path / "a.png", matrix)


def test_a_missing_extra_names_the_command(tmp_path, monkeypatch):
    monkeypatch.setitem(sys.modules, "trimesh", None)
    with pytest.raises(ImportError, match=r"limbwise\[mesh\]"):
        lw.read_scan(saved(tmp_path, "a.obj", OBJ))


def test_the_command(tmp_path, capsys, monkeypatch):
    monkeypatch.chdir(tmp_path)
    lw.write_scan(head(1)[0], "rest.ply")
    lw.write_scan(head(1, ACTIONS["happiness"])[0], "smile.obj")
    outputs = ["--picture", "out/a.png", "--cleaned", "out/a.ply"]
    assert main(["face", "smile.obj", "--neutral", "rest.ply", "--json", *outputs]) == 0
    result = json.loads(capsys.readouterr().out)
    assert result["expression"] == "happiness" and np.shape(result["landmarks"]) == (68, 3)
    assert "mouth_corner" in next(iter(result["deformation"]["parts"]))
    assert Image.open("out/a.png").width > 500 and len(lw.read_scan("out/a.ply").triangles) > 3000
    assert main(["face", "rest.ply"]) == 0
    assert "Expression: neutral" in capsys.readouterr().out


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["--cleaned", "face.xyz"], "would be overwritten"),
        (["--picture", "out/a.png", "--cleaned", "out/a.stl"], "a point cloud is written as"),
        (["--picture", "out/a.gif", "--cleaned", "out/a.xyz"], "a picture must end in"),
        (["--neutral", "flat.xyz"], "flat.xyz: no face"),
    ],
)
def test_a_failed_command_writes_nothing(tmp_path, capsys, monkeypatch, arguments, cause):
    monkeypatch.chdir(tmp_path)
    lw.write_scan(head()[0], "face.xyz")
    lw.write_scan(lw.Scan(POINTS), "flat.xyz")
    assert main(["face", "face.xyz", *arguments]) == 1
    assert cause in capsys.readouterr().err
    assert sorted(path.name for path in tmp_path.iterdir()) == ["face.xyz", "flat.xyz"]
