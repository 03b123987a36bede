//! The parts of the studio. None knows the whole: each borrows only what it needs.

mod editing;
mod editor;
mod effort;
mod history;
mod key_poses;
mod live;
mod performer;
mod playhead;
mod posing;
mod recording;
mod renames;
mod rewrite;
mod showing;
mod simulated;
mod spin;
mod take;
mod user_input;

pub use editing::Editing;
pub use editor::Editor;
pub use effort::Effort;
pub use history::{History, Moment};
pub use key_poses::KeyPoses;
pub use live::{Drivers, Live};
pub use playhead::{Playhead, SPEEDS};
pub use posing::bone_near;
pub use recording::{Performance, Recording, take_path};
pub use renames::Renames;
pub(in crate::viewer) use showing::Showing;
pub use simulated::Simulated;
pub use spin::Spin;
pub use take::{TICK, Take};
pub use user_input::UserInput;
