//! Balance: where the ground should press, and where a foot should land to catch a fall.
//!
//! The body is taken as an inverted pendulum of rate `ω = √(g / h)`. Its capture point `c + ċ / ω` runs away from the
//! centre of pressure. While the soles can put that beyond the capture point, they bring it back. Otherwise a foot goes
//! to where the capture point will be. Lengths and times are a human's, and scale with the figure.

use super::feet::{Feet, touching_height};
use super::pendulum::{LANDING_TIME, NARROWEST, Pendulum};
use super::plan::{Phase, Plan, Target};
use super::sensed::Sensed;
use super::support::{level, mean, nearest_within};
use crate::dynamics::Rig;
use crate::geometry::Vec3;

/// How far beyond the capture point the ground should press, as a multiple of its error.
const GAIN: f64 = 2.2;
/// Per second squared and per second, on the error in the height of the centre of mass.
const HEIGHT_GAINS: [f64; 2] = [100.0, 20.0];
/// Metres by which the capture point must be off its plan, and outside the feet, before a standing figure steps.
const STEP_ERROR: f64 = 0.04;
const STEP_OUTSIDE: f64 = 0.005;
/// Seconds for a step that catches a fall, and for one that closes the stance afterwards.
const CATCH_TIME: f64 = 0.27;
const CLOSE_TIME: f64 = 0.5;
/// Seconds before a landing, from which the foot keeps its course.
const COMMITTED: f64 = 0.06;
/// Metres a second, from which a plan is a walk.
const WALKING_SPEED: f64 = 0.4;
/// The share by which a walk quickens for each metre of error, and at most; and by which it slows to get back in time.
const HASTE: f64 = 5.0;
const GREATEST_HASTE: f64 = 0.5;
const DAWDLE: f64 = 0.05;
/// Metres by which a stance is too wide to put the whole weight on one foot, and how near to that foot the capture point must
/// then come before the other is drawn in.
const WIDE: f64 = 0.22;
const NEAR_ENOUGH: f64 = 0.07;
/// Metres inside a sole's middle, over which the body stands on one foot.
const INSIDE: f64 = 0.02;
/// Metres by which a step that the plan does not have lifts the foot.
const STEP_HEIGHT: f64 = 0.06;
/// Of the height of the centre of mass: how far a step of the plan may be moved.
const LARGEST_CHANGE: f64 = 0.4;
/// Metres by which the feet may stand otherwise than planned.
const TIDY: f64 = 0.05;
/// Metres a second at which the weight goes over to one foot.
const TRANSFER_SPEED: f64 = 0.4;

/// What balance asks of the controller.
pub(super) struct Demand {
    /// Of the centre of mass.
    pub acceleration: Vec3,
    /// Metres, on a human, by which the legs must stand otherwise than planned.
    pub departure: f64,
}

#[derive(Clone, Debug, Default)]
pub(super) struct Footwork {
    /// From where the plan has the figure to where it should be now.
    shift: Vec3,
    /// The same for each foot, with its speed.
    offsets: Vec<[Vec3; 2]>,
    step: Option<Step>,
    /// Metres by which the mass is lowered, so that the legs reach.
    crouch: f64,
    departure: f64,
    /// Seconds by which quickened steps have put it ahead of the plan, and by what share it quickens them now.
    lead: f64,
    haste: f64,
}

/// One that the plan does not have.
#[derive(Clone, Copy, Debug)]
struct Step {
    foot: usize,
    duration: f64,
    age: f64,
    is_closing: bool,
}

impl Footwork {
    pub fn new(feet: &Feet) -> Footwork {
        Footwork { offsets: vec![Default::default(); feet.all.len()], ..Footwork::default() }
    }

    /// Lets `seconds` pass. Returns how far ahead in the plan the figure is, and how many times as fast it goes through it.
    pub fn keep_time(&mut self, seconds: f64) -> (f64, f64) {
        let (lead, pace) = (self.lead, 1.0 + self.haste - self.lead.min(DAWDLE));
        self.lead += (pace - 1.0) * seconds;
        (lead, pace)
    }

    pub fn is_recovering(&self) -> bool {
        self.departure > TIDY
    }

