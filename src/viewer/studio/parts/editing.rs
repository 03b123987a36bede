//! Edit mode: dragging a muscle's point, with a live preview of the model that this makes.

use super::Editor;
use super::rewrite::with_point_moved;
use crate::diagnostic::Source;
use crate::files::Files;
use crate::geometry::{Frame, Point, Vec3};
use crate::kinematics::MuscleId;
use crate::model::{Model, Pose};

#[derive(Default)]
pub struct Editing {
    pub is_on: bool,
    pub editor: Editor,
    drag: Option<Box<Drag>>,
}

struct Drag {
    original: Model,
    muscle: MuscleId,
    index: usize,
    /// The bone's frame as the drag began. The bone itself may turn as its muscle changes.
    frame: Frame,
}

impl Editing {
    /// Takes hold of point `index` of a muscle's path. Outside edit mode, nothing happens.
    pub fn begin_drag(&mut self, pose: Pose<'_>, muscle: MuscleId, index: usize) {
        if self.is_on {
            let muscles = &pose.model.muscles;
            let bone = muscles.points[muscles.paths[muscle.0].points.start + index].bone;
            let frame = pose.state.kinematics.frames[bone.0];
            self.drag = Some(Box::new(Drag { original: pose.model.clone(), muscle, index, frame }));
        }
    }

    /// The model with the held point at `position`, unless that would be an error.
    pub fn preview(&self, position: Vec3) -> Option<Model> {
        let drag = self.drag.as_ref()?;
        let rest = drag.frame.inverse_transform_point(&Point::from(position)).coords;
        let text = with_point_moved(&drag.original, drag.muscle, drag.index, rest)?;
        Model::from_source(Source::new(&drag.original.source().name, &text), &mut Files::on_disk()).ok()
    }

    /// Returns the model from before the drag, if there was one.
    pub fn end_drag(&mut self) -> Option<Model> {
        self.drag.take().map(|drag| drag.original)
    }
}
