//! The taut string between two points, over one solid. Everything is in the solid's own frame, with its
//! centre at the origin and its axis along Z.

mod batch;
mod disc;
mod ellipsoid;
mod geodesic;
mod opensim;
mod swing;
mod torus;

use nalgebra::Vector2;

use super::{Vec3, nearest_on_segment};
pub(crate) use batch::{BatchKind, SolidBatch};
use geodesic::Skin;

type Vec2 = Vector2<f64>;

/// A solid gives way this much more than it must, so that a tangent from an end inside it has a direction.
const CLEARANCE: f64 = 1.0 - 1e-9;
/// An end nearer to the skin than this part of the solid's size lies on it, as a neighbouring contact does.
const SKIN_DEEP: f64 = 1e-6;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Solid {
    Sphere {
        radius: f64,
    },
    /// Only OpenSim's rule lets a string slip off its ends.
    Cylinder {
        radius: f64,
        length: f64,
    },
    Ellipsoid {
        radii: Vec3,
    },
    /// `radius` is that of the tube's centre line. The string goes through the hole.
    Torus {
        radius: f64,
        tube: f64,
    },
}

/// Which way round a string goes.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Passage {
    Shortest,
    /// On the side that this direction points to; or through a torus, from that face.
    Side(Vec3),
    /// Through a sphere or a cylinder, which holds it like a ring.
    Inside,
}

/// Programs agree on a path's shape, and differ on when it wraps and which way.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum Convention {
    /// The string never crosses the ray from the centre away from its side, and the solid shrinks to
    /// let in an end.
    #[default]
    Continuous,
    OpenSim,
    MuJoCo,
}

/// Where a string lies on a solid.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Touch {
    pub entry: Vec3,
    pub exit: Vec3,
    /// Along the skin.
    pub length: f64,
    /// The solid's size, below 1 where it gave way to an end inside it.
    pub shrink: f64,
    /// Whether the straight line goes through the solid, and not merely by it on the wrong side.
    pub cuts: bool,
    /// For a string that is led through a point, and so is not taut: how far it follows an ellipsoid up to there.
    pub lead: Option<f64>,
}

impl Touch {
    /// Whether [`Solid::contact_forces`] has anything to add.
    pub fn has_contact_forces(&self) -> bool {
        self.shrink < 1.0 || self.lead.is_some()
    }

    /// For a touch on a cylinder between these ends: how many metres longer OpenSim reports the string to be.
    pub fn excess_in_opensim(&self, ends: &[Vec3; 2]) -> f64 {
        opensim::excess_length(ends, self)
    }
}

impl Solid {
    /// `None` where the string runs straight.
    #[inline(always)]
    pub fn touch(&self, ends: &[Vec3; 2], passage: Passage, convention: Convention) -> Option<Touch> {
        let gives_way = self.gives_way(passage, convention);
        let shrink = if gives_way {
            (CLEARANCE * self.relative_distance(&ends[0]).min(self.relative_distance(&ends[1]))).min(1.0)
        } else {
            1.0
        };
        if shrink < SKIN_DEEP {
            return None;
        }
        let touch = match self.shrunk(shrink) {
            Solid::Cylinder { radius, length } => {
                let slips_off = |on: &Touch| convention == Convention::OpenSim && opensim::slips_off(length, ends, on);
                over_cylinder(radius, ends, passage, convention).filter(|on| !slips_off(on))
            }
            Solid::Sphere { radius }
                if gives_way
                    && let Passage::Side(side) = passage
                    && let Some(guide) = swing::guide(radius, ends, &side) =>
            {
                Some(swing::touch(radius, ends, guide))
            }
            Solid::Sphere { radius } => over_sphere(radius, ends, passage, convention),
            Solid::Ellipsoid { radii } => ellipsoid::touch(&radii, ends, passage, convention),
            Solid::Torus { radius, tube } => torus::touch(radius, tube, ends, passage),
        };
        touch.map(|touch| Touch { shrink, ..touch })
    }

    /// Whether it shrinks to let in an end. OpenSim lets go of such a string with a jump, and only its steady solids
    /// are worth matching there.
    #[inline(always)]
    pub fn gives_way(&self, passage: Passage, convention: Convention) -> bool {
        let is_curved = matches!(self, Solid::Ellipsoid { .. } | Solid::Torus { .. });
        is_curved || (convention == Convention::Continuous && !matches!(passage, Passage::Inside))
    }