    /// Moves the target's corners to where the feet should be, and changes their phases to suit.
    pub fn adjust(
        &mut self,
        rig: &Rig,
        plan: &Plan,
        sensed: &Sensed,
        assist: f64,
        target: &mut Target,
        seconds: f64,
    ) -> Demand {
        let (feet, [center, velocity]) = (&plan.feet, sensed.center);
        let rate = (rig.gravity.y.abs().max(1.0) / plan.height).sqrt();
        let capture = level(center + velocity / rate);
        let now = Pendulum { feet, sensed, scale: rig.scale, height: plan.height, rate, capture };
        self.advance_step(&now, target, seconds);
        self.follow_feet(&now, target, seconds);

        let [planned, planned_velocity, planned_acceleration] = target.center;
        let astray = level(center - planned) - self.shift;
        let error = astray + level(velocity - planned_velocity) / rate;
        let planned_pressure = level(planned - planned_acceleration / rate.powi(2)) + self.shift;
        if feet.is_biped() {
            self.start_step(&now, target, error);
            self.quicken(&now, planned_velocity, error, seconds);
        }
        for foot in (0..feet.all.len()).filter(|&foot| !target.phases[foot].is_planted) {
            let landing = self.landing(&now, target, foot, planned_pressure, error);
            self.swing(foot, landing, target.phases[foot].left, seconds);
        }
        self.move_corners(&now, target);

        // The soles give what they can, and the assist some of the rest.
        let wanted = error * GAIN;
        let by_soles =
            shift_within_soles(&now, target, touching_height(rig), planned_pressure, wanted).unwrap_or(astray);
        let pressed = by_soles + (wanted - by_soles).cap_magnitude(assist * plan.height);

        self.update_crouch(&now, astray, seconds);
        let rise = HEIGHT_GAINS[0] * (planned.y - self.crouch - center.y)
            + HEIGHT_GAINS[1] * (planned_velocity.y - velocity.y);
        let rise = rise.clamp(-0.5 * rig.gravity.norm().max(1.0), rig.gravity.norm().max(1.0));
        Demand {
            acceleration: planned_acceleration + (astray - pressed) * rate.powi(2) + Vec3::y() * rise,
            departure: self.departure,
        }
    }

    /// A walker who is pushed on takes quicker steps.
    fn quicken(&mut self, now: &Pendulum<'_>, planned_velocity: Vec3, error: Vec3, seconds: f64) {
        let way = level(planned_velocity).try_normalize(WALKING_SPEED * now.scale.sqrt()).unwrap_or_default();
        let haste = (HASTE * (error.dot(&way) / now.scale - STEP_ERROR)).clamp(0.0, GREATEST_HASTE);
        self.haste += (haste - self.haste) * (seconds / COMMITTED).min(1.0);
    }

    /// Lowers the mass until the legs reach the farthest foot, and notes how far they then depart from the plan.
    fn update_crouch(&mut self, now: &Pendulum<'_>, astray: Vec3, seconds: f64) {
        let spread = self.offsets.iter().map(|own| (own[0] - self.shift - astray).norm()).fold(0.0, f64::max);
        let reach = now.height - (now.height.powi(2) - spread.powi(2).min(0.5 * now.height.powi(2))).sqrt();
        let crouch = reach + 0.1 * (spread - 0.5 * TIDY * now.scale).max(0.0).min(0.3 * now.scale);
        self.crouch += (crouch - self.crouch) * (seconds / 0.1).min(1.0);
        let lift = if self.step.is_some() { STEP_HEIGHT * now.scale } else { 0.0 };
        self.departure = (spread + self.crouch + lift) / now.scale;
    }

    fn advance_step(&mut self, now: &Pendulum<'_>, target: &mut Target, seconds: f64) {
        self.step.iter_mut().for_each(|step| step.age += seconds);
        let is_over = |step: &mut Step| step.age >= step.duration || !target.phases[1 - step.foot].is_planted;
        self.step.take_if(is_over);
        if let Some(Step { foot, duration, age, .. }) = self.step.filter(|_| now.feet.is_biped()) {
            target.phases[foot] = Phase { is_planted: false, left: duration - age, age };
        }
    }

