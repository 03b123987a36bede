//! Builds a rig in code.
//!
//! Each type here is one table of a skeleton file, and each method one of its keys, with the same units and defaults.
//! Every position and axis is in the world, at rest.
//!
//! ```
//! use sinew::builder::{Bone, Joint, Muscle, Point, Rig};
//!
//! let mut rig = Rig::new();
//! rig.add_bone(Bone::new("upper_arm", [0.0, 0.0, 0.0]).start([0.0, 0.3, 0.0]));
//! let elbow = Joint::hinge([-1.0, 0.0, 0.0]).name("elbow").range(0.0, 145.0);
//! rig.add_bone(Bone::new("forearm", [0.0, -0.26, 0.0]).parent("upper_arm").joint(elbow));
//! let origin = Point::along("upper_arm", 0.1).offset([0.0, 0.0, 0.03]);
//! let tendon = Point::along("forearm", 0.2).offset([0.0, 0.0, 0.01]);
//! rig.add_muscle(Muscle::new("biceps", origin, tendon).max_contraction(0.2));
//!
//! let model = rig.build()?;
//! let mut state = model.state();
//! model.contract(&mut state, "biceps", 0.5)?;
//! assert_eq!(model.pose(&mut state).coordinate(model.coordinate("elbow")?).round(), 57.0);
//! # Ok::<(), sinew::Error>(())
//! ```

/// For a type that wraps a spec: a method for each of these optional keys, which sets it.
macro_rules! setters {
    ($($(#[$doc:meta])* $key:ident: $kind:ty;)*) => {$(
        $(#[$doc])*
        pub fn $key(mut self, $key: $kind) -> Self {
            self.0.$key = Some($crate::spec::placeless($key.into()));
            self
        }
    )*};
}

mod bones;
mod muscles;
mod objects;

use crate::diagnostic::{Error, Source};
use crate::files::Files;
use crate::model::Model;
use crate::spec::secondary::Ground;
pub use crate::spec::secondary::RopeStyle;
pub use crate::spec::skeleton::BoneShape;
use crate::spec::skeleton::Skeleton;
use crate::spec::{FORMAT, placeless, writer};
pub use bones::{Bone, Joint};
pub use muscles::{Group, Muscle, Point, Wrap};
pub use objects::{Prop, Rope, RopeEnd, SoftBody};

/// A skeleton that is being put together. Its elements may be added in any order.
#[derive(Clone, Debug, Default)]
pub struct Rig(Skeleton);

impl Rig {
    /// With nothing in it.
    pub fn new() -> Rig {
        Rig::default()
    }

    /// Adds a `[[bone]]`.
    pub fn add_bone(&mut self, bone: Bone) {
        self.0.bones.push(bone.0);
    }

    /// Adds a `[[muscle]]`.
    pub fn add_muscle(&mut self, muscle: Muscle) {
        self.0.muscles.push(muscle.0);
    }

    /// Adds a `[[group]]`.
    pub fn add_group(&mut self, group: Group) {
        self.0.groups.push(group.0);
    }

    /// Adds a `[[wrap]]`.
    pub fn add_wrap(&mut self, wrap: Wrap) {
        self.0.wraps.push(wrap.0);
    }

    /// Adds a `[[rope]]`.
    pub fn add_rope(&mut self, rope: Rope) {
        self.0.ropes.push(rope.0);
    }

    /// Adds a `[[prop]]`.
    pub fn add_prop(&mut self, prop: Prop) {
        self.0.props.push(prop.0);
    }

    /// Adds a `[[soft_body]]`.
    pub fn add_soft_body(&mut self, body: SoftBody) {
        self.0.soft_bodies.push(body.0);
    }

    /// Sets `gravity` in `[physics]`, in metres a second squared. It acts on loads, ropes, props and soft bodies.
    pub fn set_gravity(&mut self, gravity: [f64; 3]) {
        self.0.physics.get_or_insert_default().gravity = Some(placeless(gravity));
    }

    /// Sets `ground` in `[physics]`: its height, or `None` for no ground.
    pub fn set_ground(&mut self, height: Option<f64>) {
        self.0.physics.get_or_insert_default().ground = Some(Ground(height));
    }

    /// The text of a skeleton file, which can be saved and edited.
    pub fn to_toml(&self) -> String {
        writer::to_toml(&Skeleton { format: Some(FORMAT as f64), ..self.0.clone() }, "")
    }

    /// Checks and compiles it, as a file would be. Errors and warnings quote the lines of [`Rig::to_toml`]. Any meshes
    /// are read from the current folder.
    pub fn build(&self) -> Result<Model, Error> {
        self.build_from(&mut Files::on_disk())
    }

    /// As [`Rig::build`], with the meshes from `files`, which may be in memory.
    pub fn build_from(&self, files: &mut Files) -> Result<Model, Error> {
        Model::from_source(Source::new("the rig", &self.to_toml()), files)
    }
}
