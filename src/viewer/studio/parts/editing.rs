//! Edit mode: its tools, a handle that is being dragged, and what is selected on the timeline.

use super::Handle;
use super::undo::UndoStack;
use crate::diagnostic::Source;
use crate::files::Files;
use crate::geometry::{Frame, Point, Vec3};
use crate::kinematics::MuscleId;
use crate::model::{Model, Pose};
use crate::viewer::studio::rewrite::dope_sheet::{DopeSheet, Selection};
use crate::viewer::studio::rewrite::rig::Place;
use crate::viewer::studio::rewrite::sequence::Clipboard;

/// What a click in a view does.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Tool {
    #[default]
    Select,
    /// With the start of a new root, once that has been clicked.
    Bone(Option<Vec3>),
    /// With the origin, once that has been clicked.
    Muscle(Option<Place>),
    Via,
    Wrap,
    /// For a what-if, outside edit mode.
    Reattach(MuscleId),
}

#[derive(Default)]
pub struct Editing {
    pub is_on: bool,
    pub undo_stack: UndoStack,
    pub tool: Tool,
    /// Of the sequence that is playing, if that has a file.
    pub sheet: Option<DopeSheet>,
    pub marks: Selection,
    pub clipboard: Clipboard,
    drag: Option<Box<Drag>>,
}

struct Drag {
    original: Model,
    handle: Handle,
    /// That of the handle's bone as the drag began. The bone itself may turn as its muscle changes.
    frame: Frame,
}

impl Editing {
    /// Outside edit mode, nothing happens.
    pub fn begin_drag(&mut self, pose: Pose<'_>, handle: Handle) {
        if self.is_on {
            self.drag = Some(Box::new(Drag { original: pose.model.clone(), handle, frame: handle.frame(pose) }));
        }
    }

    /// The model with the held handle at `position`, as seen from `eye`, unless that would be an error.
    pub fn preview(&self, position: Vec3, eye: Vec3, files: &mut Files) -> Option<Model> {
        let Drag { original, handle, frame } = &**self.drag.as_ref()?;
        let [position, eye] = [position, eye].map(|point| frame.inverse_transform_point(&Point::from(point)).coords);
        let text = handle.moved(original, position, eye)?;
        Model::from_source(Source::new(&original.source().name, &text), files).ok()
    }

    /// Whether a drag is changing the bones' shapes.
    pub fn is_reshaping(&self) -> bool {
        self.drag.as_ref().is_some_and(|drag| matches!(drag.handle, Handle::Joint(_) | Handle::End(_)))
    }

    /// Returns the model from before the drag, if there was one.
    pub fn end_drag(&mut self) -> Option<Model> {
        self.drag.take().map(|drag| drag.original)
    }
}