    /// A planted foot stays wherever it is, and the figure belongs above it.
    fn follow_feet(&mut self, now: &Pendulum<'_>, target: &Target, seconds: f64) {
        let planted = (0..now.feet.all.len()).filter(|&foot| target.phases[foot].is_planted);
        for foot in planted.clone() {
            let apart =
                now.feet.all[foot].clone().map(|own| level(now.sensed.corners[own][0] - target.corners[own][0]));
            self.offsets[foot] = [mean(apart).unwrap_or_default(), Vec3::zeros()];
        }
        let Some(between) = mean(planted.clone().map(|foot| self.offsets[foot][0])) else { return };
        if !now.feet.is_biped() {
            self.shift = between;
        } else if let Some(foot) = self.bearing_foot(now, target) {
            // On the sole's inner side, a slip tips the body towards the foot that can catch it.
            let inner_side = now.sensed.middle(now.feet, foot) - now.outwards(target, foot) * INSIDE * now.scale;
            let goal = inner_side - level(target.center[0]);
            self.shift += (goal - self.shift).cap_magnitude(TRANSFER_SPEED * now.scale.sqrt() * seconds);
        } else if self.step.is_none() {
            // In a walk, all that follows starts from the foot that landed last.
            let last = planted.min_by(|&a, &b| target.phases[a].age.total_cmp(&target.phases[b].age));
            let is_off_center = is_standing(target) && (between - self.shift).norm() > TIDY * now.scale;
            self.shift = match last.filter(|_| !is_standing(target)) {
                Some(foot) => self.offsets[foot][0],
                None if is_off_center && now.is_calm() => {
                    self.shift + (between - self.shift).cap_magnitude(TRANSFER_SPEED * now.scale.sqrt() * seconds)
                }
                None => between,
            };
        }
    }

    /// The one that must take the whole weight, if the other is to close the stance or is held up by a key.
    fn bearing_foot(&self, now: &Pendulum<'_>, target: &Target) -> Option<usize> {
        if let Some(step) = self.step {
            return step.is_closing.then_some(1 - step.foot);
        }
        let is_held_up = |foot: &usize| !target.phases[*foot].is_planted && target.phases[*foot].left.is_infinite();
        let is_untidy = (self.offsets[0][0] - self.offsets[1][0]).norm() > TIDY * now.scale;
        let distance = |foot: usize| (now.sensed.middle(now.feet, foot) - now.capture).norm();
        let nearer = usize::from(distance(1) < distance(0));
        (0..2)
            .find(is_held_up)
            .map(|foot| 1 - foot)
            .or((is_standing(target) && is_untidy && now.is_calm()).then_some(nearer))
    }

    fn start_step(&mut self, now: &Pendulum<'_>, target: &mut Target, error: Vec3) {
        if self.step.is_some() || !is_standing(target) {
            return;
        }
        let both = now.sensed.corners.iter().map(|corner| corner[0]);
        let is_falling = now.capture_outside(both) > STEP_OUTSIDE * now.scale;
        let begin = |foot: usize, duration: f64, is_closing: bool| Step {
            foot,
            duration: duration * now.scale.sqrt(),
            age: 0.0,
            is_closing,
        };
        if is_falling && error.norm() > STEP_ERROR * now.scale {
            let cost = |foot: usize| {
                let wanted = now.catching_place(target, foot, CATCH_TIME * now.scale.sqrt());
                let reached = now.within_reach(target, foot, wanted);
                (wanted - reached).norm() + 0.2 * (reached - now.sensed.middle(now.feet, 1 - foot)).norm()
            };
            self.step = Some(begin(usize::from(cost(1) < cost(0)), CATCH_TIME, false));
        } else if let Some(foot) = self.bearing_foot(now, target) {
            let miss = now.capture_outside(now.trusted_sole(foot));
            let is_wide = (self.offsets[0][0] - self.offsets[1][0]).norm() > WIDE * now.scale;
            self.step = match (miss == 0.0, is_wide && miss < NEAR_ENOUGH * now.scale) {
                (true, _) => Some(begin(1 - foot, CLOSE_TIME, true)),
                (false, true) => Some(begin(1 - foot, CATCH_TIME, false)),
                (false, false) => None,
            };
        }
        self.advance_step(now, target, 0.0);
    }

