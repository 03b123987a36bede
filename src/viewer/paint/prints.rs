//! The pictures on props and soft bodies: a card's text, and a soft body's texture.

use ab_glyph::{Font, FontRef, ScaleFont};
use image::{Rgba, RgbaImage, imageops};
use wgpu::util::DeviceExt;

use crate::model::Model;
use crate::scene::Print;
use crate::secondary::{ObjectId, Prop};
use crate::spec::Color;

const CARD_PIXELS: f32 = 768.0;
const LARGEST_TEXTURE: u32 = 2048;

pub(super) fn pictures(model: &Model) -> Vec<(ObjectId, RgbaImage)> {
    let picture = |object| match (Print::on(model, object)?, object) {
        (Print::Text { lines, ink, paper }, ObjectId::Prop(prop)) => {
            Some(card(&model.secondary.props[prop], lines, Color(ink), Color(paper)))
        }
        (Print::Text { .. }, _) => None,
        (Print::Png(png), _) => Some(texture(png)),
    };
    model.objects().filter_map(|(object, _)| Some((object, picture(object)?))).collect()
}

/// A picture that cannot be decoded shows as magenta, as in most 3D tools.
fn texture(png: &[u8]) -> RgbaImage {
    let Ok(picture) = image::load_from_memory(png) else {
        return RgbaImage::from_pixel(1, 1, Rgba([255, 0, 255, 255]));
    };
    let is_too_large = picture.width().max(picture.height()) > LARGEST_TEXTURE;
    if is_too_large { picture.thumbnail(LARGEST_TEXTURE, LARGEST_TEXTURE) } else { picture }.into_rgba8()
}

/// A band of ink across the top, a portrait's silhouette, and the two lines below it.
fn card(prop: &Prop, lines: &[String], ink_color: Color, paper: Color) -> RgbaImage {
    let [width, height] =
        [0, 1].map(|axis| (CARD_PIXELS * (prop.half_size[axis] / prop.half_size.xy().max()) as f32).max(1.0));
    let mut ink = image::GrayImage::from_fn(width as u32, height as u32, |x, y| {
        let radius = 0.2 * height.min(1.2 * width);
        let (across, down) = ((x as f32 - 0.5 * width) / radius, (y as f32 - 0.36 * height) / radius);
        let inside = |offset: f32, size: f32| ((size - across.hypot(down - offset)) * radius).clamp(0.0, 1.0);
        let band = (0.3 * height - y as f32).clamp(0.0, 1.0) * (1.0 - inside(0.0, 1.08));
        let portrait = inside(0.0, 1.0) * (0.14 + 0.6 * inside(-0.2, 0.36).max(inside(0.95, 0.7)));
        image::Luma([(255.0 * band.max(portrait)) as u8])
    });
    let fonts = kiss3d::egui::FontDefinitions::default();
    if let Some(font) = fonts.font_data.get("Ubuntu-Light").and_then(|data| FontRef::try_from_slice(&data.font).ok()) {
        for (line, (size, baseline, weight)) in lines.iter().zip([(0.15, 0.75, 0.045), (0.085, 0.875, 0.02)]) {
            write(&mut ink, &font, line, size * height, baseline * height, weight);
        }
    }
    let blend = |Color(paper): Color, Color(pen): Color, amount: f32| {
        [0, 1, 2].map(|channel| (255.0 * (paper[channel] + (pen[channel] - paper[channel]) * amount)) as u8)
    };
    RgbaImage::from_fn(ink.width(), ink.height(), |x, y| {
        let [red, green, blue] = blend(paper, ink_color, f32::from(ink.get_pixel(x, y).0[0]) / 255.0);
        Rgba([red, green, blue, 255])
    })
}

/// Centred, and smaller if it would not fit. `weight` thickens the strokes by that part of the size.
fn write(ink: &mut image::GrayImage, font: &FontRef<'_>, line: &str, size: f32, baseline: f32, weight: f32) {
    let advance = |size: f32, letter: char| font.as_scaled(size).h_advance(font.glyph_id(letter)) + weight * size;
    let width = |size: f32| line.chars().map(|letter| advance(size, letter)).sum::<f32>();
    let size = size.min(size * 0.86 * ink.width() as f32 / width(size).max(1.0));
    let mut left = 0.5 * (ink.width() as f32 - width(size));
    for letter in line.chars() {
        for (across, down) in [(0.0, 0.0), (1.0, 0.0), (0.0, 0.6), (1.0, 0.6)] {
            let glyph = font
                .glyph_id(letter)
                .with_scale_and_position(size, (left + across * weight * size, baseline + down * weight * size));
            let Some(outline) = font.outline_glyph(glyph) else { continue };
            let corner = outline.px_bounds().min;
            outline.draw(|x, y, coverage| {
                if let Some(pixel) =
                    ink.get_pixel_mut_checked((corner.x + x as f32) as u32, (corner.y + y as f32) as u32)
                {
                    pixel.0[0] = pixel.0[0].max((255.0 * coverage) as u8);
                }
            });
        }
        left += advance(size, letter);
    }
}

/// With smaller copies, so that it does not shimmer from afar.
pub(super) fn upload(device: &wgpu::Device, queue: &wgpu::Queue, picture: RgbaImage) -> wgpu::TextureView {
    let size = wgpu::Extent3d { width: picture.width(), height: picture.height(), depth_or_array_layers: 1 };
    let halved = |level: &RgbaImage| {
        (level.width().min(level.height()) > 1)
            .then(|| imageops::thumbnail(level, level.width() / 2, level.height() / 2))
    };
    let levels: Vec<RgbaImage> = std::iter::successors(Some(picture), halved).collect();
    let descriptor = wgpu::TextureDescriptor {
        label: None,
        size,
        mip_level_count: levels.len() as u32,
        sample_count: 1,
        dimension: wgpu::TextureDimension::D2,
        format: wgpu::TextureFormat::Rgba8UnormSrgb,
        usage: wgpu::TextureUsages::TEXTURE_BINDING,
        view_formats: &[],
    };
    let bytes: Vec<u8> = levels.into_iter().flat_map(RgbaImage::into_raw).collect();
    device.create_texture_with_data(queue, &descriptor, Default::default(), &bytes).create_view(&Default::default())
}
