"""Compares Sinew with OpenSim and MuJoCo, and prints a Markdown table.

SINEW names the command to test, SINEW_MODELS a folder of published .osim files to add, and SINEW_TRIAL the folder
of the walking trial that docs/loads.md names.
"""

import os
import sys
import tempfile
from pathlib import Path

import against_mujoco
import against_opensim
import mujoco_dynamics
import mujoco_loads
import opensim_loads
import opensim_models
import opensim_wraps
import shortest_path
from sinew_command import Results

with tempfile.TemporaryDirectory() as name:
    folder, results = Path(name), Results()
    published = sorted(Path(os.environ["SINEW_MODELS"]).glob("*.osim")) if os.environ.get("SINEW_MODELS") else []
    curved = opensim_models.curved_models(folder)
    for path in [*published, *opensim_models.plain_models(folder), *curved]:
        against_opensim.compare(path, folder, results)
    opensim_wraps.compare(folder, results)
    for path in [*published, *curved]:
        shortest_path.compare(path, folder, results)
    fixed = [Path(__file__).parents[1] / "models" / "features.xml", *against_mujoco.myosuite_legacy()]
    fixed += against_mujoco.myosuite(folder, ["myohand_r", "myoarm_r"])
    for path in [*fixed, *against_mujoco.myosuite(folder, ["myolegs", "myofullbody"])]:
        against_mujoco.compare(path, folder, results)
    for path in fixed:
        mujoco_loads.compare(path, folder, results)
    mujoco_dynamics.compare(Path(__file__).parents[1] / "models" / "swing.xml", folder, results)
    of_loads = [*mujoco_loads.KINDS, *mujoco_dynamics.KINDS, *opensim_loads.compare_all(folder, results)]
    results.require([*against_opensim.BOUNDS, "body positions", "moment arms", "tendon lengths", *of_loads])
    print()
    for path in published:
        against_opensim.show_jumps(path, folder)
if not published:
    print("No published OpenSim models were compared: set SINEW_MODELS to their folder.")
if not os.environ.get("SINEW_TRIAL"):
    print("No trial with force plates was compared: set SINEW_TRIAL to its folder.")
sys.exit(bool(results.failures))
