"""Retargets BVH files onto the humanoid, fits muscles to them, and prints how well both went as a Markdown table.

SINEW names the command, and SINEW_MOCAP the folder of the files. Give another skeleton's file and its bones' names, in
the order of BONES, to try that instead.
"""

import os
import sys
import tempfile
import time
import tomllib
from pathlib import Path

import bvh
import numpy as np
import sinew_command as sinew

HUMANOID = Path(__file__).parents[2] / "skeletons" / "humanoid.toml"
# The hip, the knee, the ankle and the ball, and the shoulder, the elbow and the wrist, in two conventions.
JOINTS = [
    ["UpLeg", "Leg", "Foot", "ToeBase", "Arm", "ForeArm", "Hand"],
    ["Hip", "Knee", "Ankle", "Toe", "Shoulder", "Elbow", "Wrist"],
]
BONES = ["thigh", "shin", "foot", "toes", "upper_arm", "forearm", "hand"]
SEGMENTS, FOOT_POINTS = [(0, 1), (1, 2), (4, 5), (5, 6)], [2, 3]
# A point is planted while it is slower than this in metres a second, for that many seconds or more.
STILL, SHORTEST = 0.15, 0.15
# Degrees a second. A joint that turns faster demands a fast change of its muscles.
FAST = 200
MEAN_DEGREES, DEGREES_AT_95, SLIDE_MM, FIT_DEGREES, JUMP = 2, 5, 10, 1, 0.25


def source_points(path):
    """Y up, and by side and joint. A first frame that is only a T pose is left out."""
    step, joints = bvh.positions(path)
    names = next(names for names in JOINTS if f"Left{names[0]}" in joints)
    points = np.array([[joints[side + name] for name in names] for side in ("Left", "Right")])
    if np.abs((points[:, 4] - points[:, 2]).mean(axis=(0, 1))).argmax() == 2:
        points = points[..., [0, 2, 1]] * [1, 1, -1]
    moves = np.abs(np.diff(points[:, :, :3], axis=2)).max(axis=(0, 1, 3))
    return step, points[:, :, 1:] if moves[0] > 10 * moves[1] else points


def leg_length(points):
    return sum(np.linalg.norm(points[0, a, 0] - points[0, b, 0]) for a, b in SEGMENTS[:2])


def direction_errors(source, played):
    own, wanted = [np.array([points[:, b] - points[:, a] for a, b in SEGMENTS]) for points in (played, source)]
    return np.degrees(np.arctan2(np.linalg.norm(np.cross(own, wanted), axis=-1), (own * wanted).sum(axis=-1)))


def slides(source, played, step):
    """For each time that the source plants an ankle or a ball, how far the skeleton's moves."""
    reach = max(1, round(0.03 / step))
    for side, joint in [(side, joint) for side in range(2) for joint in FOOT_POINTS]:
        path = source[side, joint] * leg_length(played) / leg_length(source)
        speeds = np.linalg.norm(path[2 * reach :] - path[: -2 * reach], axis=1) / (2 * reach * step)
        is_planted = (speeds < STILL) & (path[reach:-reach, 1] < np.quantile(path[:, 1], 0.1) + 0.03)
        edges = reach + np.flatnonzero(np.diff(np.r_[0, is_planted, 0]))
        for start, end in edges.reshape(-1, 2):
            if (end - start) * step >= SHORTEST and np.ptp(path[start:end], axis=0).max() < 0.03:
                yield np.linalg.norm(played[side, joint, start:end] - played[side, joint, start], axis=1).max()


def largest_unforced_change(skeleton, wanted, played):
    """The largest change of a contraction in 1/60 s, but for moments when a joint that its muscle crosses turns fast."""
    changes = []
    for name, muscle in sinew.pose(skeleton, {})["muscles"].items():
        speeds = np.max([60 * np.abs(np.diff(wanted[coordinate])) for coordinate in muscle["moment_arms"]], axis=0)
        is_calm = np.convolve(speeds > FAST, np.ones(5), "same") == 0
        changes.append(np.abs(np.diff(played[f"{name}.contraction"]))[is_calm].max(initial=0))
    return max(changes)


def fit(skeleton, path, folder, seconds):
    """The figures of the table's columns from the fit's RMS error on."""
    start = time.perf_counter()
    sinew.run("fit", skeleton, path, "-o", folder / "fit.toml")
    speed = seconds / (time.perf_counter() - start)
    keys = sum(len(track["keys"]) for track in tomllib.loads((folder / "fit.toml").read_text())["track"])
    tables = []
    for motion in (path, folder / "fit.toml"):
        sinew.run("export", skeleton, motion, "--fps", 60, "-o", folder / "out.csv")
        tables.append(np.genfromtxt(folder / "out.csv", delimiter=",", names=True, deletechars=""))
    wanted, played = tables
    coordinates = [name for name in wanted.dtype.names[1:] if not name.endswith((".contraction", ".length"))]
    # Muscles do not move the root, and an angle that the clip leaves alone would flatter the mean.
    angles = [name for name in coordinates if not name.startswith("pelvis") and np.ptp(wanted[name]) > 1]
    squares = [np.mean((played[name] - wanted[name]) ** 2) for name in angles]
    change = max(np.abs(np.diff(played[name])).max() for name in played.dtype.names if name.endswith(".contraction"))
    unforced = largest_unforced_change(skeleton, wanted, played)
    return np.sqrt(np.mean(squares)), unforced, np.sqrt(max(squares)), change, keys / seconds, speed


def main(skeleton=HUMANOID, *bones):
    columns = ["Clip", "Mean, °", "95%, °", "Worst slide, mm", "Fit: RMS, °", "Largest change at a calm joint"]
    columns += ["Worst angle's RMS, °", "Largest change", "Keys a second", "× real time"]
    print(f"| {' | '.join(columns)} |")
    print("| --- " * len(columns) + "|")
    is_good = True
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        for path in sorted(Path(os.environ["SINEW_MOCAP"]).glob("*.bvh")):
            step, source = source_points(path)
            sinew.run("export", skeleton, path, "--fps", (1 - 1e-7) / step, "-o", folder / "out.bvh")
            joints = bvh.positions(folder / "out.bvh")[1]
            played = np.array([[joints[f"{bone}_{side}"] for bone in bones or BONES] for side in "lr"])
            errors, slide = direction_errors(source, played), 1000 * max(slides(source, played, step))
            figures = [errors.mean(), np.quantile(errors, 0.95), slide]
            figures += [] if bones else fit(skeleton, path, folder, step * (source.shape[2] - 1))
            print(f"| {path.stem} | {' | '.join(f'{figure:.2f}' for figure in figures)} |")
            is_good &= all(
                own < most for own, most in zip(figures, [MEAN_DEGREES, DEGREES_AT_95, SLIDE_MM, FIT_DEGREES, JUMP])
            )
    return is_good


if __name__ == "__main__":
    sys.exit(not main(*sys.argv[1:]))
