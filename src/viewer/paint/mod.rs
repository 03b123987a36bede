//! Draws a scene's shapes, into kiss3d's frame or into a picture.
//!
//! kiss3d's own material is a general one that takes about a second a frame in software for a whole
//! body. This one is made for bone and flesh, and can draw several views into one frame.

mod buffers;
mod canvas;
mod fonts;
mod legend;
mod lettering;
mod picture;
mod pipelines;
mod plot;
mod prints;

use std::cmp::Reverse;
use std::ops::Range;

use nalgebra::Matrix4;

use super::camera::Camera;
use super::presentation::Background;
use crate::geometry::{Detail, Placement, Vec3};
use crate::model::Model;
use crate::scene::{Figure, Finish, Part, Scene, Shape, Stage};
use buffers::{GpuInstance, GpuMeshes, upload};

pub(super) use fonts::system_font_for;
pub(super) use legend::Legend;
pub(super) use lettering::Lettering;
pub(super) use picture::{Panel, Photographer, find_adapter, save_png};
use pipelines::Pipelines;
pub(crate) use plot::save_plot;

/// Linear red, green and blue.
const BACKDROP: [f32; 3] = [0.017, 0.021, 0.03];
/// Half the width of the shadow map, in stage radii: room for poses that the stage did not foresee.
const SHADOW_REACH: f64 = 1.45;
/// About how wide a part of a tendon must be on the screen, to be worth drawing in software.
const LEAST_PIXELS: f64 = 2.5;

#[derive(Clone, Copy, Debug)]
pub(super) struct Quality {
    pub detail: Detail,
    pub samples: u32,
    pub shadow_pixels: u32,
    pub shadow_taps: u32,
    /// Tendons cast no shadow, and the beads at their corners are left out where they are too small to see.
    pub spares_tendons: bool,
}

impl Quality {
    pub const FINE: Quality =
        Quality { detail: Detail::Fine, samples: 4, shadow_pixels: 2048, shadow_taps: 20, spares_tendons: false };
    /// For a window that is drawn in software.
    pub const QUICK: Quality =
        Quality { detail: Detail::Coarse, samples: 1, shadow_pixels: 768, shadow_taps: 1, spares_tendons: true };
}

/// Linear red, green and blue, and an alpha that they are multiplied by.
pub(super) fn clear_color(background: Background) -> [f32; 4] {
    let [red, green, blue] = match background {
        Background::Studio => BACKDROP,
        Background::Color(own) => {
            color::OpaqueColor::<color::Srgb>::new(own.0).convert::<color::LinearSrgb>().components
        }
        Background::Transparent => return [0.0; 4],
    };
    [red, green, blue, 1.0]
}

/// All that one frame shows of one figure.
#[derive(Clone, Copy)]
pub(super) struct Shot<'a> {
    pub scene: &'a Scene,
    pub background: Background,
    pub selected: Option<Part>,
    pub stage: &'a Stage,
    /// How far the stage and the cameras have followed the rig.
    pub steady_position: Vec3,
    /// Metres between the ground's lines.
    pub grid: f64,
    /// Each with its left, top, width and height in pixels. The light keeps its place beside the last.
    pub views: &'a [(Camera, [f32; 4])],
}

/// A round number of metres that gives the ground a few lines under the rig.
pub(super) fn grid_for(stage: &Stage) -> f64 {
    let wanted = 0.4 * stage.radius();
    let decade = 10f64.powf(wanted.log10().floor());
    [5.0, 2.5, 1.0].into_iter().map(|step| step * decade).find(|&step| step <= wanted).unwrap_or(decade)
}

pub(super) struct Painter {
    device: wgpu::Device,
    queue: wgpu::Queue,
    quality: Quality,
    pipelines: Pipelines,
    figure: GpuMeshes,
    prints: Vec<(Part, wgpu::BindGroup)>,
}

/// Which pipeline draws a shape. Clear ones come after the solid ones, over what is behind them.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Coat {
    Plain,
    /// As plain, but it casts no shadow.
    Thin,
    /// With an index into the painter's prints.
    Printed(usize),
    Clear,
    Overlay,
}

impl Coat {
    fn is_solid(self) -> bool {
        matches!(self, Coat::Plain | Coat::Thin | Coat::Printed(_))
    }
}

/// A shot whose data and shadows are on the GPU.
pub(super) struct Prepared<'a> {
    painter: &'a Painter,
    instances: wgpu::Buffer,
    bending: GpuMeshes,
    /// Runs of instances of one coat and one mesh.
    batches: Vec<((Coat, usize), Range<u32>)>,
    views: Vec<(wgpu::BindGroup, [f32; 4])>,
    has_ground: bool,
}

