//! The spine and the rib cage.

use std::f64::consts::PI;

use crate::appearance::Dimensions;
use crate::geometry::{Curve, Ends, Vec3};
use crate::geometry::{Detail, Mesh, Placement};

const MAX_VERTEBRAE: f64 = 24.0;
const RIB_PAIRS: usize = 11;
/// The upper ribs, which reach the breastbone.
const TRUE_RIBS: usize = 7;

/// One vertebra on its disc, 1 high and 1 wide.
fn vertebra(detail: Detail) -> Mesh {
    let body = [[0.0, 0.2], [0.44, 0.2], [0.5, 0.3], [0.43, 0.6], [0.5, 0.9], [0.44, 1.0], [0.0, 1.0]];
    let mut mesh = Mesh::lathe(&body, detail.steps(7));
    mesh.add(&Mesh::lathe(&[[0.42, -0.02], [0.42, 0.22]], detail.steps(7)).shaded(0.45));
    let spinous = [Vec3::new(0.0, 0.7, -0.3), Vec3::new(0.0, 0.55, -0.8), Vec3::new(0.0, 0.3, -1.15)];
    mesh.add(&Mesh::tube(&spinous, Vec3::y(), |t| [0.2 - 0.12 * t, 0.3], detail.steps(4)));
    let transverse = [Vec3::new(-0.8, 0.7, -0.62), Vec3::new(0.0, 0.65, -0.42), Vec3::new(0.8, 0.7, -0.62)];
    mesh.add(&Mesh::tube(&transverse, Vec3::y(), |_| [0.1, 0.17], detail.steps(4)));
    mesh
}

/// `bow` gives how far forward the column stands at each part of its length.
fn column(
    Dimensions { length, width, depth }: Dimensions,
    count: usize,
    bow: impl Fn(f64) -> f64,
    detail: Detail,
) -> Mesh {
    let (mut mesh, vertebra) = (Mesh::default(), vertebra(detail));
    let base = |index: usize| index as f64 / count as f64;
    for index in 0..count {
        let [low, high] = [base(index), base(index + 1)].map(|along| Vec3::new(0.0, along * length, bow(along)));
        mesh.add_placed(&vertebra, &Placement::along(low, high - low, Vec3::z(), [width, 0.85 * depth]));
    }
    mesh
}

pub(super) fn spine(size: Dimensions, detail: Detail) -> Mesh {
    let count = (size.length / (0.7 * size.width)).round().clamp(1.0, MAX_VERTEBRAE);
    column(size, count as usize, |_| 0.0, detail)
}

/// The bone is the spine, from the lowest rib to the base of the neck. The ribs reach forward from it.
pub(super) fn ribcage(Dimensions { length, width, depth }: Dimensions, detail: Detail) -> Mesh {
    let bow = |along: f64| -0.13 * depth * (PI * along).sin();
    let girth = 0.15 * width.min(1.4 * depth);
    let mut mesh = column(Dimensions { length, width: 0.9 * girth, depth: 0.9 * girth }, RIB_PAIRS + 1, bow, detail);

    // Each by the rib's place, from 0 at the top to 1 at the bottom.
    let profile = |keys: &[[f64; 2]]| Curve::smooth(keys.to_vec(), Ends::Straight);
    let half_width = profile(&[[0.0, 0.2], [0.15, 0.36], [0.4, 0.47], [0.7, 0.5], [1.0, 0.45]]);
    let front = profile(&[[0.0, 0.36], [0.2, 0.6], [0.55, 0.77], [0.8, 0.74], [1.0, 0.62]]);
    let breastbone = |place: f64| Vec3::new(0.0, length * (0.88 - 0.72 * place), depth * front.value(place));

    let (steps, mut half) = (detail.steps(9), Mesh::default());
    let mut tip_above = Vec3::zeros();
    for rib in 0..RIB_PAIRS {
        let place = rib as f64 / (RIB_PAIRS - 1) as f64;
        let along = 0.96 - 0.84 * place;
        let false_by = rib.saturating_sub(TRUE_RIBS - 1) as f64;
        let (back, reach) = (bow(along) - 0.06 * depth, depth * front.value(place));
        // Around an ellipse from the spine, sinking as it goes, to where the cartilage takes over.
        let arc = PI * (0.86 - 0.03 * place - 0.055 * false_by);
        let centres: Vec<Vec3> = (0..=steps)
            .map(|step| {
                let t = step as f64 / steps as f64;
                let (sine, cosine) = (0.1 + t * (arc - 0.1)).sin_cos();
                let z = back + (reach - back) * 0.5 * (1.0 - cosine) - 0.2 * depth * sine * cosine.max(0.0).powi(2);
                Vec3::new(width * half_width.value(place) * sine, length * (along - (0.1 + 0.13 * place) * t), z)
            })
            .collect();
        let blade = |t: f64| [0.012 * width, length * (0.014 + 0.007 * t)];
        half.add(&Mesh::tube(&centres, Vec3::y(), blade, detail.steps(5)));

        let tip = centres[steps];
        let goal = if rib < TRUE_RIBS { breastbone(place) } else { tip_above };
        let sag = tip.lerp(&goal, 0.5) + Vec3::new(0.0, -0.25 * (goal.y - tip.y).abs(), 0.01 * depth);
        if rib + 1 < RIB_PAIRS {
            half.add(
                &Mesh::tube(&[tip, sag, goal], Vec3::z(), |_| [0.016 * length, 0.011 * width], detail.steps(4))
                    .shaded(0.8),
            );
        }
        tip_above = sag;
    }
    for side in [1.0, -1.0] {
        mesh.add_placed(&half, &Placement::scaled(Vec3::zeros(), Vec3::new(side, 1.0, 1.0)));
    }
    let plate = profile(&[[0.0, 0.075], [0.12, 0.085], [0.3, 0.05], [0.75, 0.06], [1.0, 0.015]]);
    let centres: Vec<Vec3> = (0..=steps).map(|step| breastbone(-0.03 + 0.73 * step as f64 / steps as f64)).collect();
    mesh.add(&Mesh::tube(&centres, Vec3::z(), |t| [width * plate.value(t), 0.03 * depth], detail.steps(6)));
    mesh
}
