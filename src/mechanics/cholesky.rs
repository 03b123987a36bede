//! Cholesky's factorisation in place, for the small matrices that are solved thousands of times a second.
//!
//! nalgebra's took a third of all the time of tracking. This one skips the zeros between limbs, and works on plain slices,
//! which the compiler vectorises.

use nalgebra::DMatrix;

/// Replaces the lower triangle of a positive definite matrix with `L`, where the matrix is `L Lᵀ`. The upper one is
/// not read. The diagonal holds the inverses of `L`'s, which saves the solves from dividing.
pub(crate) fn factor(matrix: &mut DMatrix<f64>) {
    let count = matrix.nrows();
    for index in 0..count {
        let (done, rest) = matrix.as_mut_slice().split_at_mut(index * count);
        let column = &mut rest[index..count];
        // Four earlier columns at a time save three in four of the writes.
        let (mut waiting, mut filled) = ([&done[..0]; 4], 0);
        for earlier in done.chunks_exact(count).map(|own| &own[index..]).filter(|own| own[0] != 0.0) {
            (waiting[filled], filled) = (earlier, (filled + 1) % 4);
            if filled == 0 {
                let ([a, b, c, d], factors) = (waiting, waiting.map(|own| own[0]));
                for ((((cell, a), b), c), d) in column.iter_mut().zip(a).zip(b).zip(c).zip(d) {
                    *cell -= (factors[0] * a + factors[1] * b) + (factors[2] * c + factors[3] * d);
                }
            }
        }
        waiting[..filled].iter().for_each(|earlier| subtract(column, earlier[0], earlier));
        let scale = column[0].sqrt().recip();
        column.iter_mut().for_each(|cell| *cell *= scale);
        column[0] = scale;
    }
}

/// Replaces `values` with `L⁻¹` times them.
pub(crate) fn solve_lower(factored: &DMatrix<f64>, values: &mut [f64]) {
    for (index, column) in factored.as_slice().chunks_exact(values.len().max(1)).enumerate() {
        if values[index] != 0.0 {
            let value = values[index] * column[index];
            values[index] = value;
            subtract(&mut values[index + 1..], value, &column[index + 1..]);
        }
    }
}

/// Replaces `values` with the matrix's inverse times them.
pub(crate) fn solve(factored: &DMatrix<f64>, values: &mut [f64]) {
    solve_lower(factored, values);
    for (index, column) in factored.as_slice().chunks_exact(values.len().max(1)).enumerate().rev() {
        // The newest value comes last, so that the others need not wait for it.
        let known = values[index + 1..].iter().zip(&column[index + 1..]).rev().map(|(value, cell)| value * cell);
        values[index] = (values[index] - known.sum::<f64>()) * column[index];
    }
}

#[inline]
fn subtract(values: &mut [f64], factor: f64, others: &[f64]) {
    values.iter_mut().zip(others).for_each(|(value, other)| *value -= factor * other);
}

#[cfg(test)]
mod tests {
    use nalgebra::DVector;

    use super::*;

    #[test]
    fn it_solves_as_nalgebra_does() {
        let mut random = fastrand::Rng::with_seed(18);
        for count in 0..20 {
            let sparse = DMatrix::from_fn(count, count, |_, _| (random.f64() - 0.7).max(0.0));
            let mut matrix = &sparse * sparse.transpose() + DMatrix::identity(count, count) * 0.01;
            let mut values = DVector::from_fn(count, |_, _| random.f64());
            let expected = matrix.clone().cholesky().unwrap().solve(&values);
            factor(&mut matrix);
            solve(&matrix, values.as_mut_slice());
            assert!((values - expected).norm() < 1e-10);
        }
    }
}
