//! A sequence's coordinates with their speeds and accelerations, from a spline through its filtered samples.
//!
//! It is worked out a few seconds at a time, so a long motion takes no more memory than a short one. Each stretch has
//! margins wide enough that it agrees with its neighbours.

use nalgebra::{Quaternion, Vector4};

use super::LoadOptions;
use super::floor::{Floor, corners};
use super::sampling::Sampling;
use crate::diagnostic::Diagnostic;
use crate::geometry::{Point, QuinticSpline, Rotation, Vec3, low_pass, padded, rotation_from_vector, vector_near};
use crate::kinematics::{CoordinateId, FreeRoot};
use crate::mechanics::Sole;
use crate::model::Model;
use crate::sequence::{Script, Sequence};

/// Hertz.
const USUAL_CUTOFF: f64 = 6.0;
/// Seconds, at the least.
const STRETCH: f64 = 8.0;
/// Seconds, at the least. The floor needs a whole stride to show where it is.
const MARGIN: f64 = 1.0;
/// Periods of the cutoff, after which the filter's start has died away to 1e-11.
const FILTER_MEMORY: f64 = 8.0;
/// Seconds between the poses that the floor is estimated from.
const FLOOR_STEP: f64 = 0.05;
/// Seconds, for finite differences of smooth curves.
const NUDGE: f64 = 1e-4;

#[derive(Clone, Debug)]
pub(crate) struct Motion {
    sampling: Sampling,
    /// Hertz.
    cutoff: Option<f64>,
    roots: Vec<FreeRoot>,
    stretch: Option<Stretch>,
}

#[derive(Clone, Debug)]
struct Stretch {
    index: f64,
    /// A track for each coordinate. A free root's rotation vector is singular at a whole turn, so its three hold a
    /// quaternion's x, y and z, and each root's w comes after all the coordinates.
    spline: QuinticSpline,
    floor: Floor,
}

impl Motion {
    /// `None` for a sequence that takes no time.
    pub fn new(
        script: &Script<'_>,
        sequence: &Sequence,
        options: &LoadOptions,
        warnings: &mut Vec<Diagnostic>,
    ) -> Option<Motion> {
        if sequence.duration() < 1e-6 {
            return None;
        }
        let sampling = Sampling::of(sequence);
        let wanted = options.filter.or((options.is_for_showing || sequence.needs_smoothing).then_some(USUAL_CUTOFF));
        let objection = wanted.and_then(|cutoff| sampling.objection_to_filter(sequence, cutoff));
        let cutoff = wanted.filter(|_| objection.is_none());
        warnings.extend(objection.filter(|_| options.filter.is_some()));
        if wanted.is_none() {
            warnings.extend(sampling.doubt_about_roughness(script, sequence));
        }
        Some(Motion { sampling, cutoff, roots: FreeRoot::all(&script.model.skeleton), stretch: None })
    }

    /// With this cutoff in hertz, if the sequence is long enough for that.
    pub fn filtered(model: &Model, sequence: &Sequence, cutoff: f64) -> Motion {
        let sampling = Sampling::of(sequence);
        let cutoff = sampling.objection_to_filter(sequence, cutoff).is_none().then_some(cutoff);
        Motion { sampling, cutoff, roots: FreeRoot::all(&model.skeleton), stretch: None }
    }

    /// Fills in the coordinates, their speeds and their accelerations at `time`, and returns the floor there.
    pub fn sample(&mut self, script: &Script<'_>, soles: &[Sole], time: f64, outputs: [&mut [f64]; 3]) -> Floor {
        let time = self.sampling.without_rounding(time.min(1e9));
        let margin = self.cutoff.map_or(MARGIN, |cutoff| MARGIN.max(FILTER_MEMORY / cutoff));
        let length = STRETCH.max(2.0 * margin);
        let index = (time / length).floor();
        let stretch = match self.stretch.take().filter(|stretch| stretch.index == index) {
            Some(stretch) => stretch,
            None => {
                let window = [index * length - margin, (index + 1.0) * length + margin];
                let (spline, known) = self.spline(script, window, margin);
                Stretch { index, floor: self.floor(&spline, script.model, soles, known), spline }
            }
        };
        self.read(&stretch.spline, time, outputs);
        self.stretch.insert(stretch).floor
    }

    fn rotations(&self) -> impl Iterator<Item = usize> {
        self.roots.iter().filter_map(|root| root.rotation.map(|CoordinateId(first)| first))
    }

