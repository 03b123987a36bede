//! Typed indices into a model's lists.

macro_rules! public_id {
    ($name:ident, $what:literal, $list:literal) => {
        #[doc = concat!("A ", $what, " of the model that handed it out. Another model may panic on it.")]
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        pub struct $name(pub(crate) usize);

        impl $name {
            #[doc = concat!("Its place in [`crate::Model::", $list, "`], from 0, for arrays of your own.")]
            pub fn index(self) -> usize {
                self.0
            }
        }
    };
}

public_id!(BoneId, "bone", "bones");
public_id!(CoordinateId, "joint coordinate", "coordinates");
public_id!(MuscleId, "muscle", "muscles");

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct JointId(pub usize);
