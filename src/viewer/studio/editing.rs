//! Edit mode: dragging a muscle's point, with a live preview, and saving it on release.

use std::path::Path;

use super::Studio;
use super::editor::Editor;
use super::rewrite::with_point_moved;
use crate::diagnostic::{Error, Source};
use crate::geometry::{Frame, Point, Vec3};
use crate::import::is_model;
use crate::model::{Model, MuscleId};

#[derive(Default)]
pub struct Editing {
    pub is_on: bool,
    pub editor: Editor,
    pub(super) drag: Option<Box<Drag>>,
}

pub(super) struct Drag {
    original: Model,
    muscle: MuscleId,
    index: usize,
    /// The bone's frame as the drag began. The bone itself may turn as its muscle changes.
    frame: Frame,
}

impl Studio {
    pub fn toggle_editing(&mut self) {
        if self.project.skeleton_path.is_none() {
            return self.tell(Err(Error::new("the built-in demo has no file to edit", "open one with `sinew view`")));
        }
        if self.project.skeleton_path.as_deref().is_some_and(is_model) {
            return self
                .tell(Err(Error::new("only a skeleton file can be edited", "convert this model with `sinew import`")));
        }
        self.editing.is_on ^= true;
        if self.editing.is_on {
            self.playhead.is_playing = false;
        }
    }

    /// Takes hold of point `index` of a muscle's path. Outside edit mode, nothing happens.
    pub fn begin_drag(&mut self, muscle: MuscleId, index: usize) {
        if self.editing.is_on {
            let bone = self.model().points[self.model().muscles[muscle.0].path.points.start + index].bone;
            let frame = self.state.frames[bone.0];
            self.editing.drag = Some(Box::new(Drag { original: self.model().clone(), muscle, index, frame }));
        }
    }

    /// Shows the rig with the held point at `position`, unless that would be an error.
    pub fn drag_to(&mut self, position: Vec3) {
        let Some(drag) = &self.editing.drag else { return };
        let rest = drag.frame.inverse_transform_point(&Point::from(position)).coords;
        let text = with_point_moved(&drag.original, drag.muscle, drag.index, rest);
        if let Some(Ok(model)) = text.map(|text| Model::from_source(Source::new(&drag.original.source.name, &text))) {
            self.project.model = model;
        }
    }

    pub fn cancel_drag(&mut self) {
        if let Some(drag) = self.editing.drag.take() {
            self.project.model = drag.original;
        }
    }

    pub fn finish_drag(&mut self) {
        let Some(before) = self.editing.drag.as_ref().map(|drag| drag.original.source.text.clone()) else { return };
        let after = self.model().source.text.clone();
        self.cancel_drag();
        if before != after {
            self.change_file("Saved", |editor, path| editor.save(path, before, after));
        }
    }

    pub fn undo(&mut self) {
        self.change_file("Undid an edit of", Editor::undo);
    }

    pub fn redo(&mut self) {
        self.change_file("Redid an edit of", Editor::redo);
    }

    fn change_file(&mut self, verb: &str, change: impl FnOnce(&mut Editor, &Path) -> Result<(), Error>) {
        let Some(path) = self.project.skeleton_path.clone() else { return };
        let outcome = change(&mut self.editing.editor, &path);
        if outcome.is_ok() {
            self.reload();
        }
        self.tell(outcome.map(|()| format!("{verb} {}", path.display())));
    }
}
