//! The loop of a canvas in a web page, and what that page's script can ask of it. `web/src/studio.ts` is the other side.
//!
//! The page has no disk, so it hands over its files. Its requests wait in a queue, since it runs while a frame does.

use std::cell::RefCell;
use std::path::PathBuf;

use kiss3d::context::Context;
use kiss3d::window::Window;
use serde::Deserialize;
use serde_json::{Value, json};
use wasm_bindgen::prelude::*;

use super::{Running, SIZE, canvas_setup};
use crate::diagnostic::{Diagnostic, Error};
use crate::files::{Files, downloads, extension};
use crate::viewer::camera::CameraSetting;
use crate::viewer::keyboard::Command;
use crate::viewer::paint::Quality;
use crate::viewer::studio::{Draft, Origin, Studio};

#[wasm_bindgen]
extern "C" {
    pub type Page;

    /// Gives it a message in JSON.
    #[wasm_bindgen(method)]
    fn hear(page: &Page, message: &str);

    #[wasm_bindgen(method)]
    fn download(page: &Page, name: &str, bytes: Vec<u8>);

    #[wasm_bindgen(method, getter)]
    fn canvas(page: &Page) -> wgpu::web_sys::HtmlCanvasElement;

    #[wasm_bindgen(method, js_name = nextFrame)]
    async fn next_frame(page: &Page);
}

#[derive(Deserialize)]
#[serde(tag = "type", rename_all = "camelCase", rename_all_fields = "camelCase")]
enum Request {
    /// These files alone, or with `is_added` as if they were dropped on the window.
    Open {
        paths: Vec<PathBuf>,
        is_added: bool,
        camera: Option<String>,
        sequence: usize,
    },
    NewRig,
    Edit {
        path: PathBuf,
        text: String,
    },
    Key {
        key: char,
        is_down: bool,
    },
    Play,
    Next,
    Effort,
    Export,
    Zoom {
        factor: f64,
    },
    Panels {
        are_shown: bool,
    },
    /// Asks for the camera and the pose. With a time, it first pauses there.
    Describe {
        time: Option<f64>,
    },
}

thread_local! {
    static REQUESTS: RefCell<Vec<Request>> = const { RefCell::new(Vec::new()) };
    /// The files for the next `Open`.
    static HANDED_OVER: RefCell<Origin> = RefCell::default();
}

/// For the next request that opens files.
#[wasm_bindgen(js_name = addFile)]
pub fn add_file(path: &str, bytes: &[u8]) {
    HANDED_OVER.with_borrow_mut(|origin| {
        match str::from_utf8(bytes).ok().filter(|_| extension(path.as_ref()) == "toml") {
            Some(text) => drop(origin.drafts.insert(path.into(), Draft { text: text.to_owned(), is_edited: false })),
            None => origin.attachments.get_or_insert_with(Files::in_memory).insert(path, bytes),
        }
    });
}

/// Takes a request in JSON.
#[wasm_bindgen]
pub fn ask(request: &str) -> Result<(), JsError> {
    let request = serde_json::from_str(request)?;
    REQUESTS.with_borrow_mut(|requests| requests.push(request));
    Ok(())
}

/// On WebGL2. A new kiss3d window makes pipelines with storage buffers, which WebGL2 lacks and Sinew never draws with.
/// The device is made here, so that their errors can be caught.
async fn open_window(page: &Page, quality: Quality) -> Result<Window, JsError> {
    let backends = wgpu::Backends::GL;
    let instance = wgpu::Instance::new(wgpu::InstanceDescriptor {
        backends,
        ..wgpu::InstanceDescriptor::new_without_display_handle()
    });
    let surface = instance.create_surface(wgpu::SurfaceTarget::Canvas(page.canvas()))?;
    let wanted = wgpu::RequestAdapterOptions { compatible_surface: Some(&surface), ..Default::default() };
    let adapter = instance.request_adapter(&wanted).await?;
    let descriptor = wgpu::DeviceDescriptor { required_limits: adapter.limits(), ..Default::default() };
    let (device, queue) = adapter.request_device(&descriptor).await?;

    let unused_pipelines = device.push_error_scope(wgpu::ErrorFilter::Validation);
    Context::init(instance, device, queue, adapter, wgpu::TextureFormat::Rgba8Unorm);
    let mut window = Window::new_with_setup("Sinew", SIZE[0], SIZE[1], canvas_setup(quality)).await;
    // An empty frame makes the last of them, and lets the window learn the canvas's size before anything is laid out.
    window.render(None, None, None, None, None, None).await;
    unused_pipelines.pop().await;
    Ok(window)
}

