//! `pawl dashboard`: a read-only page on loopback.

use std::collections::HashMap;

use anyhow::{Context, Result, anyhow, bail};
use serde_json::{Value, json};
use tiny_http::{Header, Method, Request, Response, Server};

use super::{insights, items, text};
use crate::app::App;

const RUNS_LISTED: u32 = 200;
const LONGEST_DIFF: usize = 500_000;
const JSON: &str = "application/json";
const SCRIPT: &str = "text/javascript";
const GUARDS: [(&str, &str); 4] = [
    (
        "Content-Security-Policy",
        "default-src 'none'; script-src 'self'; style-src 'self'; connect-src 'self'; img-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'",
    ),
    ("X-Content-Type-Options", "nosniff"),
    ("Cross-Origin-Resource-Policy", "same-origin"),
    ("Cache-Control", "no-store"),
];

macro_rules! assets {
    ($($name:literal: $kind:expr),+) => { &[$(($name, $kind, include_str!(concat!("../../assets/dashboard/", $name)))),+] };
}

const ASSETS: &[(&str, &str, &str)] = assets!(
    "index.html": "text/html", "style.css": "text/css", "icon.svg": "image/svg+xml",
    "app.js": SCRIPT, "dom.js": SCRIPT, "graph.js": SCRIPT, "run.js": SCRIPT, "task.js": SCRIPT
);

struct Dashboard {
    app: App,
    /// Each run's history, with the number of its last event.
    histories: HashMap<String, (i64, Value)>,
}

pub fn serve(app: App, port: u16, announce: impl Fn(&str)) -> Result<()> {
    let server = Server::http(("127.0.0.1", port))
        .map_err(|error| anyhow!("Can't listen on port {port}: {error}. Give another --port."))?;
    let port = server
        .server_addr()
        .to_ip()
        .context("The dashboard has no port.")?
        .port();
    announce(&format!("http://127.0.0.1:{port}/"));
    let mut dashboard = Dashboard {
        app,
        histories: HashMap::new(),
    };
    for request in server.incoming_requests() {
        let (status, kind, body) = dashboard.answer(&request, port);
        let kind = format!("{kind}; charset=utf-8");
        let headers = GUARDS
            .into_iter()
            .chain([("Content-Type", kind.as_str())])
            .flat_map(|(name, value)| Header::from_bytes(name, value));
        let response = headers.fold(
            Response::from_data(body).with_status_code(status),
            Response::with_header,
        );
        // A browser that reads slowly must not hold up the next one.
        std::thread::spawn(move || request.respond(response).ok());
    }
    Ok(())
}

impl Dashboard {
    fn answer(&mut self, request: &Request, port: u16) -> (u16, &'static str, String) {
        let refusal = |status, why: &str| (status, JSON, json!({ "error": why }).to_string());
        // Another site can point a name of its own at loopback, but can't send this header.
        let host = request
            .headers()
            .iter()
            .find(|header| header.field.equiv("Host"))
            .map(|header| header.value.as_str());
        if !["127.0.0.1", "localhost"]
            .iter()
            .any(|name| host == Some(&format!("{name}:{port}")))
        {
            return refusal(
                403,
                "The dashboard answers only to 127.0.0.1 and localhost.",
            );
        }
        if !matches!(request.method(), Method::Get | Method::Head) {
            return refusal(405, "The dashboard is read-only.");
        }
        let path = request
            .url()
            .split('?')
            .next()
            .unwrap_or_default()
            .trim_start_matches('/');
        match ASSETS
            .iter()
            .find(|(name, ..)| *name == if path.is_empty() { "index.html" } else { path })
        {
            Some((_, kind, body)) => (200, kind, (*body).into()),
            None => self.data(path).map_or_else(
                |error| refusal(404, &format!("{error:#}")),
                |value| (200, JSON, value.to_string()),
            ),
        }
    }

    fn history(&mut self, run: &str) -> Result<&Value> {
        let last = self.app.store().last_event(Some(run))?;
        if self
            .histories
            .get(run)
            .is_none_or(|(known, _)| *known != last)
        {
            self.histories
                .insert(run.into(), (last, self.app.history(run)?));
        }
        Ok(&self.histories[run].1)
    }

    fn data(&mut self, path: &str) -> Result<Value> {
        self.app.notice_database()?;
        match path.split('/').collect::<Vec<_>>()[..] {
            ["api", "version"] => Ok(json!(format!(
                "{} {}",
                self.app.store().last_event(None)?,
                self.app.store().runs(RUNS_LISTED)?.len()
            ))),
            ["api", "runs"] => {
                let ids = self.app.store().runs(RUNS_LISTED)?;
                self.histories.retain(|id, _| ids.contains(id));
                ids.iter().try_for_each(|id| self.history(id).map(drop))?;
                let runs = || ids.iter().map(|id| &self.histories[id].1);
                let brief = |run: &Value| json!({ "id": run["id"], "goal": run["goal"], "phase": run["phase"], "started_at": run["started_at"], "waits": !items(run, "waiting").is_empty() });
                let name = self
                    .app
                    .project()
                    .root
                    .file_name()
                    .unwrap_or_default()
                    .to_string_lossy();
                Ok(
                    json!({ "project": name, "runs": runs().map(brief).collect::<Vec<_>>(), "insights": insights::of(runs()) }),
                )
            }
            ["api", "runs", run] => self.history(run).cloned(),
            ["api", "runs", run, "diff", position] => {
                let attempt = items(self.history(run)?, "attempts")
                    .get(position.parse::<usize>()?)
                    .context("There is no such attempt.")?
                    .clone();
                let paths: Vec<String> = items(&attempt, "files")
                    .iter()
                    .map(|file| text(file, "path").into())
                    .collect();
                let patch = self.app.project().git.patch(
                    text(&attempt, "base"),
                    text(&attempt, "tree"),
                    &paths,
                )?;
                let patch = secrets::redact(&patch);
                let cut = patch.floor_char_boundary(LONGEST_DIFF);
                Ok(json!(if cut < patch.len() {
                    format!("{}\n… The rest is too long to show.", &patch[..cut])
                } else {
                    patch.into()
                }))
            }
            _ => bail!("There is no such page."),
        }
    }
}
