//! Shares a load among bounded unknowns, such as activations, at the least sum of squares.
//!
//! It minimises `Σ x² + Σ (r / w)²`, where `Aᵀx + r = b` and each `x` is within its bounds. Each row of `A` is what one
//! unknown supplies, `b` is the demand, and `r` the reserves. At the optimum `x = clip(A y)` and `r = w² y`, for some
//! multipliers `y`. So only `w² y + Aᵀ clip(A y) = b` is left to solve, which has one equation for each demand, however
//! many unknowns there are. Newton's method does that. Its first step takes the same unknowns to be at their
//! bounds as in the last problem.
//!
//! Contacts and tracking have the same form, with a whole matrix `H` in place of `w²`, and offsets `c`:
//! `H y + Aᵀ clip(A y + c) = b`.

use std::ops::Range;

use nalgebra::{DMatrix, DVector};

use super::cholesky;
use super::room::Room;
use crate::geometry::find_root;

/// It takes about three from one frame of a walk to the next, and about ten from no answer.
const MAX_STEPS: usize = 200;
/// Of the diagonal. It keeps rounding from making the matrix singular where reserves are very costly.
const REGULARISATION: f64 = 1e-13;

#[derive(Clone, Debug)]
pub(crate) struct Solver {
    softness: Softness,
    unknowns: Room<Unknown>,
    /// Those of the last problem's unknowns.
    last_sides: Room<Side>,
    /// Room for the unknowns that meet or leave a bound within a step.
    crossing: Room<Unknown>,
    /// Those of every row of `A`, end to end: an equation's index, rising within each row, and a value.
    entries: Room<(usize, f64)>,
    multipliers: DVector<f64>,
    /// What the equations lack, with each unknown on its `side`.
    residual: DVector<f64>,
    step: DVector<f64>,
    /// The lower triangle of `AᵀA`, over the unknowns that are counted in it.
    products: DMatrix<f64>,
    hessian: DMatrix<f64>,
}

#[derive(Clone, Debug)]
enum Softness {
    /// Each `w²`.
    Diagonal(DVector<f64>),
    Whole(DMatrix<f64>),
}

#[derive(Clone, Debug)]
struct Unknown {
    entries: Range<usize>,
    bounds: [f64; 2],
    /// Its element of `A y + c`, and what a whole step adds to that.
    unclipped: f64,
    change: f64,
    /// What the next step takes it to be on.
    side: Side,
    is_counted: bool,
}

/// Of an unknown's bounds.
#[derive(Clone, Copy, Debug, PartialEq)]
enum Side {
    Below,
    Within,
    Above,
}

impl Unknown {
    fn value_after(&self, part_of_step: f64) -> f64 {
        (self.unclipped + part_of_step * self.change).max(self.bounds[0]).min(self.bounds[1])
    }

    fn side_after(&self, part_of_step: f64) -> Side {
        match self.unclipped + part_of_step * self.change {
            value if value < self.bounds[0] => Side::Below,
            value if value > self.bounds[1] => Side::Above,
            _ => Side::Within,
        }
    }

    fn value_on_its_side(&self) -> f64 {
        match self.side {
            Side::Below => self.bounds[0],
            Side::Within => self.unclipped,
            Side::Above => self.bounds[1],
        }
    }
}

impl Solver {
    /// With each equation's `w`, which is above 0.
    pub fn new(reserve_sizes: &[f64]) -> Solver {
        let squares = reserve_sizes.iter().map(|size| size * size);
        Solver::with(reserve_sizes.len(), Softness::Diagonal(DVector::from_iterator(reserve_sizes.len(), squares)))
    }

    /// For so many equations. Fill in [`Solver::matrix`] before each solve.
    pub fn with_matrix(count: usize) -> Solver {
        Solver::with(count, Softness::Whole(DMatrix::zeros(count, count)))
    }

    fn with(count: usize, softness: Softness) -> Solver {
        Solver {
            softness,
            unknowns: Room::default(),
            last_sides: Room::default(),
            crossing: Room::default(),
            entries: Room::default(),
            multipliers: DVector::zeros(count),
            residual: DVector::zeros(count),
            step: DVector::zeros(count),
            products: DMatrix::zeros(count, count),
            hessian: DMatrix::zeros(count, count),
        }
    }