    /// Also returns the part of `window` that the samples cover.
    fn spline(&self, script: &Script<'_>, window: [f64; 2], margin: f64) -> (QuinticSpline, [f64; 2]) {
        let Sampling { step, is_even, .. } = self.sampling;
        let indices = self.sampling.around(window);
        let mut knots: Vec<f64> = indices.clone().map(|index| self.sampling.true_time(index)).collect();
        let mut tracks = self.tracks(script, indices.map(|index| self.sampling.played_time(index)));
        let known = [window[0].max(knots[0]), window[1].min(knots[knots.len() - 1])];
        let Some(cutoff) = self.cutoff else { return (QuinticSpline::new(knots, tracks), known) };

        if !is_even {
            let uneven = QuinticSpline::new(knots, tracks.iter_mut().map(std::mem::take));
            let steps = ((known[1] - known[0]) / step).round().max(2.0);
            knots = (0..=steps as usize).map(|index| known[0] + (known[1] - known[0]) * index as f64 / steps).collect();
            for &time in &knots {
                tracks.iter_mut().zip(uneven.at(time)).for_each(|(track, [value, ..])| track.push(value));
            }
        }
        let step = (knots[knots.len() - 1] - knots[0]) / (knots.len() - 1) as f64;
        let padding = (knots.len() / 2).min((margin / step).ceil() as usize);
        let filtered = tracks.into_iter().map(|track| {
            let mut samples = padded(&track, padding);
            low_pass(&mut samples, cutoff * step);
            samples
        });
        (QuinticSpline::new(padded(&knots, padding), filtered), known)
    }

    fn tracks(
        &self,
        Script { model, sequence, posing }: &Script<'_>,
        times: impl Iterator<Item = f64>,
    ) -> Vec<Vec<f64>> {
        let (mut state, count) = (model.state(), model.coordinates().len());
        let mut tracks = vec![Vec::new(); count + self.rotations().count()];
        let mut previous: Option<Vec<f64>> = None;
        for time in times {
            // A loop has been going on before its time 0 too.
            let duration = sequence.map_or(1.0, Sequence::duration);
            let cycles_early = (-time / duration).ceil().max(0.0);
            let played_time = time + cycles_early * duration;
            posing(played_time, &mut state);
            model.update_coordinates(&mut state);
            let mut values = state.kinematics.coordinates.clone();
            sequence.iter().for_each(|sequence| sequence.restore_travel(played_time, cycles_early, &mut values));
            for first in self.rotations() {
                let mut turn = rotation_from_vector(&Vec3::from_column_slice(&values[first..first + 3])).coords;
                let places = [first, first + 1, first + 2, values.len()];
                // q and −q are one rotation.
                if previous
                    .as_ref()
                    .is_some_and(|before| turn.dot(&Vector4::from(places.map(|place| before[place]))) < 0.0)
                {
                    turn = -turn;
                }
                values[first..first + 3].copy_from_slice(&turn.as_slice()[..3]);
                values.push(turn.w);
            }
            for (root, before) in self
                .roots
                .iter()
                .filter(|root| root.rotation.is_none())
                .filter_map(|root| Some((root, previous.as_ref()?)))
            {
                root.unwrap(before, &mut values);
            }
            tracks.iter_mut().zip(&values).for_each(|(track, &value)| track.push(value));
            previous = Some(values);
        }
        tracks
    }

    fn read(&self, spline: &QuinticSpline, time: f64, [values, speeds, accelerations]: [&mut [f64]; 3]) {
        let mut tracks = spline.at(time);
        for (index, [value, speed, acceleration]) in (0..values.len()).zip(&mut tracks) {
            (values[index], speeds[index], accelerations[index]) = (value, speed, acceleration);
        }
        for (first, w) in self.rotations().zip(tracks) {
            let [turn, rate, bend] = [(&*values, w[0]), (&*speeds, w[1]), (&*accelerations, w[2])]
                .map(|(own, w)| Quaternion::new(w, own[first], own[first + 1], own[first + 2]));
            let after = |seconds: f64| {
                Rotation::try_new(turn + rate * seconds + bend * (0.5 * seconds * seconds), 1e-9).unwrap_or_default()
            };
            let now = vector_near(&after(0.0), &Vec3::zeros());
            let [earlier, later] = [-NUDGE, NUDGE].map(|seconds| vector_near(&after(seconds), &now));
            values[first..first + 3].copy_from_slice(now.as_slice());
            speeds[first..first + 3].copy_from_slice(((later - earlier) / (2.0 * NUDGE)).as_slice());
            accelerations[first..first + 3].copy_from_slice(((later - 2.0 * now + earlier) / NUDGE.powi(2)).as_slice());
        }
    }

    fn floor(&self, spline: &QuinticSpline, model: &Model, soles: &[Sole], [from, to]: [f64; 2]) -> Floor {
        if soles.is_empty() {
            return Floor::default();
        }
        let mut pose = model.state().kinematics;
        let [mut speeds, mut accelerations] = [pose.coordinates.clone(), pose.coordinates.clone()];
        let mut corners_at = |time: f64| -> Vec<Point> {
            self.read(spline, time, [&mut pose.coordinates, &mut speeds, &mut accelerations]);
            model.skeleton.place_bones(&mut pose, None);
            corners(soles, &pose).collect()
        };
        let times = (0..).map(|index| from + FLOOR_STEP * f64::from(index)).take_while(|time| time + NUDGE <= to);
        let lowest_corners = times.filter_map(|time| {
            let pairs = corners_at(time).into_iter().zip(corners_at(time + NUDGE));
            let (now, soon) = pairs.min_by(|a, b| a.0.y.total_cmp(&b.0.y))?;
            Some((now.y, (soon - now) / NUDGE))
        });
        Floor::estimate(&lowest_corners.collect::<Vec<_>>(), self.sampling.is_recorded())
    }
}
