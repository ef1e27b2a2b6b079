//! Putting Pawl into a project, and taking it out again.

mod binary;
mod formatters;
mod generated;
mod init;
mod legacy;

pub mod opencode;
mod prompts;
mod proposals;
mod record;
mod trial;
mod uninstall;

pub use self::generated::{audit, has_none};
pub use self::init::{InitOptions, ModelOptions, configure, init, update};
pub use self::uninstall::uninstall;
