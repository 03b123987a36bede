//! A file of lines such as `LeftUpLeg = "thigh_l"`, which say which bone each joint of a motion plays.

use std::collections::BTreeMap;
use std::path::Path;
use std::sync::Arc;

use crate::character::human::{Rig, without_prefix};
use crate::diagnostic::{Error, Report, Source, unknown_name};
use crate::files::Files;
use crate::kinematics::Skeleton;
use crate::spec::skeleton::entries;
use crate::spec::{Name, TableOr, parse_as};

/// As the file has it. TOML reads an unquoted `thigh.L` as a table.
type WrittenMap = BTreeMap<Name, TableOr<Name, BTreeMap<Name, Name>>>;

pub(crate) struct BoneMap {
    source: Arc<Source>,
    lines: Vec<(Name, Name)>,
}

/// A joint of the source, and its bone or none.
pub(super) type Pair = (usize, Option<usize>);

impl BoneMap {
    pub fn read(path: &Path, files: &mut Files) -> Result<BoneMap, Error> {
        let source = files.read_utf8(path)?;
        let parsed = parse_as::<WrittenMap>(source.clone())?;
        parsed.report.finish()?;
        let lines = entries(&parsed.spec).into_iter().map(|(joint, bone)| (joint, bone.clone())).collect();
        Ok(BoneMap { source, lines })
    }

    pub(super) fn pairs(&self, rig: &Rig, motion: &str, skeleton: &Skeleton) -> Result<Vec<Pair>, Error> {
        let mut report = Report::new(self.source.clone());
        let names = || rig.joints.iter().map(|joint| joint.name.as_str());
        let mut pairs: Vec<Pair> = Vec::new();
        for (joint, bone) in &self.lines {
            let is_meant = |name: &str| without_prefix(name).eq_ignore_ascii_case(without_prefix(joint));
            let found = names().position(|name| name == joint.value).or_else(|| names().position(is_meant));
            let found = report
                .look_up(joint.span, || found.ok_or_else(|| unknown_name(motion, ["joint", "joints"], joint, names())));
            let target = (!bone.is_empty())
                .then(|| report.look_up(bone.span, || skeleton.find_bone(bone)))
                .flatten()
                .map(|id| id.0);
            if target.is_some() && pairs.iter().any(|&(_, other)| other == target) {
                report.error(
                    bone.span,
                    format!("two joints are mapped to `{}`", bone.value),
                    "give each bone one joint",
                );
            }
            pairs.extend(found.map(|joint| (joint, target)));
        }
        report.finish().map(|_| pairs)
    }
}
