//! Draws into memory, with no window.

use std::path::Path;

use color::{AlphaColor, LinearSrgb, PremulColor, Srgb};
use image::{DynamicImage, RgbaImage, imageops};

use super::canvas::Canvas;
use super::pipelines::{DEPTH_FORMAT, begin_pass, texture};
use super::{Legend, Painter, Quality, Shot, clear_color};
use crate::diagnostic::Error;
use crate::files::output::{Existing, write_file};
use crate::model::Model;
use crate::scene::Figure;
use crate::viewer::labels::{Labels, Page};

const FORMAT: wgpu::TextureFormat = wgpu::TextureFormat::Rgba8UnormSrgb;
const DRIVER_HELP: &str = "install a Vulkan, Metal or DirectX 12 driver; on Debian or Ubuntu, with or without a GPU: \
                           apt install mesa-vulkan-drivers libvulkan1";

pub(in crate::viewer) fn find_adapter() -> Result<wgpu::Adapter, Error> {
    let instance = wgpu::Instance::new(wgpu::InstanceDescriptor::new_without_display_handle());
    let adapter = pollster::block_on(instance.request_adapter(&Default::default()));
    adapter.map_err(|_| Error::new("no graphics driver was found", DRIVER_HELP))
}

fn driver_failure(cause: impl std::fmt::Display) -> Error {
    Error::new(format!("the graphics driver failed: {cause}"), format!("try a smaller --size, or {DRIVER_HELP}"))
}

/// Takes pictures of one model, at the best quality.
pub(crate) struct Photographer {
    painter: Painter,
    figure: Figure,
}

/// One figure's share of a picture. Two of them stand side by side.
pub(in crate::viewer) struct Panel<'a> {
    pub shot: Shot<'a>,
    pub size: [u32; 2],
    pub caption: Option<String>,
    pub legend: Option<Legend>,
    /// With the model that has the names.
    pub labels: Option<&'a Model>,
}

impl Photographer {
    pub(in crate::viewer) fn new(model: &Model) -> Result<Self, Error> {
        let adapter = find_adapter()?;
        let descriptor = wgpu::DeviceDescriptor { required_limits: adapter.limits(), ..Default::default() };
        let (device, queue) = pollster::block_on(adapter.request_device(&descriptor)).map_err(driver_failure)?;
        let figure = Figure::new(model, Quality::FINE.detail);
        let mut painter = Painter::new(device, queue, FORMAT, Quality::FINE, &figure);
        painter.set_prints(model);
        Ok(Photographer { painter, figure })
    }

