//! Putting Pawl into a project, and taking it out again.

mod detect;
mod generated;
mod init;
mod legacy;
mod models;
mod record;
mod uninstall;

use std::io::IsTerminal;

use anyhow::Result;

pub use self::init::{InitOptions, init};
pub use self::uninstall::uninstall;

fn has_terminal() -> bool {
    std::io::stdin().is_terminal() && std::io::stderr().is_terminal()
}

fn confirm(question: &str, default: bool) -> Result<bool> {
    Ok(dialoguer::Confirm::new().with_prompt(crate::text::printable(question)).default(default).interact()?)
}
