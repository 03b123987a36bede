//! What a simulated body shows: its pose in the file's own coordinates, and its loads.

use super::Dynamics;
use super::rig::Rig;
use crate::geometry::Vec3;
use crate::kinematics::CoordinateId;
use crate::loads::{GroundForce, Loads};
use crate::model::Model;

/// With room for all that [`Dynamics::loads`] fills in.
pub(super) fn empty_loads(rig: &Rig, capacities: Vec<f64>) -> Loads {
    let (coordinates, muscles) = (rig.places.len(), rig.mechanics.muscles.len());
    let mut ground: Vec<GroundForce> = Vec::new();
    for sole in &rig.mechanics.soles {
        if ground.iter().all(|known| known.bone != sole.foot) {
            ground.push(GroundForce::none_on(sole.foot));
        }
    }
    Loads {
        mass: rig.mass,
        free_coordinates: rig.freedoms.iter().map(|own| CoordinateId(own.coordinate)).collect(),
        moments: vec![0.0; coordinates],
        reserves: vec![0.0; coordinates],
        capacities,
        activations: vec![0.0; muscles],
        forces: vec![0.0; muscles],
        ground,
        weights: rig.weights.clone(),
        are_simulated: true,
        ..Loads::default()
    }
}

impl Dynamics {
    /// After the body has been changed from outside a step.
    pub(super) fn refresh(&mut self, model: &Model) {
        self.equations.measure(&self.rig, &model.muscles, &self.body);
        self.show(model);
        self.route_shown_paths(model);
    }

    /// Steps need only lengths and moment arms, so this waits until the caller can read the pose.
    pub(super) fn route_shown_paths(&mut self, model: &Model) {
        self.shown.kinematics.route_paths(&model.muscles);
    }

    /// From the measured pose to the loads, and to all of the shown state but its paths.
    pub(super) fn show(&mut self, model: &Model) {
        let Dynamics { rig, body, equations, shown, .. } = self;
        for (index, (written, &value)) in body.written.iter_mut().zip(&equations.pose.coordinates).enumerate() {
            if !rig.refitted.iter().any(|root| root.coordinates().contains(&index)) {
                *written = value;
            }
        }
        for root in &rig.refitted {
            root.write(&model.skeleton, &equations.pose.frames, &mut body.written, &mut self.twists);
        }
        shown.kinematics.copy_bones_and_lengths(&equations.pose);
        shown.kinematics.coordinates.copy_from_slice(&body.written);
        self.find_loads();
    }

    fn find_loads(&mut self) {
        let Dynamics { rig, body, equations, loads, .. } = self;
        loads.center_of_mass = rig.center_of_mass(&equations.pose).into();
        loads.activations.copy_from_slice(&body.activations);
        loads.reserves.copy_from_slice(&body.reserves);
        loads.moments.copy_from_slice(&body.reserves);
        for (muscle, (force, pull)) in loads.forces.iter_mut().zip(&equations.pulls).enumerate() {
            *force = body.activations[muscle] * pull.active + pull.passive;
            for &(place, arm) in equations.levers(muscle) {
                loads.moments[rig.freedoms[place].coordinate] += arm * *force;
            }
        }
        loads.ground.iter_mut().for_each(|own| *own = GroundForce::none_on(own.bone));
        let spheres = rig.mechanics.hull.spheres.iter().zip(&body.contact_forces);
        for (sphere, force) in spheres.filter(|(_, force)| force.y > 0.0) {
            let carries = |own: &&mut GroundForce| {
                (own.bone.0..rig.skeleton.bones[own.bone.0].subtree_end).contains(&sphere.bone.0)
            };
            let point = equations.pose.frames[sphere.bone.0] * sphere.center - Vec3::y() * sphere.radius;
            loads.ground.iter_mut().rfind(carries).into_iter().for_each(|own| own.add(force, &point));
        }
    }
}
