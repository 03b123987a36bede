"""Builds small models with OpenSim's own API, for what the published ones lack."""

import numpy as np
import opensim as osim


def vector(values):
    return osim.Vec3(*map(float, values))


def keyed(kind, scale):
    function = kind()
    for x, y in [(-0.9, 0.3), (-0.3, -0.2), (0.1, 0.1), (0.5, 0.9), (0.8, 0.4)]:
        function.addPoint(x, y * scale)
    # What it is given to will free it.
    function.thisown = False
    return function


class Builder:
    def __init__(self, name):
        self.model, self.random = osim.Model(), np.random.default_rng(2)
        self.model.setName(name)

    def place(self, size):
        return vector(self.random.uniform(-size, size, 3))

    def body(self, name):
        body = osim.Body(name, 1, osim.Vec3(0), osim.Inertia(1))
        self.model.addBody(body)
        return body

    def joint(self, kind, parent, child, *more, offset=0.2, reach=1.0):
        frames = [self.place(offset), self.place(1), child, self.place(offset), self.place(1)]
        joint = kind(f"to_{child.getName()}_from_{parent.getName()}", parent, *frames, *more)
        for index in range(joint.numCoordinates()):
            coordinate = joint.upd_coordinates(index)
            coordinate.setRangeMin(-reach)
            coordinate.setRangeMax(reach)
            coordinate.setDefaultValue(self.random.uniform(-0.3, 0.3))
        self.model.addJoint(joint)
        return joint

    def muscle(self, points, kind=osim.Thelen2003Muscle):
        muscle = kind()
        muscle.setName(f"muscle_{self.model.getForceSet().getSize()}")
        for index, (frame, at) in enumerate(points):
            muscle.addNewPathPoint(f"{muscle.getName()}_{index}", frame, at)
        self.model.addForce(muscle)
        return muscle

    def save(self, folder):
        self.model.finalizeConnections()
        path = folder / f"{self.model.getName()}.osim"
        self.model.printToXML(str(path))
        return path


def joints(folder):
    """One chain with every kind of joint, one of them backwards, and muscles on offset frames."""
    builder = Builder("every_joint")
    parent, muscles = (
        builder.model.getGround(),
        [osim.Millard2012EquilibriumMuscle, osim.DeGrooteFregly2016Muscle, osim.RigidTendonMuscle],
    )
    for index, name in enumerate(["Free", "Pin", "Ball", "Slider", "Weld", "Universal", "Gimbal", "Planar", "Pin"]):
        body = builder.body(f"body_{index}")
        builder.joint(getattr(osim, f"{name}Joint"), *((body, parent) if index == 8 else (parent, body)))
        frame = osim.PhysicalOffsetFrame(
            "aside", body, osim.Transform(osim.Rotation(0.7, osim.UnitVec3(1, 2, 3)), builder.place(0.1))
        )
        body.addComponent(frame)
        builder.muscle([(parent, builder.place(0.2)), (frame, builder.place(0.2))], muscles[index % 3])
        parent = body
    return builder.save(folder)


def functions(folder):
    """Every kind of function in a custom joint, with a coupled and a locked coordinate."""
    builder = Builder("every_function")
    ground, (upper, lower, last) = builder.model.getGround(), map(builder.body, ["upper", "lower", "last"])
    transform = osim.SpatialTransform()
    drives = [
        ("bend", osim.LinearFunction(1, 0.1), (0, 0.6, 0.8)),
        ("bend", osim.PolynomialFunction(osim.Vector([0.2, -0.3, 0.1, 0.05])), (1, 0, 0)),
        ("twist", osim.LinearFunction(-1, 0), (0, 0.8, -0.6)),
        ("bend", osim.MultiplierFunction(keyed(osim.SimmSpline, 0.1), 0.7), (1, 0, 0)),
        ("twist", keyed(osim.PiecewiseLinearFunction, 0.05), (0, 1, 0)),
        (None, osim.Constant(0.03), (0, 0, 1)),
    ]
    for index, (name, function, direction) in enumerate(drives):
        axis = transform.updTransformAxis(index)
        if name:
            axis.append_coordinates(name)
        axis.set_function(function)
        axis.setAxis(vector(direction))
    builder.joint(osim.CustomJoint, ground, upper, transform)
    builder.joint(osim.PinJoint, upper, lower, reach=3).upd_coordinates(0).setName("follower")
    builder.joint(osim.PinJoint, lower, last).upd_coordinates(0).set_locked(True)
    coupler = osim.CoordinateCouplerConstraint()
    coupler.setName("coupler")
    coupler.setIndependentCoordinateNames(osim.ArrayStr("bend", 1))
    coupler.setDependentCoordinateName("follower")
    coupler.setFunction(keyed(osim.SimmSpline, 1))
    osim.PropertyHelper.setValueDouble(0.5, coupler.updPropertyByName("scale_factor"))
    builder.model.addConstraint(coupler)
    builder.muscle([(body, builder.place(0.2)) for body in [ground, upper, last]])
    return builder.save(folder)


