"""Times Sinew and its peers side by side, on the same models and poses, and prints a Markdown table.

SINEW names a release build, SINEW_MODELS the folder that holds gait2392.osim, and SINEW_TRIAL that of the walking
trial. It needs a C compiler.
"""

import ctypes
import json
import os
import subprocess
import tempfile
import time
from pathlib import Path

import against_mujoco
import mujoco
import numpy as np
import opensim_loads
import sinew_command as sinew
from against_opensim import Peer

# Both sides take turns, and each one's quickest round counts, so that a busy moment favours neither.
ROUNDS = 8


def microseconds(work, count):
    start = time.perf_counter()
    work()
    return (time.perf_counter() - start) * 1e6 / count


def report(what, field, files, peer_name, peer, goal):
    rounds = [(json.loads(sinew.run("bench", *files, "--json"))[field], peer()) for _ in range(ROUNDS)]
    ours, theirs = np.min(rounds, axis=0)
    print(
        f"| `{field}`, {what} | {ours:.1f} | {peer_name} | {theirs:,.1f} | {theirs / ours:,.1f} | {goal:,} |",
        flush=True,
    )


def mujoco_timer(folder):
    package, library = Path(mujoco.__file__).parent, folder / "timer.so"
    source = Path(__file__).with_name("mujoco_timer.c")
    engine = next(package.glob("libmujoco.*"))
    subprocess.run(["cc", "-O2", "-shared", "-fPIC", source, f"-I{package}/include", engine, "-o", library], check=True)
    return ctypes.CDLL(str(library))


def against_myosuite(path, folder, timer):
    model = mujoco.MjModel.from_xml_path(str(path))
    model.opt.disableflags |= int(mujoco.mjtDisableBit.mjDSBL_CONTACT)
    data, (free, poses), skeleton = (
        mujoco.MjData(model),
        against_mujoco.random_poses(model),
        sinew.convert(path, folder),
    )
    motion = sinew.write_motion(
        skeleton, [model.joint(joint).name for joint in free], poses[:, model.jnt_qposadr[free]]
    )
    arguments = [ctypes.c_void_p(address) for address in [model._address, data._address, poses.ctypes.data]]

    def timed(function):
        return lambda: np.median(
            [microseconds(lambda: function(*arguments, len(poses)), len(poses)) for _ in range(15)]
        )

    report(path.stem, "geometry_us", [skeleton, motion], "MuJoCo's kinematics and tendons", timed(timer.geometry), 8)
    if path.stem == "myolegs":
        report(path.stem, "pose_us", [skeleton], "`mj_step`, which also does dynamics", timed(timer.step), 5)
        report(path.stem, "step_us", [skeleton, motion], "`mj_step`", timed(timer.step), 6)


def against_gait(path, folder):
    peer, skeleton = Peer(path), sinew.convert(path, folder)
    poses = peer.random_poses()
    motion = sinew.write_motion(skeleton, [own.getName() for own in peer.free], poses)
    arms = sinew.pose(skeleton, peer.in_file_units(poses[0]))["muscles"]
    pairs = [
        (muscle.getGeometryPath(), peer.coordinates.get(name))
        for muscle in peer.muscles
        for name in arms[muscle.getName()]["moment_arms"]
    ]
    batches = iter(np.split(poses, ROUNDS))

    def work(batch):
        for values in batch:
            peer.lengths(values)
            for route, coordinate in pairs:
                route.computeMomentArm(peer.state, coordinate)

    def overhead(batch):
        """Twice as many calls through Python, each of which only reads a number. So it errs in OpenSim's favour."""
        calls = len(pairs) + len(peer.free) + 2 * len(peer.muscles) + 12 * len(peer.couplers)
        for _ in range(2 * calls * len(batch)):
            peer.free[0].getValue(peer.state)

    def timed():
        batch = next(batches)
        return microseconds(lambda: work(batch), len(batch)) - microseconds(lambda: overhead(batch), len(batch))

    report(path.stem, "geometry_us", [skeleton, motion], "OpenSim's lengths and moment arms", timed, 1000)
    report(path.stem, "load_ms", [path], "OpenSim, in ms", lambda: microseconds(lambda: Peer(path), 1000), 1)


def against_static_optimisation(folder):
    """OpenSim's tool runs wholly in C++. Sinew also estimates the ground's forces, where OpenSim is given them."""
    trial = opensim_loads.walking_trial()

    def timed():
        return 1e6 * opensim_loads.their_activations(trial, folder)[1]

    report("gait2354", "loads_us", [trial.model, trial.motion], "OpenSim's static optimisation", timed, 2000)


with tempfile.TemporaryDirectory() as name:
    folder = Path(name)
    timer, models = mujoco_timer(folder), against_mujoco.myosuite(folder, ["myolegs", "myohand_r", "myofullbody"])
    print("| Work | Sinew, µs | Peer | Peer, µs | Times as fast | Goal |\n| --- | --- | --- | --- | --- | --- |")
    for path in models:
        against_myosuite(path, folder, timer)
    if os.environ.get("SINEW_MODELS"):
        against_gait(Path(os.environ["SINEW_MODELS"]) / "gait2392.osim", folder)
    if os.environ.get("SINEW_TRIAL"):
        against_static_optimisation(folder)