    /// The multiple of `direction` that takes a point inside it well outside. 0 for a point that is not inside, and
    /// where that way leads nowhere.
    pub fn way_out(&self, point: &Vec3, direction: &Vec3) -> f64 {
        const DOUBLINGS: i32 = 8;
        let distance = self.relative_distance(point);
        if distance > 1.0 - SKIN_DEEP || matches!(self, Solid::Torus { .. }) {
            return 0.0;
        }
        let first = 0.5 * point.norm() / (distance * direction.norm());
        let mut multiples = (0..DOUBLINGS).map(|doublings| first * 2f64.powi(doublings));
        multiples
            .find(|multiple| multiple.is_finite() && self.relative_distance(&(point + direction * *multiple)) > 1.0)
            .unwrap_or(0.0)
    }

    /// About how far below its skin a point is, in metres. It is negative outside, and beyond a cylinder's ends.
    pub fn depth_of(&self, point: &Vec3) -> f64 {
        let size = match *self {
            Solid::Cylinder { length, .. } if point.z.abs() > 0.5 * length => return 0.5 * length - point.z.abs(),
            Solid::Sphere { radius } | Solid::Cylinder { radius, .. } => radius,
            Solid::Ellipsoid { radii } => radii.min(),
            Solid::Torus { tube, .. } => tube,
        };
        (1.0 - self.relative_distance(point)) * size
    }

    /// The size at which its skin would pass through `point`.
    #[inline]
    fn relative_distance(&self, point: &Vec3) -> f64 {
        match *self {
            Solid::Sphere { radius } => point.norm() / radius,
            Solid::Cylinder { radius, .. } => point.xy().norm() / radius,
            Solid::Ellipsoid { radii } => point.component_div(&radii).norm(),
            Solid::Torus { radius, tube } => Vec2::new(point.xy().norm() - radius, point.z).norm() / tube,
        }
    }

    #[inline]
    fn shrunk(&self, size: f64) -> Solid {
        match *self {
            Solid::Sphere { radius } => Solid::Sphere { radius: radius * size },
            Solid::Cylinder { radius, length } => Solid::Cylinder { radius: radius * size, length },
            Solid::Ellipsoid { radii } => Solid::Ellipsoid { radii: radii * size },
            Solid::Torus { radius, tube } => Solid::Torus { radius, tube: tube * size },
        }
    }

    /// The part of −d(length)/d(end) that the string's own pull leaves out, for each end. An end inside the
    /// solid sets its size, and both ends move a guide.
    pub fn contact_forces(
        &self,
        ends: &[Vec3; 2],
        passage: Passage,
        convention: Convention,
        touch: &Touch,
    ) -> [Vec3; 2] {
        if touch.lead.is_none() {
            let pressing = self.force_on_end_inside(ends, touch);
            return [0, 1]
                .map(|end| pressing.filter(|&(inner, _)| inner == end).map_or(Vec3::zeros(), |(_, force)| force));
        }
        let step = 1e-4 * touch.entry.norm();
        let excess = |end: usize, by: Vec3| {
            let mut moved = *ends;
            moved[end] += by;
            let whole = |on: &Touch| (on.entry - moved[0]).norm() + on.length + (moved[1] - on.exit).norm();
            self.touch(&moved, passage, convention).map_or((moved[1] - moved[0]).norm(), |on| whole(&on)) - whole(touch)
        };
        [0, 1].map(|end| {
            Vec3::from_fn(|axis, _| {
                (excess(end, Vec3::ith(axis, -step)) - excess(end, Vec3::ith(axis, step))) / (2.0 * step)
            })
        })
    }

    fn force_on_end_inside(&self, ends: &[Vec3; 2], touch: &Touch) -> Option<(usize, Vec3)> {
        if touch.shrink > 1.0 - SKIN_DEEP {
            return None;
        }
        let inner = usize::from(self.relative_distance(&ends[1]) < self.relative_distance(&ends[0]));
        let (arriving, leaving) =
            ((touch.entry - ends[0]).try_normalize(0.0)?, (ends[1] - touch.exit).try_normalize(0.0)?);
        let normal = Skin::of(&self.shrunk(touch.shrink)).normal(&ends[inner]);
        let growth = match self {
            Solid::Torus { .. } => arriving.angle(&leaving),
            // The length scales with the ends and the solid together, which gives its rate with the solid alone.
            _ => (touch.length + touch.entry.dot(&arriving) - touch.exit.dot(&leaving)) / normal.dot(&ends[inner]),
        };
        Some((inner, normal * -growth))
    }

