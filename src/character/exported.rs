//! Knows a BVH file as the export of a skeleton, whose rest pose and unit then need no guessing.

use super::clip::Property;
use super::{Character, Clip, Joint};
use crate::geometry::{NO_LENGTH, Placement, Vec3, nearest_axis};
use crate::kinematics::Skeleton;

/// Of an offset's length: the most by which it may differ from the skeleton's.
const SAME_OFFSET: f64 = 1e-4;
/// Metres. Far above the rounding of a file.
const SAME_POINT: f64 = 1e-6;

impl Character {
    /// The same joints, with no clips, bound in the skeleton's rest pose and in metres. `None` unless this is a BVH file
    /// with that skeleton's own hierarchy, in which the `clip` holds the whole position of each root.
    pub fn as_export_of(&self, skeleton: &Skeleton, clip: &Clip) -> Option<Character> {
        clip.frame_time?;
        // Several roots hang from an extra one.
        let first = usize::from(skeleton.bones.iter().filter(|bone| bone.parent.is_none()).count() > 1);
        if self.joints.len() != first + skeleton.bones.len() {
            return None;
        }
        let scale = common_scale(&self.paired_offsets(skeleton, clip, first)?)?;
        let scaled_at = |start: Vec3| Placement::scaled(start, Vec3::repeat(scale));
        let world = scaled_at(Vec3::zeros());
        let mut joints: Vec<Joint> = self.joints.iter().map(|joint| Joint { bind: world, ..joint.clone() }).collect();
        for (joint, bone) in joints[first..].iter_mut().zip(&skeleton.bones) {
            (joint.name, joint.bind) = (bone.label.name.clone(), scaled_at(bone.start.coords));
        }
        let (source, nodes) = (self.source.clone(), self.nodes.clone());
        let (clips, parts, warnings) = Default::default();
        let export = Character { source, nodes, joints, clips, parts, world, gltf: None, warnings };

        // A capture of the same rig may have Z up, or positions that count from the root's place at rest.
        let (place, frame) = (skeleton.bones[0].start, export.player(clip).frames(0.0)[first]);
        let start = frame * place;
        let is_z_up = nearest_axis(&(frame.rotation * Vec3::y())) == Vec3::z();
        let is_whole = (start - place).norm() <= start.coords.norm() + SAME_POINT;
        (is_whole && !is_z_up).then_some(export)
    }

    /// Each offset and end site of the file, with the skeleton's. `None` if their trees or their names differ. The
    /// joint of the first bone is `first`.
    fn paired_offsets(&self, skeleton: &Skeleton, clip: &Clip, first: usize) -> Option<Vec<[Vec3; 2]>> {
        let mut pairs = Vec::new();
        for (joint, bone) in self.joints[first..].iter().zip(&skeleton.bones) {
            let parent = bone.parent.map(|parent| first + parent.0).or(first.checked_sub(1));
            if joint.parent != parent || !plain(&joint.name).starts_with(&plain(&bone.label.name)) {
                return None;
            }
            // A root or a sliding joint has no offset, and its whole position in its channels.
            let offset = self.nodes[joint.node].translation;
            let has_position =
                clip.channels.iter().any(|own| own.node == joint.node && own.property == Property::Translation);
            if !has_position || offset != Vec3::zeros() {
                pairs.push([offset, bone.start - skeleton.bones[bone.parent?.0].start]);
            }
            pairs.extend(joint.end_site.map(|site| [site, bone.end - bone.start]));
        }
        Some(pairs)
    }
}

/// What an export keeps of a name. It may then add a number.
fn plain(name: &str) -> String {
    name.chars().filter(char::is_ascii_alphanumeric).collect()
}

/// The factor that takes the first of every pair to the second, if there is one.
fn common_scale(pairs: &[[Vec3; 2]]) -> Option<f64> {
    let [written, own] = [0, 1].map(|side| pairs.iter().map(|pair| pair[side].norm()).sum::<f64>());
    let scale = own / written;
    let fits = |[written, own]: &[Vec3; 2]| (written * scale - own).norm() <= SAME_OFFSET * own.norm() + SAME_POINT;
    (written > NO_LENGTH && own > NO_LENGTH && pairs.iter().all(fits)).then_some(scale)
}