    /// `H`, which is positive definite.
    pub fn matrix(&mut self) -> &mut DMatrix<f64> {
        match &mut self.softness {
            Softness::Whole(matrix) => matrix,
            Softness::Diagonal(_) => unreachable!("this solver was made with the reserves' sizes"),
        }
    }

    /// For so many unknowns, with so many entries in all, so that no problem allocates.
    pub fn make_room(&mut self, unknowns: usize, entries: usize) {
        self.unknowns.reserve(unknowns);
        self.last_sides.reserve(unknowns);
        self.crossing.reserve(unknowns);
        self.entries.reserve(entries);
    }

    /// Takes away the unknowns, to start the next problem. That is quickest if it has the same ones in the same order.
    pub fn clear(&mut self) {
        self.last_sides.clear();
        self.last_sides.extend(self.unknowns.drain(..).map(|unknown| unknown.side));
        self.entries.clear();
        self.products.as_mut_slice().fill(0.0);
    }

    /// `supplies` is what it adds to each equation at a value of 1. It names each at most once, in their order.
    #[inline]
    pub fn add_unknown(&mut self, bounds: [f64; 2], supplies: impl Iterator<Item = (usize, f64)>) {
        self.add_offset_unknown(bounds, 0.0, supplies);
    }

    /// As [`Solver::add_unknown`], with its element of `c`.
    #[inline]
    pub fn add_offset_unknown(&mut self, bounds: [f64; 2], offset: f64, supplies: impl Iterator<Item = (usize, f64)>) {
        let first = self.entries.len();
        self.entries.extend(supplies);
        debug_assert!(self.entries[first..].is_sorted_by(|a, b| a.0 < b.0));
        let side = self.last_sides.get(self.unknowns.len()).copied().unwrap_or(Side::Within);
        self.unknowns.push(Unknown {
            entries: first..self.entries.len(),
            bounds,
            unclipped: offset,
            change: 0.0,
            side,
            is_counted: false,
        });
    }

    /// The unknowns after [`Solver::solve`], in the order in which they were added.
    pub fn values(&self) -> impl Iterator<Item = f64> {
        self.unknowns.iter().map(|unknown| unknown.value_after(0.0))
    }

    /// Takes the demands, and leaves the reserves in their place. They are what the unknowns leave over, so the
    /// equations hold even if the optimum is missed.
    pub fn solve(&mut self, demands: &mut [f64]) {
        self.multipliers.fill(0.0);
        self.iterate(demands);
        self.subtract_supplies(demands, |unknown| unknown.value_after(0.0));
    }

    /// Starts from a `guess` at the multipliers, for a problem whose unknowns are not those of the last one.
    pub fn solve_from(&mut self, guess: &[f64], demands: &[f64]) {
        self.multipliers.copy_from_slice(guess);
        for unknown in self.unknowns.iter_mut() {
            unknown.unclipped += dot(&self.entries[unknown.entries.clone()], &self.multipliers);
            unknown.side = unknown.side_after(0.0);
        }
        self.iterate(demands);
    }

    /// `y`, after a solve.
    pub fn multipliers(&self) -> &[f64] {
        self.multipliers.as_slice()
    }

    fn iterate(&mut self, demands: &[f64]) {
        // Once a problem has been solved, another of its size allocates nothing.
        self.crossing.clear();
        self.crossing.reserve(self.unknowns.len());
        self.last_sides.clear();
        self.last_sides.reserve(self.unknowns.len());
        self.find_residual(demands);
        for steps_taken in 0..MAX_STEPS {
            self.find_step();
            // While no unknown meets or leaves a bound the equations are linear, and one step solves them.
            let is_exact = self.unknowns.iter().all(|unknown| unknown.side == unknown.side_after(1.0));
            let part = if is_exact || steps_taken == 0 { 1.0 } else { self.best_part_of_step() };
            self.take_step(part);
            if is_exact || (steps_taken > 0 && part * self.step.amax() <= 1e-14 * self.multipliers.amax()) {
                break;
            }
        }
    }

    fn subtract_supplies(&self, demands: &mut [f64], value: impl Fn(&Unknown) -> f64) {
        for (unknown, value) in self.unknowns.iter().map(|own| (own, value(own))).filter(|&(_, value)| value != 0.0) {
            self.entries[unknown.entries.clone()].iter().for_each(|&(index, supply)| demands[index] -= supply * value);
        }
    }

