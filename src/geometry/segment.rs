//! The nearest points of straight segments.

use super::{NO_LENGTH, Vec3};

/// The point of a segment that is nearest to `point`.
pub(crate) fn nearest_on_segment(point: &Vec3, [start, end]: &[Vec3; 2]) -> Vec3 {
    let span = end - start;
    start + span * ((point - start).dot(&span) / span.norm_squared().max(f64::MIN_POSITIVE)).clamp(0.0, 1.0)
}

/// The point of each segment that is nearest to the other.
pub(crate) fn nearest_points(first: &[Vec3; 2], second: &[Vec3; 2]) -> [Vec3; 2] {
    let [along, other_way, apart] = [first[1] - first[0], second[1] - second[0], second[0] - first[0]];
    let normal = along.cross(&other_way);
    let are_parallel =
        normal.norm_squared() < NO_LENGTH * along.norm_squared() * other_way.norm_squared() + f64::MIN_POSITIVE;
    let part = if are_parallel { 0.5 } else { apart.cross(&other_way).dot(&normal) / normal.norm_squared() };
    let on_second = nearest_on_segment(&(first[0] + along * part.clamp(0.0, 1.0)), second);
    [nearest_on_segment(&on_second, first), on_second]
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn no_two_points_of_the_segments_are_nearer() {
        let mut random = fastrand::Rng::with_seed(18);
        for _ in 0..200 {
            let [first, second] = [(); 2].map(|()| [(); 2].map(|()| Vec3::from_fn(|_, _| random.f64())));
            let [from, to] = nearest_points(&first, &second);
            let along = |[start, end]: [Vec3; 2]| (0..=40).map(move |step| start.lerp(&end, f64::from(step) / 40.0));
            let sampled =
                along(first).flat_map(|a| along(second).map(move |b| (a - b).norm())).fold(f64::MAX, f64::min);
            assert!((sampled - 0.03..=sampled + 1e-12).contains(&(to - from).norm()));
        }
    }
}
