"""Finds the shortest path over an ellipsoid or through a torus by tightening a string of beads."""

import numpy as np
import opensim as osim
import sinew_command as sinew
from against_opensim import Peer, kind_of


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


def around(surface, ends):
    """The shortest of the strings that start on the surface's side, or on any side if it has none."""
    if torus := osim.WrapTorus.safeDownCast(surface):
        radii = (torus.getPropertyByName(f"{key}_radius") for key in ["outer", "inner"])
        return tighten(ends, np.array([1e-4, 0, 0]), out_of_torus(*map(osim.PropertyHelper.getValueDouble, radii)))
    radii, side = osim.WrapEllipsoid.safeDownCast(surface).get_dimensions().to_numpy(), surface.get_quadrant()
    # The ellipsoid shrinks to let in an end that is inside it.
    sizes = np.minimum(np.linalg.norm(ends / radii, axis=-1).min(axis=1), 1)
    ends = ends / sizes[:, None, None]
    if side == "all":
        sides = [(np.cos(angle), 0, np.sin(angle)) for angle in np.arange(4) * np.pi / 2 + 0.3]
    else:
        sides = [np.eye(3)["xyz".index(side[-1])] * (-1 if side[0] == "-" else 1)]
    return sizes * np.min([tighten(ends, 2 * radii * side, out_of_ellipsoid(radii)) for side in sides], axis=0)


def compare(path, folder, results):
    """Each muscle whose only wrap is an ellipsoid or a torus. The wrap takes the first span of its range."""
    peer = Peer(path)
    poses = peer.random_poses()
    for muscle in peer.muscles:
        route = muscle.getGeometryPath()
        if route.getWrapSet().getSize() != 1 or not kind_of(muscle).startswith("ellipsoid"):
            continue
        wrap, points = route.getWrapSet().get(0), []
        surface, span = wrap.getWrapObject(), max(wrap.getStartPoint() - 1, 0)
        for values in poses:
            peer.lengths(values)
            frame = surface.getFrame().getTransformInGround(peer.state).compose(surface.getTransform())
            places = [point.getLocationInGround(peer.state) for point in route.getPathPointSet()]
            points.append([frame.shiftBaseStationToFrame(place).to_numpy() for place in places])
        spans = np.linalg.norm(np.diff(points, axis=1), axis=-1)
        spans[:, span] = around(surface, np.array(points)[:, span : span + 2])
        ours = sinew.lengths(sinew.convert(path, folder), [own.getName() for own in peer.free], poses)
        gaps = ours[muscle.getName()] - spans.sum(axis=1)
        results.add(path.stem, f"`{muscle.getName()}` against a numerical shortest path", gaps, sinew.Bound(1e-4))
