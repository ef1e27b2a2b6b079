//! `pawl log`.

use anyhow::Result;
use jiff::Timestamp;
use jiff::tz::TimeZone;
use rusqlite::params;
use serde_json::{Value, json};

use super::decide::named_run;
use super::{await_event, open, say, say_json};
use crate::app::App;
use crate::text::line;

#[derive(clap::Args)]
pub struct Options {
    #[arg(long)]
    run: Option<String>,
    #[arg(long)]
    task: Option<String>,
    /// Only these kinds, such as refused, dispatched, charged or decided.
    #[arg(long, value_delimiter = ',')]
    kind: Vec<String>,
    /// How many of the latest events.
    #[arg(short = 'n', long, default_value_t = 100)]
    limit: u32,
    /// Go on printing events as they come.
    #[arg(short, long)]
    follow: bool,
}

/// An event about a task has its id as the payload, or under `task`. A dispatch's end has only the ticket.
const QUERY: &str = "
    SELECT id, at, run, kind, payload FROM events AS e
    WHERE id > ?1 AND id <= ?2 AND run = coalesce(?3, run) AND (?4 = '[]' OR kind IN (SELECT value FROM json_each(?4)))
    AND (?5 IS NULL OR payload = json_quote(?5) OR payload ->> 'task' = ?5 OR kind = 'returned' AND payload ->> 'ticket' IN (
        SELECT payload ->> 'ticket' FROM events WHERE run = e.run AND kind = 'dispatched' AND payload ->> 'task' = ?5))
    ORDER BY id DESC LIMIT ?6";

pub fn show(options: &Options, json: bool) -> Result<()> {
    let (mut app, mut seen, mut limit) = (open()?, 0, options.limit);
    options
        .run
        .as_ref()
        .map(|id| named_run(&app, id))
        .transpose()?;
    loop {
        let last = app.store().last_event(None)?;
        let events = read(&app, options, (seen, last), limit)?;
        events.iter().rev().for_each(|event| {
            if json {
                say_json(event)
            } else {
                say(&worded(event))
            }
        });
        if !options.follow {
            if events.is_empty() && !json {
                say("No events match.");
            }
            return Ok(());
        }
        (app, seen, limit) = (await_event(app, last)?, last, u32::MAX);
    }
}

fn read(
    app: &App,
    Options {
        run, task, kind, ..
    }: &Options,
    (after, until): (i64, i64),
    limit: u32,
) -> Result<Vec<Value>> {
    app.store().rows(QUERY, params![after, until, run, json!(kind).to_string(), task, limit], |row| {
        let (id, at, run, kind, payload): (i64, i64, String, String, String) = row.try_into()?;
        Ok(json!({ "id": id, "at": at, "run": run, "kind": kind, "payload": serde_json::from_str::<Value>(&payload).unwrap_or_default() }))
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

fn worded(event: &Value) -> String {
    let at = Timestamp::from_millisecond(event["at"].as_i64().unwrap_or_default())
        .unwrap_or_default()
        .to_zoned(TimeZone::system());
    let [run, kind] = ["run", "kind"].map(|key| event[key].as_str().unwrap_or_default());
    format!(
        "{} {run} {kind:<13} {}",
        at.strftime("%F %T"),
        line(&gist(&event["payload"]).join(" "), 200)
    )
    .trim_end()
    .into()
}