    fn find_residual(&mut self, demands: &[f64]) {
        let mut residual = std::mem::take(&mut self.residual);
        residual.copy_from_slice(demands);
        self.subtract_supplies(residual.as_mut_slice(), Unknown::value_on_its_side);
        match &self.softness {
            Softness::Diagonal(squares) => residual.cmpy(-1.0, squares, &self.multipliers, 1.0),
            Softness::Whole(matrix) => residual.gemv(-1.0, matrix, &self.multipliers, 1.0),
        }
        self.residual = residual;
    }

    fn find_step(&mut self) {
        let count = self.step.len();
        self.step.as_mut_slice().copy_from_slice(self.residual.as_slice());
        self.update_products();
        let cells = self.hessian.as_mut_slice();
        cells.copy_from_slice(self.products.as_slice());
        cells.iter_mut().step_by(count + 1).for_each(|cell| *cell += REGULARISATION * *cell);
        match &self.softness {
            Softness::Diagonal(squares) => {
                cells.iter_mut().step_by(count + 1).zip(squares).for_each(|(cell, square)| *cell += square);
            }
            Softness::Whole(matrix) => cells.iter_mut().zip(matrix.as_slice()).for_each(|(cell, own)| *cell += own),
        }
        // The matrix is positive definite by its form.
        cholesky::factor(&mut self.hessian);
        cholesky::solve(&self.hessian, self.step.as_mut_slice());
        for unknown in self.unknowns.iter_mut() {
            unknown.change = dot(&self.entries[unknown.entries.clone()], &self.step);
        }
    }

    /// The residual falls in proportion to `part`, but for the few unknowns that change sides. So it is summed only once.
    fn take_step(&mut self, part: f64) {
        self.multipliers.axpy(part, &self.step, 1.0);
        let residual = self.residual.as_mut_slice();
        let diagonal = self.products.as_slice().iter().step_by(residual.len() + 1);
        for (lack, (product, step)) in residual.iter_mut().zip(diagonal.zip(self.step.as_slice())) {
            // The regularisation took its own share of the step, and supplies nothing.
            *lack = (1.0 - part) * *lack + part * REGULARISATION * product * step;
        }
        for unknown in self.unknowns.iter_mut() {
            let side = unknown.side_after(part);
            unknown.unclipped += part * unknown.change;
            if side != unknown.side {
                let assumed = unknown.value_on_its_side();
                unknown.side = side;
                let surplus = unknown.value_on_its_side() - assumed;
                self.entries[unknown.entries.clone()].iter().for_each(|&(index, own)| residual[index] -= own * surplus);
            }
        }
    }

    /// Only the unknowns within their bounds count, and few of them change sides from one step to the next.
    fn update_products(&mut self) {
        let count = self.products.nrows();
        for unknown in self.unknowns.iter_mut() {
            let is_within = unknown.side == Side::Within;
            if std::mem::replace(&mut unknown.is_counted, is_within) == is_within {
                continue;
            }
            let (entries, sign) = (&self.entries[unknown.entries.clone()], if is_within { 1.0 } else { -1.0 });
            for (place, &(column, supply)) in entries.iter().enumerate() {
                let (cells, factor) = (&mut self.products.as_mut_slice()[column * count..][..count], sign * supply);
                entries[place..].iter().for_each(|&(row, other)| cells[row] += factor * other);
            }
        }
    }

    /// An exact line search: where the residual is at right angles to the step, or else the whole step.
    fn best_part_of_step(&mut self) -> f64 {
        let at_start = self.residual.dot(&self.step);
        // The reserves' part changes at a steady rate, and so does that of each unknown that stays within its bounds.
        let mut steady: f64 = match &self.softness {
            Softness::Diagonal(squares) => {
                self.step.iter().zip(squares).map(|(step, square)| step * step * square).sum()
            }
            Softness::Whole(matrix) => {
                matrix.column_iter().zip(&self.step).map(|(own, step)| step * own.dot(&self.step)).sum()
            }
        };
        self.crossing.clear();
        for unknown in self.unknowns.iter() {
            if unknown.side != unknown.side_after(1.0) {
                self.crossing.push(unknown.clone());
            } else if unknown.side == Side::Within {
                steady += unknown.change * unknown.change;
            }
        }
        let along_step = |part: f64| {
            let supplied = self.crossing.iter().map(|own| own.change * (own.value_after(part) - own.value_after(0.0)));
            at_start - part * steady - supplied.sum::<f64>()
        };
        let at_end = along_step(1.0);
        if at_end >= 0.0 || at_start <= 0.0 {
            return 1.0;
        }
        find_root(along_step, (0.0, at_start), (1.0, at_end), at_start / (at_start - at_end), 1e-4 * at_start)
    }
}