def wrapped(folder, kind, sizes, quadrants, count=1):
    """For each quadrant, a muscle that swings past `count` surfaces on the ground."""
    builder = Builder(f"{kind.removeprefix('Wrap').lower()}_{count}")
    ground, limb = builder.model.getGround(), builder.body("limb")
    builder.joint(osim.GimbalJoint, ground, limb, offset=0, reach=0.45)
    for frame in range(2):
        builder.model.updJointSet().get(0).upd_frames(frame).set_orientation(osim.Vec3(0))
    for quadrant in quadrants:
        muscle = builder.muscle([(ground, osim.Vec3(0.01, 0.25, 0.02)), (limb, osim.Vec3(0.01, -0.2, -0.01))])
        for index in range(count):
            surface = getattr(osim, kind)()
            surface.setName(f"{'skewed' if count > 1 else 'surface'}_{quadrant}_{index}")
            for key, value in sizes.items():
                if np.isscalar(value):
                    osim.PropertyHelper.setValueDouble(value, surface.updPropertyByName(key))
                else:
                    surface.set_dimensions(vector(value))
            surface.set_quadrant(quadrant)
            surface.set_translation(osim.Vec3(0, 0.11 * index - 0.03, 0))
            surface.set_xyz_body_rotation(
                osim.Vec3(1.2, 0.2, 0) if kind == "WrapTorus" else osim.Vec3(0.1, 0.2 - 0.3 * index, 0.1)
            )
            ground.addWrapObject(surface)
            muscle.updGeometryPath().addPathWrap(surface)
    return builder.save(folder)


def knee(folder):
    """Two cylinders near a hinge, as published knees have them."""
    builder = Builder("knee")
    ground, shin = builder.model.getGround(), builder.body("shin")
    joint = osim.PinJoint("knee", ground, shin)
    joint.upd_coordinates(0).setRangeMin(-2)
    joint.upd_coordinates(0).setRangeMax(0)
    builder.model.addJoint(joint)
    muscle = builder.muscle([(ground, osim.Vec3(0.01, 0.25, 0.01)), (shin, osim.Vec3(0.025, -0.08, 0))])
    for name, height, radius in [("condyles", 0, 0.035), ("shaft", 0.08, 0.03)]:
        surface = osim.WrapCylinder()
        surface.setName(name)
        surface.set_radius(radius)
        surface.set_quadrant("x")
        surface.set_translation(osim.Vec3(0, height, 0))
        surface.set_xyz_body_rotation(osim.Vec3(height / 2, 0.03, 0))
        ground.addWrapObject(surface)
        muscle.updGeometryPath().addPathWrap(surface)
    return builder.save(folder)


def plain_models(folder):
    cylinder = {"radius": 0.03, "length": 0.4}
    return [
        joints(folder),
        functions(folder),
        knee(folder),
        wrapped(folder, "WrapSphere", {"radius": 0.04}, ["all", "x", "-x", "z"]),
        wrapped(folder, "WrapCylinder", cylinder, ["all", "x", "-x"]),
        wrapped(folder, "WrapCylinder", cylinder, ["x", "-x"], count=2),
    ]


def curved_models(folder):
    return [
        wrapped(folder, "WrapEllipsoid", {"dimensions": (0.05, 0.03, 0.07)}, ["all"]),
        wrapped(folder, "WrapTorus", {"inner_radius": 0.015, "outer_radius": 0.035}, ["all"]),
    ]
