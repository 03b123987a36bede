//! The names that can be contracted, muscles and groups, and their keys.

use std::collections::{BTreeMap, HashMap};

use super::budget::Budget;
use super::limits;
use super::mirror::{Side, report_duplicate};
use crate::contraction::{Control, ControlId, Controls};
use crate::diagnostic::{ErrorKind, Label, Report, Span, suggestion};
use crate::kinematics::MuscleId;
use crate::spec::skeleton::{Group, Muscle, Number};
use crate::spec::{Name, TableOr};

/// Seconds. Slower than a real twitch, so that a tap gives a part of the movement.
const CONTRACT_TIME: f64 = 0.35;
const RELEASE_TIME: f64 = 0.45;

/// What muscles and groups have in common.
struct Binding<'a> {
    label: Label,
    keys: [&'a Option<Name>; 2],
    is_mirrored: bool,
    times: [&'a Option<Number>; 2],
}

pub(super) fn add_controls(
    muscles: &[(&Muscle, Side)],
    groups: &[(&Group, Side)],
    controls: &mut Controls,
    report: &mut Report,
) {
    macro_rules! binding {
        () => {
            |&(spec, side)| Binding {
                label: side.label(&spec.name, &spec.description),
                keys: [&spec.key, &spec.mirror_key],
                is_mirrored: Side::of(&spec.mirror).len() > 1,
                times: [&spec.contract_time, &spec.release_time],
            }
        };
    }
    controls.muscle_count = muscles.len();
    let mut key_owners = HashMap::new();
    for (index, binding) in muscles.iter().map(binding!()).chain(groups.iter().map(binding!())).enumerate() {
        let key = bind_key(&binding, &mut key_owners, report);
        let Binding { label, times: [contract_time, release_time], .. } = binding;
        if let Some(earlier) = controls.ids.insert(label.name.clone(), ControlId(index)) {
            let kind = if earlier.0 < muscles.len() { "muscle" } else { "group" };
            report_duplicate(kind, &controls.all[earlier.0].label, &label, report);
        }
        controls.all.push(Control {
            label,
            members: if index < muscles.len() { vec![(MuscleId(index), 1.0)] } else { Vec::new() },
            key,
            contract_time: limits::not_negative("contract_time", contract_time.as_ref(), report)
                .unwrap_or(CONTRACT_TIME),
            release_time: limits::not_negative("release_time", release_time.as_ref(), report).unwrap_or(RELEASE_TIME),
        });
    }
    let listed: Vec<_> = groups.iter().map(|&(group, side)| listed_members(group, side, controls, report)).collect();
    flatten_groups(&listed, controls, report);
}

fn bind_key(binding: &Binding<'_>, owners: &mut HashMap<char, (String, Span)>, report: &mut Report) -> Option<char> {
    if let (Some(unused), false) = (binding.keys[1], binding.is_mirrored) {
        report.error(
            unused.span,
            "`mirror_key` is the key of a twin, and there is none",
            "add `mirror = true`, or use `key`",
        );
    }
    let written = binding.keys[usize::from(binding.label.is_twin)].as_ref()?;
    let Some(key) = written.parse::<char>().ok().filter(char::is_ascii_alphanumeric) else {
        let help = "use one of A to Z or 0 to 9; the studio keeps the other keys for itself";
        report.error(written.span, format!("the key `{}` is not a letter or a digit", written.value), help);
        return None;
    };
    let key = key.to_ascii_uppercase();
    if let Some((owner, span)) =
        owners.insert(key, (binding.label.name.clone(), written.span)).filter(|_| !report.is_full())
    {
        let message = format!("the key `{key}` is bound twice: `{owner}` has it on line {}", report.line(span));
        report.error(written.span, message, "choose another key, or give this one to a [[group]] of both");
    }
    Some(key)
}

/// The muscles and groups that `group` names, with their weights.
fn listed_members(group: &Group, side: Side, controls: &Controls, report: &mut Report) -> Vec<(ControlId, f64)> {
    if group.muscles.is_empty() {
        report.error(
            group.muscles.span,
            format!("the group `{}` has no muscles", group.name.value),
            "list at least one",
        );
    }
    let mut weights: Vec<Option<&Number>> = vec![None; group.muscles.len()];
    match group.weights.as_ref().map(|weights| (&weights.value, weights.span)) {
        None => {}
        Some((TableOr::Short(list), _)) if list.len() == weights.len() => weights = list.iter().map(Some).collect(),
        Some((TableOr::Short(list), span)) => {
            let message = format!("`weights` lists {}, and `muscles` lists {}", list.len(), weights.len());
            report.error(span, message, "give one weight for each, or some by name: `weights = { biceps = 0.5 }`");
        }
        Some((TableOr::Table(by_name), _)) => {
            let places: HashMap<&str, usize> = group.muscles.iter().map(|member| member.as_str()).zip(0..).collect();
            for (name, weight) in by_name {
                match places.get(name.as_str()) {
                    None if report.is_full() => break,
                    Some(&place) => weights[place] = Some(weight),
                    None => report.error_of_kind(
                        ErrorKind::UnknownName,
                        name.span,
                        format!("`{}` has a weight but is not in this group", name.value),
                        suggestion(name, group.muscles.iter().map(|member| member.as_str()), "members"),
                    ),
                }
            }
        }
    }
    let members = group.muscles.iter().zip(weights).filter_map(|(name, weight)| {
        let weight = limits::fraction("weights", weight, report).unwrap_or(1.0);
        Some((report.look_up(name.span, || controls.find(&side.name(name)))?, weight))
    });
    members.collect()
}

/// Gives each group its muscles, through any groups that it lists. Inner groups are finished first.
fn flatten_groups(listed: &[Vec<(ControlId, f64)>], controls: &mut Controls, report: &mut Report) {
    let muscle_count = controls.muscle_count;
    // For each group: how many of the groups that it lists are unfinished, and which groups list it.
    let mut unfinished = vec![0; listed.len()];
    let mut listed_by = vec![Vec::new(); listed.len()];
    for (outer, members) in listed.iter().enumerate() {
        for inner in members.iter().filter_map(|(id, _)| id.0.checked_sub(muscle_count)) {
            unfinished[outer] += 1;
            listed_by[inner].push(outer);
        }
    }

    let mut ready: Vec<usize> = (0..listed.len()).filter(|&group| unfinished[group] == 0).collect();
    let mut budget = Budget::MEMBERS;
    while let Some(group) = ready.pop() {
        let span = controls.groups()[group].label.span;
        let mut members: BTreeMap<MuscleId, f64> = BTreeMap::new();
        for &(control, weight) in &listed[group] {
            let inner_members = &controls.all[control.0].members;
            if !budget.spend(inner_members.len(), span, report) {
                return;
            }
            for &(muscle, inner_weight) in inner_members {
                let highest = members.entry(muscle).or_default();
                *highest = highest.max(weight * inner_weight);
            }
        }
        controls.all[muscle_count + group].members = members.into_iter().collect();
        for &outer in &listed_by[group] {
            unfinished[outer] -= 1;
            if unfinished[outer] == 0 {
                ready.push(outer);
            }
        }
    }
    for group in (0..listed.len()).filter(|&group| unfinished[group] > 0) {
        let label = &controls.groups()[group].label;
        let message = format!("the group `{}` leads to a cycle of groups that list each other", label.name);
        report.error(label.span, message, "list the muscles themselves in one of those groups");
    }
}
