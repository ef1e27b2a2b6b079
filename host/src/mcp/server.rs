//! The MCP server itself.

use std::borrow::Cow;
use std::cell::Cell;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::AtomicU32;
use std::sync::atomic::Ordering::SeqCst;

use anyhow::{Context, Result};
use rmcp::model::{
    CallToolRequestParams, CallToolResponse, CallToolResult, ContentBlock, Implementation,
    ListToolsResult, PaginatedRequestParams, ProtocolVersion, ServerCapabilities, ServerConfig,
    Tool,
};
use rmcp::service::RequestContext;
use rmcp::{ErrorData, RoleServer, ServerHandler, ServiceExt};
use serde_json::{Value, json};
use tokio::runtime::{Builder, Handle};
use tokio::sync::oneshot;
use workflow::model::Assistant;

use super::dialect::Dialect;
use super::event::{Event, Who};
use super::exchange::Exchange;
use super::relay::Relay;
use crate::capabilities::debug_log::BUG;
use crate::capabilities::project::Project;
use crate::capabilities::tools;
use crate::hooks::{Gateway, Method, Response, offer};
use crate::machine::App;

pub const NAME: &str = "pawl";
/// It is not listed, so hooks reach it and models do not.
pub const HOOK_TOOL: &str = "hook";
const WITHOUT_HOOKS: &str = "For a change: call pawl_triage, edit the files yourself, then call pawl_review_gate to run the project's checks. This client has no hooks, so Pawl can't tell who reviewed: tell the person that the change has had no review.";
const UNHOOKED_TOOLS: [(&str, &str); 4] = [
    (
        "pawl_triage",
        "Scores a request for a change, and recalls the decisions that bear on it. Call it first.",
    ),
    (
        "pawl_dag",
        "Only if the person wants a plan, for OpenCode or Claude Code to carry out. create: set its tasks. replan: rewrite them. next: ask the person again.",
    ),
    (
        "pawl_review_gate",
        "Runs the project's checks on its files as they are. Give any task_id, and no action. It is no review.",
    ),
    ("pawl_state", "The plan: read, full, or reset (drop it)."),
];

#[derive(Clone)]
struct Server {
    gateway: Arc<Gateway>,
    /// None for a client without hooks.
    relay: Option<Arc<Relay>>,
    /// How many it has triaged.
    requests: Arc<AtomicU32>,
}

/// Until its input closes.
pub fn serve(
    directory: PathBuf,
    lease: Option<String>,
    dialect: Option<Box<dyn Dialect>>,
) -> Result<()> {
    let assistant = (dialect.as_ref()).map_or(Assistant::McpClient, |it| it.assistant());
    let gateway = Arc::new(Gateway::new(assistant, directory, lease)?);
    let relay = dialect.map(|it| Relay::start(gateway.clone(), it));
    let server = Server {
        gateway,
        relay,
        requests: Arc::default(),
    };
    let runtime = Builder::new_current_thread().enable_all().build()?;
    let served = runtime.block_on(async {
        let running = server.clone().serve(rmcp::transport::stdio()).await;
        let running = running.context("No MCP client is on standard input")?;
        Ok(running.waiting().await.map(drop)?)
    });
    runtime.shutdown_background();
    server.relay.inspect(|it| it.catch_up());
    served
}

fn said(text: String) -> CallToolResult {
    CallToolResult::success(vec![ContentBlock::text(text)])
}

fn failure(error: impl ToString) -> ErrorData {
    ErrorData::internal_error(error.to_string(), None)
}

/// A project that can't be opened is offered the six, so that a call says what is wrong.
fn offered(directory: &Path, has_hooks: bool) -> Result<Vec<Tool>> {
    let own = || offer::tools(&App::look(Project::find(directory)?)?);
    let mut all = own().or_else(|_| tools::definitions(false))?;
    for (name, description) in UNHOOKED_TOOLS.into_iter().filter(|_| !has_hooks) {
        all[name]["description"] = description.into();
    }
    let tool = |(name, it): (&String, &Value)| {
        let tool =
            json!({ "name": name, "description": it["description"], "inputSchema": it["input"] });
        Ok(serde_json::from_value(tool)?)
    };
    all.as_object().into_iter().flatten().map(tool).collect()
}

