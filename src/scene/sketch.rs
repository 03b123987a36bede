//! A plain picture of a scene, drawn with no graphics driver.

use nalgebra::{Matrix3, Vector2};

use super::{Figure, Finish, Scene, Shape};
use crate::geometry::{Rotation, Vec3, bounds, each_cell};

/// Along each side of a pixel, to smooth the edges.
const SAMPLES: usize = 2;
/// The part of the picture that the scene fills.
const FILL: f64 = 0.92;

/// Triangles, and each vertex in the view's axes with its colour.
type LitMesh<'a> = (&'a [[u32; 3]], Vec<(Vec3, Vec3)>);
/// The nearness and the colour of the nearest triangle there, if there is one.
type Sample = Option<(f32, [f32; 3])>;

impl Scene {
    /// Its solid shapes, lit and framed on a clear background, with no shadows or textures. The camera stands `yaw` degrees
    /// round to the figure's left, and `pitch` degrees up. It returns red, green, blue and alpha in sRGB, row by row from the top.
    ///
    /// ```
    /// use sinew::{Detail, Figure, Model, Scene, SceneOptions};
    ///
    /// let model = Model::load("skeletons/arm.toml")?;
    /// let scene = Scene::new(model.pose(&mut model.state()), None, SceneOptions::default());
    /// let pixels = scene.sketch(&Figure::new(&model, Detail::Fine), [30.0, 10.0], [200, 300]);
    /// # assert!(pixels.len() == 60_000 && pixels[0][3] == 0 && pixels[150 * 200..151 * 200].iter().any(|pixel| pixel[3] == 255));
    /// # Ok::<(), sinew::Error>(())
    /// ```
    ///
    /// # Panics
    ///
    /// It may, if the figure belongs to another model.
    pub fn sketch(&self, figure: &Figure, [yaw, pitch]: [f64; 2], [width, height]: [u16; 2]) -> Vec<[u8; 4]> {
        let turn = Rotation::from_scaled_axis(Vec3::x() * pitch.to_radians())
            * Rotation::from_scaled_axis(Vec3::y() * -yaw.to_radians());
        let to_view = *turn.to_rotation_matrix().matrix();
        let solid = self.shapes.iter().filter(|shape| !matches!(shape.finish, Finish::Clear { .. }));
        let lit: Vec<LitMesh<'_>> = solid
            .map(|shape| (self.mesh(figure, shape.mesh).triangles(), self.lit_corners(figure, shape, &to_view)))
            .collect();

        let (width, height) = (usize::from(width), usize::from(height));
        let samples = rasterise(&lit, [SAMPLES * width, SAMPLES * height]);
        (0..width * height).map(|index| pixel(&samples, width, index)).collect()
    }

    /// Each vertex in the view's axes, with its colour under a light over the viewer's left shoulder.
    fn lit_corners(&self, figure: &Figure, shape: &Shape, to_view: &Matrix3<f64>) -> Vec<(Vec3, Vec3)> {
        let (normals, light) = (to_view * shape.placement.normal_map(), Vec3::new(-0.45, 0.6, 0.66));
        let color: Vec3 = shape.color.0.map(f64::from).into();
        let corner = |vertex: &crate::geometry::Vertex| {
            let normal = (normals * vertex.normal).normalize();
            // Darker edges part each form from the next, and from a white page.
            let brightness = (0.62 + 0.45 * normal.dot(&light).max(0.0)) * (0.55 + 0.45 * normal.z.abs().sqrt());
            (to_view * shape.placement.point(&vertex.position), color * brightness * (0.4 + 0.6 * vertex.openness))
        };
        self.mesh(figure, shape.mesh).vertices.iter().map(corner).collect()
    }
}

/// Frames the meshes on a grid, and returns its samples row by row from the top.
fn rasterise(lit: &[LitMesh<'_>], [columns, rows]: [usize; 2]) -> Vec<Sample> {
    let [low, high] = bounds(&lit.iter().flat_map(|(_, corners)| corners).map(|(at, _)| *at).collect::<Vec<_>>());
    let middle = 0.5 * (low + high);
    let scale = FILL * (columns as f64 / (high.x - low.x)).min(rows as f64 / (high.y - low.y));
    let on_grid = |at: Vec3| {
        Vector2::new(0.5 * columns as f64 + scale * (at.x - middle.x), 0.5 * rows as f64 - scale * (at.y - middle.y))
    };
    let mut samples: Vec<Sample> = vec![None; columns * rows];
    for (triangles, corners) in lit {
        for triangle in triangles.iter().map(|own| own.map(|index| corners[index as usize])) {
            each_cell(triangle.map(|(at, _)| on_grid(at)), [columns, rows], |cell, shares| {
                let near = shares.dot(&Vec3::from(triangle.map(|(at, _)| at.z - middle.z))) as f32;
                if samples[cell].is_none_or(|(known, _)| near > known) {
                    let color = Matrix3::from_columns(&triangle.map(|(_, color)| color)) * shares;
                    samples[cell] = Some((near, color.cast().into()));
                }
            });
        }
    }
    samples
}

/// The mean colour of a pixel's samples. Its alpha is the part of them that is covered.
fn pixel(samples: &[Sample], width: usize, index: usize) -> [u8; 4] {
    let columns = SAMPLES * width;
    let first = SAMPLES * (index / width * columns + index % width);
    let own =
        (0..SAMPLES * SAMPLES).filter_map(|sample| samples[first + sample / SAMPLES * columns + sample % SAMPLES]);
    let count = own.clone().count() as f32;
    let [red, green, blue] = [0, 1, 2].map(|channel| own.clone().map(|(_, color)| color[channel]).sum::<f32>() / count);
    [red, green, blue, count / (SAMPLES * SAMPLES) as f32].map(|channel| (255.0 * channel) as u8)
}
