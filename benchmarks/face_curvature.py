"""Errors of mean and Gaussian curvature on an unevenly meshed torus, beside libigl's."""

import igl
import numpy as np

from face_shapes import torus
from limbwise.faces import curvature


def libigl(scan, rings):
    larger, smaller = igl.principal_curvature(scan.vertices, scan.triangles.astype(int), rings)[2:4]
    return (larger + smaller) / 2, larger * smaller


def main():
    for noise in (0, 0.05):
        rng = np.random.default_rng(0)
        scan, *truth = torus(rng, 100)
        scan.vertices += rng.normal(0, noise, scan.vertices.shape)
        for rings in (2, 5):
            for name, method in (("Limbwise", curvature), ("libigl", libigl)):
                errors = np.mean(np.subtract(method(scan, rings=rings), truth) ** 2, axis=1)
                mean, gaussian = np.sqrt(errors / np.mean(np.square(truth), axis=1))
                print(f"noise {noise}, {rings} rings, {name}: H {mean:.1%}, K {gaussian:.1%}")


if __name__ == "__main__":
    main()
