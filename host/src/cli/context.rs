//! What the commands share: opening the project, and calling the driver as the person.

use anyhow::{Result, ensure};
use driver::{Call, Command, Reply};
use workflow::calls::Caller;
use workflow::ids::RunId;

use crate::capabilities::channel::CommandLine;
use crate::capabilities::effects::process::AGENT_VARIABLE;
use crate::capabilities::memory::Patience;
use crate::capabilities::project::Project;
use crate::capabilities::terminal::has_reader;
use crate::machine::App;

pub fn require_person() -> Result<()> {
    let refusal = "This command is the person's own, and is refused from an agent's shell or a check. They can run it in a terminal of their own.";
    ensure!(std::env::var_os(AGENT_VARIABLE).is_none(), refusal);
    Ok(())
}

pub fn open_to_write() -> Result<App> {
    require_person()?;
    App::open(Project::here()?, Patience::Endless)
}

pub fn open() -> Result<App> {
    App::look(Project::here()?)
}

/// Waits for an event after `seen`. It fails once nobody reads the output.
pub fn await_event(app: &mut App, seen: i64) -> Result<()> {
    while app.store().last_event(None)? == seen {
        ensure!(has_reader(), "The output was closed.");
        std::thread::sleep(std::time::Duration::from_millis(200));
        app.notice_database()?;
    }
    Ok(())
}

pub fn handle(app: &App, call: Call) -> Result<Reply> {
    app.handle(&Caller::Person, call, &CommandLine::default())
}

/// The driver's reply, where a refusal is an error.
pub fn command(app: &App, run: &RunId, command: Command) -> Result<String> {
    let reply = handle(app, Call::Command(run.clone(), command))?;
    ensure!(!reply.refused, reply.text);
    Ok(reply.text)
}
