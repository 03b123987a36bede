//! The shape that a rope starts in.

use crate::geometry::{Vec3, find_root};

/// `links` + 1 points at equal distances along a rope that hangs towards `down`, a unit vector.
pub(super) fn hanging(
    from: Vec3,
    to: Option<Vec3>,
    length: f64,
    links: usize,
    down: Vec3,
    ground: Option<f64>,
) -> Vec<Vec3> {
    let stations = (0..=links).map(|index| length * index as f64 / links as f64);
    let sideways = down.cross(&Vec3::ith(down.iamin(), 1.0)).normalize();
    let Some(to) = to else {
        // What does not fit above the ground lies along it.
        let room = ground.filter(|_| down.y < 0.0).map_or(length, |ground| ((ground - from.y) / down.y).max(0.0));
        return stations
            .map(|station| from + down * station.min(room) + sideways * (station - room).max(0.0))
            .collect();
    };
    if (to - from).norm() >= length * (1.0 - 1e-9) {
        return stations.map(|station| from.lerp(&to, station / length)).collect();
    }
    let rise = -down.dot(&(to - from));
    let across = to - from + down * rise;
    // Ends above each other get a hair's width between them.
    let level_length = (length * length - rise * rise).sqrt();
    let (width, across) =
        (across.norm().max(1e-6 * level_length), across.try_normalize(1e-9 * length).unwrap_or(sideways));
    // y = a·cosh(x/a) has this length between the ends where sinh(z)/z = level_length/width, z = width/2a.
    let excess = |z: f64| (z.sinh() / z * width / level_length).ln();
    let z = find_root(excess, (1e-6, excess(1e-6)), (20.0, excess(20.0)), 1.0, 1e-14);
    let a = width / (2.0 * z);
    // Stations are counted from the lowest point of the curve.
    let first = a * ((rise / length).atanh() - z).sinh();
    let place = |station: f64| across * a * (station / a).asinh() - down * a.hypot(station);
    stations.map(|station| from + place(first + station) - place(first)).collect()
}
