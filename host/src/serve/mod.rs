//! `pawl serve`: answers the plugin over standard input and output, until its input closes.

mod copies;
mod hooks;
mod judge;
mod offer;
mod protocol;
mod redirect;
mod shells;
mod windows;

use std::collections::HashMap;
use std::io::{BufRead, Read, Write};
use std::path::PathBuf;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, mpsc};

use anyhow::{Result, ensure};
use parking_lot::Mutex;
use serde_json::{Value, json};
use workflow::calls::PromptAnswer;
use workflow::ids::LeaseId;
use workflow::wording::Question;

pub use self::hooks::role_of;
use self::hooks::{Hooks, as_stored};
use self::protocol::{Action, Method, Request};

use crate::capabilities::channel::Channel;
use crate::capabilities::git::version;
use crate::capabilities::lease;
use crate::capabilities::memory::Patience;
use crate::capabilities::project::Project;
use crate::capabilities::text::printable;
use crate::machine::App;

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
    options: Options,
    lease: LeaseId,
    open: Mutex<Option<Arc<Hooks>>>,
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
    let lease = options.lease.clone().map_or_else(lease::fresh_id, LeaseId);
    ensure!(
        !lease.is_empty() && lease.chars().all(|c| c.is_ascii_alphanumeric() || c == '-'),
        "--lease is not a plain name"
    );
    let server = Arc::new(Server {
        options,
        lease,
        open: Mutex::default(),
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
            // Most calls are let through, in less time than a thread takes to start.
            Method::Before { call, action, .. } if !matches!(action, Action::Dispatch(_)) => {
                let hooks = self.open.lock().clone();
                if let Some(response) = hooks.and_then(|hooks| hooks.admit(&request, call, action))
                {
                    return send(&json!({ "id": id, "result": response }));
                }
            }
            _ => {}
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
            let answer =
                std::panic::AssertUnwindSafe(|| server.hooks()?.answer(&request, &*exchange));
            let result = std::panic::catch_unwind(answer)
                .unwrap_or_else(|_| Err(anyhow::anyhow!("Pawl hit a bug.")));
            server.under_way.lock().remove(&id);
            send(&match result {
                Ok(response) => json!({ "id": id, "result": response }),
                Err(error) => json!({ "id": id, "error": format!("{error:#}") }),
            });
        });
    }

    /// Opens the project at first use, and again after a failure or a `git clean`, so that no fix
    /// needs a restart.
    fn hooks(&self) -> Result<Arc<Hooks>> {
        let (own, plugin) = (
            env!("CARGO_PKG_VERSION"),
            self.options.plugin_version.as_deref(),
        );
        ensure!(
            plugin.is_none_or(|plugin| plugin == own),
            "This project's Pawl plugin is version {}, and the pawl binary is version {own}. Run `pawl update` with the \
             version that you want, then restart OpenCode.",
            plugin.unwrap_or_default()
        );
        let mut open = self.open.lock();
        if let Some(hooks) = &*open
            && hooks.app.project().database().exists()
        {
            return Ok(hooks.clone());
        }
        *open = None;
        version::require_recent()?;
        let app = App::open(Project::find(&self.options.directory)?, Patience::Brief)?;
        let hooks = Hooks::new(app, &self.options.directory, &self.lease)?;
        Ok(open.insert(Arc::new(hooks)).clone())
    }
}
