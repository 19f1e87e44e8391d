"""Scans for the face tests, made from the shipped model and from formulas."""

import numpy as np
from scipy.interpolate import griddata
from scipy.spatial import Delaunay
from scipy.spatial.transform import Rotation

from limbwise._core.faces import MODES
from limbwise.faces import Scan
from limbwise.faces.analysis import model
from limbwise.faces.depth import grid_scan

ACTIONS = {
    "neutral": (),
    "happiness": ("mouthSmile", "cheekRaiser"),
    "sadness": ("browInnerUp", "mouthFrown"),
    "surprise": ("browInnerUp", "browOuterUp", "eyeWide", "jawOpen"),
    "fear": ("browInnerUp", "browDown", "eyeWide", "mouthStretch"),
    "anger": ("browDown", "eyeSquint", "mouthPress"),
    "disgust": ("noseSneer", "mouthUpperUp"),
}


def head(seed=0, actions=(), strength=0.8):
    """A scan in millimetres that looks along +z, and its landmarks."""
    names = model().actions
    weights = np.zeros(MODES)
    mean = model().shape(weights)[68:]
    weights[:30] = np.random.default_rng(seed).normal(0, 0.8, 30)
    weights[-len(names) :] = [strength * name.startswith(actions) for name in names]
    points = model().shape(weights).astype(float)
    behind = mean - [0, -10, -110]
    chart = behind[:, :2] / np.linalg.norm(behind, axis=1, keepdims=True)
    triangles = Delaunay(chart).simplices
    edges = np.linalg.norm(mean[triangles] - mean[np.roll(triangles, 1, axis=1)], axis=2)
    return Scan(points[68:], triangles[edges.max(axis=1) < 16]), points[:68]


def depth_image(scan, intrinsics, size, distance, wall):
    fx, fy, cx, cy = intrinsics
    x, y, z = scan.vertices.T
    pixels = np.c_[cy - fy * y / (distance - z), cx + fx * x / (distance - z)]
    return griddata(pixels, distance - z, tuple(np.indices(size)), fill_value=wall)


def degrees_apart(a, b):
    return np.degrees(Rotation.from_matrix(a @ b.T).magnitude())


def landscape(height, size=41, extent=20.0):
    """z = height(x, y) on a square grid, facing +z."""
    x, y = np.meshgrid(np.linspace(-extent, extent, size), np.linspace(extent, -extent, size))
    return grid_scan(np.dstack([x, y, height(x, y)]), np.inf)


def dome(x, y, radius=50.0):
    return np.sqrt(radius**2 - x**2 - y**2)


def open_edges(triangles):
    edges = np.sort(np.stack([triangles, np.roll(triangles, 1, axis=1)], axis=2).reshape(-1, 2))
    return np.count_nonzero(np.unique(edges, axis=0, return_counts=True)[1] == 1)
