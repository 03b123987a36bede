//! Reads `moves`: which of its crossed coordinates a muscle may turn, and by what share.

use std::collections::HashSet;

use crate::compile::limits;
use crate::compile::mirror::Side;
use crate::diagnostic::{ErrorKind, Report, suggestion};
use crate::kinematics::{BoneId, CoordinateId, Skeleton};
use crate::spec::skeleton::{self, Moves};
use crate::spec::{Located, Name, TableOr};

/// Both lists have an entry for each crossed coordinate.
pub(in crate::compile) struct Shares {
    pub allowed: Vec<bool>,
    /// Set where the file gives the shares, which are otherwise worked out.
    pub given: Option<Vec<f64>>,
    pub has_errors: bool,
}

impl Shares {
    /// `chain` has the bones that can change the path's length.
    pub fn read(
        moves: Option<&Located<Moves>>,
        side: Side,
        crossed: &[CoordinateId],
        chain: &[BoneId],
        skeleton: &Skeleton,
        report: &mut Report,
    ) -> Shares {
        let Some(moves) = moves else {
            // A shrug must not lift the arm, just because the shoulder blade follows the arm's ball.
            let bones: HashSet<BoneId> = chain.iter().copied().collect();
            let may_turn = |&id: &CoordinateId| {
                skeleton.coordinates[id.0].ball.is_none() || bones.contains(&skeleton.joint_of(id).bone)
            };
            return Shares { allowed: crossed.iter().map(may_turn).collect(), given: None, has_errors: false };
        };
        let errors_before = report.error_count();
        let slot_of_coordinate = |name: &str| crossed.binary_search(skeleton.coordinate_ids.get(name)?).ok();
        let names_of = |id: CoordinateId| [skeleton.joint_of(id).name.as_str(), &skeleton.coordinates[id.0].name];

        // Whole joints come first, so that an entry for one of their coordinates has the last word.
        let mut entries = entries(moves, report);
        entries.sort_by_key(|(name, _)| slot_of_coordinate(&side.name(name)).is_some());
        let mut shares = vec![0.0; crossed.len()];
        for (written, share) in entries {
            if report.is_full() {
                break;
            }
            let name = side.name(&written);
            let slots: Vec<usize> = match slot_of_coordinate(&name) {
                Some(slot) => vec![slot],
                None => (0..crossed.len()).filter(|&slot| skeleton.joint_of(crossed[slot]).name == name).collect(),
            };
            if slots.is_empty() {
                let mut seen = HashSet::new();
                let known = crossed.iter().flat_map(|&id| names_of(id)).filter(|name| seen.insert(*name));
                let help = suggestion(&name, known, "joints and coordinates that it crosses");
                report.error_of_kind(
                    ErrorKind::UnknownName,
                    written.span,
                    format!("this muscle crosses no joint or coordinate named `{name}`"),
                    help,
                );
            }
            slots.into_iter().for_each(|slot| shares[slot] = share);
        }
        Shares {
            allowed: shares.iter().map(|&share| share > 0.0).collect(),
            given: matches!(moves.value, TableOr::Table(_)).then_some(shares),
            has_errors: report.error_count() > errors_before,
        }
    }

    pub fn allowed_count(&self) -> usize {
        self.allowed.iter().filter(|&&is_allowed| is_allowed).count()
    }
}

/// Each name with its share, which is 1 in a plain list.
fn entries(moves: &Moves, report: &mut Report) -> Vec<(Name, f64)> {
    match moves {
        TableOr::Short(names) => names.iter().map(|name| (name.clone(), 1.0)).collect(),
        TableOr::Table(table) => skeleton::entries(table)
            .into_iter()
            .map(|(name, share)| (name, limits::fraction("moves", Some(share), report).unwrap_or(1.0)))
            .collect(),
    }
}
