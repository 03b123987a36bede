"""Compares `sinew loads` with OpenSim's inverse dynamics and static optimisation, and with force plates."""

import os
import re
import time
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import opensim as osim
import sinew_command as sinew
from against_opensim import UPRIGHT
from sinew_command import Bound, read_table

CUTOFF = 6
MOMENTS, ACTIVATIONS = Bound(1, unit="N m"), Bound(0.003, unit="RMS")
# Along OpenSim's axes: forwards, up and sideways.
ESTIMATES = {
    f"ground with no plates, {way}": Bound(limit, unit="body weights RMS")
    for way, limit in [("forwards", 0.04), ("up", 0.08), ("sideways", 0.03)]
}
KINDS = ["joint moments", "activations"]


@dataclass(frozen=True)
class Trial:
    name: str
    model: Path
    motion: Path
    forces: Path | None = None


@contextmanager
def quietly():
    """OpenSim's tools print a summary of the model, whatever the level of its log."""
    kept = os.dup(1)
    with open(os.devnull, "w") as nowhere:
        os.dup2(nowhere.fileno(), 1)
        try:
            yield
        finally:
            os.dup2(kept, 1)
            os.close(kept)


def write_table(path, columns):
    rows = ["\t".join(map(repr, map(float, row))) for row in zip(*columns.values(), strict=True)]
    header = [path.stem, "version=1", f"nRows={len(rows)}", f"nColumns={len(columns)}", "inDegrees=yes", "endheader"]
    path.write_text("\n".join([*header, "\t".join(columns), *rows, ""]))
    return path


def their_moments(trial, folder):
    tool, times = osim.InverseDynamicsTool(), read_table(trial.motion)["time"]
    tool.setModelFileName(str(trial.model))
    tool.setCoordinatesFileName(str(trial.motion))
    tool.setLowpassCutoffFrequency(CUTOFF)
    tool.setExcludedForces(osim.ArrayStr("Muscles", 1))
    if trial.forces:
        tool.setExternalLoadsFileName(str(trial.forces))
    tool.setStartTime(times[0])
    tool.setEndTime(times[-1])
    tool.setResultsDir(str(folder))
    tool.setOutputGenForceFileName("moments.sto")
    with quietly():
        assert tool.run()
    return {re.sub("_(moment|force)$", "", name): own for name, own in read_table(folder / "moments.sto").items()}


def with_reserves(trial, folder):
    model = osim.Model(str(trial.model))
    state = model.initSystem()
    free = [own for own in model.getCoordinateSet() if not own.isConstrained(state)]
    for coordinate in free:
        reserve = osim.CoordinateActuator(coordinate.getName())
        reserve.setName(f"{coordinate.getName()}_reserve")
        reserve.setOptimalForce(1000 if coordinate.getName().startswith("pelvis") else 1)
        reserve.setMinControl(-np.inf)
        reserve.setMaxControl(np.inf)
        model.addForce(reserve)
    model.printToXML(str(folder / "with_reserves.osim"))
    return folder / "with_reserves.osim"


def their_activations(trial, folder):
    """Also returns the seconds that a frame took."""
    tool, times = osim.AnalyzeTool(), read_table(trial.motion)["time"]
    tool.setName("peer")
    tool.setModelFilename(str(with_reserves(trial, folder)))
    tool.setCoordinatesFileName(str(trial.motion))
    tool.setLowpassCutoffFrequency(CUTOFF)
    if trial.forces:
        tool.setExternalLoadsFileName(str(trial.forces))
    optimisation = osim.StaticOptimization()
    optimisation.setStartTime(times[0])
    optimisation.setEndTime(times[-1])
    tool.setInitialTime(times[0])
    tool.setFinalTime(times[-1])
    tool.getAnalysisSet().cloneAndAppend(optimisation)
    tool.setResultsDir(str(folder))
    tool.printToXML(str(folder / "setup.xml"))
    tool, start = osim.AnalyzeTool(str(folder / "setup.xml")), time.perf_counter()
    with quietly():
        assert tool.run()
    seconds = time.perf_counter() - start
    activations = read_table(folder / "peer_StaticOptimization_activation.sto")
    return activations, seconds / len(activations["time"])


def our_loads(trial, folder):
    forces = ["--forces", trial.forces] if trial.forces else []
    table = folder / "loads.csv"
    sinew.run("loads", trial.model, trial.motion, *forces, "--filter", CUTOFF, "--reserve", 1, "-o", table)
    return read_table(table)


def gaps(ours, theirs, ending):
    """For each column that both have."""
    assert np.allclose(ours["time"], theirs["time"], rtol=0, atol=1e-4)
    return [ours[name + ending] - own for name, own in theirs.items() if name + ending in ours]


