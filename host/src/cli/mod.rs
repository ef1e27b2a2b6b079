//! The command line. Exit status 0 is success, 1 a refusal or failure, 2 wrong usage.

mod check;
mod commit;
mod context;
mod decide;
mod doctor;
mod evidence;
mod explain;
mod log;
mod look;
mod memory;
mod prune;
mod sharing;
mod status;
mod validate;
mod verify;

use std::ffi::OsString;
use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::{Context, Result, bail};
use clap::{CommandFactory, Parser, Subcommand};
use serde_json::{Value, json};
use workflow::calls::Decision;
use workflow::model::Choice;

use self::context::{handle, open, open_to_write, require_person};
use crate::capabilities::terminal::{say, say_json};
use crate::capabilities::text;
use crate::machine::App;
use crate::{claude, mcp, serve, setup};

const FIRST_STEPS: &str = "\
To begin, run `pawl init` in your project. Then ask for a change in `pawl claude`, or of OpenCode's pawl agent.
A run is the work on one request, and a check is a command in pawl.json that must pass.";

/// Holds coding agents to a workflow, so that done means checked and reviewed.
#[derive(Parser)]
#[command(version, after_help = FIRST_STEPS)]
struct Cli {
    /// Print JSON.
    #[arg(long, global = true)]
    json: bool,
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    /// Set this project up: find its checks, and write pawl.json. Safe to repeat.
    Init(setup::InitOptions),
    /// Start Claude Code under Pawl.
    #[command(disable_help_flag = true)]
    Claude {
        /// Passed on to `claude`.
        #[arg(
            value_name = "ARGS",
            trailing_var_arg = true,
            allow_hyphen_values = true
        )]
        arguments: Vec<OsString>,
    },
    /// Show the latest runs, and what waits for you.
    Status(status::Options),
    /// Serve a live, read-only page of the runs on 127.0.0.1.
    Dashboard {
        /// By default, any free port.
        #[arg(long, default_value_t = 0, hide_default_value = true)]
        port: u16,
    },
    /// Show what a task changed, with secrets masked.
    Diff(evidence::TaskOptions),
    /// Exit with 0 only if your changes were reviewed and passed the checks.
    Verify(verify::Options),
    /// Run every check on your files, and record the result.
    Check(check::Options),
    /// Commit the reviewed work and nothing else, with its receipt.
    Commit(commit::Options),
    /// Print a run or a branch as markdown for a pull request.
    Report(look::ReportOptions),
    /// Say yes to what waits for you.
    Approve(decide::Approve),
    /// Say no to what waits for you.
    Reject(decide::Which),
    /// Go on despite a failure, or keep edits that had no review.
    Waive(decide::Waive),
    /// End a run, and leave its edits where they are.
    Abort(decide::Which),
    /// Take a task's change out of your files.
    Revert(evidence::RevertOptions),
    /// Get back uncommitted work of yours that a task destroyed.
    Restore(evidence::RestoreOptions),
    /// Show what Pawl has caught, and cost and pass rate by model and role.
    Insights,
    /// Show the recorded events.
    Log(log::Options),
    /// List, search, export and import what Pawl remembers.
    Memory {
        #[command(subcommand)]
        command: Option<memory::Command>,
    },
    /// Say whether an agent may run a command, and exit with 1 if not.
    Explain(explain::Options),
    /// Test the set-up, run the checks, and say how to fix what fails.
    Doctor,
    /// Find mistakes in pawl.json, roles, components and saved plans.
    Validate {
        /// Only this saved plan.
        #[arg(value_name = "FILE")]
        plan: Option<String>,
    },
    /// Choose OpenCode's models again.
    Config(setup::ModelOptions),
    /// Refresh Pawl's files after an upgrade, and keep those that you edited.
    Update,
    /// Delete old runs that have ended, and spare worktrees. Memories stay.
    Prune(prune::Options),
    /// Remove Pawl's files from this project.
    Uninstall {
        /// Ask nothing, and delete the history and the memories too.
        #[arg(long, short)]
        yes: bool,
    },
    /// Print a shell's completions.
    Completions {
        /// The shell.
        shell: clap_complete::Shell,
    },
    /// Call one tool outside any run, and print its JSON.
    Call {
        /// triage, memory or compress.
        #[arg(hide_possible_values = true, value_parser = ["triage", "memory", "compress", "pawl_triage", "pawl_memory", "pawl_compress"])]
        tool: String,
        /// The tool's input, as JSON.
        arguments: String,
    },
    /// Serve Pawl's tools to an MCP client, on standard input and output.
    Mcp {
        /// A folder of the project.
        #[arg(long, default_value = ".")]
        directory: PathBuf,
        /// The assistant whose hooks call this server too.
        #[arg(long, hide = true, value_parser = ["claude"])]
        hooks: Option<String>,
        #[arg(long, hide = true)]
        lease: Option<String>,
    },
    /// Only says where `/pawl review` is typed.
    #[command(hide = true)]
    Review { arguments: Vec<String> },
    /// Answer the OpenCode plugin on standard input and output.
    #[command(hide = true)]
    Serve(serve::Options),
}

