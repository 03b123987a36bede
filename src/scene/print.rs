//! The picture on a prop or a soft body.

use crate::model::Model;
use crate::secondary::ObjectId;

/// What to show on a shape whose finish is [`Finish::Printed`](crate::Finish::Printed).
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum Print<'a> {
    /// The writing on a prop.
    #[non_exhaustive]
    Text {
        /// The larger line, and the smaller one below it.
        lines: &'a [String],
        /// The letters' colour, in sRGB from 0 to 1.
        ink: [f32; 3],
        /// The colour behind them.
        paper: [f32; 3],
    },
    /// A soft body's texture, as the bytes of a PNG file.
    Png(&'a [u8]),
}

impl Print<'_> {
    /// The picture on an object, if it has one.
    pub fn on(model: &Model, object: ObjectId) -> Option<Print<'_>> {
        match object {
            ObjectId::Rope(_) => None,
            ObjectId::Prop(index) => {
                let look = &model.appearance.props[index];
                Some(Print::Text { lines: look.text.as_ref()?, ink: look.ink.0, paper: look.color.0 })
            }
            ObjectId::SoftBody(index) => model.appearance.soft_bodies[index].texture.as_deref().map(Print::Png),
        }
    }
}
