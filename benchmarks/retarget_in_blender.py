"""Put motions on rigs that Blender builds and exports, then measure the feet in Blender.

blender --background --factory-startup --python benchmarks/retarget_in_blender.py -- FOLDER FILE...

It also runs under a Python that has the `bpy` package. `limbwise` must be on the path. A FILE is a
motion (.npz), a further character (.glb), or a skeleton to make one of (.bvh). FOLDER gets the
characters, the results, and a picture of each motion on all of them.
"""

import re
import subprocess
import sys
from pathlib import Path

import bpy
import numpy as np
from mathutils import Matrix, Vector

FPS = 30
STILL = 0.1  # metres a second: without contacts, a foot counts as planted if low and this slow
FOOT = re.compile(r"(DEF-|mixamorig:?)?(left|right)?_?foot([._][lr])?", re.IGNORECASE)
TOES = re.compile(r"toe|ball", re.IGNORECASE)
#: Thigh, shank, half the hips' width, ankle's height, foot, trunk and arm in metres, and the
#: degrees by which the arms hang.
BUILDS = {
    "dwarf": (0.2, 0.25, 0.13, 0.09, 0.19, 0.5, 0.55, 45),
    "giant": (0.85, 0.65, 0.1, 0.1, 0.16, 0.6, 0.9, 0),
}


def start_anew():
    bpy.ops.wm.read_factory_settings(use_empty=True)
    bpy.context.scene.render.fps = FPS


def built(thigh, shank, hips, ankle, foot, trunk, arm, hang):
    """With Unreal's names, bones rolled anyhow, and centimetres under a scale of 0.01."""
    top = ankle + shank + thigh
    back = ["pelvis", "spine_01", "spine_02", "spine_03", "spine_04", "neck_01", "head"]
    heights = top + trunk * np.array([0, 0.2, 0.4, 0.6, 0.8, 1, 1.15, 1.55])
    chains = [(None, back, [(0, 0, z) for z in heights])]
    for side, x in (("l", 1), ("r", -1)):
        way = np.array([x * np.cos(np.radians(hang)), 0, -np.sin(np.radians(hang))])
        shoulder = np.array([x * 0.2, 0, top + 0.92 * trunk])
        places = [shoulder * (0.1, 1, 1), *(shoulder + arm * f * way for f in (0, 0.5, 1, 1.25))]
        names = [f"{name}_{side}" for name in ("clavicle", "upperarm", "lowerarm", "hand")]
        chains.append(("spine_04", names, places))
        leg = [(0, top), (-0.01, ankle + shank), (0, ankle), (-foot, 0.02), (-1.4 * foot, 0.02)]
        names = [f"{name}_{side}" for name in ("thigh", "calf", "foot", "ball")]
        chains.append(("pelvis", names, [(x * hips, y, z) for y, z in leg]))
    bpy.ops.object.armature_add(enter_editmode=True)
    armature = bpy.context.object
    bones = armature.data.edit_bones
    bones[0].name = "root"
    for parent, names, places in chains:
        above = bones[parent or "root"]
        for name, head, tail in zip(names, places, places[1:], strict=False):
            bone = bones.new(name)
            bone.head, bone.tail = 100 * Vector(head), 100 * Vector(tail)
            bone.roll, bone.parent, above = len(bones), above, bone
    bpy.ops.object.mode_set(mode="OBJECT")
    armature.scale = (0.01, 0.01, 0.01)
    return armature


def rigify():
    bpy.ops.preferences.addon_enable(module="rigify")
    bpy.ops.object.armature_human_metarig_add()
    plan = bpy.context.object
    bpy.ops.pose.rigify_generate()
    bpy.ops.object.mode_set(mode="OBJECT")
    bpy.data.objects.remove(plan)
    return bpy.data.objects["rig"]


def from_bvh(path):
    """At 1.75 m, standing on 0, and facing backwards."""
    bpy.ops.import_anim.bvh(filepath=str(path))
    armature = bpy.context.object
    armature.animation_data_clear()
    for bone in armature.pose.bones:
        bone.matrix_basis = Matrix()
    heights = [end.z for b in armature.data.bones for end in (b.head_local, b.tail_local)]
    scale = 1.75 / (max(heights) - min(heights))
    armature.scale, armature.location.z = (scale,) * 3, 0.01 - scale * min(heights)
    armature.rotation_euler.z = np.pi
    return armature