    /// The offset at which a foot in the air should land.
    fn landing(&self, now: &Pendulum<'_>, target: &Target, foot: usize, planned_pressure: Vec3, error: Vec3) -> Vec3 {
        let Phase { left, .. } = target.phases[foot];
        let other = 1 - foot.min(1);
        if !now.feet.is_biped() || !target.phases[other].is_planted {
            return self.shift;
        }
        let planned = |foot: usize| {
            level(mean(target.corners[now.feet.all[foot].clone()].iter().map(|own| own[0])).unwrap_or_default())
        };
        match self.step {
            Some(Step { is_closing: false, .. }) => {
                now.within_reach(target, foot, now.catching_place(target, foot, left)) - planned(foot)
            }
            Some(_) => self.offsets[other][0],
            None if left > 1.0 => self.offsets[other][0],
            None => {
                // What the other sole cannot hold back grows until the landing.
                let from = now.nearest_on_sole(other, planned_pressure);
                let held = now.nearest_on_sole(other, from + error) - from;
                let excess = error - held;
                let change = excess * (now.rate * (left + LANDING_TIME)).exp()
                    + held * (excess.norm() / (0.02 * now.scale)).min(1.0);
                let change = change.cap_magnitude(LARGEST_CHANGE * now.height);
                let outwards = now.outwards(target, foot);
                let room = ((planned(foot) - planned(other)).dot(&outwards) - 0.5 * NARROWEST * now.scale).max(0.0);
                self.shift + change + outwards * (-room - change.dot(&outwards)).max(0.0)
            }
        }
    }

    /// Steers a foot's offset along the cubic that comes to rest at `landing` in so many seconds `left`.
    fn swing(&mut self, foot: usize, landing: Vec3, left: f64, seconds: f64) {
        let [offset, speed] = &mut self.offsets[foot];
        let time = left.clamp(COMMITTED, CLOSE_TIME);
        let to_go = if left < COMMITTED { *speed * left / 3.0 } else { landing - *offset };
        *speed += (6.0 * to_go / time.powi(2) - 4.0 * *speed / time).cap_magnitude(80.0) * seconds;
        *offset += *speed * seconds;
    }

    fn move_corners(&self, now: &Pendulum<'_>, target: &mut Target) {
        for (foot, (own, [offset, speed])) in now.feet.all.iter().zip(&self.offsets).enumerate() {
            let lift = self.step.filter(|step| step.foot == foot).map_or([0.0; 3], |step| {
                let (height, pace) = (0.5 * STEP_HEIGHT * now.scale, std::f64::consts::TAU / step.duration);
                let (sine, cosine) = (pace * step.age).sin_cos();
                [height * (1.0 - cosine), height * pace * sine, height * pace * pace * cosine]
            });
            for [position, velocity, acceleration] in &mut target.corners[own.clone()] {
                *position += offset + Vec3::y() * lift[0];
                *velocity += speed + Vec3::y() * lift[1];
                acceleration.y += lift[2];
            }
        }
    }
}

/// Whether the plan leaves both feet down for long enough to take a step.
fn is_standing(target: &Target) -> bool {
    target.phases.iter().all(|phase| phase.is_planted && phase.left > CLOSE_TIME)
}

/// As much of a `wanted` shift of the centre of pressure as the standing corners allow. Those are the ones that are
/// planned lower than `touching`. `None` if there are none.
fn shift_within_soles(
    now: &Pendulum<'_>,
    target: &Target,
    touching: f64,
    pressure: Vec3,
    wanted: Vec3,
) -> Option<Vec3> {
    let planted = now.feet.all.iter().zip(&target.phases).filter(|(_, phase)| phase.is_planted);
    let corners = planted.flat_map(|(foot, _)| foot.clone());
    let standing = corners.filter(|&own| target.corners[own][0].y < touching).map(|own| now.sensed.corners[own][0]);
    let from = nearest_within(standing.clone(), pressure)?;
    Some(nearest_within(standing, from + wanted)? - from)
}
