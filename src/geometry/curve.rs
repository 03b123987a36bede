//! Piecewise cubic curves through keys.

/// How a smooth curve leaves its first and last keys.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Ends {
    /// From a standstill, holding its value outside the keys.
    Level,
    /// With one slope at both ends, as if the last key were the first of the next cycle.
    Cyclic,
    /// Along its outer segments, and straight on beyond them.
    Straight,
}

#[derive(Clone, Debug)]
pub(crate) struct Curve {
    /// `[x, y]`, with x never decreasing. Two keys at one x make a jump.
    keys: Vec<[f64; 2]>,
    /// The slope at each key; empty for straight segments.
    slopes: Vec<f64>,
    extrapolates: bool,
}

impl Curve {
    /// Straight segments between at least one key, holding its value outside them.
    pub fn linear(keys: Vec<[f64; 2]>) -> Self {
        Curve { keys, slopes: Vec::new(), extrapolates: false }
    }

    /// A monotone cubic (Fritsch and Butland) through at least one key: it never overshoots them.
    pub fn smooth(keys: Vec<[f64; 2]>, ends: Ends) -> Self {
        let chords: Vec<Chord> = keys.windows(2).map(|pair| Chord::new(pair[0], pair[1])).collect();
        let [first, last] = match (ends, chords.first(), chords.last()) {
            (Ends::Cyclic, Some(first), Some(last)) => [last.slope_into(first); 2],
            (Ends::Straight, Some(first), Some(last)) => [first.slope, last.slope],
            _ => [0.0; 2],
        };
        let inner = chords.windows(2).map(|pair| pair[0].slope_into(&pair[1]));
        let slopes = [first].into_iter().chain(inner).chain([last]).take(keys.len()).collect();
        Curve { keys, slopes, extrapolates: ends == Ends::Straight }
    }

    pub fn value(&self, x: f64) -> f64 {
        self.value_and_slope(x).0
    }

    pub fn value_and_slope(&self, x: f64) -> (f64, f64) {
        let next = self.keys.partition_point(|key| key[0] <= x);
        if next == 0 || next == self.keys.len() {
            let outer = next.saturating_sub(1);
            let [x0, y0] = self.keys[outer];
            let slope = if self.extrapolates { self.slopes[outer] } else { 0.0 };
            return (y0 + slope * (x - x0), slope);
        }
        let ([x0, y0], [x1, y1]) = (self.keys[next - 1], self.keys[next]);
        let (width, rise) = (x1 - x0, y1 - y0);
        let t = (x - x0) / width;
        if self.slopes.is_empty() {
            return (y0 + rise * t, rise / width);
        }
        let (leave, arrive) = (self.slopes[next - 1] * width, self.slopes[next] * width);
        let (square, cube) = (3.0 * rise - 2.0 * leave - arrive, leave + arrive - 2.0 * rise);
        let value = y0 + t * (leave + t * (square + t * cube));
        (value, (leave + t * (2.0 * square + 3.0 * t * cube)) / width)
    }
}

/// From 0 to 1 as `t` goes, starting and ending at a standstill.
pub(crate) fn smoothstep(t: f64) -> f64 {
    t * t * (3.0 - 2.0 * t)
}

struct Chord {
    width: f64,
    slope: f64,
}

impl Chord {
    fn new([x0, y0]: [f64; 2], [x1, y1]: [f64; 2]) -> Self {
        let slope = (y1 - y0) / (x1 - x0);
        Chord { width: x1 - x0, slope: if slope.is_finite() { slope } else { 0.0 } }
    }

    /// The slope at the key between two chords: their weighted harmonic mean, or level at a peak.
    fn slope_into(&self, next: &Chord) -> f64 {
        if self.slope * next.slope <= 0.0 {
            return 0.0;
        }
        let (own, other) = (self.width + 2.0 * next.width, 2.0 * self.width + next.width);
        (own + other) / (own / self.slope + other / next.slope)
    }
}
