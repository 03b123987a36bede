//! How far muscles can take each coordinate.

use super::ForwardRule;
use crate::kinematics::CoordinateId;

/// For each coordinate, the least and the greatest value that any one muscle gives it. A follower has no limit.
pub(crate) struct ReachableRanges(Vec<[f64; 2]>);

impl ReachableRanges {
    pub fn new(ForwardRule { skeleton, tables }: ForwardRule<'_>) -> Self {
        let mut ranges: Vec<[f64; 2]> = skeleton
            .coordinates
            .iter()
            .map(|own| if own.follows.is_some() { [own.min, own.max] } else { [own.rest; 2] })
            .collect();
        for (action, offset) in tables.travels.iter().flat_map(|travel| travel.offsets(1.0)) {
            let value = skeleton.coordinates[action.coordinate.0].rest + offset;
            let [least, most] = ranges[action.coordinate.0];
            ranges[action.coordinate.0] = [least.min(value), most.max(value)];
        }
        ReachableRanges(ranges)
    }

    pub fn clamp(&self, id: CoordinateId, value: f64) -> f64 {
        value.max(self.0[id.0][0]).min(self.0[id.0][1])
    }

    pub fn can_move(&self, id: CoordinateId) -> bool {
        self.0[id.0][0] < self.0[id.0][1]
    }
}
