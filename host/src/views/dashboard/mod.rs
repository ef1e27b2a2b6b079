//! `pawl dashboard`: a read-only page on loopback. This file is its HTTP.

mod change;
mod records;
mod tree;

use std::sync::Arc;

use anyhow::{Result, anyhow};
use axum::Router;
use axum::http::header::{CONTENT_TYPE, HOST};
use axum::http::request::Parts;
use axum::http::{Method, StatusCode};
use axum::response::{IntoResponse, Response};
use parking_lot::Mutex;
use serde_json::{Value, json};
use tokio::net::TcpListener;
use tokio::runtime::Builder;
use tokio::task::spawn_blocking;

use self::records::Records;
use crate::capabilities::debug_log::BUG;
use crate::capabilities::project::Project;
use crate::machine::App;

const JSON: &str = "application/json";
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
    ($($name:literal)+) => { &[$(($name, include_str!(concat!("../../../assets/dashboard/", $name)))),+] };
}

const ASSETS: &[(&str, &str)] = assets!(
    "index.html" "icon.svg" "style.css" "diff.css" "graph.css"
    "app.js" "change.js" "diff.js" "dom.js" "format.js" "graph.js" "layout.js" "live.js" "notices.js"
    "project.js" "receipt.js" "run.js" "task.js" "tests.js" "timeline.js"
    "vendor/libraries.js" "vendor/elk-worker.js" "vendor/LICENSES.txt"
);

struct Site {
    port: u16,
    project: Project,
    records: Mutex<Records>,
}

pub fn serve(app: App, port: u16, announce: impl Fn(&str)) -> Result<()> {
    let runtime = Builder::new_current_thread().enable_all().build()?;
    let listener = runtime
        .block_on(TcpListener::bind(("127.0.0.1", port)))
        .map_err(|error| anyhow!("Can't listen on port {port}: {error}. Give another --port."))?;
    let port = listener.local_addr()?.port();
    announce(&format!("http://127.0.0.1:{port}/"));
    let site = Arc::new(Site {
        port,
        project: app.project().clone(),
        records: Mutex::new(Records::new(app)),
    });
    let handle = move |request: Parts| async move {
        let answer = spawn_blocking(move || site.answer(&request)).await;
        let crashed = |_| failure(StatusCode::INTERNAL_SERVER_ERROR, BUG);
        (GUARDS, answer.unwrap_or_else(crashed))
    };
    let server = axum::serve(listener, Router::new().fallback(handle));
    Ok(runtime.block_on(server.into_future())?)
}

impl Site {
    fn answer(&self, request: &Parts) -> Response {
        // Another site can point a name of its own at loopback, but can't send this header.
        let host = request.headers.get(HOST);
        let is_named = |name| host.is_some_and(|it| *it == format!("{name}:{}", self.port));
        if !is_named("127.0.0.1") && !is_named("localhost") {
            let why = "The dashboard answers only to 127.0.0.1 and localhost.";
            return failure(StatusCode::FORBIDDEN, why);
        }
        if !matches!(request.method, Method::GET | Method::HEAD) {
            let why = "The dashboard is read-only.";
            return failure(StatusCode::METHOD_NOT_ALLOWED, why);
        }
        let path = request.uri.path().trim_start_matches('/');
        asset(path).unwrap_or_else(|| match self.data(path) {
            Ok(value) => typed(JSON, value.to_string()),
            Err(error) => failure(StatusCode::NOT_FOUND, &format!("{error:#}")),
        })
    }

    fn data(&self, path: &str) -> Result<Value> {
        match path {
            // A look at a large tree is slow, and must not hold up the rest.
            "api/tree" => tree::standing(&self.project),
            _ => self.records.lock().at(path),
        }
    }
}

fn asset(path: &str) -> Option<Response> {
    let path = if path.is_empty() { "index.html" } else { path };
    let (name, body) = ASSETS.iter().find(|(name, _)| *name == path)?;
    let kind = match name.rsplit('.').next()? {
        "html" => "text/html",
        "css" => "text/css",
        "svg" => "image/svg+xml",
        "js" => "text/javascript",
        _ => "text/plain",
    };
    Some(typed(kind, *body))
}

fn typed(kind: &str, body: impl IntoResponse) -> Response {
    ([(CONTENT_TYPE, format!("{kind}; charset=utf-8"))], body).into_response()
}

fn failure(status: StatusCode, why: &str) -> Response {
    (status, typed(JSON, json!({ "error": why }).to_string())).into_response()
}
