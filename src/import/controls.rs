//! Brings a model to life: what each muscle moves, how thick it is, and the groups and keys.

use std::collections::{BTreeMap, HashMap};
use std::f64::consts::PI;

use super::anatomy::{Anatomy, Names};
use crate::model::{CoordinateId, Model, Pull, Rule};

/// Pascals: a muscle's force over its cross-section, as these models usually assume it.
const STRESS: f64 = 0.6e6;
/// Of a belly's length.
const RADII: [f64; 2] = [0.025, 0.15];
/// A smaller share moves nothing that can be seen, and only resists.
const LEAST_SHARE: f64 = 0.001;
/// Radians. A muscle with no room to move still belongs in the group that resists.
const LEAST_SWEEP: f64 = 0.01;
/// One pair for each of the main coordinates: to raise it, and to lower it.
const KEY_PAIRS: [&str; 13] = ["QA", "WS", "ED", "RF", "TG", "YH", "UJ", "IK", "OL", "ZX", "CV", "BN", "PM"];
const MUSCLE_KEYS: &str = "1234567890";

pub(super) struct Controls {
    pub muscles: Vec<Habits>,
    pub groups: Vec<Group>,
}

pub(super) struct Habits {
    /// Shares, by coordinate.
    pub moves: Vec<(String, f64)>,
    pub radius: Option<f64>,
    pub is_proportional: bool,
    pub key: Option<char>,
}

pub(super) struct Group {
    pub name: String,
    pub muscles: Vec<usize>,
    pub key: Option<char>,
}

/// For each coordinate and whether it is the positive side: the muscles that pull there.
type Sides = BTreeMap<(CoordinateId, bool), Vec<(usize, Pull)>>;

/// `survey` is the model, compiled with each muscle moving all that it crosses.
pub(super) fn plan(anatomy: &Anatomy, survey: &Model) -> Controls {
    let mut sides = Sides::new();
    for (index, muscle) in survey.muscles.iter().enumerate() {
        let pulls = || muscle.travel.pulls.iter().filter(|pull| !survey.is_of_free_root(pull.coordinate));
        let largest = pulls().map(|pull| pull.share).fold(f64::MIN_POSITIVE, f64::max);
        for pull in pulls() {
            let side = sides.entry((pull.coordinate, pull.is_positive)).or_default();
            side.push((index, Pull { share: pull.share / largest, ..*pull }));
        }
    }
    sides.values_mut().for_each(|side| raise_weak_shares(side));

    let keys = MUSCLE_KEYS.chars().filter(|_| survey.muscles.len() <= MUSCLE_KEYS.len()).map(Some);
    let habits = survey.muscles.iter().zip(&anatomy.muscles).zip(keys.chain(std::iter::repeat(None)));
    let mut muscles: Vec<Habits> = habits
        .map(|((muscle, written), key)| {
            let [thinnest, thickest] = RADII.map(|part| (part * muscle.belly.rest_chord).max(1e-5));
            let radius = written.force.filter(|&force| force > 1.0).map(|force| (force / (STRESS * PI)).sqrt());
            Habits {
                moves: Vec::new(),
                radius: radius.map(|radius| radius.max(thinnest).min(thickest)),
                is_proportional: muscle.travel.legs.iter().any(|leg| matches!(leg.rule, Rule::Proportional(_))),
                key,
            }
        })
        .collect();
    for (index, pull) in sides.values().flatten().filter(|(_, pull)| pull.share >= LEAST_SHARE) {
        muscles[*index].moves.push((survey.coordinates[pull.coordinate.0].name.clone(), pull.share));
    }
    Controls { muscles, groups: groups(anatomy, survey, &sides) }
}

/// Where no muscle takes the coordinate to half of the longest sweep, all their shares grow until one does.
fn raise_weak_shares(side: &mut [(usize, Pull)]) {
    let half = 0.5 * side.iter().map(|(_, pull)| pull.sweep.abs()).fold(0.0, f64::max);
    let able = side.iter().map(|(_, pull)| pull).filter(|pull| pull.sweep.abs() >= half);
    let farthest = able.map(|pull| pull.share * pull.sweep.abs()).fold(0.0, f64::max);
    if farthest > 0.0 && farthest < half {
        side.iter_mut().for_each(|(_, pull)| pull.share = (pull.share * half / farthest).min(1.0));
    }
}

/// A group for each way of each coordinate, and then the model's own.
fn groups(anatomy: &Anatomy, survey: &Model, sides: &Sides) -> Vec<Group> {
    let mut names = Names::default();
    let by_name: HashMap<String, usize> =
        anatomy.muscles.iter().map(|muscle| names.claim(&muscle.origin.name)).zip(0..).collect();
    let mut own = Vec::new();
    for (name, members) in &anatomy.groups {
        let muscles: Vec<usize> = members.iter().filter_map(|member| by_name.get(member).copied()).collect();
        if !muscles.is_empty() {
            own.push(Group { name: names.claim(name), muscles, key: None });
        }
    }

    // Keys go to the coordinates on which muscles can do the most work.
    let mut work: BTreeMap<CoordinateId, f64> = BTreeMap::new();
    for (index, pull) in sides.values().flatten() {
        *work.entry(pull.coordinate).or_default() += survey.muscles[*index].strength * pull.leverage * pull.sweep.abs();
    }
    let mut main: Vec<CoordinateId> = work.keys().copied().collect();
    main.sort_by(|a, b| work[b].total_cmp(&work[a]));
    main.truncate(KEY_PAIRS.len());
    main.sort();

    let by_coordinate = sides.iter().map(|(&(coordinate, is_positive), side)| {
        // How far a muscle turns this coordinate, times the part of all its turning that this is.
        let turn = |pull: &Pull| pull.share * pull.sweep.abs().max(LEAST_SWEEP);
        let merit = |(index, pull): &(usize, Pull)| {
            let others = survey.muscles[*index].travel.pulls.iter().filter(|other| other.coordinate != coordinate);
            turn(pull).powi(2) / (turn(pull) + others.map(turn).sum::<f64>()).max(f64::MIN_POSITIVE)
        };
        let best = side.iter().map(merit).fold(0.0, f64::max);
        let pair = main.iter().position(|&id| id == coordinate).map(|place| KEY_PAIRS[place]);
        let way = if is_positive { "plus" } else { "minus" };
        Group {
            name: names.claim(&format!("{}_{way}", survey.coordinates[coordinate.0].name)),
            muscles: side.iter().filter(|member| merit(member) >= 0.75 * best).map(|&(index, _)| index).collect(),
            key: pair.and_then(|pair| pair.chars().nth(usize::from(!is_positive))),
        }
    });
    by_coordinate.chain(own).collect()
}
