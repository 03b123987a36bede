//! Words for what a sweep of the wrapped paths finds.

use super::Model;
use crate::compile::{Fault, Finding, survey_paths};
use crate::diagnostic::Diagnostic;
use crate::geometry::Convention;

/// What is amiss with one muscle's path, somewhere in its joints' ranges.
pub(crate) struct PathFault {
    pub kind: Fault,
    /// Whether it comes of another program's rule for wraps, and so is that model's own.
    pub is_imported: bool,
    pub muscle: String,
    /// Such as "jumps by 12 mm".
    pub what: String,
    /// As `--coordinate` takes it, or "rest".
    pub pose: String,
    pub warning: Diagnostic,
}

impl Model {
    /// It takes some milliseconds for each wrapped path, so loading does not do it.
    pub(crate) fn path_faults(&self) -> Vec<PathFault> {
        survey_paths(&self.skeleton, &self.muscles).iter().map(|finding| self.describe(finding)).collect()
    }

    fn describe(&self, Finding { muscle, fault, size, pose }: &Finding) -> PathFault {
        let (label, millimetres) = (self.controls.muscle_label(*muscle), size * 1e3);
        let surface_name = |surface: usize| &self.muscles.surfaces[surface].name;
        let (what, help) = match *fault {
            Fault::Jump => (
                format!("jumps by {millimetres:.0} mm"),
                "give its wrap a `side` that points away from the crook of the joint, add a point to hold it there, \
                 or narrow the joint's range",
            ),
            Fault::PointInside(surface) => (
                format!("has a point {millimetres:.1} mm inside `{}`", surface_name(surface)),
                "move the point out, or make the wrap smaller; until then the path runs through it",
            ),
            Fault::SlackInOpenSim(surface) => (
                format!(
                    "is {millimetres:.1} mm longer in OpenSim, which leaves it slack over `{}`",
                    surface_name(surface)
                ),
                "Sinew keeps every path taut, so expect the two to differ near this pose",
            ),
        };
        let values = pose.iter().map(|&(id, value)| {
            let coordinate = &self.skeleton.coordinates[id.0];
            format!("{}={}", coordinate.name, crate::spec::text::number(coordinate.unit.to_file(value), 3))
        });
        let pose = if pose.is_empty() { "rest".to_owned() } else { values.collect::<Vec<_>>().join(" ") };
        let warning = Diagnostic::warning(format!("the path of `{}` {what}, at {pose}", label.name), help);
        let wraps = self.muscles.wraps_of(&self.muscles.paths[muscle.0]);
        PathFault {
            kind: *fault,
            is_imported: wraps
                .iter()
                .any(|wrap| self.muscles.surfaces[wrap.surface].convention != Convention::Continuous),
            muscle: label.name.clone(),
            what,
            pose,
            warning: warning.at(&self.sources[label.span.file], label.span),
        }
    }
}
