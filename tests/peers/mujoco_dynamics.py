"""Compares `--dynamics` with MuJoCo's own steps: passive accelerations, and a swing that muscles drive."""

import mujoco
import numpy as np
import sinew_command as sinew
from sinew_command import Bound

KINDS = ["passive accelerations against MuJoCo", "a driven swing against MuJoCo"]
ACCELERATIONS, SWING = Bound(1e-5, unit="rad/s² or m/s²"), Bound(0.5, unit="°")
STARTS = [[0.5, -0.3, 0.7, 0.02], [-0.4, 0.2, -0.6, -0.05], [0, 0, 0, 0]]
EXCITATIONS = [[0.6, 0.1], [0.2, 0.9], [1, 0]]


def theirs(model, start, excitations, steps):
    """The coordinates at the start and after each step."""
    data = mujoco.MjData(model)
    data.qpos, data.ctrl = start, excitations
    rows = [data.qpos.copy()]
    for _ in range(steps):
        mujoco.mj_step(model, data)
        rows.append(data.qpos.copy())
    return np.array(rows)


def ours(model, path, folder, start, excitations, *flags):
    names = [model.joint(joint).name for joint in range(model.njnt)]
    units = np.where(model.jnt_type == int(mujoco.mjtJoint.mjJNT_HINGE), np.degrees(1), 1)
    flags += tuple(f"--coordinate={name}={float(value)!r}" for name, value in zip(names, start * units, strict=True))
    flags += tuple(f"--contract={model.actuator(index).name}={level}" for index, level in enumerate(excitations))
    sinew.run("export", path, "-o", folder / "swing.csv", *flags)
    table = sinew.read_table(folder / "swing.csv")
    return np.array([table[name] for name in names]).T / units


def compare(path, folder, results):
    model = mujoco.MjModel.from_xml_path(str(path))
    gaps, swings = [], []
    for start, excitations in zip(STARTS, EXCITATIONS, strict=True):
        # With one step for both, second differences are each program's own accelerations, at every speed on the way.
        model.opt.timestep = step = 0.005
        flags = ["--dynamics=limp", f"--step={step}", "--duration=0.3", "--fps=200"]
        rows = [ours(model, path, folder, start, [], *flags), theirs(model, start, [0, 0], 60)]
        gaps.append(np.diff(rows[0] - rows[1], 2, axis=0) / step**2)

        model.opt.timestep = step = 0.002
        flags = ["--dynamics=driven", f"--step={step}", "--duration=1", "--fps=25"]
        swings.append(
            ours(model, path, folder, start, excitations, *flags) - theirs(model, start, excitations, 500)[::20]
        )
    results.add(path.stem, KINDS[0], gaps, ACCELERATIONS)
    results.add(path.stem, KINDS[1], np.degrees(swings), SWING)
