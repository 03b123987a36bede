//! One damped least-squares step inside bounds.

use nalgebra::{DMatrix, DVector};

use super::slopes::Column;

/// Each round holds the unknowns that the last one took past a bound.
const MAX_ROUNDS: usize = 5;

/// The `x` between `floors` and 1 that makes `‖errors + J·(x − from)‖² + damping·Σ (x − from)² / readiness` small.
///
/// There are fewer errors than unknowns, so the system is solved in the errors' space.
pub(super) fn bounded_step(
    columns: &[Column],
    errors: &[f64],
    from: &[f64],
    [floors, readiness]: [&[f64]; 2],
    damping: f64,
) -> Vec<f64> {
    let dot = |column: &Column, vector: &[f64]| column.iter().map(|&(row, value)| value * vector[row]).sum::<f64>();
    let add = |system: &mut DMatrix<f64>, column: &Column, sign: f64| {
        for &(across, first) in column {
            column.iter().for_each(|&(down, second)| system[(down, across)] += sign * first * second);
        }
    };
    let can_descend = |&index: &usize| match dot(&columns[index], errors) {
        slope if slope > 0.0 => from[index] > floors[index],
        slope if slope < 0.0 => from[index] < 1.0,
        _ => from[index] > floors[index] && from[index] < 1.0,
    };
    let mut free: Vec<usize> = (0..columns.len()).filter(can_descend).collect();
    let mut system = DMatrix::from_diagonal_element(errors.len(), errors.len(), damping);
    free.iter().for_each(|&index| add(&mut system, &columns[index], readiness[index]));
    let (mut left, mut to) = (DVector::from_column_slice(errors), from.to_vec());
    for _ in 0..MAX_ROUNDS {
        let Some(pull) = system.clone().cholesky().map(|factors| factors.solve(&left)) else { break };
        let count = free.len();
        free.retain(|&index| {
            let wanted = from[index] - readiness[index] * dot(&columns[index], pull.as_slice());
            to[index] = wanted.max(floors[index]).min(1.0);
            if to[index] != wanted {
                add(&mut system, &columns[index], -readiness[index]);
                columns[index].iter().for_each(|&(row, value)| left[row] += value * (to[index] - from[index]));
            }
            to[index] == wanted
        });
        if free.len() == count {
            break;
        }
    }
    to
}
