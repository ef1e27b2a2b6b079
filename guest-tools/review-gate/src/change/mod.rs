//! Following a task's change in the tree: where it is measured from, and who made each edit.

pub mod authorship;
pub mod base;
pub mod case;
pub mod look;
pub mod losses;
pub mod restore;
pub mod undone;
pub mod watch;
