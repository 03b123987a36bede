//! A sequence's `[[include]]` tables: other motions, one after another, trimmed, sped up and cross-faded.
//!
//! Each plays exactly as it does alone, but carries on from where the last one left the figure. That placing, and the
//! fades, are worked out once, so the whole stays a pure function of time.

use std::path::Path;

use super::animation::{Animation, CoordinateTrack};
use super::blend::{cross_fade, mix};
use super::clips::ClipOptions;
use super::root::{shift_root, turn_root};
use super::{Loader, Sequence};
use crate::compile::limits;
use crate::contraction::{Inputs, Override};
use crate::diagnostic::{Diagnostic, Error, Report, Span};
use crate::geometry::{Curve, GroundPose, Vec3, angle_near, smoothstep};
use crate::kinematics::{BoneId, FreeRoot};
use crate::model::Model;
use crate::spec::sequence::Include;
use crate::state::State;

/// Samples a second, of the root's way and of a fade.
const RATE: f64 = 120.0;
/// Files, counted each time that they are included; plays of them in one sequence; and seconds.
const MAX_FILES: usize = 200;
const MAX_TAKES: usize = 1000;
const MAX_DURATION: f64 = 3600.0;
const MAX_FADING: f64 = 120.0;

/// One play of an included motion.
#[derive(Clone)]
pub(super) struct Take {
    sequence: Sequence,
    span: Span,
    /// When it starts, and for how long it plays and fades in.
    at: f64,
    length: f64,
    fade: f64,
    /// Its own time at the start, and how fast that runs.
    from: f64,
    speed: f64,
    /// The poses of its fade, evenly spaced.
    fading: Vec<Inputs>,
}

/// In the order of their starts.
#[derive(Clone, Default)]
pub(super) struct Included(Vec<Take>);

impl Take {
    pub fn end(&self) -> f64 {
        self.at + self.length
    }

    /// It holds its first pose before it starts, and its last after it ends.
    fn own_time(&self, time: f64) -> f64 {
        self.from + self.speed * (time - self.at).clamp(0.0, self.length)
    }

    /// Less its [`Take::root_pose`].
    fn sample(&self, time: f64, inputs: &mut Inputs) {
        let animation = &self.sequence.animation;
        animation.sample_without_heading(self.own_time(time), false, inputs);
        for slide in animation.roots.first().into_iter().flat_map(|tracks| &tracks.root.slides) {
            inputs.overrides[slide.coordinate.0] = Override::NONE;
        }
    }

    /// The shift and the heading of the first free root.
    fn root_pose(&self, time: f64) -> GroundPose {
        let Animation { clock, roots, .. } = &*self.sequence.animation;
        roots
            .first()
            .map_or_else(GroundPose::default, |root| root.pose(clock, clock.bounded(self.own_time(time)), false))
    }
}

impl Included {
    /// Replaces `inputs`.
    pub fn sample(&self, time: f64, inputs: &mut Inputs) {
        let Some(take) = self.0.get(self.0.partition_point(|take| take.at <= time).saturating_sub(1)) else {
            return inputs.relax();
        };
        let place = (time - take.at).max(0.0) / take.fade * (take.fading.len() as f64 - 1.0);
        let Some([from, to]) = take.fading.get(place as usize..).and_then(<[_]>::first_chunk) else {
            return take.sample(time, inputs);
        };
        for ((own, from), to) in inputs.contractions.iter_mut().zip(&from.contractions).zip(&to.contractions) {
            *own = from + (to - from) * place.fract();
        }
        for ((own, from), to) in inputs.overrides.iter_mut().zip(&from.overrides).zip(&to.overrides) {
            // A rotation that passes half a turn jumps to its other value.
            *own = if (to.value - from.value).abs() > 3.0 { *from } else { mix(*from, *to, place.fract()) };
        }
    }
}