impl Painter {
    pub fn new(
        device: wgpu::Device,
        queue: wgpu::Queue,
        format: wgpu::TextureFormat,
        quality: Quality,
        figure: &Figure,
    ) -> Self {
        Painter {
            pipelines: Pipelines::new(&device, format, quality),
            figure: GpuMeshes::new(&device, figure.meshes()),
            prints: Vec::new(),
            quality,
            device,
            queue,
        }
    }

    pub fn set_figure(&mut self, figure: &Figure) {
        self.figure = GpuMeshes::new(&self.device, figure.meshes());
    }

    pub fn set_prints(&mut self, model: &Model) {
        let Pipelines { print_layout, print_sampler, .. } = &self.pipelines;
        let prints = prints::pictures(model).into_iter().map(|(object, picture)| {
            let view = prints::upload(&self.device, &self.queue, picture);
            let resources =
                vec![wgpu::BindingResource::TextureView(&view), wgpu::BindingResource::Sampler(print_sampler)];
            (object, pipelines::bind_group(&self.device, print_layout, resources))
        });
        self.prints = prints.collect();
    }

    fn batch_of(&self, shape: &Shape) -> (Coat, usize) {
        let coat = match shape.finish {
            Finish::Clear { .. } => Coat::Clear,
            Finish::Overlay => Coat::Overlay,
            Finish::Printed => {
                self.prints.iter().position(|(part, _)| shape.part == *part).map_or(Coat::Plain, Coat::Printed)
            }
            _ if self.is_spared(shape) => Coat::Thin,
            _ => Coat::Plain,
        };
        (coat, shape.mesh)
    }

    /// Tendons are most of a body's shapes, and in software each shape costs as much as thousands of pixels.
    fn is_spared(&self, shape: &Shape) -> bool {
        self.quality.spares_tendons && shape.finish == Finish::Glossy && matches!(shape.part, Part::Muscle(_))
    }

    fn is_too_fine(&self, shape: &Shape, shot: &Shot<'_>) -> bool {
        let pixels = |(camera, [.., height]): &(Camera, [f32; 4])| {
            let distance = (camera.shifted(shot.steady_position).eye() - shape.placement.origin).norm();
            shape.placement.axes.norm() / distance * f64::from(*height)
        };
        self.is_spared(shape) && shot.views.iter().all(|view| pixels(view) < LEAST_PIXELS)
    }

