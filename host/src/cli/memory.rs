//! `pawl memory`.

use std::path::PathBuf;

use anyhow::Result;
use serde_json::{Value, json};

use super::context::{open, open_to_write};
use super::sharing::{call, export, import};
use crate::capabilities::terminal::{say, say_done, say_json};
use crate::capabilities::text::line;

#[derive(clap::Subcommand)]
pub enum Command {
    /// Show every memory, newest first.
    List,
    /// Find the memories that bear on a request.
    Search {
        /// The request.
        #[arg(required = true)]
        words: Vec<String>,
        /// How to search.
        #[arg(long, default_value = "hybrid", value_parser = ["hybrid", "keyword", "vector"])]
        by: String,
    },
    /// Write each memory, except runs' summaries, to a markdown file.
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
        Command::List => show(&call(&open()?, json!({ "action": "list" }))?, json),
        Command::Search { words, by } => {
            let query = json!({ "action": "query", "query": words.join(" "), "method": by });
            show(&call(&open()?, query)?, json);
        }
        Command::Export { folder } => say_done(&export(&open_to_write()?, &folder)?, json),
        Command::Import { paths } => say_done(&import(&open_to_write()?, &paths)?, json),
    }
    Ok(())
}

fn show(reply: &Value, json: bool) {
    if json {
        return say_json(reply);
    }
    let results = reply["results"].as_array().map_or(&[][..], Vec::as_slice);
    for result in results {
        let field = |key: &str, width| line(result[key].as_str().unwrap_or_default(), width);
        let (id, category) = (field("id", 12), field("category", 12));
        say(&format!("{id:<6} {category:<12} {}", field("title", 80)));
        say(&format!("       {}", field("content", 110)));
    }
    if results.is_empty() {
        say("No memories found.");
    }
    reply["warning"].as_str().into_iter().for_each(say);
}
