"""Compares Sinew with OpenSim on one model."""

from collections import defaultdict

import numpy as np
import opensim as osim
import sinew_command as sinew
from sinew_command import Bound

osim.Logger.removeFileSink()
osim.Logger.setLevelString("error")

STEP = 1e-6
# From OpenSim's axes to Sinew's.
UPRIGHT = np.array([[0, 0, -1], [0, 1, 0], [1, 0, 0]])
# For each kind of path.
BOUNDS = {
    "unwrapped lengths": Bound(1e-6),
    "one cylinder or sphere": Bound(5e-4),
    "several cylinders": Bound(2e-3),
    # OpenSim reports arcs that are shorter than their own chords here, so the next bound is the one that is tight.
    "skewed cylinders: gap to OpenSim": Bound(2e-3, part=0.45, worst=9e-3),
    "skewed cylinders: along OpenSim's points": Bound(2e-3),
    "ellipsoid or torus: gap to OpenSim": Bound(5e-4),
}
# OpenSim's path over an ellipsoid is not the shortest. shortest_path.py holds Sinew's to that.
KNOWN_TO_DIFFER = {
    ("arm26", "BIClong"): Bound(2e-3, part=0.95, worst=4e-3),
    ("arm26", "TRIlong"): Bound(2e-3, part=0.65, worst=8e-3),
}


class Peer:
    def __init__(self, path):
        self.model = osim.Model(str(path))
        self.state = self.model.initSystem()
        self.coordinates = self.model.getCoordinateSet()
        couplers = map(osim.CoordinateCouplerConstraint.safeDownCast, self.model.getConstraintSet())
        self.couplers = [coupler for coupler in couplers if coupler]
        followers = {coupler.getDependentCoordinateName() for coupler in self.couplers}
        self.free = [own for own in self.coordinates if own.getName() not in followers and not own.get_locked()]
        self.muscles = list(self.model.getMuscles())

    def random_poses(self, count=sinew.POSES):
        ranges = np.array([[own.getRangeMin(), own.getRangeMax()] for own in self.free]).T
        return np.random.default_rng(1).uniform(*ranges, (count, len(self.free)))

    def lengths(self, values):
        for coordinate, value in zip(self.free, values, strict=True):
            coordinate.setValue(self.state, float(value), False)
        # Setting a coordinate leaves those that follow it stale.
        for coupler in self.couplers:
            leader = self.coordinates.get(coupler.getIndependentCoordinateNames().get(0)).getValue(self.state)
            scale = osim.PropertyHelper.getValueDouble(coupler.getPropertyByName("scale_factor"))
            value = scale * coupler.getFunction().calcValue(osim.Vector(1, leader))
            self.coordinates.get(coupler.getDependentCoordinateName()).setValue(self.state, value, False)
        self.model.realizePosition(self.state)
        return np.array([muscle.getGeometryPath().getLength(self.state) for muscle in self.muscles])

    def in_file_units(self, values):
        is_length = [own.getMotionType() == osim.Coordinate.Translational for own in self.free]
        scaled = np.where(is_length, values, np.degrees(values))
        return {own.getName(): float(value) for own, value in zip(self.free, scaled, strict=True)}


def drawn_length(muscle, state):
    """Along OpenSim's own points. Over skewed cylinders, the arcs that it reports are shorter than their chords."""
    route = muscle.getGeometryPath().getCurrentPath(state)
    points = [route.get(index) for index in range(route.getSize())]
    chords = np.linalg.norm(np.diff([point.getLocationInGround(state).to_numpy() for point in points], axis=0), axis=1)
    arcs = [
        wrap.getWrapLength(state) if (wrap := osim.PathWrapPoint.safeDownCast(point)) else 0 for point in points[1:]
    ]
    return np.maximum(chords, arcs).sum()


def kind_of(muscle):
    wraps = [wrap.getWrapObject() for wrap in muscle.getGeometryPath().getWrapSet()]
    if any(wrap.getName().startswith("skewed") for wrap in wraps):
        return "skewed cylinders: gap to OpenSim"
    if {"WrapEllipsoid", "WrapTorus"} & {wrap.getConcreteClassName() for wrap in wraps}:
        return "ellipsoid or torus: gap to OpenSim"
    return list(BOUNDS)[min(len(wraps), 2)]


def compare(path, folder, results):
    peer, skeleton = Peer(path), sinew.convert(path, folder)
    kinds, gaps = [kind_of(muscle) for muscle in peer.muscles], defaultdict(list)
    plain = [index for index, kind in enumerate(kinds) if kind == "unwrapped lengths"]
    for values in peer.random_poses():
        ours, theirs = sinew.pose(skeleton, peer.in_file_units(values)), peer.lengths(values)
        muscles = [ours["muscles"][muscle.getName()] for muscle in peer.muscles]
        for body in peer.model.getBodySet():
            there = UPRIGHT @ body.getPositionInGround(peer.state).to_numpy()
            gaps["bodies"].append(np.linalg.norm(there - ours["bones"][body.getName()]["start"]))
        for kind, muscle, own, length in zip(kinds, muscles, peer.muscles, theirs, strict=True):
            name = (path.stem, own.getName())
            gaps[name if name in KNOWN_TO_DIFFER else kind].append(muscle["length"] - length)
            if kind.startswith("skewed"):
                gaps["skewed cylinders: along OpenSim's points"].append(
                    muscle["length"] - drawn_length(own, peer.state)
                )
        for coordinate, step in zip(peer.free if plain else [], np.eye(len(values)) * STEP, strict=False):
            arms = (peer.lengths(values - step) - peer.lengths(values + step)) / (2 * STEP)
            gaps["arms"] += [
                muscles[index]["moment_arms"].get(coordinate.getName(), 0) - arms[index] for index in plain
            ]
    results.add(path.stem, "body positions", gaps["bodies"], Bound(1e-6))
    results.add(path.stem, "moment arms", gaps["arms"], Bound(1e-5))
    for kind, bound in BOUNDS.items():
        results.add(path.stem, kind, gaps[kind], bound)
    for name, bound in KNOWN_TO_DIFFER.items():
        results.add(path.stem, f"`{name[1]}`, known to differ", gaps[name], bound)


def show_jumps(path, folder):
    """Turns each coordinate through its range, and prints each curved path's largest step in both programs."""
    peer = Peer(path)
    curved = [index for index, muscle in enumerate(peer.muscles) if kind_of(muscle).startswith("ellipsoid")]
    for index, coordinate in enumerate(peer.free if curved else []):
        values = np.arange(coordinate.getRangeMin(), coordinate.getRangeMax(), np.radians(0.05))
        poses = np.tile([own.getDefaultValue() for own in peer.free], (len(values), 1))
        poses[:, index] = values
        theirs = np.array([peer.lengths(pose) for pose in poses])
        ours = sinew.lengths(sinew.convert(path, folder), [own.getName() for own in peer.free], poses)
        for muscle in curved:
            name = peer.muscles[muscle].getName()
            steps = [np.abs(np.diff(lengths)) * 1e3 for lengths in [theirs[:, muscle], ours[name]]]
            both = [f"{own.max():.2f} mm at {np.degrees(values[own.argmax()]):.1f}°" for own in steps]
            print(f"{path.stem}, {name}, 0.05° of {coordinate.getName()}: OpenSim {both[0]}; Sinew {both[1]}")
