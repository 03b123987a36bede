//! The native half of the Python package. It only converts: `package/sinew` gives it its Python manners.

mod errors;
mod model;
mod pose;
mod sources;
mod tables;
mod threads;

#[pyo3::pymodule]
mod _native {
    #[pymodule_export]
    use crate::model::{Model, Sequence};
    #[pymodule_export]
    use crate::pose::Pose;
}
