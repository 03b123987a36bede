//! A muscle's progress: how far along its travel it is, from 0 to 1.
//!
//! An angle depends infinitely steeply on the contraction at a straight limb and at the end of the travel. It is
//! linear in the progress, so that is what the search varies.

use crate::contraction::{Segment, Travel};

/// Halvings that take a progress to 1e-12.
const BISECTIONS: usize = 40;
/// And to 0.004.
const ROUGH_BISECTIONS: usize = 8;

/// One muscle's travel as a function of its progress. Each segment gets an equal range of that.
pub(super) struct TravelCurve<'a> {
    travel: &'a Travel,
    /// Those that a full contraction enters.
    segments: &'a [Segment],
    /// How far it gets along the last of them.
    last_fraction: f64,
    /// The contraction that ends its travel. Any more only adds weight against an opponent, and gets a range of
    /// progress of its own.
    end_contraction: f64,
    /// At a progress of 0, where most muscles of a search are.
    relaxed: Option<TravelPoint<'a>>,
}

/// A travel at one progress. Derivatives are by the progress.
#[derive(Clone, Copy)]
pub(super) struct TravelPoint<'a> {
    pub contraction: f64,
    pub contraction_derivative: f64,
    segment: Option<&'a Segment>,
    /// Of the segment.
    fraction: f64,
    fraction_derivative: f64,
}

impl<'a> TravelCurve<'a> {
    pub fn new(travel: &'a Travel) -> Self {
        let (segments, last_fraction, end_contraction) = Self::extent(travel);
        let curve = TravelCurve { travel, segments, last_fraction, end_contraction, relaxed: None };
        TravelCurve { relaxed: Some(curve.at(0.0)), ..curve }
    }

    /// Its `segments`, `last_fraction` and `end_contraction`.
    fn extent(travel: &'a Travel) -> (&'a [Segment], f64, f64) {
        let Travel { segments, rest_length, full_shortening, .. } = travel;
        let Some(last) = segments.last().filter(|_| *full_shortening > 0.0) else {
            return (&[], 0.0, 0.0);
        };
        let shortening = |segment: &Segment| rest_length - segment.end_length;
        let Some(ending) = segments.iter().position(|segment| *full_shortening <= shortening(segment)) else {
            return (segments, 1.0, shortening(last) / full_shortening);
        };
        let last_fraction = if *full_shortening == shortening(&segments[ending]) {
            1.0
        } else {
            segments[ending].curve.fraction(rest_length - full_shortening)
        };
        (&segments[..=ending], last_fraction, 1.0)
    }

    pub fn at(&self, progress: f64) -> TravelPoint<'a> {
        if let Some(relaxed) = self.relaxed.filter(|_| progress == 0.0) {
            return relaxed;
        }
        let piece_count = self.segments.len() + usize::from(self.end_contraction < 1.0);
        let pieces = piece_count as f64;
        let piece = ((progress * pieces) as usize).min(piece_count - 1);
        let within_piece = progress * pieces - piece as f64;
        let Some(segment) = self.segments.get(piece) else {
            let surplus = 1.0 - self.end_contraction;
            return TravelPoint {
                contraction: self.end_contraction + surplus * within_piece,
                contraction_derivative: surplus * pieces,
                segment: self.segments.last(),
                fraction: 1.0,
                fraction_derivative: 0.0,
            };
        };

        let Travel { rest_length, full_shortening, .. } = self.travel;
        let used = if piece + 1 == self.segments.len() { self.last_fraction } else { 1.0 };
        let fraction = within_piece * used;
        let (length, length_derivative) = segment.curve.length(fraction);
        let is_at_an_end = progress == 0.0 || progress == 1.0;
        TravelPoint {
            contraction: if is_at_an_end {
                progress
            } else {
                ((rest_length - length) / full_shortening).clamp(0.0, 1.0)
            },
            contraction_derivative: -length_derivative * used * pieces / full_shortening,
            segment: Some(segment),
            fraction,
            fraction_derivative: used * pieces,
        }
    }

    /// A range of progress around this one, in which the contraction differs by at most `most`.
    pub fn near(&self, progress: f64, most: f64) -> [f64; 2] {
        let own = self.at(progress).contraction;
        let is_near = |other: f64| (self.at(other).contraction - own).abs() <= most;
        [0.0, 1.0].map(|end: f64| {
            if is_near(end) {
                return end;
            }
            let (mut inside, mut outside) = (progress, end);
            for _ in 0..ROUGH_BISECTIONS {
                let middle = 0.5 * (inside + outside);
                (inside, outside) = if is_near(middle) { (middle, outside) } else { (inside, middle) };
            }
            inside
        })
    }

    /// The progress that has this contraction.
    pub fn progress(&self, contraction: f64) -> f64 {
        if contraction == 0.0 || contraction == 1.0 {
            return contraction;
        }
        let (mut low, mut high) = (0.0, 1.0);
        for _ in 0..BISECTIONS {
            let middle = 0.5 * (low + high);
            if self.at(middle).contraction < contraction {
                low = middle;
            } else {
                high = middle;
            }
        }
        high
    }
}

impl TravelPoint<'_> {
    /// The offset that the muscle alone gives the coordinate of one of its actions, and its derivative.
    #[inline]
    pub fn offset(&self, action: usize) -> (f64, f64) {
        let [from, to] = self.segment.map_or([0.0; 2], |segment| segment.offsets[action]);
        (from + (to - from) * self.fraction, (to - from) * self.fraction_derivative)
    }
}
