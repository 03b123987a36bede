//! Twins across the plane x = 0.

use std::borrow::Cow;

use crate::diagnostic::{Label, Report};
use crate::geometry::Vec3;
use crate::spec::{Located, Name};

/// An element as written, or its twin.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Side {
    Written,
    Twin,
}

/// `biceps_l` for `biceps_r` and the reverse, if the name has a side.
pub(crate) fn other_side(name: &str) -> Option<String> {
    let swap = |from, to| name.strip_suffix(from).map(|stem| format!("{stem}{to}"));
    swap("_l", "_r").or_else(|| swap("_r", "_l"))
}

impl Side {
    /// The sides that an element with this `mirror` key has.
    pub fn of(mirror: &Option<Located<bool>>) -> &'static [Side] {
        if mirror.as_ref().is_some_and(|mirror| mirror.value) { &[Side::Written, Side::Twin] } else { &[Side::Written] }
    }

    /// What this side calls `name`, which may be a coordinate's such as `hip_l.x`.
    pub fn name(self, name: &str) -> Cow<'_, str> {
        if self == Side::Written {
            return name.into();
        }
        let of_coordinate = || {
            let (joint, axis) = name.rsplit_once('.')?;
            Some(format!("{}.{axis}", other_side(joint)?))
        };
        other_side(name).or_else(of_coordinate).map_or(name.into(), Cow::Owned)
    }

    pub fn label(self, name: &Name, description: &Option<String>) -> Label {
        let is_twin = self == Side::Twin;
        Label { name: self.name(name).into_owned(), description: description.clone(), span: name.span, is_twin }
    }

    /// A position or a direction.
    pub fn vector(self, vector: Vec3) -> Vec3 {
        if self == Side::Twin { Vec3::new(0.0 - vector.x, vector.y, vector.z) } else { vector }
    }

    /// An axis of rotation. A mirror also reverses handedness, so equal angles give mirror images.
    pub fn turn_axis(self, axis: Vec3) -> Vec3 {
        if self == Side::Twin { -self.vector(axis) } else { axis }
    }

    /// The factor on a ball's or a free joint's coordinate, by its place in x, y, z, tx, ty, tz.
    pub fn axis_sign(self, component: usize) -> f64 {
        if self == Side::Twin && matches!(component, 1..=3) { -1.0 } else { 1.0 }
    }
}

/// Each element, followed by its twin if it asks for one.
pub(super) fn with_twins<'a, T>(
    elements: &'a [T],
    name_and_mirror: fn(&T) -> (&Name, &Option<Located<bool>>),
    report: &mut Report,
) -> Vec<(&'a T, Side)> {
    let mut sided = Vec::with_capacity(elements.len());
    for element in elements {
        let (name, mirror) = name_and_mirror(element);
        for &side in Side::of(mirror) {
            if side == Side::Twin && other_side(name).is_none() {
                let message = format!("`{}` cannot be mirrored, because its name has no side", name.value);
                let span = mirror.as_ref().map_or(name.span, |mirror| mirror.span);
                report.error(span, message, format!("end the name in `_l` or `_r`, as in `{}_l`", name.value));
            } else {
                sided.push((element, side));
            }
        }
    }
    sided
}

/// Reports that `second` has the name of `first`.
pub(super) fn report_duplicate(kind: &str, first: &Label, second: &Label, report: &mut Report) {
    if report.is_full() {
        return;
    }
    let (first, second) = if first.span <= second.span { (first, second) } else { (second, first) };
    let line = report.line(first.span);
    if first.span == second.span && first.is_twin != second.is_twin {
        let message = format!("`mirror = true` makes a second {kind} named `{}`", second.name);
        return report.error(second.span, message, "end the joint's name in `_l` or `_r`, so that its twin's differs");
    }
    let help = if first.is_twin != second.is_twin {
        "`mirror = true` makes one of them: give both sides a name that ends in `_l` or `_r`, and write only one"
    } else {
        "rename one of them"
    };
    let message = format!("duplicate name: the {kind} `{}` is already defined on line {line}", second.name);
    report.error(second.span, message, help);
}
