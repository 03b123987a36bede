//! From coordinates to bone frames, muscle paths, lengths and moment arms. Metres and radians.
//!
//! Nothing here knows what sets the coordinates. A [`Skeleton`] and its [`Muscles`] never change, and a
//! [`KinematicState`] holds all that does.

mod batches;
mod belly;
mod bone;
mod contact;
mod coordinate;
mod faults;
mod ids;
mod path;
mod root;
mod routing;
mod skeleton;
mod state;
mod wrench;

pub(crate) use batches::Batches;
pub(crate) use belly::{Belly, BellyShape, point_along};
pub use bone::JointKind;
pub(crate) use bone::{AxisKind, Bone, Joint, JointAxis, Twist};
pub(crate) use contact::PlacedBones;
pub(crate) use coordinate::{Coordinate, Driver, Unit};
pub(crate) use ids::JointId;
pub use ids::{BoneId, CoordinateId, MuscleId};
pub(crate) use path::{Branch, Condition, Crossing, Muscles, Path, PathPoint, Section, Span, Wrap, WrapSurface};
pub(crate) use root::FreeRoot;
pub(crate) use routing::{ARC_STEP, PathGeometry};
pub(crate) use skeleton::Skeleton;
pub(crate) use state::{KinematicState, MomentArms, Posed};
pub(crate) use wrench::Wrench;
