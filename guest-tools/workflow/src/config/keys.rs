//! The keys of `pawl.json`, with their defaults. Editors show the doc comments: see `schemas`.

use std::collections::BTreeSet;

use serde::de::DeserializeOwned;
use serde::{Deserialize, Deserializer, de};
use serde_json::{Map, Value, json};

use crate::config::claude::ClaudeSettings;
#[cfg(test)]
use crate::config::forms;
use crate::config::roles::{SHIPPED_ROLES, Specialist};
use crate::paths;
use crate::paths::kinds;

/// Pawl's settings for one project. Every key is optional.
#[apply(section!)]
pub struct Config {
    /// The model of each tier, or several to route between. Where one is unset, OpenCode chooses.
    pub models: Models,
    /// For `pawl claude`, which uses none of OpenCode's models.
    pub claude: ClaudeSettings,
    /// What the router weighs a model's price against.
    pub routing: Routing,
    /// Tell the agents of roles, contracts and saved plans.
    pub specialists: bool,
    /// The project's own WASM components, by name.
    #[serde(deserialize_with = "named")]
    #[cfg_attr(test, schemars(schema_with = "forms::components::<Component>"))]
    pub components: Vec<Component>,
    #[default = "smart"]
    #[cfg_attr(test, schemars(transform = forms::tier_or_model))]
    pub adversary_model: String,
    /// The commands that must pass on a change, by name. They run in this order, as you.
    #[serde(deserialize_with = "named_checks")]
    #[cfg_attr(test, schemars(schema_with = "forms::checks::<Check>"))]
    pub checks: Vec<Check>,
    /// Files, folders or globs that a generator writes. Any task may change them, and no reviewer
    /// reads them.
    pub generated: Vec<String>,
    pub guards: Guards,
    pub review: Review,
    pub limits: Limits,
    /// What needs your approval.
    pub approve: Approvals,
    #[default(Isolation::Auto)]
    pub isolation: Isolation,
    /// How a worktree gets the ignored files that checks need.
    pub worktree: WorktreeSettings,
    pub budget: Budget,
    pub triage: TriageSettings,
    pub memory: MemorySettings,
    /// The host adds these from the project's role files.
    #[cfg_attr(test, schemars(skip))]
    pub roles: Vec<Specialist>,
}

#[apply(word!)]
pub enum Tier {
    Cheap,
    Smart,
}

#[apply(section!)]
pub struct Models {
    #[serde(deserialize_with = "candidates")]
    #[cfg_attr(test, schemars(transform = forms::candidates))]
    pub cheap: Vec<Candidate>,
    #[serde(deserialize_with = "candidates")]
    #[cfg_attr(test, schemars(transform = forms::candidates))]
    pub smart: Vec<Candidate>,
}

#[apply(section!)]
pub struct Candidate {
    #[cfg_attr(test, schemars(transform = forms::model))]
    pub model: String,
    /// For a million tokens.
    #[cfg_attr(test, schemars(range(min = 0)))]
    pub input_usd: Option<f64>,
    /// For a million tokens.
    #[cfg_attr(test, schemars(range(min = 0)))]
    pub output_usd: Option<f64>,
    /// In tokens.
    #[cfg_attr(test, schemars(range(min = 1, max = 1_000_000_000)))]
    pub context: Option<u32>,
    /// Roles, domains, languages, or code, review and plan.
    pub strengths: Vec<String>,
}

#[apply(section!)]
pub struct Routing {
    /// What it is worth to pass the gate.
    #[default = 5.0]
    #[cfg_attr(test, schemars(range(min = 0)))]
    pub pass_usd: f64,
    /// What a minute's wait costs.
    #[default = 0.02]
    #[cfg_attr(test, schemars(range(min = 0)))]
    pub minute_usd: f64,
    /// From a breaker's opening to its first probe.
    #[default = 600]
    #[cfg_attr(test, schemars(range(max = 1_000_000)))]
    pub cooldown_seconds: u32,
}

