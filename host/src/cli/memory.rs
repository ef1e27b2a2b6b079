//! `pawl memory`.

use std::path::PathBuf;

use anyhow::{Result, bail};
use serde_json::{Value, json};

use super::sharing::{export, import};
use super::{open, open_to_write, play, say, say_done, say_json};
use crate::app::App;
use crate::text::line;
use crate::wasm::Guest;
use crate::wasm::calls::{Input, ToolCall};

#[derive(clap::Subcommand)]
pub enum Command {
    /// Show every memory, newest first.
    List,
    /// Find the memories that bear on a request.
    Search {
        #[arg(required = true)]
        words: Vec<String>,
        #[arg(long, default_value = "hybrid", value_parser = ["hybrid", "keyword", "vector"])]
        by: String,
    },
    /// Write each memory but the summaries of runs to a markdown file.
    Export {
        /// A folder, made if need be.
        folder: PathBuf,
    },
    /// Read markdown files that are new or edited.
    Import {
        /// Files, or folders of them.
        #[arg(required = true)]
        paths: Vec<PathBuf>,
    },
}

pub fn run(command: Option<Command>, json: bool) -> Result<()> {
    match command.unwrap_or(Command::List) {
        Command::List => show(&call(&open()?, &json!({ "action": "list" }))?, json),
        Command::Search { words, by } => show(
            &call(
                &open()?,
                &json!({ "action": "query", "query": words.join(" "), "method": by }),
            )?,
            json,
        ),
        Command::Export { folder } => say_done(&export(&open_to_write()?, &folder)?, json),
        Command::Import { paths } => say_done(&import(&open_to_write()?, &paths)?, json),
    }
    Ok(())
}

pub fn send(app: &App, guest: Guest, input: Input) -> Result<Value> {
    let reply: Value = serde_json::from_str(&play(app, guest, input, None)?.text)?;
    reply["error"]
        .as_str()
        .map(String::from)
        .map_or(Ok(reply), |error| bail!(error))
}

pub fn call(app: &App, arguments: &Value) -> Result<Value> {
    send(
        app,
        Guest::Memory,
        Input::Tool(ToolCall {
            name: "pawl_memory".into(),
            arguments: arguments.to_string(),
        }),
    )
}

fn show(reply: &Value, json: bool) {
    if json {
        return say_json(reply);
    }
    let results = reply["results"].as_array().map_or(&[][..], Vec::as_slice);
    for result in results {
        let field = |key: &str, width| line(result[key].as_str().unwrap_or_default(), width);
        say(&format!(
            "{:<6} {:<12} {}\n       {}",
            field("id", 12),
            field("category", 12),
            field("title", 80),
            field("content", 110)
        ));
    }
    results
        .is_empty()
        .then_some("No memories found.")
        .into_iter()
        .chain(reply["warning"].as_str())
        .for_each(say);
}