    pub fn prepare(&self, shot: &Shot<'_>) -> Prepared<'_> {
        let (origin, unit) = (shot.stage.center() + shot.steady_position, shot.stage.radius());
        let mut shapes: Vec<&Shape> = shot.scene.shapes.iter().filter(|shape| !self.is_too_fine(shape, shot)).collect();
        // What is hidden costs no shading if it comes later, and the last meshes are the flesh that hides the bones.
        shapes.sort_by_key(|shape| (self.batch_of(shape).0, Reverse(shape.mesh)));
        let instances: Vec<_> = shapes
            .iter()
            .map(|shape| GpuInstance::new(shape, &origin, unit, Some(shape.part) == shot.selected))
            .collect();
        let mut next = 0;
        let batches = shapes.chunk_by(|a, b| self.batch_of(a) == self.batch_of(b)).map(|run| {
            next += run.len() as u32;
            (self.batch_of(run[0]), next - run.len() as u32..next)
        });
        let prepared = Prepared {
            painter: self,
            instances: upload(&self.device, &instances, wgpu::BufferUsages::VERTEX),
            bending: GpuMeshes::new(&self.device, &shot.scene.meshes),
            batches: batches.collect(),
            views: shot.views.iter().map(|&(camera, area)| (self.view_group(shot, camera, area), area)).collect(),
            has_ground: shot.background != Background::Transparent,
        };
        if let Some((view, _)) = prepared.views.first() {
            let mut encoder = self.device.create_command_encoder(&Default::default());
            let mut pass = pipelines::begin_pass(&mut encoder, &[], &self.pipelines.shadow_map);
            pass.set_bind_group(0, view, &[]);
            pass.set_pipeline(&self.pipelines.shadow);
            prepared.draw_shapes(&mut pass, |_, coat| coat.is_solid() && coat != Coat::Thin);
            drop(pass);
            self.queue.submit([encoder.finish()]);
        }
        prepared
    }

    fn view_group(&self, shot: &Shot<'_>, camera: Camera, [_, _, width, height]: [f32; 4]) -> wgpu::BindGroup {
        let (origin, unit) = (shot.stage.center() + shot.steady_position, shot.stage.radius());
        // High, and over the viewer's left shoulder.
        let (sine, cosine) = (shot.views.last().map_or(0.0, |(last, _)| last.yaw) - 0.65).sin_cos();
        let light = Vec3::new(0.66 * sine, 0.75, 0.66 * cosine).normalize();
        // Rows that measure across the light, and along it to a depth from 0 to 1.
        let axes = Placement::along(Vec3::zeros(), light, Vec3::y(), [1.0 / SHADOW_REACH; 2]).axes;
        let rows =
            [-axes.column(0).push(0.0), axes.column(2).push(0.0), (light / -8.0).push(0.3), Vec3::zeros().push(1.0)];
        let to_shadow = Matrix4::from_columns(&rows).transpose();

        let camera = camera.shifted(shot.steady_position);
        let to_clip = camera.projection(f64::from(width / height), &origin, unit);
        let shift = |axis: usize| (origin[axis] / shot.grid).fract();
        let ground =
            [(shot.stage.ground + shot.steady_position.y - origin.y) / unit, unit / shot.grid, shift(0), shift(2)];
        let (eye, light) = (((camera.eye() - origin) / unit).push(1.0), light.push(0.0));
        let numbers =
            to_clip.iter().chain(&to_shadow).chain(&eye).chain(&light).chain(&ground).map(|&number| number as f32);
        let [red, green, blue, _] = clear_color(shot.background);
        let backdrop = [red, green, blue, f32::from(shot.background == Background::Studio)];
        let buffer = upload(&self.device, &numbers.chain(backdrop).collect::<Vec<_>>(), wgpu::BufferUsages::UNIFORM);
        pipelines::bind_group(&self.device, &self.pipelines.view_layout, vec![buffer.as_entire_binding()])
    }
}

impl Prepared<'_> {
    pub fn draw(&self, pass: &mut wgpu::RenderPass<'_>) {
        let pipelines = &self.painter.pipelines;
        pass.set_bind_group(1, &pipelines.shadow_group, &[]);
        for (view, [left, top, width, height]) in &self.views {
            pass.set_viewport(*left, *top, *width, *height, 0.0, 1.0);
            pass.set_bind_group(0, view, &[]);
            pass.set_pipeline(&pipelines.surface);
            self.draw_shapes(pass, |pass, coat| {
                if let Coat::Printed(print) = coat {
                    pass.set_pipeline(&pipelines.printed);
                    pass.set_bind_group(2, &self.painter.prints[print].1, &[]);
                }
                coat.is_solid()
            });
            if self.has_ground {
                pass.set_pipeline(&pipelines.ground);
                pass.draw(0..4, 0..1);
            }
            pass.set_pipeline(&pipelines.clear);
            self.draw_shapes(pass, |_, coat| coat == Coat::Clear);
            // Squeezed into the nearest depths, signs hide each other rightly and nothing else hides them.
            pass.set_viewport(*left, *top, *width, *height, 0.0, 0.01);
            pass.set_pipeline(&pipelines.sign);
            self.draw_shapes(pass, |_, coat| coat == Coat::Overlay);
        }
    }

    /// `begin` may prepare for each batch, and says whether to draw it.
    fn draw_shapes(&self, pass: &mut wgpu::RenderPass<'_>, begin: impl Fn(&mut wgpu::RenderPass<'_>, Coat) -> bool) {
        let figure = &self.painter.figure;
        pass.set_vertex_buffer(1, self.instances.slice(..));
        for ((coat, mesh), instances) in &self.batches {
            let (buffers, mesh) =
                mesh.checked_sub(figure.meshes.len()).map_or((figure, *mesh), |own| (&self.bending, own));
            if begin(pass, *coat) {
                pass.set_vertex_buffer(0, buffers.vertices.slice(..));
                pass.set_index_buffer(buffers.indices.slice(..), wgpu::IndexFormat::Uint32);
                pass.draw_indexed(buffers.meshes[mesh].clone(), 0, instances.clone());
            }
        }
    }
}

/// The figures of one of the window's frames.
pub(super) struct Frame<'a>(pub Vec<Prepared<'a>>);

impl kiss3d::renderer::Renderer3d for Frame<'_> {
    fn render(
        &mut self,
        _: usize,
        _: &mut dyn kiss3d::camera::Camera3d,
        pass: &mut wgpu::RenderPass<'_>,
        _: &kiss3d::resource::RenderContext,
    ) {
        self.0.iter().for_each(|figure| figure.draw(pass));
    }
}
