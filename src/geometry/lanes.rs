//! Four vectors side by side, one in each lane of the processor's vector registers.
//!
//! All of it is inlined, since only the caller is compiled for the instructions that the machine has. No product is fused
//! with a sum, so every machine gets the same bits.

use std::f64::consts::{FRAC_PI_2, FRAC_PI_4, PI, SQRT_2};
use std::ops::{Add, Mul, Sub};

use fearless_simd::prelude::*;
use fearless_simd::{f64x2, f64x4, mask64x4};

use super::{Placement, Vec3};

pub(crate) const LANES: usize = 4;

/// As a model stores them: all x, then all y, then all z.
#[derive(Clone, Copy, Debug)]
pub(crate) struct PackedVectors([[f64; LANES]; 3]);

#[derive(Clone, Copy)]
pub(crate) struct Vec2x4<S: Simd> {
    pub x: f64x4<S>,
    pub y: f64x4<S>,
}

#[derive(Clone, Copy)]
pub(crate) struct Vec3x4<S: Simd> {
    pub x: f64x4<S>,
    pub y: f64x4<S>,
    pub z: f64x4<S>,
}

/// Four rigid [`Placement`]s.
#[derive(Clone, Copy)]
pub(crate) struct Placementx4<S: Simd> {
    pub axes: [Vec3x4<S>; 3],
    pub origin: Vec3x4<S>,
}

impl PackedVectors {
    pub fn new(vectors: [Vec3; LANES]) -> Self {
        PackedVectors([0, 1, 2].map(|axis| vectors.map(|vector| vector[axis])))
    }

    #[inline(always)]
    pub fn load<S: Simd>(&self, simd: S) -> Vec3x4<S> {
        let [x, y, z] = self.0;
        Vec3x4 { x: x.simd_into(simd), y: y.simd_into(simd), z: z.simd_into(simd) }
    }
}

macro_rules! vector_operations {
    ($vector:ident: $first:ident $(, $other:ident)*) => {
        impl<S: Simd> $vector<S> {
            #[inline(always)]
            pub fn dot(self, other: Self) -> f64x4<S> {
                self.$first * other.$first $(+ self.$other * other.$other)*
            }

            #[inline(always)]
            pub fn norm_squared(self) -> f64x4<S> {
                self.dot(self)
            }

            /// Lane by lane, the first where the condition holds and the second elsewhere.
            #[inline(always)]
            pub fn select(condition: mask64x4<S>, first: Self, second: Self) -> Self {
                $vector {
                    $first: condition.select(first.$first, second.$first),
                    $($other: condition.select(first.$other, second.$other)),*
                }
            }
        }

        impl<S: Simd> Add for $vector<S> {
            type Output = Self;

            #[inline(always)]
            fn add(self, other: Self) -> Self {
                $vector { $first: self.$first + other.$first, $($other: self.$other + other.$other),* }
            }
        }

        impl<S: Simd> Sub for $vector<S> {
            type Output = Self;

            #[inline(always)]
            fn sub(self, other: Self) -> Self {
                $vector { $first: self.$first - other.$first, $($other: self.$other - other.$other),* }
            }
        }

        impl<S: Simd> Mul<f64x4<S>> for $vector<S> {
            type Output = Self;

            #[inline(always)]
            fn mul(self, factor: f64x4<S>) -> Self {
                $vector { $first: self.$first * factor, $($other: self.$other * factor),* }
            }
        }
    };
}

vector_operations!(Vec2x4: x, y);
vector_operations!(Vec3x4: x, y, z);

impl<S: Simd> Vec2x4<S> {
    /// The z of the cross product.
    #[inline(always)]
    pub fn perp(self, other: Self) -> f64x4<S> {
        self.x * other.y - self.y * other.x
    }

    /// A quarter turn anticlockwise.
    #[inline(always)]
    pub fn turned(self) -> Self {
        Vec2x4 { x: -self.y, y: self.x }
    }
}

impl<S: Simd> Vec3x4<S> {
    #[inline(always)]
    pub fn gather(simd: S, [a, b, c, d]: [&[f64; 3]; LANES]) -> Self {
        // Reading x and y together halves their loads.
        let first = f64x2::from_slice(simd, &a[..2]).combine(f64x2::from_slice(simd, &c[..2]));
        let second = f64x2::from_slice(simd, &b[..2]).combine(f64x2::from_slice(simd, &d[..2]));
        Vec3x4 {
            x: [first[0], second[0], first[2], second[2]].simd_into(simd),
            y: [first[1], second[1], first[3], second[3]].simd_into(simd),
            z: [a[2], b[2], c[2], d[2]].simd_into(simd),
        }
    }

