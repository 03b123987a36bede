"""Measures how time and memory grow with the rig, on 1, 10 and 100 humanoids in a row.

Usage: python3 benches/scale.py target/release/sinew
"""

import json
import os
import subprocess
import sys
import tempfile
import time
import tomllib
from pathlib import Path
from typing import Any

NAMING = {
    "name",
    "parent",
    "bone",
    "coordinate",
    "wrap",
    "muscles",
    "moves",
    "origin",
    "tendon",
    "via",
    "from",
    "weights",
    "insertion",
}
PLACING = {"start", "end", "at", "pivot", "center_of_mass"}
SPACING = 2.0


def copied(value: Any, key: str, copy: int) -> str:
    """A value as inline TOML, with its names and places made those of this copy."""
    if isinstance(value, dict):
        prefix = f"c{copy}_" if key in ("moves", "weights") else ""
        kept = {name: own for name, own in value.items() if name not in ("key", "mirror_key")}
        return "{" + ", ".join(f'"{prefix}{name}" = {copied(own, name, copy)}' for name, own in kept.items()) + "}"
    if key in PLACING and isinstance(value, list):
        return json.dumps([value[0], value[1], value[2] + SPACING * copy])
    if isinstance(value, list):
        return "[" + ", ".join(copied(own, key, copy) for own in value) + "]"
    return json.dumps(f"c{copy}_{value}" if key in NAMING and isinstance(value, str) else value)


def measured(*arguments: str | Path) -> str:
    start = time.perf_counter()
    process = subprocess.Popen([sys.argv[1], *arguments], stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit(f"sinew {arguments[0]} failed")
    return f"{time.perf_counter() - start:.2f} s, {usage.ru_maxrss // 1024} MB"


def main() -> None:
    rig = tomllib.loads((Path(__file__).parents[1] / "skeletons" / "humanoid.toml").read_text())
    print("| Humanoids | `load_ms` | `pose_us` | `check` | 2 s as `.glb` |\n| --- | --- | --- | --- | --- |")
    with tempfile.TemporaryDirectory() as folder:
        skeleton, sequence = Path(folder, "rig.toml"), Path(folder, "curl.toml")
        for count in (1, 10, 100):
            with skeleton.open("w") as text:
                for kind in (kind for kind in rig if isinstance(rig[kind], list)):
                    print(
                        f"{kind} = [",
                        *(copied(own, kind, copy) + "," for copy in range(count) for own in rig[kind]),
                        "]",
                        sep="\n",
                        file=text,
                    )
            muscles = json.dumps([f"c{copy}_brachialis_l" for copy in range(count)])
            sequence.write_text(f"[[track]]\nmuscle = {muscles}\nkeys = [[0, 0], [2, 1]]")
            times = json.loads(subprocess.check_output([sys.argv[1], "bench", skeleton, "--json"]))
            check, export = (
                measured("check", skeleton),
                measured("export", skeleton, sequence, "-o", Path(folder, "rig.glb")),
            )
            print(f"| {count} | {times['load_ms']:.1f} | {times['pose_us']:.1f} | {check} | {export} |")


main()