def rms(values):
    return np.sqrt(np.mean(np.square(values)))


def cost(table, of_muscles, of_reserves):
    """At each frame, the sum of squares that static optimisation makes least. The root's part is the same for both."""
    columns = {name: own for name, own in table.items() if not name.startswith(("time", "pelvis"))}
    return sum(own**2 for name, own in columns.items() if name.endswith((of_muscles, of_reserves)))


def compare(trial, folder, results):
    ours = our_loads(trial, folder)
    results.add(trial.name, "joint moments", gaps(ours, their_moments(trial, folder), ".moment"), MOMENTS)
    activations, _ = their_activations(trial, folder)
    # OpenSim's optimiser now and then gives up on a frame. Its own cost then shows that it is far from the optimum.
    has_converged = cost(activations, "", "_reserve") < 1.1 * cost(ours, ".activation", ".reserve") + 0.1
    assert np.sum(~has_converged) <= 1
    errors = np.array(gaps(ours, activations, ".activation"))[:, has_converged]
    results.add(trial.name, "activations", rms(errors), ACTIVATIONS)


def compare_ground(trial, folder, results):
    estimated, plates = our_loads(replace(trial, forces=None), folder), read_table(trial.forces.with_suffix(".mot"))
    model = osim.Model(str(trial.model))
    weight, errors = model.getTotalMass(model.initSystem()) * -model.getGravity()[1], []
    for foot, column in [("calcn_r", "ground_force_v"), ("calcn_l", "1_ground_force_v")]:
        measured = [np.interp(estimated["time"], plates["time"], plates[column + axis]) for axis in "xyz"]
        errors.append(UPRIGHT.T @ [estimated[f"ground.{foot}.{axis}"] for axis in "xyz"] - measured)
    for (what, bound), own in zip(ESTIMATES.items(), np.hstack(errors), strict=True):
        results.add(trial.name, what, rms(own) / weight, bound)


def walking_trial():
    folder = Path(os.environ["SINEW_TRIAL"]).resolve()
    names = ["subject01_simbody.osim", "subject01_walk1_ik.mot", "subject01_walk1_grf.xml"]
    return Trial("the walking trial", *(folder / name for name in names))


def at_running_speed(trial, folder, speed=1.7):
    """The same strides at a runner's cadence, with larger forces. Many muscles then reach their limits."""
    motion, plates = read_table(trial.motion), read_table(trial.forces.with_suffix(".mot"))
    motion["time"] = motion["time"] / speed
    plates = {name: own * (1.8 if re.search("force_v|torque", name) else 1) for name, own in plates.items()}
    plates["time"] = plates["time"] / speed
    table = write_table(folder / "fast_plates.mot", plates)
    forces = table.with_suffix(".xml")
    forces.write_text(trial.forces.read_text().replace(trial.forces.with_suffix(".mot").name, table.name))
    return Trial("that trial at a running pace", trial.model, write_table(folder / "fast.mot", motion), forces)


def on_another_model(trial, model, folder):
    """Of the motion, the coordinates that the model has. OpenSim's time grows with the frames, so half are cut."""
    peer = osim.Model(str(model))
    names = {"time", *(own.getName() for own in peer.getCoordinateSet() if not own.getDefaultLocked())}
    motion = {name: own[:37] for name, own in read_table(trial.motion).items() if name in names}
    return Trial(model.stem, model, write_table(folder / f"{model.stem}.mot", motion), trial.forces)


def with_de_grootes_muscles(model, folder):
    peer, path = osim.Model(str(model)), folder / f"{model.stem}_de_groote.osim"
    peer.finalizeConnections()
    osim.DeGrooteFregly2016Muscle.replaceMuscles(peer)
    for muscle in peer.updMuscles():
        # With an elastic tendon, OpenSim's tool fails before it starts.
        muscle.set_ignore_tendon_compliance(True)
    peer.printToXML(str(path))
    return path


def compare_all(folder, results):
    """Returns the kinds of comparison that there were files for."""
    models = Path(os.environ["SINEW_MODELS"]).resolve() if os.environ.get("SINEW_MODELS") else None
    trials = [Trial("arm26", models / "arm26.osim", models / "arm26_flexion.mot")] if models else []
    if os.environ.get("SINEW_TRIAL"):
        walk = walking_trial()
        trials += [walk, at_running_speed(walk, folder)]
        if models:
            others = [models / f"{name}.osim" for name in ["gait10dof18musc", "gait2392", "gait2392_v30000"]]
            others.append(with_de_grootes_muscles(others[0], folder))
            trials += [on_another_model(walk, model, folder) for model in others]
        compare_ground(walk, folder, results)
    for trial in trials:
        compare(trial, folder, results)
    return KINDS if trials else []
