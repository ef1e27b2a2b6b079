//! Putting Pawl into a project, and taking it out again.

mod binary;
mod detect;
mod generated;
mod init;
mod legacy;
mod models;
pub mod opencode;
mod record;
mod uninstall;

use std::io::IsTerminal;

use anyhow::Result;

pub use self::generated::audit;
pub use self::init::{InitOptions, ModelOptions, configure, init, update};
pub use self::uninstall::uninstall;

fn has_terminal() -> bool {
    std::io::stdin().is_terminal() && std::io::stderr().is_terminal()
}

fn confirm(question: &str, default: bool) -> Result<bool> {
    Ok(dialoguer::Confirm::new()
        .with_prompt(crate::text::printable(question))
        .default(default)
        .interact()?)
}
