//! `pawl serve`: answers the plugin over standard input and output, until its input closes.

mod hooks;
mod offer;
mod protocol;
mod redirect;
mod windows;

use std::collections::HashMap;
use std::io::{BufRead, Read, Write};
use std::path::PathBuf;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, mpsc};

use anyhow::{Result, ensure};
use serde_json::{Value, json};

use self::hooks::Hooks;
pub use self::hooks::role_of;
use self::protocol::{Action, Method, Request};
use crate::app::App;
use crate::effects::Channel;
use crate::lease::Lease;
use crate::lock;
use crate::memory::Patience;
use crate::project::Project;
use crate::text::printable;
use crate::wasm::calls::{Answer, Question};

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
    lease: String,
    open: Mutex<Option<Arc<Hooks>>>,
    under_way: Mutex<HashMap<u64, Arc<Exchange>>>,
}

/// One request, for as long as it takes.
struct Exchange {
    id: u64,
    session: String,
    cancelled: AtomicBool,
    asking: Mutex<Option<mpsc::Sender<Answer>>>,
}

fn send(message: &Value) {
    // A plugin that has gone closes our input too, and that ends the host.
    std::io::stdout()
        .lock()
        .write_all(format!("{message}\n").as_bytes())
        .ok();
}

impl Channel for Exchange {
    fn ask(&self, question: &Question) -> Answer {
        let (sender, receiver) = mpsc::channel();
        *lock(&self.asking) = Some(sender);
        send(
            &json!({ "id": self.id, "ask": { "title": printable(&question.title), "detail": printable(&question.detail) } }),
        );
        receiver.recv().unwrap_or(Answer::Unanswered)
    }

    fn progress(&self, text: &str) {
        send(&json!({ "id": self.id, "progress": printable(text) }));
    }

    fn cancellation(&self) -> &AtomicBool {
        &self.cancelled
    }
}

pub fn serve(options: Options) -> Result<()> {
    let lease = options
        .lease
        .clone()
        .unwrap_or_else(|| format!("{:016x}", fastrand::u64(..)));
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
        match serde_json::from_slice(&line) {
            Ok(request) => server.receive(request),
            Err(_) if !is_whole => {
                let error = format!(
                    "The call is larger than Pawl's limit of {} MB.",
                    LONGEST_REQUEST >> 20
                );
                send(&json!({ "id": leading_id(&line), "error": error }));
            }
            Err(error) => send(
                &json!({ "id": leading_id(&line), "error": format!("The request is malformed: {error}") }),
            ),
        }
        line = Vec::new();
    }
    Ok(())
}

/// The plugin writes `id` first, so that even a request that can't be read gets its answer.
fn leading_id(line: &[u8]) -> Option<u64> {
    let digits = line
        .strip_prefix(br#"{"id":"#)?
        .split(|byte| !byte.is_ascii_digit())
        .next()?;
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
            } => {
                let answer = match (approved, automatic) {
                    (false, _) => Answer::Unanswered,
                    (true, false) => Answer::Approved,
                    (true, true) => Answer::Automatic,
                };
                let asking = lock(&self.under_way)
                    .get(&id)
                    .and_then(|exchange| lock(&exchange.asking).take());
                asking.and_then(|sender| sender.send(answer).ok());
                return;
            }
            Method::Interrupted => {
                for exchange in lock(&self.under_way)
                    .values()
                    .filter(|exchange| exchange.session == session)
                {
                    exchange.cancelled.store(true, Ordering::Relaxed);
                    lock(&exchange.asking).take();
                }
            }
            // Most calls are let through, in less time than a thread takes to start.
            Method::Before { call, action } if !matches!(action, Action::Dispatch { .. }) => {
                let hooks = lock(&self.open).clone();
                if let Some(response) =
                    hooks.and_then(|hooks| hooks.admit(&request, call, action).ok()?.ok())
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
        lock(&self.under_way).insert(id, exchange.clone());
        let server = self.clone();
        std::thread::spawn(move || {
            let answer =
                std::panic::AssertUnwindSafe(|| server.hooks()?.answer(request, exchange.as_ref()));
            let result = std::panic::catch_unwind(answer)
                .unwrap_or_else(|_| Err(anyhow::anyhow!("Pawl hit a bug.")));
            lock(&server.under_way).remove(&id);
            send(&match result {
                Ok(response) => json!({ "id": id, "result": response }),
                Err(error) => json!({ "id": id, "error": format!("{error:#}") }),
            });
        });
    }

    /// Opens the project at first use, and again after a failure or a `git clean`, so that no fix needs a restart.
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
        let mut open = lock(&self.open);
        if let Some(hooks) = open
            .as_ref()
            .filter(|hooks| hooks.app.project().database().exists())
        {
            return Ok(hooks.clone());
        }
        *open = None;
        let app = App::open(Project::find(&self.options.directory)?, Patience::Brief)?;
        let lease = Lease::take(&app.project().state("leases"), &self.lease)?;
        Ok(open
            .insert(Arc::new(Hooks::new(
                app,
                &self.options.directory,
                &self.lease,
                lease,
            )?))
            .clone())
    }
}
