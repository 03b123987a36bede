//! Converts a rigged character to the spec of a skeleton file: a bone for each joint, and muscles on those.

mod bones;
mod flesh;
mod generic;
mod human;
mod joints;
mod survey;

use std::collections::BTreeMap;
use std::path::Path;

use super::{Conversion, accept_proportional_muscles};
use crate::character::Character;
use crate::character::human::{Human, Rig};
use crate::compile::{Parts, compile};
use crate::diagnostic::{Diagnostic, Error, Report};
use crate::files::{Files, extension};
use crate::geometry::{Vec3, bounds};
use crate::spec::skeleton::{Skeleton, Skin, Triple};
use crate::spec::text::{number, significant};
use crate::spec::{FORMAT, Name, placeless};
use survey::Survey;

/// Metres, for the largest extent of a human and of anything else.
const LIKELY_HUMANS: std::ops::Range<f64> = 0.5..3.0;
const LIKELY_SIZES: std::ops::Range<f64> = 0.02..30.0;

/// Which muscles an imported character gets.
#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
#[non_exhaustive]
pub enum CharacterMuscles {
    /// Those of the shipped humanoid, fitted to its bones and its mesh
    Human,
    /// Opposing pairs on each joint that moves
    Generic,
    /// Only its bones
    None,
}

/// All that is known of a character, and the spec so far.
struct Converter<'a> {
    character: &'a Character,
    rig: Rig,
    survey: Survey,
    /// Its first bones are the character's joints, in their order.
    spec: Skeleton,
}

fn name(text: &str) -> Name {
    placeless(text.to_owned())
}

/// A position or a direction, with no more digits than a file of `f32` has.
fn triple(vector: &Vec3) -> Triple {
    let least = 1e-7 * vector.amax().max(1e-3);
    placeless(vector.map(|own| if own.abs() < least { 0.0 } else { significant(own, 7) }).into())
}

/// `scale` is the metres in one of the file's units.
pub(super) fn convert(
    path: &Path,
    muscles: Option<CharacterMuscles>,
    scale: Option<f64>,
    files: &mut Files,
) -> Result<Conversion, Error> {
    let mut character = Character::read(path, files)?;
    let file = character.source.name.clone();
    if character.gltf.is_none() && extension(path) != "bvh" {
        let help = "export it with its armature and its skin weights. A file of clips alone plays beside a skeleton, and a mesh alone can be a skeleton's [skin]";
        return Err(Error::new(format!("{file} has no skin, so it has no joints to make bones of"), help));
    }
    if let Some(scale) = scale {
        character.scale_by(scale / character.scale());
    }
    let rig = Rig::of_character(&character);
    let human = Human::find(&rig).filter(|human| human.arms.is_some() && human.chest != human.pelvis);
    let survey = Survey::new(&character)?;
    let mut warnings = Vec::from_iter(doubt_about_size(&character, human.is_some()).filter(|_| scale.is_none()));
    let bones = bones::of_joints(&character, &rig, &survey);
    let spec = Skeleton { bones, format: Some(FORMAT as f64), ..Skeleton::default() };
    let mut converter = Converter { character: &character, rig, survey, spec };

    match (muscles, &human) {
        (None | Some(CharacterMuscles::Human), Some(human)) => human::add_anatomy(&mut converter, human, files)?,
        (Some(CharacterMuscles::Human), None) => {
            let message = format!(
                "{file} is not recognised as a human: it needs two legs and two arms, on a trunk that stands upright"
            );
            return Err(Error::new(message, "use --muscles generic"));
        }
        (None | Some(CharacterMuscles::Generic), _) => generic::add_muscles(&mut converter),
        (Some(CharacterMuscles::None), _) => {}
    }
    let mut spec = converter.spec;
    bones::put_the_body_first(&mut spec.bones, &converter.rig);
    if !character.parts.is_empty() {
        let mesh = path.file_name().map(|own| name(&own.to_string_lossy()));
        spec.skin = Some(placeless(Skin { mesh, scale: scale.map(placeless), ..Skin::default() }));
    }
    let mut parts = compiled(&spec, &character, files)?;
    if accept_proportional_muscles(&mut spec, &parts) {
        parts = compiled(&spec, &character, files)?;
    }
    warnings.extend(character.warnings.iter().cloned());
    let sources = vec![character.source.clone()];
    Ok(Conversion {
        spec,
        parts,
        sources,
        warnings,
        credits: credits(&character),
        left_out: BTreeMap::new(),
        left_out_warning: None,
    })
}

/// The muscles are Sinew's own work, so warnings about them would be of no use to whoever opens the character.
fn compiled(spec: &Skeleton, character: &Character, files: &mut Files) -> Result<Parts, Error> {
    let mut report = Report::new(character.source.clone());
    let parts = compile(spec, files, &mut report);
    report.finish().map(|_| parts).map_err(|error| {
        let message =
            format!("cannot make a skeleton of {}: {}", character.source.name, error.diagnostics()[0].message());
        Diagnostic::error(message, "import it with --muscles generic or --muscles none, or with another --scale")
            .of_kind(error.kind())
            .into()
    })
}

fn doubt_about_size(character: &Character, is_human: bool) -> Option<Diagnostic> {
    let vertices = character.parts.iter().flat_map(|part| &part.mesh.vertices).map(|vertex| vertex.position);
    let points: Vec<Vec3> = vertices.chain(character.joints.iter().map(|joint| joint.bind.origin)).collect();
    let [low, high] = bounds(&points);
    let size = (high - low).amax();
    let scale = 10f64.powf((1.5 / size).log10().round());
    let message = format!("{} is {} m across, which is unlikely", character.source.name, number(size, 4));
    let help =
        format!("if it was not made in metres, convert it with `sinew import` and --scale {}", significant(scale, 1));
    (size > 0.0 && !if is_human { LIKELY_HUMANS } else { LIKELY_SIZES }.contains(&size))
        .then(|| Diagnostic::warning(message, help))
}

fn credits(character: &Character) -> String {
    let copyright = character.gltf.as_ref().and_then(|file| file.json["asset"]["copyright"].as_str());
    let about = "Each joint of the character starts a bone of its name. A range of [0, 0] with `clamped = false` is a motion that clips may make and muscles may not.";
    format!("{about}\n\n{}", copyright.unwrap_or_default())
}
