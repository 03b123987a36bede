//! Closed forms for one straight span over one joint.

use crate::geometry::Vec3;

/// The atan2 rule: one end of a span moves on a circle about an axis, and the other stays.
///
/// With `rm` and `ro` the ends' distances from the axis and `h` their separation along it, the law
/// of cosines gives `l² = rm² + ro² + h² − 2·rm·ro·cos γ`. Its half-angle form,
/// `tan²(γ/2) = (l² − shortest²) / (longest² − l²)`, keeps its precision at a straight limb.
#[derive(Clone, Debug)]
pub(crate) struct Circle {
    shortest_squared: f64,
    longest_squared: f64,
    /// γ before the turn: the angle between the ends, seen along the axis, from 0 to π.
    pub opening: f64,
}

impl Circle {
    /// The ends are relative to the joint, and `axis` has unit length.
    pub fn new(axis: &Vec3, one_end: &Vec3, other_end: &Vec3) -> Self {
        let (one, other) = (axis.cross(one_end), axis.cross(other_end));
        let along_squared = axis.dot(&(one_end - other_end)).powi(2);
        Circle {
            shortest_squared: along_squared + (one.norm() - other.norm()).powi(2),
            longest_squared: along_squared + (one.norm() + other.norm()).powi(2),
            opening: one.cross(&other).norm().atan2(one.dot(&other)),
        }
    }

    /// How far the ends turn towards each other until the span has this length.
    pub fn turn_to(&self, span: f64) -> f64 {
        let sine = (span * span - self.shortest_squared).max(0.0).sqrt();
        let cosine = (self.longest_squared - span * span).max(0.0).sqrt();
        self.opening - 2.0 * sine.atan2(cosine)
    }

    /// The span after a turn, and its rate of change with that.
    pub fn span_after(&self, turn: f64) -> (f64, f64) {
        let ((sine, cosine), spread) =
            ((0.5 * (self.opening - turn)).sin_cos(), self.longest_squared - self.shortest_squared);
        let span = (self.shortest_squared + spread * sine * sine).sqrt();
        (span, -0.5 * spread * sine * cosine / span.max(f64::MIN_POSITIVE))
    }

    /// How much a whole turn changes the span.
    pub fn span_range(&self) -> f64 {
        self.longest_squared.sqrt() - self.shortest_squared.sqrt()
    }
}

/// One end of a span moves along a line, and the other stays.
#[derive(Clone, Debug)]
pub(crate) struct Line {
    along: f64,
    across_squared: f64,
}

impl Line {
    /// `span` runs between the ends, and `axis` has unit length.
    pub fn new(axis: &Vec3, span: &Vec3) -> Self {
        Line { along: axis.dot(span).abs(), across_squared: axis.cross(span).norm_squared() }
    }

    /// The span after a slide, and its rate of change with that.
    pub fn span_after(&self, slide: f64) -> (f64, f64) {
        let span = (self.across_squared + (self.along - slide).powi(2)).sqrt();
        (span, (slide - self.along) / span.max(f64::MIN_POSITIVE))
    }

    /// How far the ends slide towards each other until the span has this length.
    pub fn slide_to(&self, span: f64) -> f64 {
        self.along - (span * span - self.across_squared).max(0.0).sqrt()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn derivatives_match_finite_differences() {
        let (axis, one, other) = (Vec3::new(0.6, 0.0, 0.8), Vec3::new(0.1, 0.3, 0.2), Vec3::new(-0.2, -0.1, 0.0));
        let (circle, line) = (Circle::new(&axis, &one, &other), Line::new(&axis, &(one - other)));
        let spans: [&dyn Fn(f64) -> (f64, f64); 2] = [&|turn| circle.span_after(turn), &|slide| line.span_after(slide)];
        for (span_after, at) in spans.into_iter().flat_map(|span_after| [(span_after, 0.1), (span_after, 0.7)]) {
            let expected = (span_after(at + 1e-6).0 - span_after(at - 1e-6).0) / 2e-6;
            assert!((span_after(at).1 - expected).abs() < 1e-8);
        }
    }
}