    /// The points between a touch's entry and its exit, about `turn` radians apart.
    pub fn trace(&self, ends: &[Vec3; 2], passage: Passage, touch: &Touch, turn: f64) -> Vec<Vec3> {
        let solid = self.shrunk(touch.shrink);
        let arc = |from: &Vec3, on: &Touch| match (on.entry - from).try_normalize(0.0) {
            Some(heading) => Skin::of(&solid).trace(on.entry, heading, on.length, turn),
            None => Vec::new(),
        };
        if let (Solid::Sphere { radius }, Passage::Side(side), Some(_)) = (solid, passage, touch.lead)
            && let Some(guide) = swing::guide(radius, ends, &side)
        {
            let [first, second] = swing::halves(radius, ends, guide);
            let first = first.map(|on| [arc(&ends[0], &on), vec![on.exit]].concat());
            let second = second.map(|on| [vec![on.entry], arc(&guide, &on)].concat());
            return first.into_iter().flatten().chain([guide]).chain(second.into_iter().flatten()).collect();
        }
        if let (Solid::Ellipsoid { radii }, Some(lead)) = (solid, touch.lead) {
            let (guide, rest) = ellipsoid::onwards(&radii, ends, touch.entry, lead);
            let rest = rest.map(|on| [vec![on.entry], arc(&guide, &on)].concat());
            return [arc(&ends[0], &Touch { length: lead, ..*touch }), rest.unwrap_or_default()].concat();
        }
        arc(&ends[0], touch)
    }
}

/// Whether a `side` says nothing of the way round a cylinder, but for rounding.
fn is_along_axis(side: &Vec3) -> bool {
    side.xy().norm() < 1e-6 * side.z.abs()
}

/// Unrolled, the whole string is straight, so it climbs the axis at one rate.
#[inline(always)]
fn over_cylinder(radius: f64, ends: &[Vec3; 2], passage: Passage, convention: Convention) -> Option<Touch> {
    let flat = disc::Ends::new(radius, ends[0].xy(), ends[1].xy())?;
    let arc = match (passage, convention) {
        (Passage::Inside, _) => flat.through(),
        (Passage::Shortest, _) => flat.shortest(),
        (Passage::Side(side), Convention::Continuous) => flat.on_side(&side.xy()),
        (Passage::Side(side), Convention::OpenSim) if is_along_axis(&side) => {
            flat.on_opensim_cylinder(&Vec2::zeros(), ends.map(|end| end.z * side.z))
        }
        (Passage::Side(side), Convention::OpenSim) => flat.on_opensim_cylinder(&side.xy(), [0.0; 2]),
        (Passage::Side(side), Convention::MuJoCo) => flat.on_mujoco_side(&side.xy()),
    }?;
    let climb = (ends[1].z - ends[0].z) / (arc.tangents[0] + arc.length + arc.tangents[1]).max(f64::MIN_POSITIVE);
    Some(Touch {
        entry: arc.entry.push(ends[0].z + climb * arc.tangents[0]),
        exit: arc.exit.push(ends[1].z - climb * arc.tangents[1]),
        length: arc.length * (1.0 + climb * climb).sqrt(),
        shrink: 1.0,
        cuts: flat.cuts,
        lead: None,
    })
}

/// The string stays in the plane through the centre and both ends.
#[inline(always)]
fn over_sphere(radius: f64, ends: &[Vec3; 2], passage: Passage, convention: Convention) -> Option<Touch> {
    let nearest = nearest_on_segment(&Vec3::zeros(), ends);
    let cuts = nearest.norm_squared() < radius * radius;
    let side = match passage {
        Passage::Inside if cuts => return None,
        Passage::Shortest if !cuts => return None,
        Passage::Side(side) if !cuts && convention == Convention::MuJoCo && side.dot(&nearest) >= 0.0 => return None,
        Passage::Side(side) => side,
        _ => Vec3::zeros(),
    };
    let unit = |vector: Vec3, least: f64| {
        Some(vector.norm_squared()).filter(|&squared| squared > least).map(|squared| vector * squared.sqrt().recip())
    };
    let x = unit(ends[0], 0.0)?;
    let across = |vector: &Vec3| unit(vector - x * x.dot(vector), 1e-18 * vector.norm_squared());
    // With the centre in line, any plane is as short.
    let y = across(&ends[1]).or_else(|| across(&side)).or_else(|| across(&Vec3::ith(x.iamin(), 1.0)))?;
    let flatten = |vector: &Vec3| Vec2::new(x.dot(vector), y.dot(vector));
    let flat = disc::Ends::new(radius, flatten(&ends[0]), flatten(&ends[1]))?;
    let arc = match (passage, convention) {
        (Passage::Inside, _) => flat.through(),
        (Passage::Shortest, _) => flat.shortest(),
        (Passage::Side(_), Convention::Continuous) => flat.on_side(&flatten(&side)),
        (Passage::Side(_), Convention::OpenSim) => flat.on_opensim_sphere(&flatten(&side)),
        (Passage::Side(_), Convention::MuJoCo) => flat.on_mujoco_side(&flatten(&side)),
    }?;
    let (entry, exit) = (x * arc.entry.x + y * arc.entry.y, x * arc.exit.x + y * arc.exit.y);
    Some(Touch { entry, exit, length: arc.length, shrink: 1.0, cuts, lead: None })
}
