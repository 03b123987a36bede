//! Gives each label a row, so that no texts overlap and no leaders cross.

use std::ops::Range;

use super::{Label, Pixel};

/// Every spot lies between the columns' inner `edges`. `rows` are the heights that each column's labels may have.
pub(super) fn arrange(
    mut named: Vec<(String, Pixel)>,
    edges: [f32; 2],
    rows: [Range<f32>; 2],
    spacing: f32,
) -> Vec<Label> {
    // With the left column's spots all left of the others, no leader can cross one of the other column.
    named.sort_by(|a, b| a.1[0].total_cmp(&b.1[0]));
    let right = named.split_off(named.len() / 2);
    let mut labels = Vec::new();
    for (side, mut own) in [named, right].into_iter().enumerate() {
        own.sort_by(|a, b| a.1[1].total_cmp(&b.1[1]));
        let heights = spread(own.iter().map(|(_, spot)| spot[1]), &rows[side], spacing);
        let label =
            |((text, spot), height)| Label { text, spot, elbow: [edges[side], height], is_on_the_left: side == 0 };
        let mut column: Vec<Label> = own.into_iter().zip(heights).map(label).collect();
        uncross(&mut column);
        labels.extend(column);
    }
    labels
}

/// The heights nearest to the `wanted` ones, which rise, that are `spacing` apart. Labels that would overlap are pooled
/// into a block, which is centred on what its members want.
fn spread(wanted: impl ExactSizeIterator<Item = f32>, rows: &Range<f32>, spacing: f32) -> Vec<f32> {
    let latest_start = rows.end - spacing * (wanted.len() as f32 - 1.0);
    // Each block has the sum of where its members would start the whole column, and their number.
    let mut blocks: Vec<(f32, usize)> = Vec::new();
    let mean = |(sum, count): (f32, usize)| sum / count as f32;
    for (index, height) in wanted.enumerate() {
        let mut block = (height - spacing * index as f32, 1);
        while let Some(above) = blocks.pop_if(|above| mean(*above) > mean(block)) {
            block = (above.0 + block.0, above.1 + block.1);
        }
        blocks.push(block);
    }
    let starts = blocks
        .into_iter()
        .flat_map(|block| std::iter::repeat_n(mean(block).min(latest_start).max(rows.start), block.1));
    starts.enumerate().map(|(index, start)| start + spacing * index as f32).collect()
}

/// Swaps the rows of two labels whose leaders cross. That makes the leaders shorter in all, so it comes to an end.
fn uncross(column: &mut [Label]) {
    let count = column.len();
    let pairs = || (0..count).flat_map(|first| (first + 1..count).map(move |second| (first, second)));
    let mut has_swapped = true;
    while std::mem::take(&mut has_swapped) {
        for (first, second) in pairs() {
            if splits(&column[first], &column[second]) && splits(&column[second], &column[first]) {
                (column[first].elbow, column[second].elbow) = (column[second].elbow, column[first].elbow);
                has_swapped = true;
            }
        }
    }
}

/// Whether the ends of the `other` leader lie on different sides of this one's line.
fn splits(label: &Label, other: &Label) -> bool {
    let [from, to] = [label.elbow, label.spot].map(|end| end.map(f64::from));
    let side =
        |[x, y]: Pixel| (to[0] - from[0]) * (f64::from(y) - from[1]) - (to[1] - from[1]) * (f64::from(x) - from[0]);
    side(other.elbow) * side(other.spot) < 0.0
}
