//! Draws into memory, with no window.

use std::path::Path;

use image::{ImageEncoder, RgbaImage};

use super::pipelines::{DEPTH_FORMAT, begin_pass, texture};
use super::{BACKDROP, Painter, Quality, Shot};
use crate::diagnostic::Error;
use crate::files::output::{Existing, write_file};
use crate::model::Model;
use crate::scene::Figure;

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
pub(crate) struct Photographer(Painter);

impl Photographer {
    pub(in crate::viewer) fn new(model: &Model) -> Result<Self, Error> {
        let adapter = find_adapter()?;
        let descriptor = wgpu::DeviceDescriptor { required_limits: adapter.limits(), ..Default::default() };
        let (device, queue) = pollster::block_on(adapter.request_device(&descriptor)).map_err(driver_failure)?;
        let mut painter = Painter::new(device, queue, FORMAT, Quality::FINE, &Figure::new(model, Quality::FINE.detail));
        painter.set_prints(model);
        Ok(Photographer(painter))
    }

    pub(in crate::viewer) fn take(&self, shot: &Shot<'_>, size: [u32; 2]) -> Result<RgbaImage, Error> {
        let Painter { device, queue, .. } = &self.0;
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

        let prepared = self.0.prepare(shot);
        let mut encoder = device.create_command_encoder(&Default::default());
        let [r, g, b] = BACKDROP.map(f64::from);
        let ops = wgpu::Operations {
            load: wgpu::LoadOp::Clear(wgpu::Color { r, g, b, a: 1.0 }),
            store: wgpu::StoreOp::Discard,
        };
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
        let pixels = padded.chunks(row_bytes as usize).flat_map(|row| &row[..4 * size[0] as usize]).copied().collect();
        let mut picture = RgbaImage::from_raw(size[0], size[1], pixels)
            .ok_or_else(|| driver_failure("it returned too few pixels"))?;
        shot.legend.iter().for_each(|legend| legend.stamp(&mut picture));
        Ok(picture)
    }
}

pub(in crate::viewer) fn save_png(picture: RgbaImage, path: &Path, existing: Existing) -> Result<(), Error> {
    let opaque = image::DynamicImage::from(picture).into_rgb8();
    write_file(path, existing, |out| {
        let encoder = image::codecs::png::PngEncoder::new(out);
        encoder
            .write_image(&opaque, opaque.width(), opaque.height(), image::ExtendedColorType::Rgb8)
            .map_err(std::io::Error::other)
    })
}
