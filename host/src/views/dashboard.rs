//! `pawl dashboard`: a read-only page on loopback.

use std::collections::HashMap;

use anyhow::{Context, Result, anyhow, bail};
use serde_json::{Value, json};
use tiny_http::{Header, Method, Request, Response, Server};
use workflow::views::History;

use super::insights::Tally;
use crate::capabilities::text::redact;
use crate::machine::App;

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
    histories: HashMap<String, (i64, History)>,
}

pub fn serve(app: App, port: u16, announce: impl Fn(&str)) -> Result<()> {
    let server = Server::http(("127.0.0.1", port))
        .map_err(|error| anyhow!("Can't listen on port {port}: {error}. Give another --port."))?;
    let address = server.server_addr().to_ip();
    let port = address.context("The dashboard has no port.")?.port();
    announce(&format!("http://127.0.0.1:{port}/"));
    let histories = HashMap::new();
    let mut dashboard = Dashboard { app, histories };
    for request in server.incoming_requests() {
        let (status, kind, body) = dashboard.answer(&request, port);
        let kind = format!("{kind}; charset=utf-8");
        let mut response = Response::from_data(body).with_status_code(status);
        for (name, value) in GUARDS.into_iter().chain([("Content-Type", kind.as_str())]) {
            if let Ok(header) = Header::from_bytes(name, value) {
                response.add_header(header);
            }
        }
        // A browser that reads slowly must not hold up the next one.
        std::thread::spawn(move || request.respond(response).ok());
    }
    Ok(())
}

impl Dashboard {
    fn answer(&mut self, request: &Request, port: u16) -> (u16, &'static str, String) {
        let refusal = |status, why: &str| (status, JSON, json!({ "error": why }).to_string());
        // Another site can point a name of its own at loopback, but can't send this header.
        let host = request.headers().iter().find(|it| it.field.equiv("Host"));
        let is_named = |name| host.is_some_and(|it| it.value == *format!("{name}:{port}"));
        if !is_named("127.0.0.1") && !is_named("localhost") {
            let why = "The dashboard answers only to 127.0.0.1 and localhost.";
            return refusal(403, why);
        }
        if !matches!(request.method(), Method::Get | Method::Head) {
            return refusal(405, "The dashboard is read-only.");
        }
        let path = request.url().split('?').next().unwrap_or_default();
        let path = match path.trim_start_matches('/') {
            "" => "index.html",
            path => path,
        };
        if let Some((_, kind, body)) = ASSETS.iter().find(|(name, ..)| *name == path) {
            return (200, kind, (*body).into());
        }
        match self.data(path) {
            Ok(value) => (200, JSON, value.to_string()),
            Err(error) => refusal(404, &format!("{error:#}")),
        }
    }

    fn history(&mut self, run: &str) -> Result<&History> {
        let last = self.app.store().last_event(Some(run))?;
        if self.histories.get(run).is_none_or(|(at, _)| *at != last) {
            let history = self.app.ledger.history(run)?;
            self.histories.insert(run.into(), (last, history));
        }
        Ok(&self.histories[run].1)
    }

    fn data(&mut self, path: &str) -> Result<Value> {
        self.app.notice_database()?;
        match path.split('/').collect::<Vec<_>>()[..] {
            ["api", "version"] => {
                let store = self.app.store();
                let (event, runs) = (store.last_event(None)?, store.runs(RUNS_LISTED)?.len());
                Ok(json!(format!("{event} {runs}")))
            }
            ["api", "runs"] => self.overview(),
            ["api", "runs", run] => Ok(json!(self.history(run)?)),
            ["api", "runs", run, "diff", position] => Ok(json!(self.diff(run, position.parse()?)?)),
            _ => bail!("There is no such page."),
        }
    }

    fn overview(&mut self) -> Result<Value> {
        let ids = self.app.store().runs(RUNS_LISTED)?;
        self.histories
            .retain(|id, _| ids.iter().any(|it| it.0 == *id));
        let (mut runs, mut tally) = (Vec::new(), Tally::default());
        for id in &ids {
            let history @ History { run, .. } = self.history(id)?;
            tally.add(history);
            runs.push(json!({
                "id": run.id,
                "goal": run.goal,
                "phase": run.phase,
                "started_at": run.started_at,
                "waits": !run.waiting.is_empty(),
            }));
        }
        let name = self.app.project().root.file_name().unwrap_or_default();
        let insights = tally.insights(&self.app.store().spend_outside_runs()?);
        Ok(json!({ "project": name.to_string_lossy(), "runs": runs, "insights": insights }))
    }

    fn diff(&mut self, run: &str, position: usize) -> Result<String> {
        let attempt = self.history(run)?.attempts.get(position).cloned();
        let attempt = attempt.context("There is no such attempt.")?;
        let base = attempt.base.context("The attempt has no base.")?;
        let paths = Vec::from_iter(attempt.files.into_iter().map(|it| it.path.0));
        let git = &self.app.project().git;
        let mut patch = redact(&git.patch(&base, &attempt.tree, &paths)?);
        if patch.len() > LONGEST_DIFF {
            patch.truncate(patch.floor_char_boundary(LONGEST_DIFF));
            patch += "\n… The rest is too long to show.";
        }
        Ok(patch)
    }
}
