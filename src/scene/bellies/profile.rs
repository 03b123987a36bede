//! How a belly swells and pales along its length.

use crate::appearance::MuscleLook;
use crate::geometry::smoothstep;

/// Of its thickness, at a band of tendon.
const GROOVE_DEPTH: f64 = 0.6;
/// An end with less of the path beyond it than this grows from the bone as flesh, with hardly any tendon.
const FLESHY_END: f64 = 0.015;

/// One cross-section.
#[derive(Clone, Copy)]
pub(super) struct Station {
    /// From 0 at the belly's start to 1 at its end.
    pub along: f64,
    /// A parabola from 0 at both ends to 1 where it is thickest.
    pub swell: f64,
    /// What the nearest band of tendon leaves of that.
    pub groove: f64,
    /// From 0 for flesh to 1 for tendon.
    pub paleness: f64,
}

/// About `count` of them, closer together where the outline curves most. `flesh` is the part of the path that the belly
/// takes at rest.
pub(super) fn stations(look: &MuscleLook, flesh: [f64; 2], count: usize) -> Vec<Station> {
    let sections = look.intersections + 1;
    let per_section = count.div_ceil(sections).max(count / 2);
    let end_paleness = [flesh[0], 1.0 - flesh[1]].map(|beyond| if beyond < FLESHY_END { 0.82 } else { 1.0 });
    let peak = look.thickest.clamp(0.1, 0.9);
    let station = |index: usize| {
        let within = (index % per_section) as f64 / per_section as f64;
        let along = ((index / per_section) as f64 + 0.3 * within + 0.7 * smoothstep(within)) / sections as f64;
        let is_band = index.is_multiple_of(per_section) && index > 0 && index < sections * per_section;
        let from_peak = if along < peak { (peak - along) / peak } else { (along - peak) / (1.0 - peak) };
        let paleness = (2.0 * along - 1.0).abs() * end_paleness[usize::from(along > 0.5)];
        Station {
            along,
            swell: (1.0 - from_peak * from_peak).max(0.0),
            groove: 1.0 - GROOVE_DEPTH * if sections > 1 { (2.0 * within - 1.0).powi(2) } else { 0.0 },
            paleness: if is_band { 1.05 } else { paleness },
        }
    };
    (0..=sections * per_section).map(station).collect()
}
