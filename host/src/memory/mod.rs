//! What the `memory` component stands on: its tables, the embedding model, and the files that the model needs.

mod fetch;
pub mod runtime;
mod tables;
mod vectors;

pub use self::vectors::{Model, Patience, Vectors};
