//! `pawl log`.

use anyhow::Result;
use jiff::Timestamp;
use jiff::tz::TimeZone;
use rusqlite::params;
use serde::Serialize;
use serde_json::{Value, json};

use super::context::{await_event, open};
use crate::capabilities::terminal::{say, say_either};
use crate::capabilities::text::line;
use crate::machine::App;

#[derive(clap::Args)]
pub struct Options {
    /// Only this run.
    #[arg(long)]
    run: Option<String>,
    /// Only this task.
    #[arg(long)]
    task: Option<String>,
    /// Only these kinds, such as refused, dispatched, charged or decided.
    #[arg(long, value_delimiter = ',')]
    kind: Vec<String>,
    /// How many of the latest events.
    #[arg(short = 'n', long, default_value_t = 100)]
    limit: u32,
    /// Keep printing new events.
    #[arg(short, long)]
    follow: bool,
}

/// An event about a task has its id as the payload, or under `task`. A dispatch's end has only the
/// ticket.
const QUERY: &str = "
    SELECT id, at, run, kind, payload FROM events AS e
    WHERE id > ?1 AND id <= ?2 AND run = coalesce(?3, run) AND (?4 = '[]' OR kind IN (SELECT value FROM json_each(?4)))
    AND (?5 IS NULL OR payload = json_quote(?5) OR payload ->> 'task' = ?5 OR kind = 'returned' AND payload ->> 'ticket' IN (
        SELECT payload ->> 'ticket' FROM events WHERE run = e.run AND kind = 'dispatched' AND payload ->> 'task' = ?5))
    ORDER BY id DESC LIMIT ?6";

#[derive(Serialize)]
struct Entry {
    id: i64,
    at: i64,
    run: String,
    kind: String,
    payload: Value,
}

pub fn show(options: &Options, json: bool) -> Result<()> {
    let (mut app, mut seen, mut limit) = (open()?, 0, options.limit);
    if let Some(id) = &options.run {
        app.run(id)?;
    }
    loop {
        let last = app.store().last_event(None)?;
        let events = read(&app, options, (seen, last), limit)?;
        for event in events.iter().rev() {
            say_either(json, event, &worded(event));
        }
        if !options.follow {
            if events.is_empty() && !json {
                say("No events match.");
            }
            return Ok(());
        }
        await_event(&mut app, last)?;
        (seen, limit) = (last, u32::MAX);
    }
}

fn read(app: &App, it: &Options, (after, until): (i64, i64), limit: u32) -> Result<Vec<Entry>> {
    let kinds = json!(it.kind).to_string();
    let parameters = params![after, until, it.run, kinds, it.task, limit];
    app.store().rows(QUERY, parameters, |row| {
        Ok(Entry {
            id: row.get("id")?,
            at: row.get("at")?,
            run: row.get("run")?,
            kind: row.get("kind")?,
            payload: serde_json::from_str(&row.get::<_, String>("payload")?).unwrap_or_default(),
        })
    })
}

/// The fields that say most, in the order in which they are read.
fn gist(value: &Value) -> Vec<String> {
    const TELLING: &str = "task id agent role choice about via phase fault model rule name status passed usd request text \
        tasks verdict failure evidence checks spend summary why routing reason mishap report";
    match value {
        Value::Object(fields) => TELLING
            .split_whitespace()
            .filter_map(|key| Some((key, fields.get(key)?)))
            .flat_map(|(key, field)| match field {
                Value::Bool(_) | Value::Number(_) => vec![format!("{key}={field}")],
                _ => gist(field),
            })
            .collect(),
        Value::Array(items) => items.iter().flat_map(gist).collect(),
        Value::String(text) => vec![text.clone()],
        _ => Vec::new(),
    }
}

fn worded(event: &Entry) -> String {
    let at = Timestamp::from_millisecond(event.at).unwrap_or_default();
    let at = at.to_zoned_datetime(TimeZone::system()).strftime("%F %T");
    let gist = line(&gist(&event.payload).join(" "), 200);
    let words = format!("{at} {} {:<13} {gist}", event.run, event.kind);
    words.trim_end().into()
}
