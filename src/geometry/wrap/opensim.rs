//! Where OpenSim puts a string on a cylinder. Seen along the axis it is the taut one, but it climbs the axis in a plane.

use std::f64::consts::{PI, TAU};

use super::Touch;
use crate::geometry::Vec3;

/// How far along the axis the entry and the exit are. The plane goes through both ends and a point of the axis.
fn contact_heights(ends: &[Vec3; 2], touch: &Touch) -> [f64; 2] {
    let distances = ends.map(|end| end.xy().norm());
    let on_axis = Vec3::z() * (ends[0].z + (ends[1].z - ends[0].z) * distances[0] / (distances[0] + distances[1]));
    let normal = (ends[0] - on_axis).cross(&(ends[1] - on_axis));
    let height = |contact: &Vec3, own_end: f64, other_end: f64| {
        let in_plane = on_axis.z - normal.xy().dot(&contact.xy()) / normal.z;
        // Where the plane is too steep, the contact stays level with its own end.
        if (in_plane - other_end).abs() < (own_end - other_end).abs() { in_plane } else { own_end }
    };
    [height(&touch.entry, ends[0].z, ends[1].z), height(&touch.exit, ends[1].z, ends[0].z)]
}

/// OpenSim lets a string go once both contacts are beyond the cylinder's ends.
pub(super) fn slips_off(length: f64, ends: &[Vec3; 2], touch: &Touch) -> bool {
    contact_heights(ends, touch).iter().all(|height| height.abs() > 0.5 * length)
}

/// How much longer than the taut string OpenSim 4.6 reports it to be, if this is its path's only wrap.
pub(super) fn excess_length(ends: &[Vec3; 2], touch: &Touch) -> f64 {
    let [entry, exit] = [touch.entry.xy(), touch.exit.xy()];
    let [entry_height, exit_height] = contact_heights(ends, touch);
    let radius = entry.norm();
    let turn = (touch.length.powi(2) - (touch.exit.z - touch.entry.z).powi(2)).max(0.0).sqrt() / radius;
    // Anticlockwise past half a turn, it adds the rest of the circle to a whole turn where it should take it away.
    let is_anticlockwise = entry.perp(&(entry - ends[0].xy())) > 0.0;
    let reported_turn = if is_anticlockwise && turn > PI { 2.0 * TAU - turn } else { turn };

    let reported = (entry.push(entry_height) - ends[0]).norm()
        + (radius * reported_turn).hypot(exit_height - entry_height)
        + (ends[1] - exit.push(exit_height)).norm();
    reported - ((touch.entry - ends[0]).norm() + touch.length + (ends[1] - touch.exit).norm())
}
