//! What the `memory` component stands on: the embedding model, and the files that it needs.

mod fetch;
mod pinned;
pub mod runtime;
mod subjects;
mod vectors;

pub use self::vectors::{Likeness, Model, Patience, Vectors};
