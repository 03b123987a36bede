"""Compares Sinew with OpenSim and MuJoCo at seeded random poses, and prints a Markdown table.

SINEW names the command to test, and SINEW_MODELS a folder of published .osim files to add.
"""

import os
import sys
import tempfile
from pathlib import Path

import against_mujoco
import against_opensim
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
    against_mujoco.compare(Path(__file__).parents[1] / "models" / "features.xml", folder, results)
    for path in [*against_mujoco.myosuite_legacy(), *against_mujoco.myosuite(folder)]:
        against_mujoco.compare(path, folder, results)
    results.require([*against_opensim.BOUNDS, "body positions", "moment arms", "tendon lengths"])
    print()
    for path in published:
        against_opensim.show_jumps(path, folder)
if not published:
    print("No published OpenSim models were compared: set SINEW_MODELS to their folder.")
sys.exit(bool(results.failures))