/// Draws in the element whose id is `canvas`, for as long as the page lives. With no GPU, `is_software` picks coarser meshes.
#[wasm_bindgen]
pub async fn run(page: Page, is_software: bool) -> Result<(), JsError> {
    std::panic::set_hook(Box::new(|panic| wasm_bindgen::throw_str(&panic.to_string())));
    let quality = if is_software { Quality::QUICK } else { Quality::FINE };
    let window = open_window(&page, quality).await?;
    let mut origin = Origin::new_rig();
    let studio = Studio::new(origin.load()?.0, origin);
    let mut running = Running::new(window, quality, studio, CameraSetting::default());
    let mut told = version(&running.studio);
    loop {
        running.take_input();
        // After the page's own edit, its editor is ahead of the studio's texts.
        let mut is_typed = false;
        for request in REQUESTS.take() {
            is_typed |= matches!(request, Request::Edit { .. });
            carry_out(request, &mut running, &page);
            running.wake();
        }
        if std::mem::replace(&mut told, version(&running.studio)) != told || is_typed {
            page.hear(&project(&running.studio, is_typed).to_string());
        }
        if running.rests(false) {
            page.next_frame().await;
        } else if running.draw().await.is_some() {
            running.finish_frame();
        }
        if running.interface.wanted_snapshot.take().is_some() {
            running
                .studio
                .tell(Err(Error::new("a page cannot save a picture", "take a screenshot, or use `sinew render`")));
        }
        downloads::take().into_iter().for_each(|(name, bytes)| page.download(&name, bytes));
    }
}

/// It changes whenever the page has something to learn.
fn version(studio: &Studio) -> (u64, usize) {
    (studio.sequence_revision, studio.playhead.index())
}

fn carry_out(request: Request, Running { studio, interface, .. }: &mut Running, page: &Page) {
    match request {
        Request::Open { paths, is_added, camera, sequence } => {
            let (mut origin, before) = (HANDED_OVER.take(), studio.opened);
            origin.attachments.get_or_insert_with(Files::in_memory);
            match is_added {
                true => studio.open_among(&paths, origin),
                false => studio.open_first_of(vec![Origin { paths, ..origin }], |_| {}),
            }
            studio.finish_jobs(std::time::Duration::ZERO);
            if studio.opened == before {
                page.hear(
                    &json!({ "type": "refused", "reason": studio.notice.as_ref().map(|own| &own.text) }).to_string(),
                );
                return;
            }
            studio.playhead.reopen(&studio.project, (sequence.min(studio.project.sequences.len()), 0.0));
            let mut files = Files::in_memory();
            files.insert("camera.toml", camera.as_deref().unwrap_or("[camera]"));
            CameraSetting::read("camera.toml".as_ref(), &mut files)
                .into_iter()
                .for_each(|own| interface.viewport.set_camera(own));
        }
        Request::NewRig => interface.run(Command::New, studio),
        Request::Edit { path, text } => {
            studio.origin.drafts.insert(path, Draft { text, is_edited: true });
            studio.reload();
            // The editor shows that it took.
            studio.notice.take_if(|notice| !notice.is_failure);
        }
        Request::Key { key, is_down } => {
            interface.run(if is_down { Command::Press(key) } else { Command::Release(key) }, studio)
        }
        Request::Play => interface.run(Command::TogglePlay, studio),
        Request::Next => interface.run(Command::Switch(1), studio),
        Request::Effort => interface.run(Command::Effort, studio),
        Request::Export => interface.run(Command::Export, studio),
        Request::Zoom { factor } => interface.viewport.zoom(factor, studio),
        Request::Panels { are_shown } if are_shown == interface.hides_panels => interface.run(Command::Panels, studio),
        Request::Panels { .. } => {}
        Request::Describe { time } => {
            if let Some(time) = time {
                studio.playhead.is_playing = false;
                studio.playhead.reopen(&studio.project, (studio.playhead.index(), time));
                studio.advance(0.0);
            }
            page.hear(&description(studio, interface.viewport.free_camera(studio).to_toml()).to_string());
        }
    }
}

fn project(studio: &Studio, is_typed: bool) -> Value {
    let diagnostic = |own: &Diagnostic| {
        let (file, line) = own.location().unzip();
        json!({ "file": file, "line": line, "message": own.message(), "help": own.help(), "isError": own.is_error() })
    };
    let (origin, model) = (&studio.origin, studio.model());
    let playing = studio.playhead.sequence();
    json!({
        "type": "project",
        "isTyped": is_typed,
        "paths": origin.paths,
        "used": origin.watched,
        "skeleton": model.source().name,
        "sequence": studio.playhead.index(),
        "sequenceCount": studio.project.sequences.len(),
        "playing": playing.map(|sequence| sequence.name()),
        "texts": origin.drafts.iter().map(|(path, draft)| (path.to_string_lossy(), &*draft.text)).collect::<Value>(),
        "keys": model.keys().map(|own| json!({ "key": own.key, "name": own.name })).collect::<Value>(),
        "diagnostics": studio.diagnostics().iter().map(diagnostic).collect::<Value>(),
    })
}

/// In the units of `pose --json`.
fn description(studio: &Studio, camera: String) -> Value {
    let (model, pose) = (studio.model(), studio.pose());
    json!({
        "type": "description",
        "camera": camera,
        "coordinates": model.coordinates().map(|(id, name)| (name, pose.coordinate(id))).collect::<Value>(),
        "ends": model.bones().map(|(id, name)| (name, json!(pose.bone(id).end))).collect::<Value>(),
        "lengths": model.muscles().map(|(id, name)| (name, pose.muscle(id).length)).collect::<Value>(),
    })
}
