//! Balance: where the ground should press, and where a foot should land to catch a fall.
//!
//! The body is taken as an inverted pendulum of rate `ω = √(g / h)`. Its capture point `c + ċ / ω` runs away from the
//! centre of pressure. While the soles can put that beyond the capture point, they bring it back. Otherwise a foot goes
//! to where the capture point will be. Lengths and times are a human's, and scale with the figure.

use super::feet::Feet;
use super::plan::{Phase, Plan, Target};
use super::support::{level, mean, nearest_within};
use crate::dynamics::Rig;
use crate::dynamics::equations::Equations;
use crate::geometry::Vec3;

/// How far beyond the capture point the ground should press, as a multiple of its error.
const GAIN: f64 = 2.2;
/// Per second squared and per second, on the error in the height of the centre of mass.
const HEIGHT_GAINS: [f64; 2] = [100.0, 20.0];
/// Metres. A corner that is planned lower than this stands.
const TOUCHING: f64 = 0.002;
/// Metres by which the capture point must be off its plan, and outside the feet, before a standing figure steps.
const STEP_ERROR: f64 = 0.04;
const STEP_OUTSIDE: f64 = 0.005;
/// Seconds for a step that catches a fall, and for one that closes the stance afterwards.
const CATCH_TIME: f64 = 0.27;
const CLOSE_TIME: f64 = 0.5;
/// Seconds before a landing, from which the foot keeps its course.
const COMMITTED: f64 = 0.06;
/// Seconds for a landed foot to take the load.
const LANDING_TIME: f64 = 0.04;
/// Metres by which a foot lands beyond the capture point, and to its own side of it.
const BEYOND: f64 = 0.02;
const BESIDE: f64 = 0.07;
/// Of a sole: the part about its middle that is counted on to hold the body back.
const TRUSTED_SOLE: f64 = 0.8;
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
/// Metres a second, below which the body has been caught.
const CALM_SPEED: f64 = 0.35;
const STEP_HEIGHT: f64 = 0.06;
/// Of the height of the centre of mass: the longest step, and how far a step of the plan may be moved.
const LONGEST_STEP: f64 = 0.7;
const LARGEST_CHANGE: f64 = 0.4;
/// Metres sideways between the middles of the feet, at least.
const NARROWEST: f64 = 0.11;
/// Metres by which the feet may stand otherwise than planned.
const TIDY: f64 = 0.05;
/// Metres a second at which the weight goes over to one foot.
const TRANSFER_SPEED: f64 = 0.4;

/// Where the body is. Each pair is a position and a velocity.
#[derive(Clone, Debug)]
pub(super) struct Sensed {
    pub center: [Vec3; 2],
    pub corners: Vec<[Vec3; 2]>,
}

impl Sensed {
    pub fn new(feet: &Feet) -> Sensed {
        Sensed { center: Default::default(), corners: vec![Default::default(); feet.corners.len()] }
    }

    pub fn update(&mut self, rig: &Rig, feet: &Feet, equations: &Equations) {
        let (frames, velocities) = (&equations.pose.frames, &equations.newton_euler.velocities);
        let center = |bone: usize| (frames[bone] * rig.mechanics.masses[bone].center).coords;
        self.center = [rig.mean_over_mass(center), rig.mean_over_mass(|bone| velocities[bone].velocity(&center(bone)))];
        for ((own, (bone, _)), at) in self.corners.iter_mut().zip(&feet.corners).zip(feet.placed(frames)) {
            *own = [at, velocities[*bone].velocity(&at)];
        }
    }

    fn foot(&self, feet: &Feet, foot: usize) -> impl Iterator<Item = Vec3> + Clone {
        self.corners[feet.all[foot].clone()].iter().map(|corner| corner[0])
    }

    fn middle(&self, feet: &Feet, foot: usize) -> Vec3 {
        level(mean(self.foot(feet, foot)).unwrap_or_default())
    }
}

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

