//! glTF 2.0: a skin of the bones, a node for each belly and object, and a clip for each sequence.

mod anatomy;
mod bellies;
mod bones;
mod character;
mod document;
mod keys;
mod morph;
mod rigging;
mod secondary;
mod skin;

use serde_json::json;

use super::Clip;
use crate::diagnostic::Error;
use crate::loads::{LoadAnalysis, LoadOptions, Loads};
use crate::model::{Model, Pose};
use crate::scene::{Show, Skin};
use crate::sequence::Sequence;
use bellies::Bellies;
use document::Document;
use rigging::Rigging;
use secondary::Objects;

/// Metres by which dropping keys may move anything. The rest of 0.1 mm is left for `f32`.
const TOLERANCE: f64 = 8e-5;
/// A clip is held in memory while its keys are thinned.
const MAX_NUMBERS: usize = 60_000_000;

pub(super) fn build(
    model: &Model,
    clips: &[Clip<'_>],
    show: Show,
    loading: Option<&LoadOptions>,
) -> Result<Document, Error> {
    let bones_only = show == Show::Bones;
    check_size(model, clips, bones_only)?;
    if bones_only && model.skeleton.bones.is_empty() {
        return Err(Error::new("this file has no bones", "leave out --bones-only or --show bones"));
    }
    let skin = show.has_skin().then(|| Skin::new(model)).transpose()?;
    if show == Show::Skin
        && let Some(skin) = &skin
        && let Some(original) = skin.original()
    {
        return character::build(skin, original, clips, loading);
    }
    build_own(model, clips, show, skin.as_ref(), loading)
}

/// On Sinew's own joints, as against those of a character's file.
fn build_own(
    model: &Model,
    clips: &[Clip<'_>],
    show: Show,
    skin: Option<&Skin>,
    loading: Option<&LoadOptions>,
) -> Result<Document, Error> {
    let has_bellies = matches!(show, Show::Muscles | Show::Xray);
    let (mut rigging, mut state) = (Rigging::default(), model.state());
    let rest = model.pose(&mut state);
    let mut bellies = Bellies::new(rest, if has_bellies { clips } else { &[] }, loading.is_some());
    if !model.skeleton.bones.is_empty() {
        anatomy::add_bones(&mut rigging, model, &anatomy::placements(rest, false));
        if has_bellies {
            let loads = loading.map(|options| loads_at_rest(model, options)).transpose()?;
            anatomy::add_bellies(&mut rigging, rest, &mut bellies, loads.as_ref());
        }
        if show != Show::Skin {
            rigging.roots.extend(bones::add(&mut rigging.document, model, has_bellies));
        }
        if let Some(skin) = skin {
            skin::add(&mut rigging, rest, skin, show);
        }
    }
    let has_objects = show != Show::Bones && !model.secondary.is_empty();
    let objects = if has_objects { Objects::add(&mut rigging, rest, clips)? } else { Objects::default() };

    let morphing_skin = skin.filter(|skin| !skin.targets().is_empty());
    let mut frame = 0;
    add_clips(&mut rigging, clips, loading, |rigging, pose, loads| {
        rigging.add_frame(anatomy::placements(pose, has_bellies).iter().chain(&objects.placements(model, frame)));
        let of_bellies = model.muscles().filter(|_| has_bellies).map(|(id, _)| bellies.weights(pose, id, loads));
        let of_skin = morphing_skin.map(|skin| skin.morph_weights(pose, loads).collect());
        rigging.add_weights_frame(of_bellies.chain(of_skin).chain(objects.weights(frame)));
        frame += 1;
    })?;
    rigging.document.add("scenes", json!({ "nodes": rigging.roots }));
    Ok(rigging.document)
}

/// Plays the clips one after another. `add_frame` fills the channels for each pose, and gets loads if those are wanted.
fn add_clips(
    rigging: &mut Rigging,
    clips: &[Clip<'_>],
    loading: Option<&LoadOptions>,
    mut add_frame: impl FnMut(&mut Rigging, Pose<'_>, Option<&Loads>),
) -> Result<(), Error> {
    for (index, clip) in clips.iter().enumerate() {
        let options = loading.map(|options| LoadOptions { is_for_showing: true, ..options.for_sequence(index) });
        let mut analysis = options.map(|options| LoadAnalysis::new(clip.model, clip.sequence, &options)).transpose()?;
        clip.each_pose(|time, pose| {
            let loads = analysis.as_mut().map(|own| own.at(own.time_range()[0] + time)).transpose()?;
            add_frame(rigging, pose, loads);
            Ok::<(), Error>(())
        })?;
        let channels = rigging.transforms.iter_mut().chain(&mut rigging.weights);
        keys::add_clip(&mut rigging.document, clip.sequence.map_or("rest", Sequence::name), &key_times(clip), channels);
    }
    Ok(())
}

/// With no measured forces, which belong to a motion.
fn loads_at_rest(model: &Model, options: &LoadOptions) -> Result<Loads, Error> {
    LoadAnalysis::new(model, None, &LoadOptions { forces: None, ..options.clone() })?.at(0.0).cloned()
}

fn check_size(model: &Model, clips: &[Clip<'_>], bones_only: bool) -> Result<(), Error> {
    /// A translation, a rotation, a scale and a weight.
    const NUMBERS_PER_NODE: usize = 11;
    let secondary = &model.secondary;
    let links: usize = secondary.ropes.iter().map(|rope| rope.links).sum();
    // A link is also held as a particle, and so counts for several nodes.
    let of_others = NUMBERS_PER_NODE * (model.muscles().len() + secondary.props.len() + 4 * links);
    // A soft body's nodes are held in double precision.
    let of_soft_bodies: usize =
        secondary.soft_bodies.iter().map(|body| 6 * body.nodes.len() + 2 * morph::MAX_TARGETS).sum();
    let per_frame = NUMBERS_PER_NODE * model.bones().len() + if bones_only { 0 } else { of_others + of_soft_bodies };
    if clips.iter().map(|clip| clip.frames.times().len() * per_frame).sum::<usize>() > MAX_NUMBERS {
        let message = format!("this is past the limit of {MAX_NUMBERS} animated numbers in one glTF file");
        return Err(Error::past_limit(message, "lower --fps, shorten the sequences, or use --bones-only"));
    }
    Ok(())
}

fn key_times(clip: &Clip<'_>) -> Vec<f32> {
    let mut times: Vec<f32> = clip.frames.times().map(|time| time as f32).collect();
    // An end that is a hair past the last whole frame must still come after it in `f32`.
    for index in 1..times.len() {
        times[index] = times[index].max(times[index - 1].next_up());
    }
    times
}
