"""Runs the `sinew` command, and collects the rows of a comparison."""

import csv
import json
import os
import re
import subprocess
from dataclasses import dataclass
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


def write_motion(skeleton, names, rows, rate=1):
    """`rate` rows a second, in radians or metres."""
    motion = skeleton.with_suffix(".sto")
    lines = ["\t".join(map(repr, [index / rate, *map(float, row)])) for index, row in enumerate(rows)]
    motion.write_text("\n".join(["inDegrees=no", "endheader", "\t".join(["time", *names]), *lines]))
    return motion


def read_table(path):
    """The columns of a .sto, a .mot or a .csv file, by name."""
    lines = Path(path).read_text().split("endheader")[-1].strip().splitlines()
    header, *rows = csv.reader(lines) if path.suffix == ".csv" else map(str.split, lines)
    return dict(zip(header, np.array(rows, float).T, strict=True))


def lengths(skeleton, names, rows):
    """Each muscle's length at each row of coordinates."""
    motion, table = write_motion(skeleton, names, rows), skeleton.with_suffix(".csv")
    run("export", skeleton, motion, "--fps", 1, "-o", table)
    columns = read_table(table).items()
    return {name.removesuffix(".length"): column for name, column in columns if name.endswith(".length")}


@dataclass(frozen=True)
class Bound:
    """`part` of the gaps must be within `limit`, and all of them within `worst`, or else `limit`."""

    limit: float
    part: float = 1.0
    worst: float | None = None
    unit: str = "m"


class Results:
    def __init__(self):
        self.failures = 0
        self.compared = set()
        print("| Model | What | Samples | Within | Worst | |\n| --- | --- | --- | --- | --- | --- |")

    def add(self, model, what, gaps, bound):
        gaps = np.abs(np.ravel(gaps))
        if gaps.size:
            within = np.mean(gaps <= bound.limit)
            passes = within >= bound.part and gaps.max() <= (bound.worst or bound.limit)
            self.failures += not passes
            self.compared.add(what)
            figures = f"{gaps.size} | {within:.2%} in {bound.limit:g} {bound.unit} | {gaps.max():.1e}"
            print(f"| {model} | {what} | {figures} | {'ok' if passes else 'FAILED'} |", flush=True)

    def require(self, kinds):
        """A kind of comparison that found nothing to compare has shown nothing."""
        for what in set(kinds) - self.compared:
            self.failures += 1
            print(f"| | {what} | 0 | | | FAILED |")
