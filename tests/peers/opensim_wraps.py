"""Compares wraps with OpenSim over whole ranges, where its own paths are often not taut."""

import re

import numpy as np
import opensim as osim
import sinew_command as sinew
from against_opensim import Peer
from opensim_models import Builder, vector
from sinew_command import Bound

QUADRANTS = ["all", "x", "-x", "y", "-y", "z", "-z"]


def add_surface(kind, name, body, at, turn, quadrant):
    surface = kind()
    surface.setName(name)
    surface.set_quadrant(quadrant)
    surface.set_translation(vector(at))
    surface.set_xyz_body_rotation(vector(turn))
    body.addWrapObject(surface)
    return surface


def add_cylinder(name, body, at, turn, quadrant, radius, length):
    cylinder = add_surface(osim.WrapCylinder, name, body, at, turn, quadrant)
    cylinder.set_radius(radius)
    cylinder.set_length(length)
    return cylinder


def helices(folder):
    """Short cylinders that lie any way, each with a muscle that winds round it and slips off its ends."""
    builder = Builder("helices")
    ground, limb, random = builder.model.getGround(), builder.body("limb"), builder.random
    builder.joint(osim.GimbalJoint, ground, limb, offset=0, reach=1.5)
    for index, quadrant in enumerate(2 * QUADRANTS):
        heights = [(ground, 0.1), (limb, -0.06), (limb, -0.16)]
        muscle = builder.muscle([(body, vector(random.uniform(-0.03, 0.03, 3) + (0, y, 0))) for body, y in heights])
        place = [random.uniform(-0.015, 0.015, 3), random.uniform(-3, 3, 3)]
        sizes = [random.uniform(0.005, 0.025), random.uniform(0.02, 0.15)]
        muscle.updGeometryPath().addPathWrap(add_cylinder(f"cylinder_{index}", ground, *place, quadrant, *sizes))
    return builder.save(folder)


def shoulder(folder):
    """A long triceps with the sizes of Holzbaur, Murray and Delp (2005), on a shoulder that turns every way."""
    builder = Builder("shoulder")
    ground, upper, lower, zero = builder.model.getGround(), builder.body("upper"), builder.body("lower"), osim.Vec3(0)
    ball = osim.GimbalJoint("shoulder", ground, osim.Vec3(-0.0175, -0.007, 0.17), zero, upper, zero, zero)
    elbow = osim.PinJoint("elbow", upper, osim.Vec3(0.006, -0.29, -0.012), zero, lower, zero, zero)
    for joint, ranges in [(ball, [(-3, 0.5), (-1.5, 1.5), (-1.5, 3)]), (elbow, [(0, 2.27)])]:
        for index, (least, most) in enumerate(ranges):
            joint.upd_coordinates(index).setRangeMin(least)
            joint.upd_coordinates(index).setRangeMax(most)
        builder.model.addJoint(joint)
    head = add_surface(osim.WrapEllipsoid, "head", upper, (-0.008, -0.004, -0.001), (3, -0.85, 2.57), "z")
    head.set_dimensions(osim.Vec3(0.035, 0.02, 0.02))
    wraps = [
        add_cylinder("elbow", upper, (0.003, -0.292, -0.007), (-0.14, 0, 0.155), "all", 0.016, 0.05),
        head,
        add_cylinder("glenoid", ground, (-0.044, -0.004, 0.148), (1.375, -0.295, 2.436), "x", 0.003, 0.03),
    ]
    along_upper = [(-0.027, -0.114, -0.007), (-0.032, -0.226, -0.012), (-0.017, -0.268, -0.012)]
    points = [(ground, (-0.054, -0.014, 0.147)), *((upper, at) for at in along_upper), (lower, (-0.022, 0.01, -0.001))]
    muscle = builder.muscle([(body, vector(at)) for body, at in points])
    for wrap in wraps:
        muscle.updGeometryPath().addPathWrap(wrap)
    return builder.save(folder)


def gaps_by_muscle(peer, skeleton, poses):
    """Sinew's lengths less OpenSim's."""
    ours = sinew.lengths(skeleton, [own.getName() for own in peer.free], poses)
    theirs = np.array([peer.lengths(pose) for pose in poses]).T
    return {muscle.getName(): ours[muscle.getName()] - own for muscle, own in zip(peer.muscles, theirs, strict=True)}


def compare(folder, results):
    path = helices(folder)
    peer, skeleton = Peer(path), sinew.convert(path, folder)
    gaps = gaps_by_muscle(peer, skeleton, peer.random_poses())
    results.add("helices", "longer than OpenSim", np.maximum(list(gaps.values()), 0), Bound(1e-6))

    # Wherever OpenSim is longer, `check` must say so, and be right at the pose that it names.
    rows = re.findall(r"^(\S+) +is (\S+) mm longer in OpenSim.*` +(.*)$", sinew.run("check", skeleton), re.MULTILINE)
    errors = []
    for muscle, millimetres, pose in rows:
        named = dict(value.split("=") for value in pose.split() if value != "rest")
        values = [np.radians(float(named.get(own.getName(), np.degrees(own.getDefaultValue())))) for own in peer.free]
        errors.append(gaps_by_muscle(peer, skeleton, [values, values])[muscle][0] + float(millimetres) / 1e3)
    results.add("helices", "the slack that `check` reports", errors, Bound(1e-4))
    unnamed = [own for muscle, own in gaps.items() if muscle not in {row[0] for row in rows}]
    results.add("helices", "gaps that `check` does not name", unnamed, Bound(2e-3))

    path = shoulder(folder)
    peer = Peer(path)
    [gaps] = gaps_by_muscle(peer, sinew.convert(path, folder), peer.random_poses(2000)).values()
    # In some of these poses OpenSim drags a distant span to the glenoid and back, which is over a metre at worst.
    results.add("shoulder", "three wraps: longer than OpenSim", np.maximum(gaps, 0), Bound(2e-3, 0.995, worst=3e-3))
    results.add("shoulder", "three wraps: shorter than OpenSim", np.minimum(gaps, 0), Bound(2e-3, 0.85, worst=1.4))
    results.require(["the slack that `check` reports"])
