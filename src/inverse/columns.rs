//! A sparse matrix by columns. They lie end to end, since a search makes thousands of these.

use std::ops::Index;

/// Rows, each with its value. A row may be listed more than once.
pub(super) type Column = [(usize, f64)];

pub(super) struct Columns {
    entries: Vec<(usize, f64)>,
    /// Where each column starts, and where the last one ends.
    starts: Vec<usize>,
}

impl Columns {
    /// With no column yet, and room for so many short ones.
    pub fn with_capacity(count: usize) -> Columns {
        let mut starts = Vec::with_capacity(count + 1);
        starts.push(0);
        Columns { entries: Vec::with_capacity(6 * count), starts }
    }

    /// So many columns, from entries in any order of their columns, each as `(column, row, value)`.
    pub fn from_entries(count: usize, mut entries: Vec<(usize, usize, f64)>) -> Columns {
        entries.sort_by_key(|&(column, ..)| column);
        let mut columns = Columns::with_capacity(count);
        let mut rest = &entries[..];
        for index in 0..count {
            let own;
            (own, rest) = rest.split_at(rest.iter().take_while(|&&(column, ..)| column == index).count());
            columns.push(own.iter().map(|&(_, row, value)| (row, value)));
        }
        columns
    }

    pub fn push(&mut self, column: impl IntoIterator<Item = (usize, f64)>) {
        column.into_iter().for_each(|entry| self.entries.push(entry));
        self.starts.push(self.entries.len());
    }

    pub fn len(&self) -> usize {
        self.starts.len() - 1
    }

    pub fn iter(&self) -> impl Iterator<Item = &Column> {
        self.starts.windows(2).map(|ends| &self.entries[ends[0]..ends[1]])
    }

    /// `self` times `inner`, with each row listed once and no zeros. `self` has so many `rows`.
    pub fn times(&self, inner: &Columns, rows: usize) -> Columns {
        let (mut product, mut sums) = (Columns::with_capacity(inner.len()), vec![0.0; rows]);
        for column in inner.iter() {
            for &(middle, factor) in column {
                self[middle].iter().for_each(|&(row, value)| sums[row] += value * factor);
            }
            // Taking a sum leaves 0, which lists each row once and clears the sums for the next column.
            let rows = column.iter().flat_map(|&(middle, _)| &self[middle]);
            product.push(rows.map(|&(row, _)| (row, std::mem::take(&mut sums[row]))).filter(|&(_, sum)| sum != 0.0));
        }
        product
    }
}

impl Index<usize> for Columns {
    type Output = Column;

    #[inline]
    fn index(&self, column: usize) -> &Column {
        &self.entries[self.starts[column]..self.starts[column + 1]]
    }
}
