//! Finds where a function crosses zero.

/// Enough for bisection alone, on every third step, to exhaust an `f64`.
const MAX_STEPS: usize = 180;

/// A zero of `f` between two `(x, f(x))` pairs of opposite sign, to `tolerance` in `f`.
///
/// Secant steps from `guess`, kept inside the bracket. Bisection takes over whenever they stall, so
/// a function that jumps across zero converges too.
pub(crate) fn find_root(
    mut f: impl FnMut(f64) -> f64,
    mut low: (f64, f64),
    mut high: (f64, f64),
    guess: f64,
    tolerance: f64,
) -> f64 {
    let mut previous = if low.1.abs() < high.1.abs() { low } else { high };
    let mut x = guess;
    for step in 1..=MAX_STEPS {
        let y = f(x);
        if y.abs() <= tolerance {
            break;
        }
        if (y < 0.0) == (low.1 < 0.0) {
            low = (x, y);
        } else {
            high = (x, y);
        }
        if high.0 - low.0 <= f64::EPSILON * high.0.abs() {
            break;
        }
        let secant = x - y * (x - previous.0) / (y - previous.1);
        let stalled = step > 6 && step % 3 == 0;
        previous = (x, y);
        x = if !stalled && low.0 < secant && secant < high.0 { secant } else { 0.5 * (low.0 + high.0) };
    }
    x
}