    #[inline(always)]
    pub fn xy(self) -> Vec2x4<S> {
        Vec2x4 { x: self.x, y: self.y }
    }

    #[inline(always)]
    pub fn cross(self, other: Self) -> Self {
        Vec3x4 {
            x: self.y * other.z - self.z * other.y,
            y: self.z * other.x - self.x * other.z,
            z: self.x * other.y - self.y * other.x,
        }
    }
}

impl<S: Simd> Placementx4<S> {
    #[inline(always)]
    pub fn gather(simd: S, all: &[Placement], [a, b, c, d]: [u32; LANES]) -> Self {
        let [a, b, c, d] = [&all[a as usize], &all[b as usize], &all[c as usize], &all[d as usize]];
        let column =
            |axis: usize| [&a.axes.data.0[axis], &b.axes.data.0[axis], &c.axes.data.0[axis], &d.axes.data.0[axis]];
        Placementx4 {
            axes: [Vec3x4::gather(simd, column(0)), Vec3x4::gather(simd, column(1)), Vec3x4::gather(simd, column(2))],
            origin: Vec3x4::gather(simd, [a.origin.as_ref(), b.origin.as_ref(), c.origin.as_ref(), d.origin.as_ref()]),
        }
    }

    #[inline(always)]
    pub fn vector(&self, vector: Vec3x4<S>) -> Vec3x4<S> {
        self.axes[0] * vector.x + self.axes[1] * vector.y + self.axes[2] * vector.z
    }

    #[inline(always)]
    pub fn point(&self, point: Vec3x4<S>) -> Vec3x4<S> {
        self.vector(point) + self.origin
    }

    /// The inverse of [`Placementx4::point`].
    #[inline(always)]
    pub fn undo(&self, point: Vec3x4<S>) -> Vec3x4<S> {
        let from_origin = point - self.origin;
        Vec3x4 { x: self.axes[0].dot(from_origin), y: self.axes[1].dot(from_origin), z: self.axes[2].dot(from_origin) }
    }
}

/// As [`f64::atan2`], within a few units of the last place, but NaN at the origin.
#[inline(always)]
pub(super) fn atan2<S: Simd>(y: f64x4<S>, x: f64x4<S>) -> f64x4<S> {
    // Mirrors bring the angle below π/4, and turning back by that brings it within π/8 of 0.
    let (small, large) = (x.abs().min(y.abs()), x.abs().max(y.abs()));
    let is_turned = small.simd_gt(large * (SQRT_2 - 1.0));
    let angle = small_atan(is_turned.select(small - large, small) / is_turned.select(small + large, large));
    let angle = is_turned.select(angle + FRAC_PI_4, angle);
    let angle = y.abs().simd_gt(x.abs()).select(FRAC_PI_2 - angle, angle);
    x.simd_lt(0.0).select(PI - angle, angle).copysign(y)
}

/// By 20 terms of Gregory's series, which leave 5e-18 at π/8. Four at a time, they need not wait for each other.
#[inline(always)]
fn small_atan<S: Simd>(tangent: f64x4<S>) -> f64x4<S> {
    let square = tangent * tangent;
    let fourth = square * square;
    let mut sum = f64x4::splat(tangent.simd, 0.0);
    for power in [33.0, 25.0, 17.0, 9.0, 1.0] {
        let first_two = 1.0 / power - square * (1.0 / (power + 2.0));
        let last_two = 1.0 / (power + 4.0) - square * (1.0 / (power + 6.0));
        sum = sum * (fourth * fourth) + (first_two + fourth * last_two);
    }
    sum * tangent
}

#[cfg(test)]
mod tests {
    use fearless_simd::{Level, dispatch};

    use super::*;

    #[test]
    fn atan2_is_the_standard_librarys_all_the_way_round() {
        for step in -4000..=4000 {
            let (sine, cosine) = (PI * f64::from(step) / 4000.0).sin_cos();
            let (y, x) = ([sine, 3.0 * sine, 1e-9 * sine, sine], [cosine, 3.0 * cosine, cosine, 1e-9 * cosine]);
            let found: [f64; LANES] =
                dispatch!(Level::new(), simd => atan2(y.simd_into(simd), x.simd_into(simd)).to_array());
            for lane in 0..LANES {
                let expected = y[lane].atan2(x[lane]);
                assert!((found[lane] - expected).abs() <= 3.0 * f64::EPSILON * expected.abs(), "{expected}");
            }
        }
    }
}