def feet_of(armature):
    """Left and right, each as its bone and that of its toes."""
    bones = [bone for bone in armature.data.bones if FOOT.fullmatch(bone.name)]
    bones = [bone for bone in bones if bone.name.startswith("DEF-")] or bones
    bones.sort(key=lambda bone: bool(re.search(r"right|[._]r$", bone.name, re.IGNORECASE)))
    return [(foot, next(b for b in foot.children if TOES.search(b.name))) for foot in bones]


def sole_of(armature, foot, toes):
    """At rest in the world: the heel, the ball and the tip on the floor, and half the width."""
    ankle, ball = (armature.matrix_world @ b.head_local * Vector((1, 1, 0)) for b in (foot, toes))
    ahead = ball - ankle
    return ankle - 0.3 * ahead, ball, ball + 0.4 * ahead, 0.27 * ahead.cross(Vector((0, 0, 1)))


def clothe(armature):
    """A box on each bone, and shoes whose soles lie on the floor."""
    bpy.context.view_layer.update()
    world, boxes = armature.matrix_world, {}
    for bone in armature.data.bones:
        if bone.use_deform and bone.name != "root":
            head, tail = world @ bone.head_local, world @ bone.tail_local
            axes = (world @ bone.matrix_local).to_3x3().normalized()
            width = min(0.04, 0.3 * (tail - head).length)
            square = [axes @ Vector((x, 0, z)) * width for x in (-1, 1) for z in (-1, 1)]
            boxes[bone.name] = [end + corner for end in (head, tail) for corner in square]
    for foot, toes in feet_of(armature):
        heel, ball, tip, side = sole_of(armature, foot, toes)
        for bone, ends, height in ((foot, (heel, ball), 0.06), (toes, (ball, tip), 0.03)):
            square = [x * side + Vector((0, 0, z)) for x in (-1, 1) for z in (0, height)]
            boxes[bone.name] = [end + corner for end in ends for corner in square]
    sides = [(0, 1, 3, 2), (4, 6, 7, 5), (0, 4, 5, 1), (2, 3, 7, 6), (0, 2, 6, 4), (1, 5, 7, 3)]
    mesh = bpy.data.meshes.new("Body")
    corners = [world.inverted() @ corner for box in boxes.values() for corner in box]
    mesh.from_pydata(
        corners, [], [[8 * n + i for i in s] for n in range(len(boxes)) for s in sides]
    )
    body = bpy.data.objects.new("Body", mesh)
    bpy.context.collection.objects.link(body)
    for number, name in enumerate(boxes):
        body.vertex_groups.new(name=name).add(range(8 * number, 8 * number + 8), 1, "REPLACE")
    body.parent = body.modifiers.new("Armature", "ARMATURE").object = armature
    bpy.ops.object.select_all(action="DESELECT")
    body.select_set(True)
    armature.select_set(True)


def export(path, make, *arguments, **options):
    if not path.exists():
        start_anew()
        clothe(make(*arguments))
        options |= {"use_selection": True, "export_animations": False}
        bpy.ops.export_scene.gltf(filepath=str(path), **options)
    return path


def load(path):
    """Its armature, playing the animation that Limbwise added."""
    before, actions = set(bpy.data.objects), set(bpy.data.actions)
    bpy.ops.import_scene.gltf(filepath=str(path), loglevel=40, guess_original_bind_pose=False)
    armature = next(item for item in set(bpy.data.objects) - before if item.type == "ARMATURE")
    added = (action for action in set(bpy.data.actions) - actions if "Motion" in action.name)
    armature.animation_data.action = next(added)
    return armature


def show(time):
    bpy.context.scene.frame_set(int(time * FPS), subframe=time * FPS % 1)


def planted_in(path):
    """The times, and whether the left heel, right heel, left toe and right toe are planted."""
    with np.load(path) as motion:
        times, ends = motion["times"], motion["positions"][:, 10:14]
        if "contacts" in motion:
            return times, motion["contacts"].astype(bool)
    speeds = np.linalg.norm(np.gradient(ends, times, axis=0), axis=-1)
    return times, (speeds < STILL) & (
        ends[..., 1] < np.nanquantile(ends[..., 1], 0.1, axis=0) + 0.03
    )


def lowest_of(skin):
    vertices = skin.evaluated_get(bpy.context.evaluated_depsgraph_get()).data.vertices
    places = np.empty(3 * len(vertices), np.float32)
    vertices.foreach_get("co", places)
    *upwards, height = skin.matrix_world[2]
    return (places.reshape(-1, 3) @ upwards).min() + height