pub fn run() -> ExitCode {
    let Cli { json, command } = Cli::parse();
    let json = json || matches!(command, Command::Call { .. });
    let outcome = execute(command, json).unwrap_or_else(|error| {
        if json {
            say_json(&json!({ "error": format!("{error:#}") }));
        }
        eprintln!("{}", text::printable(&format!("pawl: {error:#}")));
        false
    });
    ExitCode::from(u8::from(!outcome))
}

/// Whether the command's answer is yes.
fn execute(command: Command, json: bool) -> Result<bool> {
    let is_the_persons = matches!(
        command,
        Command::Init(_)
            | Command::Claude { .. }
            | Command::Config(_)
            | Command::Update
            | Command::Prune(_)
            | Command::Uninstall { .. }
            | Command::Approve(_)
            | Command::Reject(_)
            | Command::Waive(_)
            | Command::Abort(_)
            | Command::Revert(_)
            | Command::Restore(_)
    );
    if is_the_persons {
        require_person()?;
    }
    match command {
        Command::Init(options) => setup::init(&options)?,
        Command::Config(options) => setup::configure(options)?,
        Command::Update => setup::update()?,
        Command::Doctor => return doctor::doctor(json),
        Command::Completions { shell } => {
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut Cli::command(), "pawl", &mut script);
            say(&String::from_utf8(script)?);
        }
        Command::Report(options) => look::report(options, json)?,
        Command::Dashboard { port } => look::dashboard(port, json)?,
        Command::Log(options) => log::show(&options, json)?,
        Command::Insights => look::insights(json)?,
        Command::Prune(options) => prune::prune(&options, json)?,
        Command::Uninstall { yes } => setup::uninstall(yes)?,
        Command::Status(options) => status::show(&options, json)?,
        Command::Approve(options) => decide::approve(options, json)?,
        Command::Reject(which) => decide::decide(which, Decision::new(Choice::Reject), json)?,
        Command::Waive(options) => decide::waive(options, json)?,
        Command::Abort(which) => decide::decide(which, Decision::new(Choice::Abort), json)?,
        Command::Diff(options) => evidence::diff(&options, json)?,
        Command::Revert(options) => evidence::revert(&options, json)?,
        Command::Restore(options) => evidence::restore(options, json)?,
        Command::Check(options) => return check::check(&options, json),
        Command::Commit(options) => commit::commit(&options, json)?,
        Command::Verify(options) => return verify::verify(&options, json),
        Command::Explain(options) => return explain::explain(&options, json),
        Command::Memory { command } => memory::run(command, json)?,
        Command::Validate { plan } => validate::validate(plan.as_deref(), json)?,
        Command::Call { tool, arguments } => return call(&tool, &arguments),
        Command::Claude { arguments } => claude::launch(arguments)?,
        Command::Mcp {
            directory,
            hooks,
            lease,
        } => {
            let dialect = hooks
                .map(|_| claude::ClaudeCode::new(&directory))
                .transpose()?;
            mcp::serve(directory, lease, dialect.map(|it| Box::new(it) as _))?;
        }
        Command::Review { .. } => bail!(
            "A review needs a model. Start OpenCode or `pawl claude`, and type `/pawl review` there."
        ),
        Command::Serve(options) => serve::serve(options)?,
    }
    Ok(true)
}

fn call(tool: &str, arguments: &str) -> Result<bool> {
    let arguments: Value =
        serde_json::from_str(arguments).context("The tool's input is not JSON")?;
    let reads = matches!(arguments["action"].as_str(), Some("query" | "list"));
    let writes = tool.ends_with("memory") && !reads;
    let app = if writes { open_to_write()? } else { open()? };
    let name = format!("pawl_{}", tool.trim_start_matches("pawl_"));
    let reply = handle(&app, App::tool_call(&name, arguments, None))?;
    say_json(&serde_json::from_str::<Value>(&reply.text)?);
    Ok(!reply.refused)
}

#[cfg(test)]
mod reference;
