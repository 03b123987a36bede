//! Decides which part of a path is flesh, and how thick it is.

use super::limits;
use super::mirror::Side;
use crate::diagnostic::Report;
use crate::geometry::{Point, Vec3, line_length};
use crate::kinematics::{Belly, Bone};
use crate::spec::skeleton::{Muscle, Number};
use crate::spec::{Located, TableOr};

const STRETCH: f64 = 0.15;
/// Left to itself, the belly takes this part of the path's longest straight span.
const DEFAULT_PART: [f64; 2] = [0.08, 0.8];
/// And a bent belly or a sheet takes this part of the whole path.
const DEFAULT_PART_OF_PATH: [f64; 2] = [0.04, 0.85];
/// Of the belly's length. About that of a biceps.
const DEFAULT_RADIUS: f64 = 0.1;

/// The keys that shape a belly, checked as far as they can be without its path.
pub(super) struct Options<'a> {
    tendon_length: Option<&'a Number>,
    part: Option<[f64; 2]>,
    stretch: f64,
    radius: Option<f64>,
    flatten: f64,
    facing: Option<Vec3>,
}

impl<'a> Options<'a> {
    pub fn check(spec: &'a Muscle, side: Side, report: &mut Report) -> Self {
        let (length, stretch) = match &spec.tendon.value {
            TableOr::Table(tendon) => (tendon.length.as_ref(), tendon.stretch.as_ref()),
            TableOr::Short(_) => (None, None),
        };
        let part = spec.belly.as_ref().and_then(|&Located { value: [from, to], span }| {
            if length.is_some() {
                report.error(
                    span,
                    "`belly` and the tendon's `length` both say how long the belly is",
                    "keep one of them",
                );
            } else if from < 0.0 || to > 1.0 || to - from < 0.01 {
                let help = "say where it starts and ends along the path, such as `belly = [0.1, 0.7]`";
                report.error(span, "`belly` must be two rising numbers between 0 and 1", help);
            } else {
                return Some([from, to]);
            }
            None
        });
        limits::positive("flatten", spec.flatten.as_ref(), report);
        Options {
            tendon_length: limits::not_negative("length", length, report).and(length),
            part: part.or((spec.bend || spec.sheet.is_some()).then_some(DEFAULT_PART_OF_PATH)),
            stretch: limits::fraction("stretch", stretch, report).unwrap_or(STRETCH),
            radius: limits::positive("radius", spec.radius.as_ref(), report),
            flatten: spec.flatten.as_ref().map_or(1.0, |flatten| flatten.value.clamp(1e-3, 1e3)),
            facing: limits::direction("facing", spec.facing.as_ref(), report).map(|facing| side.vector(facing)),
        }
    }

    /// `bone` is the origin's, which a broad belly faces away from unless the file says otherwise.
    pub fn place(&self, path: &[Point], bone: &Bone, report: &mut Report) -> Belly {
        let rest_length = line_length(path);
        let [from, to] = self.part.map_or_else(|| in_longest_span(path), |part| part.map(|end| end * rest_length));
        let mut tendon_length = from + (rest_length - to);
        let origin_share = if tendon_length > 0.0 { from / tendon_length } else { 0.5 };
        match self.tendon_length {
            Some(length) if length.value >= rest_length => {
                let message =
                    format!("this tendon leaves no room for a belly: the whole path is {rest_length:.4} m long");
                report.error(length.span, message, "shorten the tendon, or leave `length` out");
            }
            Some(length) => tendon_length = length.value,
            None => {}
        }
        let Options { stretch, flatten, facing, .. } = *self;
        let away = (path[0] - bone.start).cross(&(bone.end - bone.start)).cross(&(bone.start - bone.end));
        let facing = facing.or(away.try_normalize(f64::MIN_POSITIVE)).unwrap_or_else(Vec3::z);
        let mut belly = Belly {
            rest_line: path.to_vec(),
            tendon_length,
            origin_share,
            stretch,
            rest_radius: 0.0,
            rest_chord: 0.0,
            flatten,
            facing,
        };
        belly.rest_chord = belly.shape(path).length;
        belly.rest_radius = self.radius.unwrap_or(DEFAULT_RADIUS * belly.rest_chord);
        belly
    }
}

/// Metres along the path. Of spans that are about as long, the first is taken, so that rounding
/// cannot choose.
fn in_longest_span(path: &[Point]) -> [f64; 2] {
    let (mut distance, mut longest) = (0.0, (0.0, 0.0));
    for ends in path.windows(2) {
        let length = (ends[1] - ends[0]).norm();
        if length > 1.01 * longest.1 {
            longest = (distance, length);
        }
        distance += length;
    }
    DEFAULT_PART.map(|part| longest.0 + part * longest.1)
}