/// One of the project's own.
#[apply(input!)]
pub struct Component {
    #[cfg_attr(test, schemars(skip))]
    pub name: String,
    pub path: String,
    #[cfg_attr(test, schemars(transform = forms::sha256))]
    pub sha256: String,
    /// A gate on the diff, a rule on tool calls, or an extra tool.
    #[serde(rename = "as")]
    pub kind: ComponentKind,
    #[serde(default)]
    pub grants: Vec<Grant>,
    /// Passed to the component.
    #[serde(default)]
    pub settings: Map<String, Value>,
}

#[apply(word!)]
pub enum ComponentKind {
    Gate,
    Rule,
    Tool,
}

#[apply(word!)]
pub enum Grant {
    Files,
    Syntax,
}

#[apply(section!)]
pub struct Check {
    #[cfg_attr(test, schemars(skip))]
    pub name: String,
    #[cfg_attr(test, schemars(transform = forms::command))]
    pub run: String,
    /// Run only where the change touches one of these files, folders or globs.
    pub paths: Vec<String>,
    /// The folder to run in, from the project's root.
    pub cwd: Option<String>,
    /// For each task, or once at the end.
    #[default(When::Task)]
    pub when: When,
    #[default = 600]
    #[cfg_attr(test, schemars(range(min = 1, max = 86_400)))]
    pub timeout_seconds: u32,
    /// Run while no other check does.
    pub exclusive: bool,
}

#[apply(word!)]
pub enum When {
    Task,
    End,
}

#[apply(section!)]
pub struct Guards {
    /// Commands that no agent may run, by their first words, as in "make migrate*".
    #[cfg_attr(test, schemars(transform = forms::first_words))]
    pub deny: Vec<String>,
    /// Commands that this project needs, though they publish, deploy, or reach past its files.
    #[cfg_attr(test, schemars(transform = forms::first_words))]
    pub allow: Vec<String>,
    /// More commands that change nothing, by their first words. They need no throw-away copy.
    #[cfg_attr(test, schemars(transform = forms::first_words))]
    pub read_only_commands: Vec<String>,
    /// Tools of MCP servers and other plugins that every role may call, by name or glob.
    pub read_only_tools: Vec<String>,
}

#[apply(section!)]
pub struct Review {
    #[default = true]
    pub always_adversary: bool,
    #[default = true]
    pub panel: bool,
    pub require_tests: bool,
    /// The time for running a change's old tests on its new code, and its new tests on the old code.
    #[default = 300]
    #[cfg_attr(test, schemars(range(max = 86_400)))]
    pub extra_run_seconds: u32,
}

#[apply(section!)]
pub struct Limits {
    /// The failed attempts that exhaust a tier. 1 means no second try.
    #[default = 3]
    #[cfg_attr(test, schemars(range(min = 1, max = 1000)))]
    pub max_review_retries: u32,
    #[default(Escalation::Smart)]
    pub escalation: Escalation,
    #[default = 3]
    #[cfg_attr(test, schemars(range(max = 1000)))]
    pub max_replans: u32,
    #[default = 4]
    #[cfg_attr(test, schemars(range(min = 1, max = 64)))]
    pub max_parallel: u32,
    /// Skip a failed task's dependents, or stop the run.
    #[default(OnFailure::Skip)]
    pub on_failure: OnFailure,
    /// A dispatch may take this long for each point of its task's score, plus two.
    #[default = 10.0]
    #[cfg_attr(test, schemars(range(max = 100_000), transform = forms::above_zero))]
    pub minutes_per_point: f64,
}

#[apply(word!)]
pub enum Escalation {
    Smart,
    User,
    Fail,
}

#[apply(word!)]
pub enum OnFailure {
    Skip,
    Stop,
}

#[apply(section!)]
pub struct Approvals {
    #[default = true]
    pub plan: bool,
    #[default = true]
    pub merge: bool,
}

#[apply(word!)]
pub enum Isolation {
    Auto,
    Worktree,
    None,
}

#[apply(section!)]
pub struct WorktreeSettings {
    /// Paths or globs to link. Folders of dependencies are copied even so.
    pub link: Vec<String>,
    /// Paths or globs to copy. Unset, every ignored file but the build outputs.
    pub copy: Option<Vec<String>>,
    #[cfg_attr(test, schemars(transform = forms::command))]
    pub setup: Option<String>,
}

