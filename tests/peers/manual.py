"""Runs the `sinew` commands in the manual's shell blocks, each page in a folder of its own.

SINEW names the command. Pictures are drawn small, and `view` is run as `render`. A command on a user's own file runs on
public data in its place, and is listed as skipped where its variable does not name that data.
"""

import os
import re
import shlex
import subprocess
import tempfile
from pathlib import Path

ROOT = Path(__file__).parents[2]
STAND_INS = {
    "subject.osim": ("SINEW_TRIAL", "*.osim"),
    "walk.mot": ("SINEW_TRIAL", "*_ik.mot"),
    "plates.xml": ("SINEW_TRIAL", "*grf.xml"),
    "gait2392.osim": ("SINEW_MODELS", "**/gait2392*.osim"),
    "gait2392_walk.mot": ("SINEW_MODELS", "**/gait2392*.mot"),
    "hero.glb": ("SINEW_CHARACTERS", "rigged_figure.glb"),
    "jump.bvh": ("SINEW_MOCAP", "cmu_walk.bvh"),
    "Geometry": ("SINEW_MODELS", "**/Geometry"),
}


def stand_in(word):
    if word not in STAND_INS:
        return word
    variable, pattern = STAND_INS[word]
    return str(min(Path(os.environ[variable]).glob(pattern))) if variable in os.environ else None


def prepare(folder, page, text):
    """Makes the files that the page has its reader make."""
    for shipped in ("skeletons", "sequences"):
        (folder / shipped).symlink_to(ROOT / shipped)
    blocks = re.findall(r"```toml\n(.*?)```", text, re.DOTALL)
    is_skeleton = re.compile(r"\[\[(bone|muscle)\]\]").search
    files = {
        "README.md": {"arm.toml": blocks[:1]},
        "tutorial.md": {
            "my_arm.toml": [block for block in blocks if is_skeleton(block)],
            "my_wave.toml": [block for block in blocks if not is_skeleton(block)],
        },
        "loads.md": {"emg.csv": ["time,soleus_r\n0,0\n3,1"]},
    }
    for name, parts in files.get(page.name, {}).items():
        (folder / name).write_text("\n".join(parts))


def main():
    count = 0
    for page in [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]:
        text = page.read_text()
        lines = re.findall(r"`(sinew new \w+ --from [a-z]+)`", text)
        lines += re.findall(r"^ *(sinew .*)", "".join(re.findall(r"```sh\n(.*?)```", text, re.DOTALL)), re.MULTILINE)
        with tempfile.TemporaryDirectory() as folder:
            prepare(Path(folder), page, text)
            for line in dict.fromkeys(lines):
                words = [stand_in(word) for word in shlex.split(line.split(" # ")[0])[1:]]
                if None in words:
                    print(f"Skipped in {page.name}: {line}")
                    continue
                if words[0] == "view":
                    words = ["render", *words[1:], "-o", "view.png"]
                if words[0] == "render":
                    words += ["--size", "64x48", "--fps", "1"]
                ran = subprocess.run(
                    [os.environ["SINEW"], *words], cwd=folder, capture_output=True, text=True, check=False
                )
                assert ran.returncode == 0, f"{page.name}: {line}\n{ran.stderr}"
                count += 1
    assert count > 20
    print(f"{count} commands of the manual ran.")


if __name__ == "__main__":
    main()