pub(super) fn load_takes(
    includes: &[Include],
    model: &Model,
    loader: &mut Loader<'_>,
    report: &mut Report,
) -> Result<Vec<Take>, Error> {
    let mut takes: Vec<Take> = Vec::new();
    for include in includes {
        if let Some(sequence) = load(include, model, loader, report)? {
            add_plays(include, &sequence, &mut takes, report);
        }
    }
    let fading: f64 = takes.iter().map(|take| take.fade).sum();
    if let Some(last) =
        takes.last().filter(|last| takes.len() > MAX_TAKES || last.end() > MAX_DURATION || fading > MAX_FADING)
    {
        let message = format!(
            "these includes are past the limit of {MAX_TAKES} plays, {MAX_DURATION} s, or {MAX_FADING} s of fades"
        );
        report.add(
            last.span,
            Diagnostic::past_limit(message, "play a stretch again with [[repeat]] or `loop`, which cost nothing"),
        );
    }
    Ok(takes)
}

/// `None` after an error in the `report`. An error within the other file is returned as it is.
fn load(
    include: &Include,
    model: &Model,
    loader: &mut Loader<'_>,
    report: &mut Report,
) -> Result<Option<Sequence>, Error> {
    let (source, span) = (report.source().clone(), include.file.span);
    let path = loader.files.beside(&source, &include.file);
    let outer = loader.files.real_path(Path::new(&source.name));
    loader.include_count += 1;
    let refusal = if loader.including.iter().chain([&outer]).any(|own| loader.files.is_same_file(own, &path)) {
        Some(Diagnostic::error(
            format!("{} includes itself", path.display()),
            "to play it again, give it `times`, or `loop = true`",
        ))
    } else if loader.include_count > MAX_FILES {
        Some(Diagnostic::past_limit(
            format!("this is past the limit of {MAX_FILES} includes"),
            "play one several `times` instead",
        ))
    } else {
        (!loader.files.contains(&path))
            .then(|| loader.files.read(&path).err())
            .flatten()
            .map(|cause| cause.with_help("give its path relative to this file"))
    };
    if let Some(refusal) = refusal {
        report.add(span, refusal);
        return Ok(None);
    }

    let map = include.map.as_ref().map(|name| loader.files.beside(&source, name));
    let options = ClipOptions { clip: include.clip.as_ref().map(|name| name.value.clone()), map };
    loader.including.push(outer);
    let loaded = loader.load(&path, model, &options);
    loader.including.pop();
    match loaded {
        Ok(sequence) => {
            sequence.warnings().iter().for_each(|warning| report.pass_on(warning.clone()));
            if !sequence.animation.events.is_empty() {
                report.warn(
                    span,
                    "the cuts, attachments, pokes, pushes and changes of dynamics of an included sequence are left out",
                    "write them as steps of this one",
                );
            }
            Ok(Some(sequence))
        }
        Err(error) if error.diagnostics()[0].location().is_none() => {
            report.add(include.clip.as_ref().map_or(span, |clip| clip.span), error.diagnostics()[0].clone());
            Ok(None)
        }
        Err(error) => Err(error),
    }
}

fn add_plays(include: &Include, sequence: &Sequence, takes: &mut Vec<Take>, report: &mut Report) {
    let (span, duration) = (include.file.span, sequence.duration());
    let from = limits::not_negative("from", include.from.as_ref(), report).unwrap_or(0.0);
    let to = limits::not_negative("to", include.to.as_ref(), report).unwrap_or(duration);
    let speed = limits::positive("speed", include.speed.as_ref(), report).unwrap_or(1.0);
    let times = limits::count("times", include.times.as_ref(), MAX_TAKES, report).unwrap_or(1);
    let fade = limits::not_negative("fade", include.fade.as_ref(), report).unwrap_or(0.0);
    if from > to || (from == to && duration > 0.0) || (to > duration + 1e-3 && !sequence.is_looping()) {
        let place = include.to.as_ref().or(include.from.as_ref()).map_or(span, |number| number.span);
        let help =
            format!("give `from` and a later `to`, both between 0 and {}", crate::spec::text::number(duration, 3));
        return report.error(place, format!("this is not a stretch of `{}`", sequence.name()), help);
    }
    // A whole loop runs on into its next cycle, and needs no fade there.
    let runs_on = sequence.is_looping() && (to - from - duration).abs() < 1e-9;
    let (plays, length) = if runs_on { (1, times as f64 * duration / speed) } else { (times, (to - from) / speed) };
    if let Some(written) = include.fade.as_ref().filter(|_| fade * plays.min(2) as f64 > length && length > 0.0) {
        let message = format!("this fade is too long for a motion that plays for {length:.3} s");
        return report.error(written.span, message, "shorten it; between repeats, it can take half of each at most");
    }
    for play in 0..plays.min((MAX_TAKES + 1).saturating_sub(takes.len())) {
        let earliest = takes.last().map_or(0.0, |last| last.at + last.fade);
        let written = include.at.as_ref().filter(|_| play == 0);
        let at = written.map_or(takes.last().map_or(0.0, |last| (last.end() - fade).max(earliest)), |at| at.value);
        if let Some(written) = written.filter(|_| at < earliest - 1e-9) {
            return report.error(
                written.span,
                "this starts before the include above it has faded in",
                format!("start it at {earliest} or later"),
            );
        }
        let fade = if takes.is_empty() { 0.0 } else { fade };
        takes.push(Take { sequence: sequence.clone(), span, at, length, fade, from, speed, fading: Vec::new() });
    }
}

