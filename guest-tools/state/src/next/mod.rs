//! What is to be done next in a run.

mod instruction;
mod work;

pub use self::work::next;
