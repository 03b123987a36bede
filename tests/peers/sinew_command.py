"""Runs the `sinew` command, and collects the rows of a comparison."""

import csv
import json
import os
import re
import subprocess
from pathlib import Path

import numpy as np

POSES = 200


def run(*arguments):
    command = [os.environ.get("SINEW", "sinew"), *map(str, arguments)]
    done = subprocess.run(command, check=False, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return done.stdout


def convert(model, folder):
    """The converted file, without its meshes, which only slow these runs down."""
    skeleton = Path(folder) / f"{Path(model).stem}.toml"
    run("import", model, "-o", skeleton)
    skeleton.write_text(re.sub(r"^mesh = \[(\{.*|\n(    .*\n)*\])\n", "", skeleton.read_text(), flags=re.MULTILINE))
    return skeleton


def pose(skeleton, values):
    """`values` are in degrees or metres, by name."""
    flags = [f"--coordinate={name}={value!r}" for name, value in values.items()]
    return json.loads(run("pose", skeleton, "--json", *flags))


def write_motion(skeleton, names, rows):
    """One row a second, in radians or metres."""
    motion = skeleton.with_suffix(".sto")
    lines = ["\t".join(map(repr, [time, *map(float, row)])) for time, row in enumerate(rows)]
    motion.write_text("\n".join(["inDegrees=no", "endheader", "\t".join(["time", *names]), *lines]))
    return motion


def lengths(skeleton, names, rows):
    """Each muscle's length at each row of coordinates."""
    motion, table = write_motion(skeleton, names, rows), skeleton.with_suffix(".csv")
    run("export", skeleton, motion, "--fps", 1, "-o", table)
    header, *cells = csv.reader(table.open())
    columns = zip(header, np.array(cells, float).T, strict=True)
    return {name.removesuffix(".length"): column for name, column in columns if name.endswith(".length")}


class Results:
    def __init__(self):
        self.failures = 0
        print("| Model | What | Samples | Within | Worst (m) | |\n| --- | --- | --- | --- | --- | --- |")

    def add(self, model, what, gaps, limit, needed=1.0):
        """`needed` is the part of the gaps that must be within the limit; 0 only reports them."""
        gaps = np.abs(np.ravel(gaps))
        if gaps.size:
            within = np.mean(gaps <= limit)
            self.failures += within < needed
            verdict = "reported" if needed == 0 else "ok" if within >= needed else "FAILED"
            print(
                f"| {model} | {what} | {gaps.size} | {within:.2%} in {limit:g} m | {gaps.max():.1e} | {verdict} |",
                flush=True,
            )
