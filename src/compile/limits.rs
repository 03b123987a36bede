//! Checks on single numbers. Each reports a bad one and carries on without it.

use crate::diagnostic::Report;
use crate::geometry::{NO_LENGTH, Vec3};
use crate::spec::skeleton::{Number, Triple};
use crate::spec::{Located, OneOr};

fn checked(
    key: &str,
    number: Option<&Number>,
    is_ok: impl Fn(f64) -> bool,
    wanted: &str,
    report: &mut Report,
) -> Option<f64> {
    let number = number?;
    if !is_ok(number.value) {
        let message = format!("`{key}` must be {wanted}, and is {:?}", number.value);
        report.error(number.span, message, format!("write a number that is {wanted}"));
        return None;
    }
    Some(number.value)
}

pub(crate) fn fraction(key: &str, number: Option<&Number>, report: &mut Report) -> Option<f64> {
    checked(key, number, |value| (0.0..=1.0).contains(&value), "between 0 and 1", report)
}

pub(crate) fn positive(key: &str, number: Option<&Number>, report: &mut Report) -> Option<f64> {
    checked(key, number, |value| value >= NO_LENGTH, "above 0", report)
}

pub(crate) fn not_negative(key: &str, number: Option<&Number>, report: &mut Report) -> Option<f64> {
    checked(key, number, |value| value >= 0.0, "0 or more", report)
}

pub(crate) fn at_least_one(key: &str, number: Option<&Number>, report: &mut Report) -> Option<f64> {
    checked(key, number, |value| value >= 1.0, "1 or more", report)
}

pub(crate) fn above_one(key: &str, number: Option<&Number>, report: &mut Report) -> Option<f64> {
    checked(key, number, |value| value > 1.0, "above 1", report)
}

/// In degrees.
pub(crate) fn acute(key: &str, number: Option<&Number>, report: &mut Report) -> Option<f64> {
    checked(key, number, |value| (0.0..90.0).contains(&value), "0 or more, and below 90 degrees", report)
}

pub(crate) fn count(key: &str, number: Option<&Number>, most: usize, report: &mut Report) -> Option<usize> {
    let is_ok = |value: f64| value.fract() == 0.0 && (1.0..=most as f64).contains(&value);
    checked(key, number, is_ok, &format!("whole, and from 1 to {most}"), report).map(|count| count as usize)
}

pub(crate) fn size<const N: usize>(size: &Located<OneOr<N>>, report: &mut Report) -> Option<[f64; N]> {
    if size.0.iter().any(|&each| each < NO_LENGTH) {
        report.error(size.span, "`size` must be above 0", format!("give it in metres: one number, or a list of {N}"));
        return None;
    }
    Some(size.0)
}

/// The unit vector along `triple`.
pub(crate) fn direction(key: &str, triple: Option<&Triple>, report: &mut Report) -> Option<Vec3> {
    let triple = triple?;
    // Scaled first, so that a tiny vector's square does not underflow.
    let vector = Vec3::from(triple.value);
    if vector.amax() < f64::MIN_POSITIVE {
        let help = format!("give it a direction, such as `{key} = [1, 0, 0]`");
        report.error(triple.span, format!("`{key}` is zero, so it points nowhere"), help);
        return None;
    }
    Some((vector / vector.amax()).normalize())
}

/// At least one `[x, y]` key, with x rising. `what` names x.
pub(crate) fn rising_keys(
    keys: &Located<Vec<Located<[f64; 2]>>>,
    what: &str,
    report: &mut Report,
) -> Option<Vec<[f64; 2]>> {
    if keys.is_empty() {
        report.error(
            keys.span,
            "this list has no keys",
            format!("add pairs of [{what}, value], such as [[0, 0], [1, 0.5]]"),
        );
        return None;
    }
    if let Some(pair) = keys.windows(2).find(|pair| pair[1][0] <= pair[0][0]) {
        let message = format!("keys are out of order: {what} {} does not come after {}", pair[1][0], pair[0][0]);
        report.error(pair[1].span, message, format!("sort the keys by {what}, with no {what} given twice"));
        return None;
    }
    Some(keys.iter().map(|key| key.value).collect())
}