/// The figures of one instant.
struct Pendulum<'a> {
    feet: &'a Feet,
    sensed: &'a Sensed,
    scale: f64,
    height: f64,
    rate: f64,
    capture: Vec3,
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
            // A walker who is pushed on takes quicker steps.
            let way = level(planned_velocity).try_normalize(WALKING_SPEED * rig.scale.sqrt()).unwrap_or_default();
            let haste = (HASTE * (error.dot(&way) / rig.scale - STEP_ERROR)).clamp(0.0, GREATEST_HASTE);
            self.haste += (haste - self.haste) * (seconds / COMMITTED).min(1.0);
        }
        for foot in (0..feet.all.len()).filter(|&foot| !target.phases[foot].is_planted) {
            let landing = self.landing(&now, target, foot, planned_pressure, error);
            self.swing(foot, landing, target.phases[foot].left, seconds);
        }
        self.move_corners(&now, target);

        // The soles give what they can, and the assist some of the rest.
        let ground = rig.ground.unwrap_or(0.0) + TOUCHING * rig.scale;
        let planted =
            (0..feet.all.len()).filter(|&foot| target.phases[foot].is_planted).flat_map(|foot| feet.all[foot].clone());
        let standing = planted.filter(|&own| target.corners[own][0].y < ground).map(|own| sensed.corners[own][0]);
        let wanted = error * GAIN;
        let within = |point: Vec3| nearest_within(standing.clone(), point);
        let by_soles = within(planned_pressure).and_then(|from| Some(within(from + wanted)? - from)).unwrap_or(astray);
        let pressed = by_soles + (wanted - by_soles).cap_magnitude(assist * plan.height);

        let spread = self.offsets.iter().map(|own| (own[0] - self.shift - astray).norm()).fold(0.0, f64::max);
        let reach = plan.height - (plan.height.powi(2) - spread.powi(2).min(0.5 * plan.height.powi(2))).sqrt();
        let crouch = reach + 0.1 * (spread - 0.5 * TIDY * rig.scale).max(0.0).min(0.3 * rig.scale);
        self.crouch += (crouch - self.crouch) * (seconds / 0.1).min(1.0);
        self.departure =
            (spread + self.crouch + if self.step.is_some() { STEP_HEIGHT * rig.scale } else { 0.0 }) / rig.scale;
        let rise = HEIGHT_GAINS[0] * (planned.y - self.crouch - center.y)
            + HEIGHT_GAINS[1] * (planned_velocity.y - velocity.y);
        let rise = rise.clamp(-0.5 * rig.gravity.norm().max(1.0), rig.gravity.norm().max(1.0));
        Demand {
            acceleration: planned_acceleration + (astray - pressed) * rate.powi(2) + Vec3::y() * rise,
            departure: self.departure,
        }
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
            let is_standing = is_standing(target) && (between - self.shift).norm() > TIDY * now.scale;
            self.shift = match last.filter(|_| !self::is_standing(target)) {
                Some(foot) => self.offsets[foot][0],
                None if is_standing && self.is_calm(now) => {
                    self.shift + (between - self.shift).cap_magnitude(TRANSFER_SPEED * now.scale.sqrt() * seconds)
                }
                None => between,
            };
        }
    }

    fn is_calm(&self, now: &Pendulum<'_>) -> bool {
        level(now.sensed.center[1]).norm() < CALM_SPEED * now.scale.sqrt()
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
            .or((is_standing(target) && is_untidy && self.is_calm(now)).then_some(nearer))
    }

    fn start_step(&mut self, now: &Pendulum<'_>, target: &mut Target, error: Vec3) {
        if self.step.is_some() || !is_standing(target) {
            return;
        }
        let outside = |corners: &mut dyn FnMut(Vec3) -> Option<Vec3>| {
            corners(now.capture).map_or(0.0, |own| (own - now.capture).norm())
        };
        let both = now.sensed.corners.iter().map(|corner| corner[0]);
        let is_falling = outside(&mut |point| nearest_within(both.clone(), point)) > STEP_OUTSIDE * now.scale;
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
            let middle = now.sensed.middle(now.feet, foot);
            let inner = now.sensed.foot(now.feet, foot).map(|corner| middle.lerp(&corner, TRUSTED_SOLE));
            let miss = outside(&mut |point| nearest_within(inner.clone(), point));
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
                let middle = now.sensed.middle(now.feet, other);
                let sole = now.sensed.foot(now.feet, other).map(|corner| middle.lerp(&corner, TRUSTED_SOLE));
                let within = |point: Vec3| nearest_within(sole.clone(), point).unwrap_or(point);
                let from = within(planned_pressure);
                let held = within(from + error) - from;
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

impl Pendulum<'_> {
    /// A little beyond where the capture point will be in so many `seconds`, while the other foot alone holds it back.
    fn catching_place(&self, target: &Target, foot: usize, seconds: f64) -> Vec3 {
        let middle = self.sensed.middle(self.feet, 1 - foot);
        let sole = self.sensed.foot(self.feet, 1 - foot).map(|corner| middle.lerp(&corner, TRUSTED_SOLE));
        let pressure = nearest_within(sole, self.capture).unwrap_or(self.capture);
        let away = self.capture - pressure;
        let beyond = away.cap_magnitude(BEYOND * self.scale) + self.outwards(target, foot) * BESIDE * self.scale;
        pressure + away * (self.rate * (seconds + LANDING_TIME)).exp() + beyond
    }

    /// The nearest to `place` that a foot can go, without crossing the other.
    fn within_reach(&self, target: &Target, foot: usize, place: Vec3) -> Vec3 {
        let (other, outwards) = (self.sensed.middle(self.feet, 1 - foot), self.outwards(target, foot));
        let apart = place - other;
        let uncrossed = apart + outwards * (NARROWEST * self.scale - apart.dot(&outwards)).max(0.0);
        other + uncrossed.cap_magnitude(LONGEST_STEP * self.height)
    }

    /// From the other foot's side of the body towards this one's.
    fn outwards(&self, target: &Target, foot: usize) -> Vec3 {
        let at_rest = |foot: usize| mean(self.feet.corners[self.feet.all[foot].clone()].iter().map(|own| own.1.coords));
        let apart = at_rest(foot).unwrap_or_default() - at_rest(1 - foot).unwrap_or_default();
        level(target.turn * apart).try_normalize(1e-12).unwrap_or_default()
    }
}
