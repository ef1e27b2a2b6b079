//! What the person decides.

pub mod decisions;
pub mod revert;
mod waivers;
