"""Imports a sequence into Blender as glTF and as BVH, and compares the joints with `sinew pose`.

Usage: python blender.py SINEW SEQUENCE.toml [PICTURE.png]
It needs `pip install 'bpy==4.5.*'`.
"""

import json
import subprocess
import sys
import tempfile
from pathlib import Path

import bpy
from mathutils import Vector

FPS = 30
FRAMES = (0, 7, 18)
TOLERANCE = 1e-4


def worst_miss(sinew: str, sequence: str, file: Path) -> float:
    subprocess.run([sinew, "export", sequence, "-o", file], check=True)
    bpy.ops.wm.read_factory_settings(use_empty=True)
    bpy.context.scene.render.fps = FPS
    if file.suffix == ".bvh":
        bpy.ops.import_anim.bvh(filepath=str(file))
    else:
        bpy.ops.import_scene.gltf(filepath=str(file))
    (armature,) = (each for each in bpy.data.objects if each.type == "ARMATURE")
    misses = []
    for frame in FRAMES:
        seconds = frame / FPS
        if file.suffix == ".bvh":
            # BVH spreads its frames evenly over the duration, and Blender counts them from 1.
            seconds = frame * float(file.read_text().split("Frame Time:")[1].split()[0])
            frame += 1
        bpy.context.scene.frame_set(frame)
        pose = subprocess.check_output([sinew, "pose", sequence, "--json", f"--time={seconds}"])
        for name, bone in json.loads(pose)["bones"].items():
            x, y, z = bone["start"]
            head = armature.matrix_world @ armature.pose.bones[name].head
            misses.append((head - Vector((x, -z, y))).length)
    return max(misses)


def render(picture: str) -> None:
    scene = bpy.context.scene
    bpy.ops.object.camera_add(location=(2.6, -3.4, 1.1), rotation=(1.52, 0, 0.75))
    scene.camera = bpy.context.object
    bpy.ops.object.light_add(type="SUN", rotation=(0.9, 0, 0.4))
    bpy.context.object.data.energy = 4
    scene.render.engine = "CYCLES"
    scene.cycles.samples = 12
    scene.cycles.use_denoising = False
    scene.render.resolution_x, scene.render.resolution_y = 480, 640
    scene.render.filepath = picture
    bpy.ops.render.render(write_still=True)


def main() -> None:
    sinew, sequence, *picture = sys.argv[1:]
    with tempfile.TemporaryDirectory() as folder:
        for extension in ("bvh", "glb"):
            miss = worst_miss(sinew, sequence, Path(folder) / f"motion.{extension}")
            print(f"RESULT {sequence} {extension}: joints within {miss * 1000:.4f} mm")
            assert miss < TOLERANCE
        if picture:
            render(picture[0])


main()