    /// With the labels of its first view.
    pub(in crate::viewer) fn take(&self, panels: &[Panel<'_>]) -> Result<(RgbaImage, Labels), Error> {
        let width = panels.iter().map(|panel| panel.size[0]).sum();
        let mut whole = RgbaImage::new(width, panels.first().map_or(0, |panel| panel.size[1]));
        let (mut left, mut first_labels) = (0, None);
        for panel in panels {
            let mut picture = self.render(&panel.shot, panel.size)?;
            let labels = self.annotate(&mut picture, panel);
            first_labels = first_labels.or(labels);
            imageops::replace(&mut whole, &picture, left, 0);
            left += i64::from(panel.size[0]);
        }
        Ok((whole, first_labels.unwrap_or_default()))
    }

    /// Adds the legend, the caption and the labels.
    fn annotate(
        &self,
        picture: &mut RgbaImage,
        Panel { shot, size, caption, legend, labels }: &Panel<'_>,
    ) -> Option<Labels> {
        let [width, height] = size.map(|pixels| pixels as f32);
        let mut taken = [0.0; 2];
        if let Some((legend, margin)) = legend.map(|legend| legend.picture_for([width, height])) {
            imageops::overlay(picture, &legend, (width - legend.width() as f32 - margin) as i64, margin as i64);
            taken[1] = legend.height() as f32 + margin;
        }
        let mut canvas = (caption.is_some() || labels.is_some()).then(|| Canvas::new(*size))??;
        if let Some(caption) = caption {
            let text_size = (0.036 * height).min(0.9 * width / super::Lettering::plain(1.0).width(caption));
            canvas.caption(caption, text_size, [0.5 * width, 0.96 * height], 0.5, shot.background);
        }
        let mut first = None;
        for (model, &(camera, [left, top, width, height])) in
            labels.iter().flat_map(|model| shot.views.iter().map(move |view| (model, view)))
        {
            let page = Page { camera: camera.shifted(shot.steady_position), size: [width, height], taken };
            let labels = Labels::new(model, shot.scene, &self.figure, page);
            canvas.labels(&labels, [left, top], shot.background);
            first.get_or_insert(labels);
        }
        let writing = canvas.into_picture();
        for (pixel, over) in picture.pixels_mut().zip(writing.pixels()).filter(|(_, over)| over.0[3] > 0) {
            let was_opaque = pixel.0[3] == u8::MAX;
            image::Pixel::blend(pixel, over);
            // Blending rounds down.
            pixel.0[3] = if was_opaque { u8::MAX } else { pixel.0[3] };
        }
        first
    }

    fn render(&self, shot: &Shot<'_>, size: [u32; 2]) -> Result<RgbaImage, Error> {
        let Painter { device, queue, .. } = &self.painter;
        // Left alone, wgpu panics on a picture that is too large for the device.
        let scopes = [wgpu::ErrorFilter::OutOfMemory, wgpu::ErrorFilter::Validation]
            .map(|filter| device.push_error_scope(filter));
        let [samples, depth] = [FORMAT, DEPTH_FORMAT]
            .map(|format| texture(device, size, format, Quality::FINE.samples, wgpu::TextureUsages::empty()));
        let resolved = texture(device, size, FORMAT, 1, wgpu::TextureUsages::COPY_SRC);
        let row_bytes = (4 * size[0]).next_multiple_of(wgpu::COPY_BYTES_PER_ROW_ALIGNMENT);
        let buffer = device.create_buffer(&wgpu::BufferDescriptor {
            label: None,
            size: u64::from(row_bytes) * u64::from(size[1]),
            usage: wgpu::BufferUsages::COPY_DST | wgpu::BufferUsages::MAP_READ,
            mapped_at_creation: false,
        });

        let prepared = self.painter.prepare(shot);
        let mut encoder = device.create_command_encoder(&Default::default());
        let [r, g, b, a] = clear_color(shot.background).map(f64::from);
        let ops =
            wgpu::Operations { load: wgpu::LoadOp::Clear(wgpu::Color { r, g, b, a }), store: wgpu::StoreOp::Discard };
        let color =
            wgpu::RenderPassColorAttachment { view: &samples, resolve_target: Some(&resolved), ops, depth_slice: None };
        prepared.draw(&mut begin_pass(&mut encoder, &[Some(color)], &depth));
        let layout = wgpu::TexelCopyBufferLayout { bytes_per_row: Some(row_bytes), ..Default::default() };
        let source = resolved.texture();
        encoder.copy_texture_to_buffer(
            source.as_image_copy(),
            wgpu::TexelCopyBufferInfo { buffer: &buffer, layout },
            source.size(),
        );
        queue.submit([encoder.finish()]);
        buffer.map_async(wgpu::MapMode::Read, .., |_| {});
        let failures: Vec<_> = scopes.into_iter().rev().filter_map(|scope| pollster::block_on(scope.pop())).collect();
        if let Some(failure) = failures.last() {
            return Err(driver_failure(failure));
        }

        device.poll(wgpu::PollType::wait_indefinitely()).map_err(driver_failure)?;
        let padded = buffer.get_mapped_range(..).map_err(driver_failure)?;
        unpack(&padded, row_bytes, size)
    }
}

/// From the GPU's rows, which are padded to `row_bytes`.
fn unpack(padded: &[u8], row_bytes: u32, [width, height]: [u32; 2]) -> Result<RgbaImage, Error> {
    let pixels = padded.chunks(row_bytes as usize).flat_map(|row| &row[..4 * width as usize]).copied().collect();
    let mut picture =
        RgbaImage::from_raw(width, height, pixels).ok_or_else(|| driver_failure("it returned too few pixels"))?;
    for pixel in picture.pixels_mut().filter(|pixel| (1..u8::MAX).contains(&pixel.0[3])) {
        pixel.0 = straight(pixel.0);
    }
    Ok(picture)
}

/// The GPU multiplies a colour by its alpha, in linear light. A PNG has it whole.
fn straight([red, green, blue, alpha]: [u8; 4]) -> [u8; 4] {
    let multiplied = AlphaColor::<Srgb>::from_rgba8(red, green, blue, alpha).convert::<LinearSrgb>().components;
    PremulColor::<LinearSrgb>::new(multiplied).un_premultiply().to_rgba8().to_u8_array()
}

/// It has an alpha channel only if some of it is clear.
pub(in crate::viewer) fn save_png(picture: RgbaImage, path: &Path, existing: Existing) -> Result<(), Error> {
    let has_holes = picture.pixels().any(|pixel| pixel.0[3] == 0);
    let picture = DynamicImage::from(picture);
    let picture = if has_holes { picture } else { picture.into_rgb8().into() };
    write_file(path, existing, |out| {
        picture.write_with_encoder(image::codecs::png::PngEncoder::new(out)).map_err(std::io::Error::other)
    })
}
