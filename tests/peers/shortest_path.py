"""Finds the shortest path over an ellipsoid or through a torus by tightening a string of beads."""

import numpy as np
import opensim as osim
import sinew_command as sinew
from against_opensim import Peer


def out_of_ellipsoid(radii):
    def push(beads):
        size = np.linalg.norm(beads / radii, axis=-1, keepdims=True)
        slope = beads / radii**2 / size
        return beads + slope * np.maximum(1 - size, 0) / np.sum(slope**2, axis=-1, keepdims=True)

    return push


def out_of_torus(ring, tube):
    def push(beads):
        flat = beads * [1, 1, 0]
        away = beads - ring * flat / np.linalg.norm(flat, axis=-1, keepdims=True)
        return beads + away * np.maximum(tube / np.linalg.norm(away, axis=-1, keepdims=True) - 1, 0)

    return push


def tighten(ends, middle, push):
    """The lengths of strings that start out through `middle`. `ends` has a pair of points for each."""
    beads = np.stack([ends[:, 0], np.broadcast_to(middle, ends[:, 0].shape), ends[:, 1]], axis=1)
    while beads.shape[1] < 200:
        halves = (beads[:, 1:] + beads[:, :-1]) / 2
        beads = np.insert(beads, range(1, beads.shape[1]), halves, axis=1)
        before, count = beads, beads.shape[1]
        for _ in range(min(12 * count, 500) if count > 60 else 0):
            ahead = beads + (beads - before) * (1 - 4 / count)
            ahead[:, 1:-1] = push(ahead[:, 1:-1] / 2 + (ahead[:, 2:] + ahead[:, :-2]) / 4)
            before, beads = beads, ahead
    return np.linalg.norm(np.diff(beads, axis=1), axis=-1).sum(axis=1)


def compare(path, folder, results):
    """The model has one muscle of two points, and one surface on the ground."""
    peer = Peer(path)
    poses, route = peer.random_poses(), peer.muscles[0].getGeometryPath()
    surface, ends = route.getWrapSet().get(0).getWrapObject(), []
    for values in poses:
        peer.lengths(values)
        points = [point.getLocationInGround(peer.state) for point in route.getPathPointSet()]
        ends.append([surface.getTransform().shiftBaseStationToFrame(point).to_numpy() for point in points])
    ends = np.array(ends)
    if ellipsoid := osim.WrapEllipsoid.safeDownCast(surface):
        radii = ellipsoid.get_dimensions().to_numpy()
        starts = [2 * radii * (np.cos(angle), 0, np.sin(angle)) for angle in np.arange(4) * np.pi / 2 + 0.3]
        shortest = np.min([tighten(ends, start, out_of_ellipsoid(radii)) for start in starts], axis=0)
    else:
        ring, tube = (osim.PropertyHelper.getValueDouble(surface.getPropertyByName(f"{key}_radius")) for key in ["outer", "inner"])
        shortest = tighten(ends, np.array([1e-4, 0, 0]), out_of_torus(ring, tube))
    ours = sinew.lengths(sinew.convert(path, folder), [own.getName() for own in peer.free], poses)
    results.add(path.stem, "against a numerical shortest path", ours[peer.muscles[0].getName()] - shortest, 1e-4)
