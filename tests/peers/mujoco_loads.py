"""Compares the moments and the muscles' forces of `sinew loads` with MuJoCo's, in a smooth random motion."""

import mujoco
import numpy as np
import sinew_command as sinew
from against_mujoco import joint_ties, random_poses, settle_followers
from sinew_command import Bound

RATE, FRAMES, STEP = 200, 100, 1e-4
MOMENTS, FORCES = Bound(1e-4, unit="N m"), Bound(1e-4, unit="of the peak")
# It states no `lengthrange`. MuJoCo then pulls on the joints' soft limits, and Sinew searches within the ranges.
KNOWN_TO_DIFFER = {"myofinger_v0": Bound(0.05, unit="of the peak")}
KINDS = ["moments against MuJoCo", "muscle forces against MuJoCo"]


class Swing:
    """Each free joint swings between two random values, at its own pace."""

    def __init__(self, model):
        self.model = model
        self.free, poses = random_poses(model)
        self.places = model.jnt_qposadr[self.free]
        first, second = poses[:2, self.places]
        self.middle, self.reach = (first + second) / 2, (first - second) / 2
        self.pace = np.random.default_rng(2).uniform(2, 6, len(self.free))

    def pose(self, time, nudge=0):
        poses = self.model.qpos0[None].copy()
        poses[0, self.places] = self.middle + self.reach * np.sin(self.pace * time) + nudge
        settle_followers(self.model, poses)
        return poses[0]


def their_loads(swing, data, time):
    """The free joints' moments with no springs or limits, and each muscle's force at full activation."""
    model = swing.model
    before, data.qpos, after = (swing.pose(time + offset) for offset in [-STEP, 0, STEP])
    data.qvel = (after - before) / (2 * STEP)
    for stage in [mujoco.mj_fwdPosition, mujoco.mj_fwdVelocity]:
        stage(model, data)
    data.qacc, moments = (after - 2 * data.qpos + before) / STEP**2, np.zeros(model.nv)
    mujoco.mj_rne(model, data, 1, moments)
    moments += model.dof_armature * data.qacc + model.dof_damping * data.qvel
    # A follower's moment falls on its leader.
    nudges = STEP * np.eye(len(swing.free))
    ratios = [(swing.pose(time, nudge) - swing.pose(time, -nudge)) / (2 * STEP) for nudge in nudges]
    constants = [model.actuator_lengthrange, model.actuator_acc0, model.actuator_gainprm[:, :9]]
    gains = [mujoco.mju_muscleGain(*own) for own in zip(data.actuator_length, data.actuator_velocity, *constants)]
    return np.array(ratios) @ moments, -np.array(gains) * model.actuator_gear[:, 0]


def compare(path, folder, results):
    model = mujoco.MjModel.from_xml_path(str(path))
    assert model.nq == model.nv and len(joint_ties(model)) == model.neq
    swing, data, skeleton = Swing(model), mujoco.MjData(model), sinew.convert(path, folder)
    names, times = [model.joint(joint).name for joint in swing.free], np.arange(FRAMES) / RATE
    motion = sinew.write_motion(skeleton, names, [swing.pose(time)[swing.places] for time in times], RATE)
    sinew.run("loads", skeleton, motion, "-o", folder / "loads.csv")
    # A spline knows the accelerations less well near its ends.
    inner = slice(FRAMES // 4, -FRAMES // 4)
    ours = {name: column[inner] for name, column in sinew.read_table(folder / "loads.csv").items()}
    moments, forces = map(np.array, zip(*(their_loads(swing, data, time) for time in times[inner]), strict=True))
    gaps = [ours[f"{name}.moment"] - own for name, own in zip(names, moments.T, strict=True)]
    results.add(path.stem, KINDS[0], gaps, MOMENTS)

    gaps = []
    for muscle in np.flatnonzero(model.actuator_gaintype == int(mujoco.mjtGain.mjGAIN_MUSCLE)):
        name = model.actuator(muscle).name
        if f"{name}.force" in ours:
            errors = ours[f"{name}.force"] - ours[f"{name}.activation"] * forces[:, muscle]
            gaps.append(errors / max(forces[:, muscle].max(), 1))
    results.add(path.stem, KINDS[1], gaps, KNOWN_TO_DIFFER.get(path.stem, FORCES))
