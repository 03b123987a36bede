//! A part of the body, for playing a sequence on that part alone.

use std::sync::Arc;

use crate::contraction::Travel;
use crate::kinematics::{BoneId, CoordinateId};
use crate::model::Model;

/// Some bones of one model: their joints, and the muscles that mainly move those.
///
/// A muscle over several joints belongs to the one that it turns farthest. So it may still move a neighbouring joint
/// outside the mask a little, as the biceps does the shoulder. Clones are cheap.
///
/// ```
/// use sinew::{Mask, Model, Sequence};
///
/// let model = Model::load("skeletons/humanoid.toml")?;
/// let walk = Sequence::load("sequences/walk.toml", &model)?;
/// let flex = Sequence::load("sequences/flex.toml", &model)?;
/// let left_arm = Mask::below(&model, model.bone("upper_arm_l")?);
///
/// let mut state = model.state();
/// walk.apply(1.0, &mut state);
/// flex.fade_in_masked(1.0, 1.0, &left_arm, &mut state);
/// # Ok::<(), sinew::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Mask {
    coordinates: Arc<[bool]>,
    muscles: Arc<[bool]>,
}

impl Mask {
    /// These bones, and no others.
    pub fn new(model: &Model, bones: impl IntoIterator<Item = BoneId>) -> Mask {
        let skeleton = &model.skeleton;
        let mut coordinates = vec![false; skeleton.coordinates.len()];
        for joint in bones.into_iter().filter_map(|bone| skeleton.bones[bone.0].joint) {
            coordinates[skeleton.joints[joint.0].coordinates.clone()].fill(true);
        }
        let is_inside = |travel: &Travel| main_coordinate(travel).is_some_and(|main| coordinates[main.0]);
        let muscles = model.contraction.travels.iter().map(is_inside).collect();
        Mask { coordinates: coordinates.into(), muscles }
    }

    /// A bone and all that it carries, such as a whole arm.
    pub fn below(model: &Model, bone: BoneId) -> Mask {
        Mask::new(model, (bone.0..model.skeleton.bones[bone.0].subtree_end).map(BoneId))
    }

    pub(super) fn has_coordinate(&self, index: usize) -> bool {
        self.coordinates[index]
    }

    pub(super) fn has_muscle(&self, index: usize) -> bool {
        self.muscles[index]
    }
}

/// The one that the muscle turns farthest, or where it has no room to move, has the largest share of.
fn main_coordinate(travel: &Travel) -> Option<CoordinateId> {
    let actions = travel.offsets(1.0).map(|(action, offset)| (offset.abs(), action));
    let main = actions.max_by(|(a, first), (b, second)| a.total_cmp(b).then(first.share.total_cmp(&second.share)));
    main.map(|(_, action)| action.coordinate)
}
