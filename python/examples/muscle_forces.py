"""From a gait laboratory's files to a plot of muscle forces. It needs pandas and matplotlib.

Usage: python muscle_forces.py SUBJECT.osim MOTION.mot EXTERNAL_LOADS.xml PLOT.png
"""

import sys

import matplotlib.pyplot as plt
import pandas as pd
import sinew

# Hertz. This suits walking.
CUTOFF = 6
SHOWN_MUSCLES = 6


def main(model_file: str, motion_file: str, forces_file: str, plot_file: str) -> None:
    model = sinew.Model.load(model_file)
    walk = model.sequence(motion_file)
    loads = pd.DataFrame(model.loads(walk, forces=forces_file, filter=CUTOFF)).set_index("time")

    forces = pd.DataFrame({name: loads[f"{name}.force"] for name in model.muscle_names})
    peaks = forces.max().nlargest(SHOWN_MUSCLES)
    print(peaks.round().to_string())

    forces[peaks.index].plot(xlabel="Time, s", ylabel="Force, N", title=f"The strongest pulls in {walk.name}")
    plt.savefig(plot_file, dpi=150, bbox_inches="tight")


if __name__ == "__main__":
    if len(sys.argv) != 5:
        sys.exit(__doc__)
    main(*sys.argv[1:])
