//! Putting Pawl into a project, and taking it out again.

mod binary;
mod generated;
mod init;
mod legacy;

pub mod opencode;
mod prompts;
mod record;
mod uninstall;

pub use self::generated::audit;
pub use self::init::{InitOptions, ModelOptions, configure, init, update};
pub use self::uninstall::uninstall;
