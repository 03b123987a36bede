//! When a point of a foot is planted, and where it must then stay.

use std::ops::Range;

use crate::geometry::{Point, Vec3, smoothstep};

/// Seconds: the shortest contact, the longest gap within one, and how long a hold takes to come and to go.
const SHORTEST: f64 = 0.1;
const LONGEST_GAP: f64 = 0.05;
const FADE: f64 = 0.2;

/// The runs of samples in which a point is planted. One ends where the point has drifted too far to be held.
pub(crate) fn spans_of(is_planted: &[bool], path: &[Point], step: f64, most_drift: f64) -> Vec<Range<usize>> {
    let mut spans: Vec<Range<usize>> = Vec::new();
    for index in (0..path.len()).filter(|&index| is_planted[index]) {
        let is_soon = |span: &Range<usize>, seconds: f64| (index - span.end) as f64 * step <= seconds;
        let has_drifted = |span: &Range<usize>| (path[index] - path[span.start]).xz().norm() > most_drift;
        match spans.last_mut() {
            Some(span) if has_drifted(span) && is_soon(span, SHORTEST) => {}
            Some(span) if is_soon(span, LONGEST_GAP) => span.end = index + 1,
            _ => spans.push(index..index + 1),
        }
    }
    spans.retain(|span| span.len() as f64 * step >= SHORTEST || span.len() == path.len());
    spans
}

/// For each sample of a point's path: where it should be, and how firmly, from 0 to 1.
pub(crate) struct Anchoring(pub Vec<(Point, f64)>);

impl Anchoring {
    /// Within each span the point stays over the mean of its `path`, at the height that `height_in` gives. Around the
    /// spans it goes back to its path.
    pub fn new(
        path: &[Point],
        spans: &[Range<usize>],
        step: f64,
        height_in: impl Fn(&Range<usize>) -> f64,
    ) -> Anchoring {
        let mut goals: Vec<(Point, f64)> = path.iter().map(|&point| (point, 0.0)).collect();
        for (place, span) in spans.iter().enumerate() {
            let mean: Vec3 = path[span.clone()].iter().map(|point| point.coords).sum::<Vec3>() / span.len() as f64;
            let anchor = Point::new(mean.x, height_in(span), mean.z);
            goals[span.clone()].fill((anchor, 1.0));

            // Where two spans are near, one hands over to the other.
            let before = place.checked_sub(1).map(|earlier| span.start - spans[earlier].end);
            let after = spans.get(place + 1).map(|later| later.start - span.end);
            for (edge, direction, gap) in [(span.start, -1, before), (span.end - 1, 1, after)] {
                let samples = (FADE / step).ceil().min(gap.map_or(f64::MAX, |gap| gap as f64 + 1.0));
                for distance in 1..samples as isize {
                    let Some((goal, firmness)) =
                        edge.checked_add_signed(direction * distance).and_then(|index| goals.get_mut(index))
                    else {
                        break;
                    };
                    let part = 1.0 - smoothstep(distance as f64 / samples);
                    *goal += (anchor - path[edge]) * part;
                    *firmness = (*firmness + part).min(1.0);
                }
            }
        }
        Anchoring(goals)
    }
}
