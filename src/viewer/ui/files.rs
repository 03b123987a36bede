//! The File menu and its dialogs.

use std::path::{Path, PathBuf};

use egui_file_dialog::{DialogState, FileDialog};
use kiss3d::egui::{Align2, Button, Context, Ui};

use super::Interface;
use crate::diagnostic::Error;
use crate::files::output::{Existing, write_file};
use crate::files::{IS_IN_BROWSER, extension};
use crate::viewer::camera::CameraSetting;
use crate::viewer::keyboard::Command;
use crate::viewer::paint::save_plot;
use crate::viewer::pictures::save_video;
use crate::viewer::recent::{Recent, state_folder};
use crate::viewer::studio::{Origin, Recovery, Studio};

/// What a file is being chosen for.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Choice {
    Open,
    OpenCamera,
    SaveSkeleton,
    SaveSequence,
    SaveVideo,
    SavePlot,
    SaveCamera,
}

pub(in crate::viewer) struct FileMenu {
    pub recovery: Recovery,
    pub(super) recent: Recent,
    pub(super) dialog: Option<(Choice, FileDialog)>,
}

impl Default for FileMenu {
    fn default() -> FileMenu {
        let folder = state_folder();
        FileMenu { recovery: Recovery::new(folder.join("unsaved")), recent: Recent::read(&folder), dialog: None }
    }
}

pub(super) fn item(ui: &mut Ui, text: &str, shortcut: &str) -> bool {
    ui.add(Button::new(text).shortcut_text(shortcut)).clicked()
}

impl Interface {
    pub(super) fn file_menu(&mut self, ui: &mut Ui, studio: &mut Studio) {
        for (text, shortcut, command) in [("New rig", "Ctrl+N", Command::New), ("Open…", "Ctrl+O", Command::Open)] {
            if item(ui, text, shortcut) {
                self.run(command, studio);
            }
        }
        ui.add_enabled_ui(!self.files.recent.projects.is_empty(), |ui| {
            ui.menu_button("Open recent", |ui| self.recent_menu(ui, studio))
        });
        ui.separator();
        let choices = [
            ("Save the skeleton as…", Choice::SaveSkeleton, true),
            (
                "Save the sequence as…",
                Choice::SaveSequence,
                studio.playhead.sequence().is_some_and(|own| own.file.is_some()),
            ),
            ("Save a video…", Choice::SaveVideo, studio.playhead.sequence().is_some()),
        ];
        for (text, choice, is_possible) in choices {
            if ui.add_enabled(is_possible, Button::new(text)).clicked() {
                self.choose_file(choice, studio);
            }
        }
        for (text, shortcut, command) in
            [("Save a picture", "Ctrl+S", Command::Snapshot), ("Export as glTF", "Ctrl+G", Command::Export)]
        {
            if item(ui, text, shortcut) {
                self.run(command, studio);
            }
        }
    }

    fn recent_menu(&mut self, ui: &mut Ui, studio: &mut Studio) {
        for paths in self.files.recent.projects.clone() {
            let names: Vec<_> =
                paths.iter().map(|path| path.file_name().unwrap_or_default().to_string_lossy()).collect();
            let folder = paths.last().and_then(|path| path.parent()).unwrap_or(Path::new("")).display().to_string();
            if ui.button(names.join(", ")).on_hover_text(folder).clicked() && self.guard.allows(studio) {
                studio.open_first_of(vec![Origin { paths, ..Origin::default() }], |_| {});
            }
        }
    }

    /// For Ctrl+Shift+S: whichever has no file, or else the skeleton.
    pub(super) fn save_as(&mut self, studio: &mut Studio) {
        let is_draft = |name: &str| studio.origin.is_draft(Path::new(name));
        let sequence = studio.playhead.sequence().and_then(|own| own.file.as_ref());
        let is_sequence = !is_draft(&studio.model().source().name) && sequence.is_some_and(|file| is_draft(&file.name));
        self.choose_file(if is_sequence { Choice::SaveSequence } else { Choice::SaveSkeleton }, studio);
    }

