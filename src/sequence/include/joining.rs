//! Places each included motion where the last one left the figure, and works out the fades between them.

use super::{Included, Play};
use crate::contraction::Inputs;
use crate::geometry::{Curve, GroundPose, Vec3, angle_near, smoothstep};
use crate::kinematics::{BoneId, FreeRoot};
use crate::model::Model;
use crate::sequence::animation::{Animation, CoordinateTrack};
use crate::sequence::{cross_fade, shift_root, turn_root};
use crate::state::State;

/// Samples a second, of the root's way and of a fade.
const RATE: f64 = 120.0;

/// Measures where a pose stands and which way it faces.
struct Stances<'a> {
    model: &'a Model,
    root: &'a FreeRoot,
    /// The lowest bone that places the figure. In a game character's clips, that travels while its root stays.
    hips: BoneId,
    state: State,
}

impl<'a> Stances<'a> {
    fn new(model: &'a Model, root: &'a FreeRoot) -> Self {
        let skeleton = &model.skeleton;
        let first = skeleton.joints[root.joint.0].bone;
        let mut below = (first.0..skeleton.bones[first.0].subtree_end).map(BoneId);
        let hips = below.rfind(|&bone| skeleton.places_figure(bone)).unwrap_or(first);
        Stances { model, root, hips, state: model.state() }
    }

    /// About the root's pivot, as a root's motion is.
    fn of(&mut self, inputs: &Inputs, motion: GroundPose) -> GroundPose {
        self.state.inputs.clone_from(inputs);
        shift_root(self.root, &motion.shift, &mut self.state.inputs);
        turn_root(self.root, motion.heading, &mut self.state.inputs);
        self.model.pose_bones(&mut self.state);
        let frame = self.state.kinematics.frames[self.hips.0];
        let (place, left) =
            (frame * self.model.skeleton.bones[self.hips.0].start - self.root.pivot, frame.rotation * Vec3::x());
        let heading =
            if self.root.rotation.is_some() { angle_near((-left.z).atan2(left.x), motion.heading) } else { 0.0 };
        GroundPose { shift: Vec3::new(place.x, 0.0, place.z), heading }
    }
}

/// Gives the animation its plays, and tracks for the root's heading and, if it `travels`, its way. Tracks that it has
/// already keep their say.
pub(in crate::sequence) fn join_plays(mut plays: Vec<Play>, travels: bool, animation: &mut Animation, model: &Model) {
    let root = animation.roots.first().map(|tracks| tracks.root.clone());
    let mut stances = root.as_ref().map(|root| Stances::new(model, root));
    let [mut old, mut new] = [(); 2].map(|()| model.state().inputs);
    let mut way: Vec<(f64, GroundPose)> = Vec::new();
    let mut placing = GroundPose::default();

    for index in 0..plays.len() {
        let (play, before) = (&plays[index], index.checked_sub(1).map(|before| &plays[before]));
        let mut stance_of =
            |inputs: &Inputs, motion| stances.as_mut().map_or(motion, |stances| stances.of(inputs, motion));
        let old_placing = placing;
        if let Some(before) = before {
            // The two meet in the middle of the fade.
            let time = play.at + 0.5 * play.fade;
            before.sample(time, &mut old);
            play.sample(time, &mut new);
            placing = GroundPose::between(
                stance_of(&new, play.root_pose(time)),
                stance_of(&old, old_placing * before.root_pose(time)),
            );
        }

        let mut fading = Vec::new();
        for (part, time) in samples(play.at, play.at + play.fade).filter(|_| play.fade > 0.0) {
            let (before, weight) = (before.unwrap_or(play), smoothstep(part));
            before.sample(time, &mut old);
            play.sample(time, &mut new);
            let [from, to] = [old_placing * before.root_pose(time), placing * play.root_pose(time)];
            let wanted = stance_of(&old, from).lerp(nearest_turn(stance_of(&new, to), stance_of(&old, from)), weight);
            cross_fade(&mut old, &mut new, weight, None, root.iter());
            let mixed = from.lerp(to, weight);
            way.push((time, GroundPose::between(stance_of(&old, mixed), wanted) * mixed));
            fading.push(old.clone());
        }
        let until = plays.get(index + 1).map_or(play.end(), |next| next.at);
        way.extend(samples(play.at + play.fade, until).map(|(_, time)| (time, placing * play.root_pose(time))));
        plays[index].fading = fading;
    }
    animation.included = Included(plays);
    if let Some(root) = &root {
        add_root_tracks(root, &way, travels, animation, model);
    }
}

/// With whole turns added, so that its heading is nearest to the other's.
fn nearest_turn(pose: GroundPose, other: GroundPose) -> GroundPose {
    GroundPose { heading: angle_near(pose.heading, other.heading), ..pose }
}

/// Each part of the way, and its time.
fn samples(from: f64, to: f64) -> impl Iterator<Item = (f64, f64)> {
    let steps = ((to - from) * RATE - 1e-6).ceil().max(1.0);
    (0..=steps as usize).map(move |step| (step as f64 / steps, from + (to - from).max(0.0) * step as f64 / steps))
}

fn add_root_tracks(
    root: &FreeRoot,
    way: &[(f64, GroundPose)],
    travels: bool,
    animation: &mut Animation,
    model: &Model,
) {
    let mut heading = 0.0;
    let mut unwrapped = |&(time, pose): &(f64, GroundPose)| {
        heading = angle_near(pose.heading, heading);
        [time, heading]
    };
    let headings: Vec<[f64; 2]> = way.iter().map(&mut unwrapped).collect();
    if animation.roots[0].heading.is_none() && headings.iter().any(|key| key[1] != 0.0) {
        animation.roots[0].heading = Some(Curve::linear(headings));
    }
    for slide in
        root.slides.iter().filter(|slide| travels && !animation.has_track(slide.coordinate)).collect::<Vec<_>>()
    {
        let curve = Curve::linear(
            way.iter().map(|(time, pose)| [*time, slide.rest + slide.direction.dot(&pose.shift)]).collect(),
        );
        animation
            .add_coordinate_track(CoordinateTrack { coordinate: slide.coordinate, curve, delay: 0.0 }, &model.skeleton);
    }
}
