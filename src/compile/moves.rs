//! Reads `moves`: which of its crossed coordinates a muscle may turn, and by what share.

use super::limits;
use super::mirror::Side;
use crate::diagnostic::{Report, Span, suggestion};
use crate::model::{CoordinateId, Model};
use crate::spec::skeleton::{self, Moves};
use crate::spec::{Located, TableOr};

/// Both lists have an entry for each crossed coordinate.
pub(super) struct Shares {
    pub allowed: Vec<bool>,
    /// Set where the file gives the shares, which are otherwise worked out.
    pub given: Option<Vec<f64>>,
}

pub(super) fn shares(
    moves: Option<&Located<Moves>>,
    side: Side,
    crossed: &[CoordinateId],
    model: &Model,
    report: &mut Report,
) -> Shares {
    let Some(moves) = moves else { return Shares { allowed: vec![true; crossed.len()], given: None } };
    let mut entries: Vec<(String, Span, f64)> = Vec::new();
    match &moves.value {
        TableOr::Short(names) => entries.extend(names.iter().map(|name| (name.value.clone(), name.span, 1.0))),
        TableOr::Table(table) => entries.extend(skeleton::entries(table).into_iter().map(|(name, share)| {
            (name.value, name.span, limits::fraction("moves", Some(share), report).unwrap_or(1.0))
        })),
    }
    // The narrower entry has the last word.
    let coordinate = |name: &str| crossed.binary_search(model.coordinate_ids.get(&*side.name(name))?).ok();
    entries.sort_by_key(|(name, ..)| coordinate(name).is_some());

    let names_of = |id: &CoordinateId| {
        let coordinate = &model.coordinates[id.0];
        [model.joints[coordinate.joint.0].name.as_str(), coordinate.name.as_str()]
    };
    let mut shares = vec![0.0; crossed.len()];
    for (name, span, share) in entries {
        if report.is_full() {
            break;
        }
        let (own, name) = (coordinate(&name), side.name(&name));
        let of_joint = || (0..crossed.len()).filter(|&slot| names_of(&crossed[slot])[0] == name).collect();
        let slots: Vec<usize> = own.map_or_else(of_joint, |slot| vec![slot]);
        if slots.is_empty() {
            let mut known: Vec<&str> = crossed.iter().flat_map(names_of).collect();
            let mut seen = std::collections::HashSet::new();
            known.retain(|name| seen.insert(*name));
            let help = suggestion(&name, known, "joints and coordinates that it crosses");
            report.error(span, format!("this muscle crosses no joint or coordinate named `{name}`"), help);
        }
        slots.into_iter().for_each(|slot| shares[slot] = share);
    }
    Shares {
        allowed: shares.iter().map(|&share| share > 0.0).collect(),
        given: matches!(moves.value, TableOr::Table(_)).then_some(shares),
    }
}
