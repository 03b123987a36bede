//! Which cells of a grid a triangle covers.

use nalgebra::Vector2;

use super::Vec3;

/// Visits each cell whose middle the triangle covers: with its index, row by row, and with each corner's share of that
/// point. A corner is a column and a row, and a cell's middle is at whole numbers.
pub(crate) fn each_cell([a, b, c]: [Vector2<f64>; 3], [columns, rows]: [usize; 2], mut visit: impl FnMut(usize, Vec3)) {
    let (low, high, area) = (a.inf(&b).inf(&c), a.sup(&b).sup(&c), (b - a).perp(&(c - a)));
    let range = |axis: usize, count: usize| low[axis].ceil() as usize..((high[axis] + 1.0) as usize).min(count);
    for row in range(1, rows) {
        for column in range(0, columns) {
            let from_a = Vector2::new(column as f64, row as f64) - a;
            let (of_b, of_c) = (from_a.perp(&(c - a)) / area, (b - a).perp(&from_a) / area);
            if of_b >= 0.0 && of_c >= 0.0 && of_b + of_c <= 1.0 {
                visit(row * columns + column, Vec3::new(1.0 - of_b - of_c, of_b, of_c));
            }
        }
    }
}
