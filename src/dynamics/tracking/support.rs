//! The support polygon: the convex hull of what stands on the ground, within which the centre of pressure must lie.

use crate::geometry::{Vec3, nearest_on_segment};

/// Without its height.
pub(super) fn level(vector: Vec3) -> Vec3 {
    Vec3::new(vector.x, 0.0, vector.z)
}

pub(super) fn mean(points: impl Iterator<Item = Vec3>) -> Option<Vec3> {
    let (sum, count) = points.fold((Vec3::zeros(), 0.0), |(sum, count), point| (sum + point, count + 1.0));
    (count > 0.0).then(|| sum / count)
}

/// The point of the corners' hull that is nearest to `point`, seen from above. `None` with no corners.
pub(super) fn nearest_within(corners: impl Iterator<Item = Vec3> + Clone, point: Vec3) -> Option<Vec3> {
    let (corners, point) = (corners.map(level), level(point));
    let chords =
        corners.clone().enumerate().flat_map(|(index, from)| corners.clone().skip(index).map(move |to| [from, to]));
    let distance = |own: &Vec3| (own - point).norm_squared();
    let nearest =
        chords.map(|chord| nearest_on_segment(&point, &chord)).min_by(|a, b| distance(a).total_cmp(&distance(b)))?;
    // From outside, the whole hull lies beyond its nearest point.
    let is_outside =
        corners.clone().all(|corner| (corner - nearest).dot(&(point - nearest)) <= 1e-9 * distance(&nearest).sqrt());
    Some(if is_outside { nearest } else { point })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn on_a_rectangle_it_is_the_clamped_point() {
        let corners = [[0.0, 0.0], [2.0, 0.0], [0.5, 0.5], [0.0, 1.0], [2.0, 1.0]].map(|[x, z]| Vec3::new(x, 0.1, z));
        let mut random = fastrand::Rng::with_seed(1);
        for _ in 0..300 {
            let point = Vec3::from_fn(|_, _| 4.0 * random.f64() - 1.0);
            let clamped = Vec3::new(point.x.clamp(0.0, 2.0), 0.0, point.z.clamp(0.0, 1.0));
            assert!((nearest_within(corners.into_iter(), point).unwrap() - clamped).norm() < 1e-12);
        }
    }
}
