//! The choice between the skin, the muscles and the bones.

use super::SceneOptions;
use crate::model::Model;

/// What of a figure is shown or exported.
#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
#[non_exhaustive]
pub enum Show {
    /// Its own skin, or one that is grown over it
    Skin,
    /// Its bones and its muscles
    Muscles,
    /// Its bones alone
    Bones,
    /// Its bones and its muscles, through its skin
    #[value(alias = "x-ray")]
    Xray,
}

impl Show {
    /// The skin if the model has one, and otherwise the muscles.
    pub fn usual(model: &Model) -> Show {
        if model.has_skin() { Show::Skin } else { Show::Muscles }
    }

    pub(crate) fn has_skin(self) -> bool {
        matches!(self, Show::Skin | Show::Xray)
    }

    /// Whether a glTF export of this is a character's own file again, rather than a file on Sinew's joints.
    pub(crate) fn exports_own_file(self, model: &Model) -> bool {
        let mesh = model.appearance.skin.as_ref().and_then(|skin| skin.mesh.as_ref());
        self == Show::Skin && mesh.is_some_and(|mesh| mesh.original.is_some())
    }

    /// Less what this hides, which then need not be built.
    pub fn limit(self, options: SceneOptions) -> SceneOptions {
        match self {
            Show::Skin | Show::Bones => SceneOptions { muscles: false, tendons: false, ..options },
            Show::Muscles | Show::Xray => options,
        }
    }
}