#[inline]
fn dot(entries: &[(usize, f64)], vector: &DVector<f64>) -> f64 {
    let vector = vector.as_slice();
    entries.iter().map(|&(index, value)| value * vector[index]).sum()
}

#[cfg(test)]
mod tests {
    use clarabel::algebra::CscMatrix;
    use clarabel::solver::{DefaultSettings, DefaultSolver, IPSolver, SolverStatus, SupportedConeT};

    use super::*;

    /// The same problem, with each `r / w` as one more unknown. `rows` are those of `A`.
    fn by_clarabel(rows: &[Vec<f64>], bounds: &[[f64; 2]], sizes: &[f64], demands: &[f64]) -> Vec<f64> {
        let count = rows.len() + sizes.len();
        let unit = |index: usize, value: f64| (0..count).map(move |own| if own == index { value } else { 0.0 });
        let equation = |index: usize| -> Vec<f64> {
            let reserves = unit(rows.len() + index, sizes[index]).skip(rows.len());
            rows.iter().map(|row| row[index]).chain(reserves).collect()
        };
        let mut constraints: Vec<Vec<f64>> = (0..sizes.len()).map(equation).collect();
        let mut limits = demands.to_vec();
        for (index, [least, most]) in bounds.iter().enumerate() {
            constraints.extend([unit(index, -1.0).collect(), unit(index, 1.0).collect()]);
            limits.extend([-least, *most]);
        }
        let cones = [SupportedConeT::ZeroConeT(sizes.len()), SupportedConeT::NonnegativeConeT(2 * rows.len())];
        let settings =
            DefaultSettings { verbose: false, tol_gap_abs: 1e-12, tol_gap_rel: 1e-16, ..DefaultSettings::default() };
        let (cost, constraints) = (CscMatrix::identity(count), CscMatrix::from(&constraints));
        let mut peer = DefaultSolver::new(&cost, &vec![0.0; count], &constraints, &limits, &cones, settings).unwrap();
        peer.solve();
        assert!(matches!(peer.solution.status, SolverStatus::Solved | SolverStatus::AlmostSolved));
        peer.solution.x
    }

    #[test]
    fn it_matches_clarabel_on_random_problems_from_a_cold_start_and_a_warm_one() {
        let mut random = fastrand::Rng::with_seed(14);
        let mut between = |least: f64, most: f64| least + (most - least) * random.f64();
        for problem in 0..100 {
            let (equations, unknowns) = (1 + problem % 23, problem * 7 % 60);
            let sizes: Vec<f64> = (0..equations).map(|_| 10f64.powf(between(-0.5, 1.0))).collect();
            let mut solver = Solver::new(&sizes);
            // The last loads are far beyond what the unknowns can supply.
            for load in [3.0, 40.0, 400.0] {
                let mut supply = || if between(0.0, 1.0) < 0.3 { between(-100.0, 100.0) } else { 0.0 };
                let rows: Vec<Vec<f64>> = (0..unknowns).map(|_| (0..equations).map(|_| supply()).collect()).collect();
                let bounds: Vec<[f64; 2]> = (0..unknowns).map(|index| [[0.0, 0.01][index % 2], 1.0]).collect();
                let mut demands: Vec<f64> = (0..equations).map(|_| between(-load, load)).collect();
                let expected = by_clarabel(&rows, &bounds, &sizes, &demands);

                solver.clear();
                for (row, bounds) in rows.iter().zip(bounds) {
                    solver.add_unknown(bounds, row.iter().copied().enumerate());
                }
                solver.solve(&mut demands);
                let found = solver.values().chain(demands.iter().zip(&sizes).map(|(reserve, size)| reserve / size));
                for (found, expected) in found.zip(expected) {
                    assert!(
                        (found - expected).abs() < 1e-4 * expected.abs().max(1.0),
                        "{problem}: {found}, {expected}"
                    );
                }
            }
        }
    }
}
