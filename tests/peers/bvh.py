"""Reads a BVH file into the positions of its joints, with no help from Sinew."""

import numpy as np
from scipy.spatial.transform import Rotation


def positions(path):
    """Returns the frame time, and by name each joint's position in every frame."""
    hierarchy, motion = path.read_text().split("MOTION")
    _, frame_time, *rows = motion.strip().splitlines()
    columns = iter(np.loadtxt(rows, ndmin=2).T)
    words, stack, found = iter(hierarchy.split()), [(np.zeros(3), Rotation.identity(len(rows)))], {}
    for word in words:
        if word in ("ROOT", "JOINT", "End"):
            name = next(words)
        elif word == "OFFSET":
            offset = np.tile([float(next(words)) for _ in range(3)], (len(rows), 1))
            stack.append(stack[-1])
        elif word == "CHANNELS":
            place, turn = stack[-2]
            own = Rotation.identity(len(rows))
            for channel in [next(words) for _ in range(int(next(words)))]:
                if channel.endswith("position"):
                    offset[:, "XYZ".index(channel[0])] = next(columns)
                else:
                    own = own * Rotation.from_euler(channel[0], next(columns)[:, None], degrees=True)
            found[name] = place + turn.apply(offset)
            stack[-1] = (found[name], turn * own)
        elif word == "}":
            stack.pop()
    return float(frame_time.split(":")[1]), found