    pub(super) fn choose_file(&mut self, choice: Choice, studio: &mut Studio) {
        let figure = Path::new(&studio.model().source().name).file_stem().unwrap_or_default().to_string_lossy();
        let motion = studio.playhead.sequence().map_or("", |sequence| sequence.name());
        let (title, name) = match choice {
            Choice::Open => ("Open a skeleton, a character or a motion", None),
            Choice::OpenCamera => ("Open a camera", None),
            Choice::SaveSkeleton => ("Save the skeleton", Some(format!("{figure}.toml"))),
            Choice::SaveSequence => ("Save the sequence", Some(format!("{motion}.toml"))),
            Choice::SaveVideo => ("Save a video, as .mp4, .webm, .gif or _####.png", Some(format!("{motion}.mp4"))),
            Choice::SavePlot => ("Save the plot, as .svg or .png, or a sweep as .csv", Some("plot.svg".to_owned())),
            Choice::SaveCamera => ("Save the camera", Some("camera.toml".to_owned())),
        };
        if IS_IN_BROWSER {
            // The browser chooses the folder, and the studio's other files are the page's business.
            let is_for_the_studio = matches!(choice, Choice::SavePlot | Choice::SaveCamera);
            if let Some(name) = name.filter(|_| is_for_the_studio)
                && let Err(error) = self.use_file(choice, name.into(), studio)
            {
                studio.tell(Err(error));
            }
            return;
        }
        let folder = std::path::absolute(Path::new(".").join(studio.origin.folder())).unwrap_or_default();
        let mut dialog = FileDialog::new()
            .title(title)
            .initial_directory(folder)
            .anchor(Align2::CENTER_CENTER, [0.0; 2])
            .load_via_thread(false);
        match name {
            Some(name) => {
                dialog = dialog.default_file_name(&name);
                dialog.save_file();
            }
            None => dialog.pick_file(),
        }
        self.files.dialog = Some((choice, dialog));
    }

    pub(super) fn show_file_dialogs(&mut self, context: &Context, studio: &mut Studio) {
        let Some((choice, dialog)) = self.files.dialog.as_mut().filter(|_| !IS_IN_BROWSER) else { return };
        dialog.update(context);
        let (choice, picked) = (*choice, dialog.take_picked());
        if *dialog.state() != DialogState::Open {
            self.files.dialog = None;
        }
        if let Some(Err(error)) = picked.map(|path| self.use_file(choice, path, studio)) {
            studio.tell(Err(error));
        }
    }

    /// The dialog has asked whether to replace a file that is there.
    fn use_file(&mut self, choice: Choice, path: PathBuf, studio: &mut Studio) -> Result<(), Error> {
        let wrong_ending = |endings: &str| {
            Error::new(format!("{} was not saved", path.display()), format!("end its name in {endings}"))
        };
        let camera = self.viewport.free_camera(studio);
        let saved = match (choice, extension(&path).as_str()) {
            (Choice::Open, _) => {
                studio.open(&[path]);
                return Ok(());
            }
            (Choice::OpenCamera, _) => {
                return CameraSetting::read(&path, &mut studio.origin.files(&[]))
                    .map(|own| self.viewport.set_camera(own));
            }
            (Choice::SaveVideo, _) => return save_video(studio, camera, self.options, path),
            (Choice::SaveSkeleton, "toml") => studio.save_skeleton_as(&path),
            (Choice::SaveSequence, "toml") => studio.save_sequence_as(&path),
            (Choice::SaveCamera, "toml") => {
                studio.refuse_if_open(&path)?;
                write_file(&path, Existing::Replace, |out| out.write_all(camera.to_toml().as_bytes()))
            }
            (Choice::SavePlot, ending) => match (ending, &studio.plots.plot, &studio.plots.sweep) {
                ("svg", Some(Ok(plot)), _) => plot.save_svg(&path, Existing::Replace),
                ("png", Some(Ok(plot)), _) => save_plot(plot, &path, Existing::Replace),
                ("csv", _, Some((_, sweep))) => {
                    studio.refuse_if_open(&path)?;
                    write_file(&path, Existing::Replace, |out| sweep.write_csv(out))
                }
                _ => Err(wrong_ending(".svg or .png")),
            },
            _ => Err(wrong_ending(".toml")),
        };
        studio.tell(saved.map(|()| format!("Saved {}", path.display())));
        Ok(())
    }
}
