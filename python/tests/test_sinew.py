"""The package against closed forms, and against the command that SINEW names."""

import json
import multiprocessing
import os
import pickle
import re
import subprocess
import sys
import threading
from pathlib import Path

import matplotlib.image
import numpy as np
import pandas as pd
import pytest
import sinew

ROOT = Path(__file__).parents[2]
HUMANOID, WALK = ROOT / "skeletons/humanoid.toml", ROOT / "sequences/walk.toml"
ARM = """[[bone]]
name = "upper_arm"
start = [0, 0.30, 0]
end = [0, 0, 0]

[[bone]]
name = "forearm"
parent = "upper_arm"
end = [0, -0.26, 0]
joint = { name = "elbow", type = "hinge", axis = [-1, 0, 0], range = [0, 145] }
mass = 1e-3
center_of_mass = [0, 0, 0]

[[muscle]]
name = "biceps"
origin = { bone = "upper_arm", along = 0.1, offset = [0, 0, 0.03] }
tendon = { bone = "forearm", along = 0.2, offset = [0, 0, 0.01] }
max_contraction = 0.2
"""


def command(*arguments):
    return subprocess.run([os.environ["SINEW"], *map(str, arguments)], capture_output=True, check=True).stdout


def random_frames(model, count):
    least, most = np.clip(list(model.ranges.values()), -90, 90).T
    return np.random.default_rng(1).uniform(least, most, (count, len(least)))


def test_lengths_and_moment_arms_follow_the_law_of_cosines():
    model, angles = sinew.Model.from_toml(ARM), np.linspace(0, 145, 1000)[:, None]
    upper, lower = np.hypot(0.27, 0.03), np.hypot(0.052, 0.01)
    between = np.radians(180 - angles) - np.arctan2(0.03, 0.27) - np.arctan2(0.01, 0.052)
    lengths = np.sqrt(upper**2 + lower**2 - 2 * upper * lower * np.cos(between))
    np.testing.assert_allclose(model.lengths(angles), lengths, atol=1e-12)
    np.testing.assert_allclose(model.moment_arms(angles)[:, 0], upper * lower * np.sin(between) / lengths, atol=1e-12)
    np.testing.assert_allclose(model.lengths(angles[::-2]), lengths[::-2], atol=1e-12)
    assert model.lengths([90]).shape == (1,) and model.moment_arms(np.empty((0, 1))).shape == (0, 1, 1)

    pose = model.pose(contract={"biceps": 0.5})
    assert pose.lengths["biceps"] == pytest.approx(0.9 * lengths[0, 0])
    assert pose.coordinates["elbow"] == pytest.approx(57.242, abs=1e-3)
    assert model.pose(goals=pose.coordinates).contractions["biceps"] == pytest.approx(0.5, abs=1e-3)
    reached = model.pose(reach={("forearm", 1): [0, 0, 0.26]}).bones["forearm"][1]
    np.testing.assert_allclose(reached, [0, 0, 0.26], atol=1e-3)
    held = model.pose(coordinates={"elbow": 90}).loads(hold={("forearm", 1): 5})
    assert held["elbow.moment"] == pytest.approx(5 * 9.81 * 0.26)


def test_a_whole_body_matches_the_command(tmp_path):
    model = sinew.Model.load(HUMANOID)
    walk = model.sequence(WALK)
    expected = json.loads(command("pose", WALK, "--time", 0.3, "--json"))
    assert model.pose(sequence=walk, time=0.3).coordinates == pytest.approx(expected["coordinates"], abs=1e-12)
    q = [[expected["coordinates"][name] for name in model.coordinate_names]]
    muscles = [expected["muscles"][name] for name in model.muscle_names]
    arms = [[muscle["moment_arms"].get(name, 0) for name in model.coordinate_names] for muscle in muscles]
    np.testing.assert_allclose(model.lengths(q), [[muscle["length"] for muscle in muscles]], atol=1e-9)
    np.testing.assert_allclose(model.moment_arms(q), [arms], atol=1e-9)

    for name, table in [("export", walk.table()), ("loads", model.loads(walk))]:
        command(name, WALK, "-o", tmp_path / f"{name}.csv")
        pd.testing.assert_frame_equal(pd.DataFrame(table), pd.read_csv(tmp_path / f"{name}.csv"), atol=1e-6)
    model.export(tmp_path / "own.csv", walk)
    assert (tmp_path / "own.csv").read_bytes() == (tmp_path / "export.csv").read_bytes()


def test_a_limp_body_falls_freely():
    model = sinew.Model.load(HUMANOID)
    table = model.simulate(model.pose(coordinates={"pelvis.ty": 5}), mode="limp", duration=0.5, step=0.001).table
    np.testing.assert_allclose(table["pelvis.ty"], 5 - 0.5 * 9.81 * table["time"] ** 2, atol=0.01)
    assert model.simulate(duration=0.5, assist=0).fell_at is None


