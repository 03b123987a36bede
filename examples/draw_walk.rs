//! Draws a walking figure with a tiny renderer of its own, from the meshes and transforms that an engine would get.
//!
//! `cargo run --release --no-default-features --example draw_walk -- walk.png`

use std::error::Error;
use std::fs::File;

use nalgebra::{Matrix3, Matrix4, Point3, Rotation3, Vector3};
use sinew::{Detail, Figure, Finish, Mesh, Player, Project, Scene, SceneOptions, Shape};

const WIDTH: usize = 2000;
const HEIGHT: usize = 800;
const PIXELS_PER_METRE: f32 = 400.0;
const MOMENTS: usize = 6;
/// Seconds between two moments. It is half a stride and a bit, so that each shows another phase.
const INTERVAL: f64 = 0.7;
const BACKGROUND: [u8; 3] = [32, 36, 44];

fn main() -> Result<(), Box<dyn Error>> {
    let path = std::env::args().nth(1).unwrap_or("walk.png".to_owned());
    let Project { model, sequences, .. } = Project::demo()?;

    // The meshes are made once. An engine would upload them here.
    let figure = Figure::new(&model, Detail::Fine);
    let (mut player, mut state) = (Player::new(&model), model.state());
    player.play(&sequences[0], 0.0);

    let mut picture = Picture::new();
    for moment in 0..MOMENTS {
        player.advance(if moment == 0 { 0.0 } else { INTERVAL }, &mut state);
        // Each frame then needs only a transform and a colour for each shape.
        let scene = Scene::new(model.pose(&mut state), None, SceneOptions::default());
        for shape in scene.shapes() {
            picture.draw(scene.mesh(&figure, shape.mesh()), shape);
        }
    }

    let mut encoder = png::Encoder::new(File::create(&path)?, WIDTH as u32, HEIGHT as u32);
    encoder.set_color(png::ColorType::Rgb);
    encoder.write_header()?.write_image_data(picture.colors.as_flattened())?;
    println!("Drew {MOMENTS} moments of the walk in {path}");
    Ok(())
}

/// A corner of a triangle: x and y in pixels, z towards the camera, and its lit colour.
#[derive(Clone, Copy)]
struct Corner {
    position: Vector3<f32>,
    color: Vector3<f32>,
}

struct Picture {
    colors: Vec<[u8; 3]>,
    /// For each pixel, the z of the nearest surface so far.
    depths: Vec<f32>,
}

impl Picture {
    fn new() -> Picture {
        Picture { colors: vec![BACKGROUND; WIDTH * HEIGHT], depths: vec![f32::NEG_INFINITY; WIDTH * HEIGHT] }
    }

    fn draw(&mut self, mesh: &Mesh, shape: &Shape) {
        // The camera sees the figure's right side and a little of its front, so it walks to the right.
        let to_camera = Rotation3::from_axis_angle(&Vector3::y_axis(), 65_f32.to_radians());
        let to_world = Matrix4::from(shape.transform());
        let normals_to_world = Matrix3::from(shape.normal_transform());

        let corner = |(position, normal): ([f32; 3], [f32; 3])| {
            let seen = to_camera * to_world.transform_point(&Point3::from(position)) * PIXELS_PER_METRE;
            let normal = (to_camera * (normals_to_world * Vector3::from(normal))).normalize();
            Corner {
                position: Vector3::new(seen.x + 240.0, HEIGHT as f32 - 50.0 - seen.y, seen.z),
                color: lit(shape, normal),
            }
        };
        let corners: Vec<Corner> = mesh.positions().zip(mesh.normals()).map(corner).collect();
        for triangle in mesh.triangles() {
            self.fill(triangle.map(|index| corners[index as usize]));
        }
    }

    fn fill(&mut self, corners: [Corner; 3]) {
        let [a, b, c] = corners.map(|corner| corner.position.xy());
        let (least, greatest) = (a.inf(&b).inf(&c), a.sup(&b).sup(&c));
        for y in least.y as usize..HEIGHT.min(greatest.y as usize + 1) {
            for x in least.x as usize..WIDTH.min(greatest.x as usize + 1) {
                // Barycentric weights: a corner's is the part of the area that lies across the pixel from it.
                let [a, b, c] = [a, b, c].map(|corner| corner - nalgebra::Vector2::new(x as f32, y as f32));
                let areas = Vector3::new(b.perp(&c), c.perp(&a), a.perp(&b));
                let weights = areas / areas.sum();
                let is_inside = weights.iter().all(|&weight| weight >= 0.0);
                let depth: f32 = (0..3).map(|index| weights[index] * corners[index].position.z).sum();
                if is_inside && depth > self.depths[y * WIDTH + x] {
                    let color: Vector3<f32> = (0..3).map(|index| weights[index] * corners[index].color).sum();
                    self.depths[y * WIDTH + x] = depth;
                    self.colors[y * WIDTH + x] = color.map(|channel| (255.0 * channel) as u8).into();
                }
            }
        }
    }
}

/// A shape's colour under one lamp, for a normal in the camera's axes.
fn lit(shape: &Shape, normal: Vector3<f32>) -> Vector3<f32> {
    let to_lamp = Vector3::new(0.3, 0.6, 0.75).normalize();
    let halfway = (to_lamp + Vector3::z()).normalize();
    let diffuse = 0.35 + 0.7 * normal.dot(&to_lamp).max(0.0);
    let gloss = if shape.finish() == Finish::Matte { 0.0 } else { 0.2 };
    (Vector3::from(shape.color()) * diffuse).add_scalar(gloss * normal.dot(&halfway).max(0.0).powi(24))
}
