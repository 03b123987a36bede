//! Inverts a length that falls as its parameter runs from 0 to 1.

/// A tenth of the 1e-4 that a lone muscle's length is promised to, since only two places in each
/// piece are checked.
const RELATIVE_ERROR: f64 = 1e-5;
/// Fewer halvings could pass the check by chance; more only chase a kink.
const MIN_DEPTH: u32 = 2;
const MAX_DEPTH: u32 = 16;
/// A length that is all jumps would otherwise be halved to the limit everywhere.
const MAX_PIECES: usize = 256;

/// Parabolic pieces, halved until they fit.
#[derive(Clone, Debug)]
pub(crate) struct LengthTable {
    pieces: Vec<Piece>,
}

/// `length(t) = start.1 + (end.1 − start.1 − bend)·t + bend·t²`, for `t` from 0 to 1.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Piece {
    /// The parameter and the length there.
    pub start: (f64, f64),
    pub end: (f64, f64),
    bend: f64,
}

impl LengthTable {
    pub fn new(mut length_at: impl FnMut(f64) -> f64) -> Self {
        let mut table = LengthTable { pieces: Vec::new() };
        let samples = [0.0, 0.5, 1.0].map(|parameter| (parameter, length_at(parameter)));
        table.fit(&mut length_at, samples, 0);
        table
    }

    fn fit(&mut self, length_at: &mut impl FnMut(f64) -> f64, [start, middle, end]: [(f64, f64); 3], depth: u32) {
        let [early, late] = [start.0, end.0].map(|side| 0.5 * (side + middle.0)).map(|at| (at, length_at(at)));
        // Limiting the bend to the fall keeps the piece monotone, and so its inverse continuous.
        let fall = (start.1 - end.1).max(0.0);
        let bend = (2.0 * (start.1 + end.1) - 4.0 * middle.1).clamp(-fall, fall);
        let piece = Piece { start, end, bend };
        let rises = end.1 > start.1 * (1.0 + RELATIVE_ERROR);
        let fits = |t: f64, length: f64| rises || (piece.length(t) - length).abs() <= RELATIVE_ERROR * length;
        if depth >= MAX_DEPTH
            || self.pieces.len() >= MAX_PIECES
            || (depth >= MIN_DEPTH && fits(0.25, early.1) && fits(0.75, late.1))
        {
            self.pieces.push(piece);
        } else {
            self.fit(length_at, [start, early, middle], depth + 1);
            self.fit(length_at, [middle, late, end], depth + 1);
        }
    }

    /// Whether the length falls all the way, with no jump. Halving only ends at the limit around one.
    pub fn is_steady(&self) -> bool {
        self.pieces.iter().all(|piece| {
            let (fall, allowed) = (piece.start.1 - piece.end.1, RELATIVE_ERROR * piece.start.1);
            let is_finest = piece.end.0 - piece.start.0 < 1.5 * 0.5f64.powi(MAX_DEPTH as i32);
            fall > -1e-3 * allowed && !(is_finest && fall > 5.0 * allowed)
        })
    }

    /// The length at a parameter, and its slope.
    pub fn length(&self, parameter: f64) -> (f64, f64) {
        let piece =
            &self.pieces[self.pieces.partition_point(|piece| piece.end.0 < parameter).min(self.pieces.len() - 1)];
        let (width, t) = (piece.end.0 - piece.start.0, (parameter - piece.start.0) / (piece.end.0 - piece.start.0));
        (piece.length(t), (piece.slope() + 2.0 * t * piece.bend) / width)
    }

    /// The piece in which the length falls to `length`.
    pub fn piece(&self, length: f64) -> &Piece {
        let index = self.pieces.partition_point(|piece| piece.end.1 > length);
        &self.pieces[index.min(self.pieces.len() - 1)]
    }
}

impl Piece {
    fn slope(&self) -> f64 {
        self.end.1 - self.start.1 - self.bend
    }

    fn length(&self, t: f64) -> f64 {
        self.start.1 + t * (self.slope() + t * self.bend)
    }

    /// The parameter at which the length is `length`.
    pub fn parameter(&self, length: f64) -> f64 {
        let (fall, slope) = (self.start.1 - length, self.slope());
        // The quadratic's first root, in the form that survives a bend of zero.
        let divisor = (slope * slope - 4.0 * self.bend * fall).max(0.0).sqrt() - slope;
        let t = if divisor > 0.0 { (2.0 * fall / divisor).clamp(0.0, 1.0) } else { 0.0 };
        self.start.0 + t * (self.end.0 - self.start.0)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_length_that_rises_or_jumps_is_not_steady() {
        assert!(LengthTable::new(|at| 2.0 - at * at).is_steady());
        assert!(!LengthTable::new(|at| 2.0 + (at - 0.6).powi(2)).is_steady());
        assert!(!LengthTable::new(|at| 2.0 - 0.1 * at - if at > 0.3 { 0.1 } else { 0.0 }).is_steady());
    }
}
