"""3D face scans."""

import numpy as np
import trimesh

import heads
import limbwise as lw
from face_shapes import torus

from .tasks import Task


def _libigl(scan, rings):
    import igl

    return lambda: igl.principal_curvature(scan.vertices, scan.triangles.astype(int), rings)


@Task("`curvature`, two rings", "vertices", 800, 20_000, "python cpp peer")
def test_curvature(bench, vertices):
    scan, truth, _ = torus(np.random.default_rng(0), round((vertices / 2) ** 0.5))
    mean, _ = bench.python(lambda: lw.faces.curvature(scan))
    assert np.abs(mean - truth).mean() < 0.2 * truth.mean()
    bench.cpp("curvature", mean.mean(), vertices=scan.vertices, triangles=scan.triangles)
    bench.peer("libigl", lambda: _libigl(scan, 2))


@Task("`analyze_face`; the command reads OBJ", "vertices", 1900, 10_000, "python cpp command peer")
def test_analysis(bench, vertices):
    scan, landmarks = heads.head(3, heads.ACTIONS["happiness"])
    points, triangles, rng = scan.vertices, scan.triangles, np.random.default_rng(0)
    # Splitting a triangle in four adds at most three vertices.
    while (wanted := (vertices - len(points)) // 3) > 0.002 * vertices:
        chosen = rng.permutation(len(triangles))[:wanted]
        points, triangles = trimesh.remesh.subdivide(points, triangles, chosen)
    scan = lw.Scan(points, triangles)
    face = bench.python(lambda: lw.analyze_face(scan))
    assert np.linalg.norm(face.landmarks - landmarks, axis=1)[17:].mean() < 3
    bench.cpp("face", face.noise.sum(), vertices=points, triangles=triangles)
    lw.write_scan(scan, bench.folder / "scan.obj")
    bench.command("face", "scan.obj", shows="happiness")
    bench.peer("libigl, curvature only", lambda: _libigl(scan, 5))
