//! The names that can be contracted: muscles, and groups of them.

use std::collections::HashMap;

use crate::diagnostic::{Diagnostic, Label, unknown_name};
use crate::kinematics::MuscleId;

/// An index into [`Controls::all`]. A muscle's is the same as its [`MuscleId`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct ControlId(pub usize);

/// A muscle or a group.
#[derive(Clone, Debug)]
pub(crate) struct Control {
    pub label: Label,
    /// Each muscle once, with the weight that multiplies its contraction.
    pub members: Vec<(MuscleId, f64)>,
    /// An upper-case letter or a digit.
    pub key: Option<char>,
    /// Seconds for a key to take it from 0 to 1, and back.
    pub contract_time: f64,
    pub release_time: f64,
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Controls {
    /// Of the file that they came from, for messages.
    pub file_name: String,
    /// The muscles in their order, and then the groups.
    pub all: Vec<Control>,
    pub muscle_count: usize,
    pub ids: HashMap<String, ControlId>,
}

impl Controls {
    pub fn muscles(&self) -> &[Control] {
        &self.all[..self.muscle_count]
    }

    pub fn groups(&self) -> &[Control] {
        &self.all[self.muscle_count..]
    }

    pub fn muscle_label(&self, muscle: MuscleId) -> &Label {
        &self.all[muscle.0].label
    }

    /// `None` for a group.
    pub fn as_muscle(&self, control: ControlId) -> Option<MuscleId> {
        (control.0 < self.muscle_count).then_some(MuscleId(control.0))
    }

    pub fn muscle_named(&self, name: &str) -> Option<MuscleId> {
        self.as_muscle(*self.ids.get(name)?)
    }

    pub fn find(&self, name: &str) -> Result<ControlId, Diagnostic> {
        let unknown = || self.unknown(["muscle or group", "muscles and groups"], name, &self.all);
        self.ids.get(name).copied().ok_or_else(unknown)
    }

    /// The muscles of these muscles and groups, each once. A name with no `_l` or `_r` stands for both sides.
    pub fn find_all(&self, names: &[String]) -> Result<Vec<MuscleId>, Diagnostic> {
        let (mut muscles, mut is_listed) = (Vec::new(), vec![false; self.muscle_count]);
        for name in names {
            for control in self.find_sides(name)? {
                let members = self.all[control.0].members.iter().map(|&(muscle, _)| muscle);
                muscles.extend(members.filter(|muscle| !std::mem::replace(&mut is_listed[muscle.0], true)));
            }
        }
        Ok(muscles)
    }

    fn find_sides(&self, name: &str) -> Result<Vec<ControlId>, Diagnostic> {
        let sides: Vec<_> =
            ["_l", "_r"].iter().filter_map(|side| self.ids.get(&format!("{name}{side}")).copied()).collect();
        if self.ids.contains_key(name) || sides.is_empty() { Ok(vec![self.find(name)?]) } else { Ok(sides) }
    }

    pub fn find_muscle(&self, name: &str) -> Result<MuscleId, Diagnostic> {
        self.muscle_named(name).ok_or_else(|| self.unknown(["muscle", "muscles"], name, self.muscles()))
    }

    fn unknown(&self, kind: [&str; 2], name: &str, known: &[Control]) -> Diagnostic {
        unknown_name(&self.file_name, kind, name, known.iter().map(|control| control.label.name.as_str()))
    }
}
