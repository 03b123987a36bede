"""Compares Sinew with MuJoCo on one model."""

from pathlib import Path

import mujoco
import myo_sim
import numpy as np
import sinew_command as sinew
from myo_sim.build.compose import write_spec_xml


def myosuite(folder, names):
    """Writes out the models that MyoSuite composes."""
    for name in names:
        write_spec_xml(myo_sim.load_spec(name), folder / f"{name}.xml")
    return [folder / f"{name}.xml" for name in names]


def myosuite_legacy():
    legacy = Path(myo_sim.__file__).parent / "models" / "legacy"
    return [legacy / "elbow" / "myoelbow_2dof6muscles.xml", legacy / "finger" / "myofinger_v0.xml"]


def joint_ties(model):
    return np.flatnonzero((model.eq_type == int(mujoco.mjtEq.mjEQ_JOINT)) & model.eq_active0.astype(bool)).tolist()


def settle_followers(model, poses):
    """`mj_kinematics` ignores equalities. A second round settles the followers of followers."""
    for tie in joint_ties(model) * 2:
        own, leader = model.jnt_qposadr[[model.eq_obj1id[tie], model.eq_obj2id[tie]]]
        offset = poses[:, leader] - model.qpos0[leader] if model.eq_obj2id[tie] >= 0 else 0
        poses[:, own] = model.qpos0[own] + np.polynomial.polynomial.polyval(offset, model.eq_data[tie, :5])


def random_poses(model):
    """The hinges and slides that follow no other, and a `qpos` for each pose."""
    is_lone = np.isin(model.jnt_type, [int(mujoco.mjtJoint.mjJNT_HINGE), int(mujoco.mjtJoint.mjJNT_SLIDE)])
    free = [joint for joint in np.flatnonzero(is_lone) if joint not in model.eq_obj1id[joint_ties(model)]]
    poses, random = np.tile(model.qpos0, (sinew.POSES, 1)), np.random.default_rng(1)
    for joint in free:
        limits = model.jnt_range[joint] if model.jnt_limited[joint] else (-0.5, 0.5)
        poses[:, model.jnt_qposadr[joint]] = random.uniform(*limits, sinew.POSES)
    settle_followers(model, poses)
    return free, poses


def compare(path, folder, results):
    model = mujoco.MjModel.from_xml_path(str(path))
    data, (free, poses), theirs = mujoco.MjData(model), random_poses(model), []
    for pose in poses:
        data.qpos = pose
        for stage in [mujoco.mj_kinematics, mujoco.mj_comPos, mujoco.mj_tendon]:
            stage(model, data)
        theirs.append(data.ten_length.copy())
    names = [model.joint(joint).name for joint in free]
    ours, theirs = (
        sinew.lengths(sinew.convert(path, folder), names, poses[:, model.jnt_qposadr[free]]),
        np.array(theirs),
    )
    pulling = np.flatnonzero(model.actuator_trntype == int(mujoco.mjtTrn.mjTRN_TENDON))
    gaps = {
        model.actuator(own).name: ours[model.actuator(own).name] - theirs[:, model.actuator_trnid[own, 0]]
        for own in pulling
    }
    results.add(path.stem, "tendon lengths", list(gaps.values()), sinew.Bound(1e-6))
    for name, gap in gaps.items():
        if misses := np.sum(np.abs(gap) > 1e-6):
            print(f"| | `{name}` | {misses} differ | | {np.abs(gap).max():.1e} | |")