def measure(path, times, planted):
    """The worst, in mm: a planted end's travel and height, and the skin's depth in the floor."""
    start_anew()
    armature, paths, lowest = load(path), [], np.inf
    feet = feet_of(armature)
    skins = [item for item in bpy.data.objects if item.find_armature() == armature]
    soles = [sole_of(armature, *foot) for foot in feet]
    for time in map(float, times):
        show(time)
        world, heels, balls = armature.matrix_world, [], []
        for (foot, toes), (heel, ball, _, _) in zip(feet, soles, strict=True):
            on_foot, on_toes = (
                world @ armature.pose.bones[b.name].matrix @ (world @ b.matrix_local).inverted()
                for b in (foot, toes)
            )
            heels.append(on_foot @ heel)
            joint = world @ toes.head_local
            balls.append(on_toes @ joint + ball - joint)
        lowest = min(lowest, *map(lowest_of, skins))
        paths.append(heels + balls)
    paths, travel = np.array(paths), 0
    for end in range(4):
        edges = np.flatnonzero(np.diff(planted[:, end], prepend=False, append=False))
        for first, stop in edges.reshape(-1, 2):
            travel = max(travel, np.linalg.norm(np.ptp(paths[first:stop, end], axis=0)))
    return 1000 * travel, 1000 * np.abs(paths[planted][:, 2]).max(), 1000 * max(0, -lowest)


def render(results, times, path):
    """The characters in a row, at four moments one below the other."""
    start_anew()
    scene, armatures = bpy.context.scene, [load(result) for result in results]
    bpy.ops.mesh.primitive_plane_add(size=200)
    bpy.ops.object.light_add(type="SUN", rotation=(0.7, 0.4, 0))
    bpy.context.object.data.energy = 2
    bpy.ops.object.camera_add(location=(0.65 * (len(results) - 1), -20, 3.2), rotation=(1.47, 0, 0))
    scene.camera = bpy.context.object
    scene.camera.data.type, scene.camera.data.ortho_scale = "ORTHO", 1.3 * len(results) + 0.5
    scene.render.engine, scene.cycles.samples, scene.cycles.use_denoising = "CYCLES", 4, False
    scene.render.resolution_x, scene.render.resolution_y = 120 * len(results) + 45, 270
    scene.render.filepath, strips = str(path), []
    for time in np.quantile(times, [0.05, 0.3, 0.55, 0.8]):
        show(float(time))
        for number, armature in enumerate(armatures):
            feet = [armature.pose.bones[foot.name].head for foot, _ in feet_of(armature)]
            middle = armature.matrix_world @ ((feet[0] + feet[1]) / 2)
            armature.location += Vector((1.3 * number - middle.x, -middle.y, 0))
        bpy.ops.render.render(write_still=True)
        strips.append(bpy.data.images.load(str(path)).pixels[:])
    image = bpy.data.images.new("All", scene.render.resolution_x, 270 * len(strips))
    image.pixels, image.filepath_raw = np.concatenate(strips[::-1]), str(path)
    image.save()


def main():
    folder, *files = (Path(word).resolve() for word in sys.argv[sys.argv.index("--") + 1 :])
    folder.mkdir(parents=True, exist_ok=True)
    characters = [export(folder / f"{name}.glb", built, *b) for name, b in BUILDS.items()]
    characters.append(export(folder / "rigify.glb", rigify))
    characters.append(export(folder / "rigify_deforming.glb", rigify, export_def_bones=True))
    characters += [
        export(folder / f"{f.stem}.glb", from_bvh, f) for f in files if f.suffix == ".bvh"
    ]
    characters += [file for file in files if file.suffix == ".glb"]
    lines = [f"The worst in mm, in Blender {bpy.app.version_string}: travel, height, depth"]
    for motion in (file for file in files if file.suffix == ".npz"):
        times, planted = planted_in(motion)
        results = [folder / f"{motion.stem}_on_{character.name}" for character in characters]
        for character, result in zip(characters, results, strict=True):
            command = ["limbwise", "convert", motion, result, "--onto", character, "--replace"]
            subprocess.run(command, check=True)
            worst = measure(result, times, planted)
            lines.append(f"{result.stem:48}" + "".join(f"{mm:7.1f}" for mm in worst))
        render(results, times, folder / f"{motion.stem}.png")
    print("\n".join(lines))


main()
