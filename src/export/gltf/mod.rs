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
use crate::model::Model;
use crate::scene::{Show, Skin};
use crate::secondary::{Particles, World};
use crate::sequence::Sequence;
use bellies::Bellies;
use document::Document;
use rigging::Rigging;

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
    let (bones_only, has_bellies) = (show == Show::Bones, matches!(show, Show::Muscles | Show::Xray));
    check_size(model, clips, bones_only)?;
    let surface = show.has_skin().then(|| Skin::new(model)).transpose()?;
    if let Some((surface, original)) =
        surface.as_ref().filter(|_| show == Show::Skin).and_then(|own| Some((own, own.original()?)))
    {
        return character::build(surface, original, clips, loading);
    }
    let has_bones = !model.skeleton.bones.is_empty();
    if bones_only && !has_bones {
        return Err(Error::new("this file has no bones", "leave out --bones-only"));
    }

    let (mut rigging, mut state) = (Rigging::default(), model.state());
    let rest = model.pose(&mut state);
    let mut bellies = Bellies::new(rest, if has_bellies { clips } else { &[] }, loading.is_some());
    if has_bones {
        anatomy::add_bones(&mut rigging, model, &anatomy::placements(rest, false));
        if has_bellies {
            let loads = loading.map(|options| loads_at_rest(model, options)).transpose()?;
            anatomy::add_bellies(&mut rigging, rest, &mut bellies, loads.as_ref());
        }
        if show != Show::Skin {
            rigging.roots.extend(bones::add(&mut rigging.document, model, has_bellies));
        }
        surface.iter().for_each(|own| skin::add(&mut rigging, rest, own, show));
    }
    // For each clip, the objects at each frame; and for each soft body, its weights at each frame of all the clips.
    let mut particles: Vec<Vec<Particles>> = vec![Vec::new(); clips.len()];
    let mut morph_weights = Vec::new();
    if !bones_only && !model.secondary.is_empty() {
        particles = clips.iter().map(super::secondary::sample).collect::<Result<_, _>>()?;
        let settled = World::settled(&model.secondary, rest.posed()).particles();
        morph_weights = secondary::add(&mut rigging, model, &settled, &particles.iter().flatten().collect::<Vec<_>>());
    }

    let belly_count = if has_bellies { model.muscles().len() } else { 0 };
    let mut frames_done = 0;
    for (index, (clip, particles)) in clips.iter().zip(&particles).enumerate() {
        let mut particles = particles.iter();
        let mut analysis = analysis(clip, index, loading)?;
        clip.each_pose(|time, pose| {
            let loads = analysis.as_mut().map(|own| own.at(own.time_range()[0] + time)).transpose()?;
            let objects = particles.next().map(|own| secondary::placements(model, own)).unwrap_or_default();
            rigging.add_frame(anatomy::placements(pose, has_bellies).iter().chain(&objects));
            let (of_bellies, others) = rigging.weights.split_at_mut(belly_count);
            let morphing = surface.as_ref().filter(|own| own.morph_names().len() > 0);
            let (of_skin, of_soft_bodies) = others.split_at_mut(usize::from(morphing.is_some()));
            for (channel, surface) in of_skin.iter_mut().zip(morphing) {
                channel.push(&surface.morph_weights(pose, loads).collect::<Vec<_>>());
            }
            for (channel, (id, _)) in of_bellies.iter_mut().zip(model.muscles()) {
                channel.push(&bellies.weights(pose, id, loads));
            }
            for (channel, frames) in of_soft_bodies.iter_mut().zip(&morph_weights) {
                channel.push(&frames[frames_done]);
            }
            frames_done += 1;
            Ok::<(), Error>(())
        })?;
        let channels = rigging.transforms.iter_mut().chain(&mut rigging.weights);
        keys::add_clip(&mut rigging.document, clip.sequence.map_or("rest", Sequence::name), &key_times(clip), channels);
    }
    rigging.document.add("scenes", json!({ "nodes": rigging.roots }));
    Ok(rigging.document)
}

/// For the clip of this `index`, if loads are wanted.
fn analysis<'a>(
    clip: &Clip<'a>,
    index: usize,
    loading: Option<&LoadOptions>,
) -> Result<Option<LoadAnalysis<'a>>, Error> {
    let for_showing = |options: &LoadOptions| LoadOptions { is_for_showing: true, ..options.for_sequence(index) };
    loading.map(|options| LoadAnalysis::new(clip.model, clip.sequence, &for_showing(options))).transpose()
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
