//! `pawl serve`: answers the plugin over standard input and output, until its input closes.

use std::collections::HashMap;
use std::io::{BufRead, Read, Write};
use std::path::PathBuf;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, mpsc};

use anyhow::{Result, ensure};
use parking_lot::Mutex;
use serde_json::{Value, json};
use workflow::calls::PromptAnswer;
use workflow::model::Assistant;
use workflow::wording::Question;

use crate::capabilities::channel::Channel;
use crate::capabilities::text::printable;
use crate::hooks::{Gateway, Method, Request, Response, as_stored};

const LONGEST_REQUEST: u64 = 16 << 20;

#[derive(clap::Args)]
pub struct Options {
    /// OpenCode's directory.
    #[arg(long, default_value = ".")]
    directory: PathBuf,
    /// Names the OpenCode process, and stays the same when its host is restarted.
    #[arg(long)]
    lease: Option<String>,
    #[arg(long)]
    plugin_version: Option<String>,
}

struct Server {
    gateway: Gateway,
    plugin_version: Option<String>,
    under_way: Mutex<HashMap<u64, Arc<Exchange>>>,
}

/// One request, for as long as it takes.
struct Exchange {
    id: u64,
    session: String,
    cancelled: AtomicBool,
    asking: Mutex<Option<mpsc::Sender<PromptAnswer>>>,
}

fn send(message: &Value) {
    // A plugin that has gone closes our input too, and that ends the host.
    let line = format!("{message}\n");
    std::io::stdout().write_all(line.as_bytes()).ok();
}

impl Channel for Exchange {
    fn ask(&self, question: &Question) -> PromptAnswer {
        let (sender, receiver) = mpsc::channel();
        *self.asking.lock() = Some(sender);
        let [why, action, detail] =
            [&question.why, &question.action, &question.detail].map(|it| printable(it));
        let title = format!("{why} Allow to {action}.");
        let ask = json!({ "title": title, "why": why, "action": action, "detail": detail });
        send(&json!({ "id": self.id, "ask": ask }));
        receiver.recv().unwrap_or(PromptAnswer::Unanswered)
    }

    fn progress(&self, text: &str) {
        send(&json!({ "id": self.id, "progress": printable(text) }));
    }

    fn is_cancelled(&self) -> bool {
        self.cancelled.load(Ordering::Relaxed)
    }
}

pub fn serve(options: Options) -> Result<()> {
    let server = Arc::new(Server {
        gateway: Gateway::new(Assistant::OpenCode, options.directory, options.lease)?,
        plugin_version: options.plugin_version,
        under_way: Mutex::default(),
    });
    let mut input = std::io::stdin().lock();
    let mut line = Vec::new();
    while input
        .by_ref()
        .take(LONGEST_REQUEST)
        .read_until(b'\n', &mut line)?
        > 0
    {
        let is_whole = line.ends_with(b"\n") || input.skip_until(b'\n')? == 0;
        let fail = |error: String| send(&json!({ "id": leading_id(&line), "error": error }));
        match serde_json::from_slice(&line) {
            Ok(request) => server.receive(request),
            Err(error) if is_whole => fail(format!("The request is malformed: {error}")),
            Err(_) => fail(format!(
                "The call is larger than Pawl's limit of {} MB.",
                LONGEST_REQUEST >> 20
            )),
        }
        line = Vec::new();
    }
    Ok(())
}

/// The plugin writes `id` first, so that even a request that can't be read gets its answer.
fn leading_id(line: &[u8]) -> Option<u64> {
    let rest = line.strip_prefix(br#"{"id":"#)?;
    let digits = rest.split(|byte| !byte.is_ascii_digit()).next()?;
    str::from_utf8(digits).ok()?.parse().ok()
}

impl Server {
    fn receive(self: &Arc<Self>, request: Request) {
        let (id, session) = (request.id, request.session.clone());
        match &request.method {
            Method::Ping => return send(&json!({ "id": id, "result": {} })),
            Method::Answer {
                approved,
                automatic,
                said,
            } => {
                let said = Some(as_stored(said.trim())).filter(|it| !it.is_empty());
                let answer = match (approved, automatic) {
                    (false, true) if said.is_none() => PromptAnswer::Unanswered,
                    (false, _) => PromptAnswer::Rejected(said),
                    (true, false) => PromptAnswer::Approved,
                    (true, true) => PromptAnswer::Automatic,
                };
                let exchange = self.under_way.lock().get(&id).cloned();
                if let Some(sender) = exchange.and_then(|it| it.asking.lock().take()) {
                    sender.send(answer).ok();
                }
                return;
            }
            Method::Interrupted => {
                let all = self.under_way.lock();
                for exchange in all.values().filter(|it| it.session == session) {
                    exchange.cancelled.store(true, Ordering::Relaxed);
                    exchange.asking.lock().take();
                }
            }
            _ => {}
        }
        if let Some(response) = self.gateway.admit(&request) {
            return send(&json!({ "id": id, "result": response }));
        }
        let exchange = Arc::new(Exchange {
            id,
            session,
            cancelled: AtomicBool::new(false),
            asking: Mutex::default(),
        });
        self.under_way.lock().insert(id, exchange.clone());
        let server = self.clone();
        std::thread::spawn(move || {
            let result = server.answer(&request, &exchange);
            server.under_way.lock().remove(&id);
            send(&match result {
                Ok(response) => json!({ "id": id, "result": response }),
                Err(error) => json!({ "id": id, "error": format!("{error:#}") }),
            });
        });
    }

    fn answer(&self, request: &Request, exchange: &Exchange) -> Result<Response> {
        let (own, plugin) = (env!("CARGO_PKG_VERSION"), self.plugin_version.as_deref());
        ensure!(
            plugin.is_none_or(|plugin| plugin == own),
            "This project's Pawl plugin is version {}, and the pawl binary is version {own}. Run `pawl update` with the \
             version that you want, then restart OpenCode.",
            plugin.unwrap_or_default()
        );
        self.gateway.answer(request, exchange)
    }
}