def test_bad_input_is_an_error_that_says_where(tmp_path):
    (tmp_path / "bad.toml").write_text(ARM.replace('parent = "upper_arm"', 'parent = "uper_arm"'))
    with pytest.raises(sinew.Error, match="did you mean `upper_arm`") as caught:
        sinew.Model.load(tmp_path / "bad.toml")
    copy = pickle.loads(pickle.dumps(caught.value))
    assert (Path(copy.file).name, copy.line) == ("bad.toml", 8)

    model, walk = sinew.Model.from_toml(ARM), sinew.Model.load(HUMANOID).sequence(WALK)
    for call, saying in [
        (lambda: model.lengths(np.zeros((3, 2))), "shape"),
        (lambda: model.moment_arms([[0], [np.nan]]), r"NaN or an infinity at \[1, 0\]"),
        (lambda: model.lengths([["a"]]), "numbers"),
        (lambda: model.pose(contract={"biceps": np.nan}), "from 0 to 1"),
        (lambda: model.pose(contract={"bicep": 1}), "did you mean"),
        (lambda: model.pose(sequence=walk), "another model"),
        (lambda: model.simulate(step=np.nan), "step"),
        (lambda: model.pose().loads(hold={"forearm": np.nan}), "mass"),
        (lambda: walk.table(fps=1e9), "limit"),
    ]:
        with pytest.raises(sinew.Error, match=saying):
            call()
    with pytest.warns(sinew.SinewWarning):
        model.pose(reach={"forearm": [5, 0, 0]})


def test_pickles_need_no_files(tmp_path):
    (tmp_path / "arm.toml").write_text(ARM)
    (tmp_path / "curl.toml").write_text("track = [{ muscle = 'biceps', keys = [[0, 0], [1, 0.5]] }]")
    model = sinew.Model.load(tmp_path / "arm.toml")
    pickled = pickle.dumps(model.pose(sequence=model.sequence(tmp_path / "curl.toml"), time=1))
    for path in tmp_path.iterdir():
        path.unlink()
    assert pickle.loads(pickled).coordinates["elbow"] == pytest.approx(57.242, abs=1e-3)


@pytest.mark.skipif(sys.platform != "linux", reason="needs fork")
def test_batches_work_after_a_fork():
    model = sinew.Model.load(HUMANOID)
    frames = random_frames(model, 1000)
    in_parent = model.lengths(frames)
    with multiprocessing.get_context("fork").Pool(2) as pool:
        halves = pool.map_async(model.lengths, np.split(frames, 2)).get(timeout=90)
    np.testing.assert_array_equal(np.concatenate(halves), in_parent)


def test_python_runs_on_during_a_batch():
    model = sinew.Model.load(HUMANOID)
    frames, results = random_frames(model, 2000), np.zeros((2000, len(model.muscle_names)))
    batch = threading.Thread(target=model._native.measure, args=(frames, results, False))
    batch.start()
    # With the GIL held, this thread could see the results only before or after.
    filled = set()
    while batch.is_alive():
        filled.add(np.count_nonzero(results[::40, 0]))
    assert filled - {0, 50}


def test_a_picture_shows_a_red_muscle_on_a_clear_background(tmp_path):
    sinew.Model.from_toml(ARM).pose(contract={"biceps": 1}).picture(yaw=90, size=(200, 100)).save(tmp_path / "arm.png")
    red, green, _, alpha = matplotlib.image.imread(tmp_path / "arm.png").T
    assert red.shape == (200, 100) and alpha[0, 0] == 0 and np.count_nonzero((red > 0.4) & (green < 0.15)) > 200


@pytest.mark.skipif("SINEW_TRIAL" not in os.environ, reason="SINEW_TRIAL names the folder of a walking trial")
def test_the_example_plots_a_trial(tmp_path):
    files = [min(Path(os.environ["SINEW_TRIAL"]).glob(pattern)) for pattern in ["*.osim", "*_ik.mot", "*grf.xml"]]
    example = [sys.executable, ROOT / "python/examples/muscle_forces.py", *files, tmp_path / "plot.png"]
    printed = subprocess.run(example, capture_output=True, check=True, text=True).stdout
    command("loads", *files[:2], "--forces", files[2], "--filter", 6, "-o", tmp_path / "loads.csv")
    name, peak = printed.split()[:2]
    assert float(peak) == round(pd.read_csv(tmp_path / "loads.csv")[f"{name}.force"].max())
    assert matplotlib.image.imread(tmp_path / "plot.png").std() > 0


def test_the_manuals_examples_run(tmp_path):
    for shipped in ("skeletons", "sequences"):
        (tmp_path / shipped).symlink_to(ROOT / shipped)
    blocks = re.findall(r"```python\n(.*?)```", (ROOT / "docs/python.md").read_text(), re.DOTALL)
    subprocess.run([sys.executable, "-c", "\n".join(blocks)], cwd=tmp_path, check=True)
    assert (tmp_path / "curl.glb").exists()