#[apply(section!)]
pub struct Budget {
    #[default = 20.0]
    #[cfg_attr(test, schemars(range(min = 0)))]
    pub soft_usd: f64,
    #[default = 50.0]
    #[cfg_attr(test, schemars(range(min = 0)))]
    pub hard_usd: f64,
    #[cfg_attr(test, schemars(range(max = 1_000_000_000_000_u64)))]
    pub soft_tokens: Option<u64>,
    #[cfg_attr(test, schemars(range(max = 1_000_000_000_000_u64)))]
    pub hard_tokens: Option<u64>,
}

#[apply(section!)]
pub struct TriageSettings {
    /// More files than this are complex. Unset, that is more than 20 besides tests and docs.
    #[cfg_attr(test, schemars(range(max = 100_000)))]
    pub simple_max_files: Option<u32>,
    /// Words that make a request risky and complex, in place of Pawl's own.
    pub risk_keywords: Option<Vec<String>>,
}

#[apply(section!)]
pub struct MemorySettings {
    #[default = true]
    pub enabled: bool,
    #[default = "Xenova/all-MiniLM-L6-v2"]
    pub embedding_model: String,
    #[default = true]
    pub auto_inject_on_triage: bool,
}

/// A tier is one model or a list, and a model is its name or an object with more about it.
fn candidates<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Vec<Candidate>, D::Error> {
    let all = match Value::deserialize(deserializer)? {
        Value::Array(all) => all,
        one => vec![one],
    };
    let read = |value| serde_json::from_value(long_form(value, "model")).map_err(de::Error::custom);
    all.into_iter().map(read).collect()
}

/// A check is its command, or an object with more settings.
fn named_checks<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Vec<Check>, D::Error> {
    let mut checks = Map::deserialize(deserializer)?;
    checks
        .values_mut()
        .for_each(|check| *check = long_form(check.take(), "run"));
    named(Value::Object(checks)).map_err(de::Error::custom)
}

fn long_form(value: Value, key: &str) -> Value {
    if value.is_string() {
        json!({ key: value })
    } else {
        value
    }
}

/// Reads an object of entries as a list, in which each holds its own name.
fn named<'de, D: Deserializer<'de>, T: DeserializeOwned>(
    deserializer: D,
) -> Result<Vec<T>, D::Error> {
    let read = |(name, mut entry): (String, Value)| {
        if let Some(fields) = entry.as_object_mut() {
            fields.insert("name".into(), name.into());
        }
        serde_json::from_value(entry).map_err(de::Error::custom)
    };
    Map::deserialize(deserializer)?
        .into_iter()
        .map(read)
        .collect()
}

impl Config {
    pub fn candidates(&self, tier: Tier) -> &[Candidate] {
        match tier {
            Tier::Cheap => &self.models.cheap,
            Tier::Smart => &self.models.smart,
        }
    }

    /// Where `adversary_model` names a model, this is for an assistant that does not know it.
    pub fn reviewers_tier(&self) -> Tier {
        match self.adversary_model.as_str() {
            "cheap" => Tier::Cheap,
            _ => Tier::Smart,
        }
    }

    pub fn components(&self, kind: ComponentKind) -> impl Iterator<Item = &Component> {
        self.components.iter().filter(move |it| it.kind == kind)
    }

    /// A lock file or a generator's output: part of a change, but nothing that a reviewer reads.
    pub fn is_derived(&self, path: &str) -> bool {
        kinds::is_lock_file(path) || paths::any_matches(&self.generated, path)
    }

    /// One of the project's, or else one of Pawl's.
    pub fn role(&self, name: &str) -> Option<Specialist> {
        let own = self.roles.iter().find(|role| role.name == name);
        own.cloned().or_else(|| Specialist::shipped(name))
    }

    pub fn role_names(&self) -> BTreeSet<&str> {
        let own = self.roles.iter().map(|role| role.name.as_str());
        own.chain(SHIPPED_ROLES.map(|(name, _)| name)).collect()
    }

    /// Whether agents are told of roles and contracts.
    pub fn has_team(&self) -> bool {
        self.specialists || !self.roles.is_empty()
    }
}

impl Tier {
    /// The agent that codes on this tier.
    pub fn agent(self) -> &'static str {
        match self {
            Self::Cheap => "pawl-coder",
            Self::Smart => "pawl-coder-hard",
        }
    }
}
