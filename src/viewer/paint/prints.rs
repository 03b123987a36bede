//! The pictures on props, soft bodies and skins: a card's text, and textures.

use std::io::Cursor;

use image::codecs::jpeg::JpegDecoder;
use image::codecs::png::PngDecoder;
use image::{DynamicImage, ImageDecoder, ImageFormat, Limits, Rgba, RgbaImage, imageops};
use wgpu::util::DeviceExt;

use super::lettering::Lettering;
use crate::model::Model;
use crate::scene::{Part, Print, Skin};
use crate::secondary::{ObjectId, Prop};
use crate::spec::Color;

const CARD_PIXELS: f32 = 768.0;
const LARGEST_TEXTURE: u32 = 2048;

pub(super) fn pictures(model: &Model) -> Vec<(Part, RgbaImage)> {
    let picture = |object| match (Print::on(model, object)?, object) {
        (Print::Text { lines, ink, paper }, ObjectId::Prop(prop)) => {
            Some(card(&model.secondary.props[prop], lines, Color(ink), Color(paper)))
        }
        (Print::Text { .. }, _) => None,
        (Print::Png(png), _) => Some(texture(png, false)),
    };
    let of_objects = model.objects().filter_map(|(object, _)| Some((Part::Object(object), picture(object)?)));
    let of_skin = Skin::materials(model).enumerate().map(|(index, material)| {
        let plain = || RgbaImage::from_pixel(1, 1, Rgba([255; 4]));
        (Part::Skin(index), material.texture.as_ref().map_or_else(plain, |bytes| texture(bytes, material.has_holes)))
    });
    of_objects.chain(of_skin).collect()
}

/// A picture that cannot be decoded shows as magenta, as in most 3D tools.
fn texture(bytes: &[u8], has_holes: bool) -> RgbaImage {
    let Some(picture) = decode(bytes) else {
        return RgbaImage::from_pixel(1, 1, Rgba([255, 0, 255, 255]));
    };
    let is_too_large = picture.width().max(picture.height()) > LARGEST_TEXTURE;
    let mut picture =
        if is_too_large { picture.thumbnail(LARGEST_TEXTURE, LARGEST_TEXTURE) } else { picture }.into_rgba8();
    picture.pixels_mut().filter(|_| !has_holes).for_each(|pixel| pixel.0[3] = u8::MAX);
    picture
}

/// A PNG or a JPEG. `image::load_from_memory` would link every codec that kiss3d turns on.
fn decode(bytes: &[u8]) -> Option<DynamicImage> {
    match image::guess_format(bytes).ok()? {
        ImageFormat::Png => read_pixels(PngDecoder::with_limits(Cursor::new(bytes), Limits::default()).ok()?),
        ImageFormat::Jpeg => read_pixels(JpegDecoder::new(Cursor::new(bytes)).ok()?),
        _ => None,
    }
}

/// Within the usual limit on memory, since a small file can claim any size.
fn read_pixels(mut decoder: impl ImageDecoder) -> Option<DynamicImage> {
    let mut limits = Limits::default();
    limits.reserve(decoder.total_bytes()).ok()?;
    decoder.set_limits(limits).ok()?;
    DynamicImage::from_decoder(decoder).ok()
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
    for (line, (size, baseline, weight)) in lines.iter().zip([(0.15, 0.75, 0.045), (0.085, 0.875, 0.02)]) {
        // Centred, and smaller if it would not fit.
        let mut lettering = Lettering { size: size * height, weight };
        lettering.size *= (0.86 * width / lettering.width(line).max(1.0)).min(1.0);
        lettering.write(&mut ink, line, [0.5 * (width - lettering.width(line)), baseline * height]);
    }
    RgbaImage::from_fn(ink.width(), ink.height(), |x, y| {
        opaque(paper.towards(ink_color, f32::from(ink.get_pixel(x, y).0[0]) / 255.0))
    })
}

pub(super) fn opaque(Color([red, green, blue]): Color) -> Rgba<u8> {
    Rgba([red, green, blue, 1.0].map(|channel| (255.0 * channel) as u8))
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

#[cfg(test)]
mod tests {
    use image::codecs::jpeg::JpegEncoder;
    use image::codecs::png::PngEncoder;
    use image::{Rgb, RgbImage};

    use super::*;

    #[test]
    fn a_png_and_a_jpeg_are_decoded_and_a_damaged_picture_is_magenta() {
        let grey = RgbImage::from_pixel(8, 8, Rgb([128; 3]));
        let (mut png, mut jpeg) = (Vec::new(), Vec::new());
        grey.write_with_encoder(PngEncoder::new(&mut png)).unwrap();
        grey.write_with_encoder(JpegEncoder::new(&mut jpeg)).unwrap();
        for bytes in [png, jpeg] {
            assert_eq!(texture(&bytes, false), RgbaImage::from_pixel(8, 8, Rgba([128, 128, 128, 255])));
            assert_eq!(texture(&bytes[..12], false).into_raw(), [255, 0, 255, 255]);
        }
    }
}
