//! Brings a model to life: what each muscle moves, and the groups and keys.

use std::collections::{BTreeMap, HashMap};

use super::anatomy::{Anatomy, Names};
use crate::compile::Parts;
use crate::contraction::Action;
use crate::kinematics::CoordinateId;
use crate::spec::skeleton::{ByCoordinate, Group, Skeleton};
use crate::spec::text::rounded;
use crate::spec::{Located, TableOr, placeless};

/// A smaller share moves nothing that can be seen, and only resists.
const LEAST_SHARE: f64 = 0.001;
/// Radians. A muscle with no room to move still belongs in the group that resists.
const LEAST_SWEEP: f64 = 0.01;
/// A coordinate's group takes the muscles that have this part of the best one's merit.
const GROUP_MERIT: f64 = 0.75;
/// One pair for each of the main coordinates: to raise it, and to lower it.
const KEY_PAIRS: [&str; 13] = ["QA", "WS", "ED", "RF", "TG", "YH", "UJ", "IK", "OL", "ZX", "CV", "BN", "PM"];
const MUSCLE_KEYS: &str = "1234567890";

/// For each coordinate and whether it is the positive side: the muscles that act there, by their indices.
type Sides = BTreeMap<(CoordinateId, bool), Vec<(usize, Action)>>;

/// `survey` is the spec as it compiles now, with each muscle moving all that it crosses.
pub(super) fn add_controls(spec: &mut Skeleton, anatomy: &Anatomy, survey: &Parts) {
    let sides = sides(survey);
    let mut shares = vec![ByCoordinate::new(); spec.muscles.len()];
    for (index, action) in sides.values().flatten().filter(|(_, action)| action.share >= LEAST_SHARE) {
        let span = spec.muscles[*index].name.span;
        let name = Located { value: survey.skeleton.coordinates[action.coordinate.0].name.clone(), span };
        shares[*index].insert(name, TableOr::Short(Located { value: rounded(action.share, 3), span }));
    }

    let has_a_key_for_each = spec.muscles.len() <= MUSCLE_KEYS.len();
    for (index, (muscle, shares)) in spec.muscles.iter_mut().zip(shares).enumerate() {
        let span = muscle.name.span;
        let moves = if shares.is_empty() { TableOr::Short(Vec::new()) } else { TableOr::Table(shares) };
        muscle.moves = Some(Located { value: moves, span });
        muscle.proportional = survey.contraction.travels[index].is_proportional();
        muscle.key = has_a_key_for_each.then(|| Located { value: MUSCLE_KEYS[index..=index].to_owned(), span });
    }
    spec.groups = groups(anatomy, survey, &sides);
}

/// Muscles do not move a free root, so each one's other shares are scaled up until the largest is 1.
fn sides(survey: &Parts) -> Sides {
    let mut sides = Sides::new();
    for (index, travel) in survey.contraction.travels.iter().enumerate() {
        let actions = || travel.actions.iter().filter(|action| !survey.skeleton.is_of_free_root(action.coordinate));
        let largest = actions().map(|action| action.share).fold(f64::MIN_POSITIVE, f64::max);
        for action in actions() {
            let side = sides.entry((action.coordinate, action.is_positive)).or_default();
            side.push((index, Action { share: action.share / largest, ..*action }));
        }
    }
    sides.values_mut().for_each(|side| raise_weak_shares(side));
    sides
}

/// Where no muscle takes the coordinate to half of the longest sweep, all their shares grow until one does.
fn raise_weak_shares(side: &mut [(usize, Action)]) {
    let half = 0.5 * side.iter().map(|(_, action)| action.sweep.abs()).fold(0.0, f64::max);
    let able = side.iter().map(|(_, action)| action).filter(|action| action.sweep.abs() >= half);
    let farthest = able.map(|action| action.share * action.sweep.abs()).fold(0.0, f64::max);
    if farthest > 0.0 && farthest < half {
        side.iter_mut().for_each(|(_, action)| action.share = (action.share * half / farthest).min(1.0));
    }
}

/// A group for each way of each coordinate, and then the model's own.
fn groups(anatomy: &Anatomy, survey: &Parts, sides: &Sides) -> Vec<Group> {
    let group = |name: String, members: Vec<usize>, key: Option<char>| {
        let names = members.into_iter().map(|index| placeless(anatomy.muscles[index].origin.name.clone()));
        let muscles = placeless(names.collect());
        Group { name: placeless(name), muscles, key: key.map(|key| placeless(key.into())), ..Group::default() }
    };

    // Muscles and the model's own groups claim their names before the groups that are made here.
    let mut names = Names::default();
    let indices: HashMap<String, usize> =
        anatomy.muscles.iter().map(|muscle| names.claim(&muscle.origin.name)).zip(0..).collect();
    let mut own_groups = Vec::new();
    for (name, members) in &anatomy.groups {
        let members: Vec<usize> = members.iter().filter_map(|member| indices.get(member).copied()).collect();
        if !members.is_empty() {
            own_groups.push(group(names.claim(name), members, None));
        }
    }

    let keyed = main_coordinates(survey, sides);
    let by_coordinate = sides.iter().map(|(&(coordinate, is_positive), side)| {
        let way = if is_positive { "plus" } else { "minus" };
        let name = names.claim(&format!("{}_{way}", survey.skeleton.coordinates[coordinate.0].name));
        let pair = keyed.iter().position(|&id| id == coordinate).map(|place| KEY_PAIRS[place]);
        group(name, prime_movers(survey, side), pair.and_then(|pair| pair.chars().nth(usize::from(!is_positive))))
    });
    by_coordinate.chain(own_groups).collect()
}

/// Those on which muscles can do the most work, in the model's order. They get the keys.
fn main_coordinates(survey: &Parts, sides: &Sides) -> Vec<CoordinateId> {
    let mut work: BTreeMap<CoordinateId, f64> = BTreeMap::new();
    for (index, action) in sides.values().flatten() {
        let strength = survey.contraction.travels[*index].strength;
        *work.entry(action.coordinate).or_default() += strength * action.leverage * action.sweep.abs();
    }
    let mut main: Vec<CoordinateId> = work.keys().copied().collect();
    main.sort_by(|a, b| work[b].total_cmp(&work[a]));
    main.truncate(KEY_PAIRS.len());
    main.sort();
    main
}

/// The muscles of one side that turn its coordinate most, and other coordinates least.
fn prime_movers(survey: &Parts, side: &[(usize, Action)]) -> Vec<usize> {
    let turn = |action: &Action| action.share * action.sweep.abs().max(LEAST_SWEEP);
    // How far a muscle turns this coordinate, times the part of all its turning that this is.
    let merit = |(index, action): &(usize, Action)| {
        let others =
            survey.contraction.travels[*index].actions.iter().filter(|other| other.coordinate != action.coordinate);
        turn(action).powi(2) / (turn(action) + others.map(turn).sum::<f64>()).max(f64::MIN_POSITIVE)
    };
    let best = side.iter().map(merit).fold(0.0, f64::max);
    side.iter().filter(|member| merit(member) >= GROUP_MERIT * best).map(|&(index, _)| index).collect()
}
