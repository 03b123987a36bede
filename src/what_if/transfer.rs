//! A tendon transfer: the model, compiled again with new paths for some muscles.

use std::collections::BTreeMap;
use std::path::Path;

use crate::character::is_character;
use crate::compile::compile_replacing;
use crate::compile::mirror::Side;
use crate::diagnostic::{Error, Report};
use crate::files::Files;
use crate::geometry::Vec3;
use crate::import::{ImportOptions, import, is_foreign_model};
use crate::kinematics::{BoneId, MuscleId};
use crate::model::Model;
use crate::spec::path::Stop;
use crate::spec::skeleton::{Muscle, Skeleton};
use crate::spec::{Document, LARGEST_NUMBER, Located, TableOr};

/// A bone, and a world position in the rest pose.
type Place = (BoneId, Vec3);

pub(super) fn apply(original: &Model, routes: &[(MuscleId, &[String])], files: &mut Files) -> Result<Model, Error> {
    let spec = spec_of(original, files)?;
    let sided: Vec<(&Muscle, Side)> = spec
        .muscles
        .iter()
        .flat_map(|muscle| Side::of(&muscle.mirror).iter().map(move |&side| (muscle, side)))
        .collect();
    let mut replacements = BTreeMap::new();
    for &(id, route) in routes {
        let places: Vec<Place> = route.iter().map(|text| find_place(original, text)).collect::<Result<_, _>>()?;
        replacements
            .extend(sided.get(id.0).map(|&(muscle, side)| (id.0, rerouted(original, id, muscle, side, &places))));
    }
    let mut compile = |replacements: &BTreeMap<usize, Muscle>| {
        let mut report = Report::with_sources(original.sources.clone());
        let parts = compile_replacing(&spec, replacements, files, &mut report);
        Ok::<_, Error>(Model::new(parts, original.sources.clone(), report.finish()?))
    };
    // The fibres shorten by as many metres as before, which is another share of the new path.
    let measured = compile(&replacements)?;
    for (&index, muscle) in replacements.iter_mut().filter(|(_, muscle)| !muscle.proportional) {
        let [old, new] = [original, &measured].map(|model| &model.contraction.travels[index]);
        let share = old.max_contraction * old.rest_length / new.rest_length;
        let is_limiting = share > 0.0 && share < new.max_contraction;
        muscle.max_contraction = is_limiting.then_some(Located { value: share, span: muscle.tendon.span });
    }
    let mut model = compile(&replacements)?;

    // The masses and the fibres stay. As a surgeon would, the tendon is cut to leave the fibres as long as they were.
    model.mechanics = original.mechanics.clone();
    for (index, muscle) in model.mechanics.muscles.iter_mut().enumerate() {
        muscle.slack_length += model.muscles.paths[index].rest_length - original.muscles.paths[index].rest_length;
    }
    Ok(model)
}

fn spec_of(model: &Model, files: &mut Files) -> Result<Skeleton, Error> {
    let path = Path::new(&model.source().name);
    if is_foreign_model(path) || is_character(path) {
        return Ok(import(path, &ImportOptions::new(), files)?.spec);
    }
    Ok(Document::parse(model.source().clone())?.into_skeleton()?.spec)
}

/// `BONE` for its middle, `BONE@ALONG`, or `BONE@X,Y,Z`.
fn find_place(model: &Model, text: &str) -> Result<Place, Error> {
    let bad_numbers = || Error::new(format!("`{text}` is no place"), "write BONE, BONE@ALONG or BONE@X,Y,Z");
    let is_usable = |number: &f64| number.abs() <= LARGEST_NUMBER;
    if let Some((bone, position)) = text.rsplit_once('@').filter(|(_, position)| position.contains(',')) {
        let numbers: Option<Vec<f64>> =
            position.split(',').map(|own| own.trim().parse().ok().filter(is_usable)).collect();
        let at: [f64; 3] = numbers.and_then(|numbers| numbers.try_into().ok()).ok_or_else(bad_numbers)?;
        return Ok((model.bone(bone)?, at.into()));
    }
    let (id, along) = model.find_place(text)?;
    let bone = &model.skeleton.bones[id.0];
    is_usable(&along).then(|| (id, bone.start.coords.lerp(&bone.end.coords, along))).ok_or_else(bad_numbers)
}

fn rerouted(model: &Model, id: MuscleId, spec: &Muscle, side: Side, places: &[Place]) -> Muscle {
    let span = spec.tendon.span;
    let mut stops = places.iter().map(|&(bone, at)| {
        let bone = Located { value: side.name(&model.skeleton.bones[bone.0].label.name).into_owned(), span };
        let at = Located { value: side.vector(at).into(), span };
        Located { value: TableOr::Table(Stop { bone: Some(bone), at: Some(at), ..Stop::default() }), span }
    });
    let Some(tendon) = stops.next_back() else { return spec.clone() };
    let mut muscle = Muscle { tendon, moves: None, max_contraction: None, ..spec.clone() };
    muscle.via.truncate(kept_stops(model, id, spec, places));
    muscle.via.extend(stops);
    muscle.sheet.iter_mut().for_each(|sheet| sheet.value.insertion = None);
    muscle
}

/// How much of the old `via` list stays. A new route takes over where the belly ends. A new attachment alone keeps the
/// path, as far as that runs over the bones which lead to it.
fn kept_stops(model: &Model, id: MuscleId, spec: &Muscle, places: &[Place]) -> usize {
    let path = &model.muscles.paths[id.0];
    let points = &model.muscles.points[path.branches[0].points.clone()];
    let kept_points = match places {
        &[(attachment, _)] => {
            let leads_there = |bone: BoneId| {
                // A point that moves with a coordinate sits on a bone of its own, beside the real ones.
                let own = &model.skeleton.bones[bone.0];
                let real = own.parent.filter(|_| own.start == own.end).unwrap_or(bone);
                [attachment, points[0].bone].into_iter().any(|end| model.skeleton.ancestry(end).any(|own| own == real))
            };
            if leads_there(points[points.len() - 1].bone) && path.branches.len() == 1 {
                return spec.via.len();
            }
            points[1..points.len() - 1].iter().take_while(|point| leads_there(point.bone)).count()
        }
        _ => {
            let mut flesh_left = model.muscles.bellies[id.0].rest_part()[1] * path.rest_length;
            let spans = points[..points.len() - 1].windows(2).map(|ends| (ends[1].rest - ends[0].rest).norm());
            let is_in_flesh = |length: &f64| {
                flesh_left -= length;
                flesh_left > 0.0
            };
            spans.take_while(is_in_flesh).count()
        }
    };
    let indices_of_points = spec.via.iter().enumerate().filter(|(_, stop)| Stop::of(stop).wrap.is_none());
    indices_of_points.take(kept_points).last().map_or(0, |(index, _)| index + 1)
}
