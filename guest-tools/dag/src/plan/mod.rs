//! Making and changing the plan.

pub mod approval;
pub mod claims;
pub mod edit;
pub mod graph;
pub mod saved;
mod team;
mod unapproved;

pub use self::approval::World;