impl Server {
    /// The driver blocks, and a thread holds the person's rules for one request.
    async fn apart<T: Send + 'static>(
        &self,
        context: RequestContext<RoleServer>,
        work: impl FnOnce(&Self, &Exchange) -> T + Send + 'static,
    ) -> Result<T, ErrorData> {
        let (server, runtime, (sender, receiver)) =
            (self.clone(), Handle::current(), oneshot::channel());
        std::thread::spawn(move || {
            let exchange = Exchange {
                context,
                runtime,
                gateway: &server.gateway,
                dialect: server.relay.as_ref().map(|it| &*it.dialect),
                steps: Cell::default(),
            };
            sender.send(work(&server, &exchange)).ok();
        });
        receiver.await.map_err(|_| failure(BUG))
    }

    fn tool(&self, method: Method, exchange: &Exchange) -> CallToolResult {
        let answered = match &self.relay {
            Some(relay) => relay.tool(method, &exchange.context.meta, exchange),
            None => {
                // Such a client does not say where one conversation ends and the next begins.
                let is_new = matches!(&method, Method::Tool { name, .. } if name == "pawl_triage");
                self.requests.fetch_add(is_new.into(), SeqCst);
                let (lease, number) = (&self.gateway.lease, self.requests.load(SeqCst));
                let who = Who::orchestrator(&format!("mcp-{lease}-{number}"));
                self.gateway.answer(&who.request(method), exchange)
            }
        };
        let Response { refused, text, .. } = answered.unwrap_or_else(|error| {
            let reply =
                json!({ "error": format!("{error:#}"), "next": "Stop and tell the person." });
            Response {
                refused: true,
                text: reply.to_string(),
                ..Response::default()
            }
        });
        let mut result = said(text);
        result.is_error = Some(refused);
        result
    }
}

impl ServerHandler for Server {
    fn get_info(&self) -> ServerConfig {
        let mut info = ServerConfig::new(ServerCapabilities::builder().enable_tools().build());
        info.server_info = Implementation::new(NAME, env!("CARGO_PKG_VERSION"));
        info.instructions = self.relay.is_none().then(|| WITHOUT_HOOKS.into());
        info
    }

    /// In later ones a server can't put a question in the middle of a call.
    fn supported_protocol_versions(&self) -> Cow<'static, [ProtocolVersion]> {
        let known = ProtocolVersion::KNOWN_VERSIONS.iter();
        known.filter(|it| it.has_initialize()).cloned().collect()
    }

    async fn list_tools(
        &self,
        _: Option<PaginatedRequestParams>,
        context: RequestContext<RoleServer>,
    ) -> Result<ListToolsResult, ErrorData> {
        let tools = self.apart(context, |server, _| {
            offered(&server.gateway.directory, server.relay.is_some())
        });
        Ok(ListToolsResult::with_all_items(
            tools.await?.map_err(failure)?,
        ))
    }

    async fn call_tool(
        &self,
        request: CallToolRequestParams,
        context: RequestContext<RoleServer>,
    ) -> Result<CallToolResponse, ErrorData> {
        let arguments = Value::Object(request.arguments.unwrap_or_default());
        let result = match (&self.relay, request.name.into_owned()) {
            (Some(relay), name) if name == HOOK_TOOL => {
                let event: Event = serde_json::from_value(arguments).map_err(failure)?;
                if let Some(answer) = relay.at_once(&event) {
                    return Ok(said(answer.to_string()).into());
                }
                let relay = relay.clone();
                let answer = self.apart(context, move |_, exchange| relay.hook(&event, exchange));
                said(answer.await?.map_err(failure)?)
            }
            (_, name) if name.starts_with("pawl_") => {
                let method = Method::Tool { name, arguments };
                self.apart(context, |server, exchange| server.tool(method, exchange))
                    .await?
            }
            (_, name) => {
                let why = format!("Pawl has no tool \"{name}\".");
                return Err(ErrorData::invalid_params(why, None));
            }
        };
        Ok(result.into())
    }
}
