"""Open export_samples.py's BVH and glTF files in Blender, measure the joints, and render a frame.

blender --background --factory-startup --python benchmarks/export_in_blender.py -- FOLDER [NAME...]

Each NAME is rendered to FOLDER/NAME.png.
"""

import sys
from pathlib import Path

import bpy
import numpy as np
from mathutils import Vector

# In the order of Limbwise's joints.
LIMBS = ("Arm", "ForeArm", "Hand", "UpLeg", "Leg", "Foot", "ToeBase")
BONES = [side + limb for limb in LIMBS for side in ("Left", "Right")]
BONES += ["Spine1", "Neck", "Head", "HeadTop_End"]

# Debian's Blender 3.4 has importers that use what its own NumPy and Python have dropped.
if bpy.app.version < (3, 5):
    from io_anim_bvh import import_bvh

    np.bool = bool
    import_bvh.open = lambda path, _: Path(path).open()  # noqa: SIM115


def load(path):
    bpy.ops.wm.read_factory_settings(use_empty=True)
    bpy.context.scene.render.fps = 30
    if path.suffix == ".bvh":
        bpy.ops.import_anim.bvh(filepath=str(path), global_scale=0.01)
    else:
        bpy.ops.import_scene.gltf(filepath=str(path), loglevel=40)
    return next(item for item in bpy.data.objects if item.type == "ARMATURE")


def show(path, row, time):
    frame = row + 1 if path.suffix == ".bvh" else time * 30
    bpy.context.scene.frame_set(int(frame), subframe=frame % 1)


def largest_error(path, times, truth):
    armature, errors = load(path), []
    for row in np.unique(np.linspace(0, len(times) - 1, 100).astype(int)):
        show(path, int(row), float(times[row]))
        for name, place in zip(BONES, truth[row], strict=True):
            if not np.isnan(place).any():
                found = armature.matrix_world @ armature.pose.bones[name].head
                errors.append(np.linalg.norm(np.array(found) - place))
    return 1000 * max(errors)


def render(path, times, truth):
    load(path)
    shown = np.flatnonzero(~np.isnan(truth[:, :14]).any(axis=(1, 2)))
    row, scene = shown[len(shown) // 2], bpy.context.scene
    show(path, row, float(times[row]))
    middle, left = np.nanmean(truth[row], axis=0), truth[row, 6] - truth[row, 7]
    away = Vector(np.cross(left, [0, 0, 1]) + 0.6 * left).normalized() + Vector((0, 0, 0.15))
    facing = away.to_track_quat("Z", "Y").to_euler()
    bpy.ops.object.camera_add(location=Vector(middle) + 3.4 * away, rotation=facing)
    scene.camera = bpy.context.object
    bpy.ops.object.light_add(type="SUN", rotation=facing)
    bpy.context.object.data.energy = 3
    scene.world = bpy.data.worlds.new("World")
    scene.world.color = (0.3, 0.3, 0.3)
    scene.render.engine, scene.cycles.samples, scene.cycles.use_denoising = "CYCLES", 8, False
    scene.render.resolution_x, scene.render.resolution_y = 400, 500
    scene.render.filepath = str(path.with_suffix(".png"))
    bpy.ops.render.render(write_still=True)


def main():
    folder, *rendered = sys.argv[sys.argv.index("--") + 1 :]
    lines = [f"Largest errors in mm, in Blender {bpy.app.version_string}"]
    for file in sorted(Path(folder).resolve().glob("*.npz")):
        with np.load(file) as motion:
            times, truth = motion["times"], motion["positions"][..., [0, 2, 1]] * [1, -1, 1]
        errors = {
            s: largest_error(file.with_suffix(s), times, truth) for s in (".bvh", ".glb", ".gltf")
        }
        lines.append(f"{file.stem:24}" + "  ".join(f"{s} {mm:.3f}" for s, mm in errors.items()))
        if file.stem in rendered:
            render(file.with_suffix(".glb"), times, truth)
    print("\n".join(lines))


main()
