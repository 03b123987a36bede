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
    /// Before the first key, and after the last.
    outer_slopes: [f64; 2],
}

impl Curve {
    /// Straight segments between at least one key, holding its value outside them.
    pub fn linear(keys: Vec<[f64; 2]>) -> Self {
        Curve { keys, slopes: Vec::new(), outer_slopes: [0.0; 2] }
    }

    /// Straight segments that go on beyond the outer keys.
    pub fn lines(keys: Vec<[f64; 2]>) -> Self {
        Curve { slopes: Vec::new(), ..Curve::smooth(keys, Ends::Straight) }
    }

    /// A cubic spline with the ends of Forsythe, Malcolm and Moler: its third derivative there is that of
    /// the cubic through the outer four keys. It goes straight on beyond them.
    pub fn spline(keys: Vec<[f64; 2]>) -> Self {
        let chords: Vec<Chord> = keys.windows(2).map(|pair| Chord::new(pair[0], pair[1])).collect();
        let last = chords.len();
        if last < 2 {
            return Curve::lines(keys);
        }
        let second = |at: usize| (chords[at + 1].slope - chords[at].slope) / (keys[at + 2][0] - keys[at][0]);
        let third =
            |at: usize| if last > 2 { (second(at + 1) - second(at)) / (keys[at + 3][0] - keys[at][0]) } else { 0.0 };
        // A symmetric tridiagonal system in a sixth of each key's second derivative, with the widths beside its diagonal.
        let mut rows: Vec<(f64, f64)> = vec![(-chords[0].width, chords[0].width.powi(2) * third(0))];
        rows.extend(
            chords.windows(2).map(|pair| (2.0 * (pair[0].width + pair[1].width), pair[1].slope - pair[0].slope)),
        );
        rows.push((-chords[last - 1].width, -chords[last - 1].width.powi(2) * third(last.saturating_sub(3))));
        for (above, chord) in chords.iter().enumerate() {
            let factor = chord.width / rows[above].0;
            rows[above + 1] = (rows[above + 1].0 - factor * chord.width, rows[above + 1].1 - factor * rows[above].1);
        }
        let mut bends = vec![rows[last].1 / rows[last].0; last + 1];
        for (at, chord) in chords.iter().enumerate().rev() {
            bends[at] = (rows[at].1 - chord.width * bends[at + 1]) / rows[at].0;
        }
        let leaving = chords
            .iter()
            .zip(bends.windows(2))
            .map(|(chord, bends)| chord.slope - chord.width * (2.0 * bends[0] + bends[1]));
        let arriving = chords[last - 1].slope + chords[last - 1].width * (bends[last - 1] + 2.0 * bends[last]);
        let slopes: Vec<f64> = leaving.chain([arriving]).collect();
        Curve { outer_slopes: [slopes[0], arriving], keys, slopes }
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
        Curve { keys, slopes, outer_slopes: if ends == Ends::Straight { [first, last] } else { [0.0; 2] } }
    }

    pub fn value(&self, x: f64) -> f64 {
        self.evaluate(x).0
    }

    pub fn value_and_slope(&self, x: f64) -> (f64, f64) {
        self.evaluate(x)
    }

    /// Inlined, so that [`Curve::value`] does no work on the slope.
    #[inline(always)]
    fn evaluate(&self, x: f64) -> (f64, f64) {
        let next = self.keys.partition_point(|key| key[0] <= x);
        if next == 0 || next == self.keys.len() {
            let outer = next.saturating_sub(1);
            let [x0, y0] = self.keys[outer];
            let slope = self.outer_slopes[next.min(1)];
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
