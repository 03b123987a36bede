//! A glTF file's animations.

use gltf::accessor::{DataType, Dimensions};
use gltf::animation::util::ReadOutputs;
use nalgebra::Vector4;

use super::Tree;
use super::file::OpenFile;
use crate::character::clip::{Channel, Clip, Interpolation, Property};
use crate::diagnostic::Diagnostic;
use crate::spec::LARGEST_NUMBER;

pub(super) fn read(open: &OpenFile, tree: &Tree) -> Result<Vec<Clip>, Diagnostic> {
    let mut clips = Vec::new();
    for animation in open.document.animations() {
        let name = animation.name().filter(|name| !name.is_empty());
        let name = name.map_or_else(|| format!("clip_{}", animation.index()), str::to_owned);
        let mut channels = Vec::new();
        for channel in animation.channels() {
            channels.extend(read_channel(open, tree, &channel, &name)?);
        }
        let duration = channels.iter().flat_map(|channel| channel.times.last().copied()).fold(0.0, f64::max);
        clips.push(Clip { name, duration, frame_time: None, channels });
    }
    Ok(clips)
}

/// A warning, if a clip does more than turn and move its joints.
pub(super) fn left_out(open: &OpenFile, clips: &[Clip]) -> Option<Diagnostic> {
    /// Exporters write a scale for every joint, with some rounding.
    const SAME_SCALE: f64 = 0.01;
    let scales = |channel: &Channel| {
        let mut values = channel.values.iter().filter(|value| value.norm() > 0.0);
        let first = values.next().copied().unwrap_or_default();
        matches!(channel.property, Property::Scale)
            && values.any(|own| (own - first).norm() > SAME_SCALE * first.norm())
    };
    let morphs = |animation: &gltf::Animation<'_>| {
        animation.channels().any(|own| own.target().property() == gltf::animation::Property::MorphTargetWeights)
    };
    let (_, clip) =
        open.document.animations().zip(clips).find(|(own, clip)| morphs(own) || clip.channels.iter().any(scales))?;
    let message = format!(
        "{}: the clip `{}` changes scales or morph targets, and plays without that",
        open.file.source.name, clip.name
    );
    Some(Diagnostic::warning(message, "only the turns and the positions of its joints carry over"))
}

/// `None` for the weights of morph targets.
fn read_channel(
    open: &OpenFile,
    tree: &Tree,
    channel: &gltf::animation::Channel<'_>,
    clip: &str,
) -> Result<Option<Channel>, Diagnostic> {
    use DataType::{F32, I8, I16, U8, U16};
    let (property, shape, types): (_, _, &[DataType]) = match channel.target().property() {
        gltf::animation::Property::Translation => (Property::Translation, Dimensions::Vec3, &[F32]),
        gltf::animation::Property::Rotation => (Property::Rotation, Dimensions::Vec4, &[F32, I8, U8, I16, U16]),
        gltf::animation::Property::Scale => (Property::Scale, Dimensions::Vec3, &[F32]),
        gltf::animation::Property::MorphTargetWeights => return Ok(None),
    };
    let (interpolation, values_per_key) = match channel.sampler().interpolation() {
        gltf::animation::Interpolation::Step => (Interpolation::Step, 1),
        gltf::animation::Interpolation::Linear => (Interpolation::Linear, 1),
        gltf::animation::Interpolation::CubicSpline => (Interpolation::Cubic, 3),
    };
    open.check(&channel.sampler().input(), &[Dimensions::Scalar], &[F32], "times")?;
    open.check(&channel.sampler().output(), &[shape], types, "keys")?;

    let reader = channel.reader(|buffer| open.buffer(buffer));
    let times: Vec<f64> = reader.read_inputs().into_iter().flatten().map(f64::from).collect();
    let values: Vec<Vector4<f64>> = match reader.read_outputs() {
        Some(ReadOutputs::Translations(values) | ReadOutputs::Scales(values)) => {
            values.map(|[x, y, z]| Vector4::new(x, y, z, 0.0).cast()).collect()
        }
        Some(ReadOutputs::Rotations(values)) => values.into_f32().map(|value| Vector4::from(value).cast()).collect(),
        _ => Vec::new(),
    };
    let are_finite = times.iter().chain(values.iter().flatten()).all(|number| number.abs() <= LARGEST_NUMBER);
    if times.is_empty() || values.len() != values_per_key * times.len() || !are_finite || !times.is_sorted() {
        return Err(open.damaged(format!("the keys of the clip `{clip}` are out of order, not finite, or too few")));
    }
    let node = tree.of_file[channel.target().node().index()];
    Ok(Some(Channel { node, property, interpolation, times: times.into(), values }))
}
