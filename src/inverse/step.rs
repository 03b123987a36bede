//! One damped least-squares step inside bounds.

use nalgebra::{DMatrix, DVector};

use super::columns::{Column, Columns};

/// Each round fixes the unknowns that the last one took past a bound.
const MAX_ROUNDS: usize = 5;

/// The `x` between `floors` and `ceilings` that makes `‖errors + J·(x − from)‖² + damping·Σ (x − from)² / weight` small.
///
/// There are fewer errors than unknowns, so it solves `(J·W·Jᵀ + damping)·λ = errors`, and steps by `−W·Jᵀ·λ`.
pub(super) fn bounded_step(
    jacobian: &Columns,
    errors: &[f64],
    from: &[f64],
    [floors, ceilings]: [&[f64]; 2],
    weights: &[f64],
    damping: f64,
) -> Vec<f64> {
    // An unknown at a bound stays there if the way downhill leads out of bounds.
    let can_descend = |&index: &usize| match dot(&jacobian[index], errors) {
        gradient if gradient > 0.0 => from[index] > floors[index],
        gradient if gradient < 0.0 => from[index] < ceilings[index],
        _ => from[index] > floors[index] && from[index] < ceilings[index],
    };
    let mut free: Vec<usize> = (0..jacobian.len()).filter(can_descend).collect();
    let mut system = DMatrix::from_diagonal_element(errors.len(), errors.len(), damping);
    for &index in &free {
        add_outer_product(&mut system, &jacobian[index], weights[index]);
    }

    let mut residual = DVector::from_column_slice(errors);
    let mut to = from.to_vec();
    for _ in 0..MAX_ROUNDS {
        let Some(factors) = system.clone().cholesky() else { break };
        let multipliers = factors.solve(&residual);
        let free_before = free.len();
        free.retain(|&index| {
            let wanted = from[index] - weights[index] * dot(&jacobian[index], multipliers.as_slice());
            to[index] = wanted.max(floors[index]).min(ceilings[index]);
            let stays_free = to[index] == wanted;
            if !stays_free {
                add_outer_product(&mut system, &jacobian[index], -weights[index]);
                for &(row, value) in &jacobian[index] {
                    residual[row] += value * (to[index] - from[index]);
                }
            }
            stays_free
        });
        if free.len() == free_before {
            break;
        }
    }
    to
}

fn dot(column: &Column, vector: &[f64]) -> f64 {
    column.iter().map(|&(row, value)| value * vector[row]).sum()
}

fn add_outer_product(matrix: &mut DMatrix<f64>, column: &Column, weight: f64) {
    let (count, cells) = (matrix.nrows(), matrix.as_mut_slice());
    for &(across, first) in column {
        let (cells, factor) = (&mut cells[across * count..][..count], weight * first);
        column.iter().for_each(|&(down, second)| cells[down] += factor * second);
    }
}