/// Measures where a pose stands and which way it faces.
struct Stances<'a> {
    model: &'a Model,
    root: &'a FreeRoot,
    /// The lowest bone that places the figure. In a game character's clips, that travels while its root stays.
    hips: BoneId,
    state: State,
}

impl Stances<'_> {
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

/// Gives the animation its takes, and tracks for the root's heading and, if it `travels`, its way. Tracks that it has
/// already keep their say.
pub(super) fn add_takes(mut takes: Vec<Take>, travels: bool, animation: &mut Animation, model: &Model) {
    let skeleton = &model.skeleton;
    let root = animation.roots.first().map(|tracks| tracks.root.clone());
    let hips = |root: &FreeRoot| {
        let BoneId(first) = skeleton.joints[root.joint.0].bone;
        (first..skeleton.bones[first].subtree_end)
            .map(BoneId)
            .rfind(|&bone| skeleton.places_figure(bone))
            .unwrap_or(BoneId(first))
    };
    let mut stances = root.as_ref().map(|root| Stances { model, root, hips: hips(root), state: model.state() });
    let [mut old, mut new] = [(); 2].map(|()| model.state().inputs);
    let mut way: Vec<(f64, GroundPose)> = Vec::new();
    let mut placing = GroundPose::default();

    for index in 0..takes.len() {
        let (take, before) = (&takes[index], index.checked_sub(1).map(|before| &takes[before]));
        let mut stance_of =
            |inputs: &Inputs, motion| stances.as_mut().map_or(motion, |stances| stances.of(inputs, motion));
        let old_placing = placing;
        if let Some(before) = before {
            // The two meet in the middle of the fade.
            let time = take.at + 0.5 * take.fade;
            before.sample(time, &mut old);
            take.sample(time, &mut new);
            placing = GroundPose::between(
                stance_of(&new, take.root_pose(time)),
                stance_of(&old, old_placing * before.root_pose(time)),
            );
        }

        let mut fading = Vec::new();
        for (part, time) in samples(take.at, take.at + take.fade).filter(|_| take.fade > 0.0) {
            let (before, weight) = (before.unwrap_or(take), smoothstep(part));
            before.sample(time, &mut old);
            take.sample(time, &mut new);
            let [from, to] = [old_placing * before.root_pose(time), placing * take.root_pose(time)];
            let wanted = stance_of(&old, from).lerp(nearest_turn(stance_of(&new, to), stance_of(&old, from)), weight);
            cross_fade(&mut old, &mut new, weight, None, root.iter());
            let mixed = from.lerp(to, weight);
            way.push((time, GroundPose::between(stance_of(&old, mixed), wanted) * mixed));
            fading.push(old.clone());
        }
        let until = takes.get(index + 1).map_or(take.end(), |next| next.at);
        way.extend(samples(take.at + take.fade, until).map(|(_, time)| (time, placing * take.root_pose(time))));
        takes[index].fading = fading;
    }
    animation.included = Included(takes);
    root.into_iter().for_each(|root| add_root_tracks(&root, &way, travels, animation, model));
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
