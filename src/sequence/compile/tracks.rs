//! A sequence's `[[track]]` tables.

use super::Builder;
use crate::compile::limits;
use crate::compile::mirror::Side;
use crate::geometry::{Curve, Ends};
use crate::sequence::animation::{CoordinateTrack, MuscleTrack, Signal};
use crate::spec::sequence::{Ease, Track};
use crate::spec::{Located, Name};

/// A heading turns about Y, and so changes its sign in a mirror as this component of a rotation vector does.
const Y_COMPONENT: usize = 1;

impl Builder<'_> {
    pub(super) fn add_track(&mut self, track: &Located<Track>) {
        if track.muscle.is_empty() == track.coordinate.is_none() {
            self.report.error(
                track.span,
                "a track needs either a `muscle` or a `coordinate`",
                "give exactly one of the two",
            );
        }
        if let Some(first) = track.keys.first().filter(|first| first[0] < 0.0) {
            self.report.error(first.span, "this key comes before time 0", "start the keys at 0 or later");
        }
        // A stand-in for bad keys lets the names be checked all the same.
        let keys = limits::rising_keys(&track.keys, "time", self.report).unwrap_or_else(|| vec![[0.0; 2]]);
        for (side, delay) in self.sides(&track.mirror, &track.phase, &track.mirror_phase) {
            if let Some(name) = &track.coordinate {
                self.add_coordinate_track(track, name, &keys, side, delay);
                continue;
            }
            for key in track.keys.iter().filter(|key| !(0.0..=1.0).contains(&key[1])) {
                let message = format!("a contraction must be between 0 and 1, and this key has {}", key[1]);
                self.report.error(key.span, message, "write each key as [seconds, contraction], with 1 for a full one");
            }
            let signal = Signal::Keys(self.curve(keys.clone(), track.ease, false));
            let members = self.members(&track.muscle, side);
            self.animation.muscle_tracks.push(MuscleTrack { members, delay, signal });
        }
    }

    fn add_coordinate_track(&mut self, track: &Track, written: &Name, keys: &[[f64; 2]], side: Side, delay: f64) {
        let (skeleton, name) = (&self.model.skeleton, side.name(written));
        if let Some(joint) = name.strip_suffix(".heading").filter(|_| !skeleton.coordinate_ids.contains_key(&*name)) {
            let sign = side.axis_sign(Y_COMPONENT);
            let keys = keys.iter().map(|&[time, degrees]| [time, (sign * degrees).to_radians()]).collect();
            return self.add_heading_track(joint, written, self.curve(keys, track.ease, true), delay);
        }
        let Some(id) = self.report.look_up(written.span, || skeleton.find_independent_coordinate(&name)) else {
            return;
        };
        let (coordinate, adds_up) = (&skeleton.coordinates[id.0], skeleton.is_root_translation(id));
        if self.animation.has_track(id) {
            self.report.error(written.span, format!("`{name}` already has a track"), "put all its keys in one track");
        } else if adds_up && delay > 0.0 {
            self.report.error(written.span, "a root's travel cannot be delayed", "remove `phase` from this track");
        }

        let sign = side.axis_sign(coordinate.component.unwrap_or(0));
        let keys: Vec<_> = keys.iter().map(|&[time, value]| [time, coordinate.unit.to_model(sign * value)]).collect();
        if let Some(stray) = keys.iter().position(|key| coordinate.clamp_override(key[1]) != key[1]) {
            let span = track.keys.get(stray).map_or(track.keys.span, |key| key.span);
            let message = format!("this key is outside the range of `{name}`, and is clamped");
            self.report.warn(span, message, format!("keep it within {}, or widen the range", coordinate.show_range()));
        }
        let curve = self.curve(keys, track.ease, adds_up);
        self.animation.add_coordinate_track(CoordinateTrack { coordinate: id, curve, delay }, skeleton);
    }

    fn add_heading_track(&mut self, joint: &str, written: &Name, curve: Curve, delay: f64) {
        let joints = &self.model.skeleton.joints;
        let mut turnable = self.animation.roots.iter_mut().filter(|tracks| tracks.root.rotation.is_some());
        let Some(tracks) = turnable.find(|tracks| joints[tracks.root.joint.0].name == joint) else {
            let first = self.animation.roots.iter().find(|tracks| tracks.root.rotation.is_some());
            let help = match first {
                Some(tracks) => format!("did you mean `{}.heading`?", joints[tracks.root.joint.0].name),
                None => "give the root bone the joint { type = \"free\" }".to_owned(),
            };
            return self.report.error(
                written.span,
                format!("only a free root has a heading, and `{joint}` is none"),
                help,
            );
        };
        if tracks.heading.replace(curve).is_some() {
            let message = format!("`{joint}.heading` already has a track");
            self.report.error(written.span, message, "put all its keys in one track");
        } else if delay > 0.0 {
            self.report.error(written.span, "a root's heading cannot be delayed", "remove `phase` from this track");
        }
    }

    /// A smooth curve that fills a loop runs through its seam, if it ends as it starts or `adds_up`.
    fn curve(&self, keys: Vec<[f64; 2]>, ease: Ease, adds_up: bool) -> Curve {
        let (clock, first, last) = (&self.animation.clock, keys[0], keys[keys.len() - 1]);
        let fills_loop = clock.is_looping && first[0] == 0.0 && last[0] == clock.written;
        match ease {
            Ease::Linear => Curve::linear(keys),
            Ease::Smooth if fills_loop && (adds_up || first[1] == last[1]) => Curve::smooth(keys, Ends::Cyclic),
            Ease::Smooth => Curve::smooth(keys, Ends::Level),
        }
    }
}
