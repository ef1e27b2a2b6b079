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
    /// OpenCode's model for each tier, or several to route between. Unset, OpenCode chooses.
    pub models: Models,
    /// For `pawl claude`, which uses none of OpenCode's models.
    pub claude: ClaudeSettings,
    /// How Pawl chooses among a tier's models.
    pub routing: Routing,
    /// Tell the agents of roles, contracts and saved plans. A folder `.opencode/pawl/` does too.
    pub specialists: bool,
    /// Your own WASM components, by name.
    #[serde(deserialize_with = "named")]
    #[cfg_attr(test, schemars(schema_with = "forms::components::<Component>"))]
    pub components: Vec<Component>,
    /// Who reviews: `smart`, `cheap` or in OpenCode a `provider/model`.
    #[default = "smart"]
    #[cfg_attr(test, schemars(transform = forms::tier_or_model))]
    pub adversary_model: String,
    /// The commands that must pass on a change, by name. Each is a command, or an object.
    #[serde(deserialize_with = "named_checks")]
    #[cfg_attr(test, schemars(schema_with = "forms::checks::<Check>"))]
    pub checks: Vec<Check>,
    /// Files, folders or globs that any task may change, and no reviewer reads.
    pub generated: Vec<String>,
    /// Which commands and tools agents may use.
    pub guards: Guards,
    /// How a change is reviewed.
    pub review: Review,
    /// When Pawl stops trying.
    pub limits: Limits,
    /// What needs your approval.
    pub approve: Approvals,
    /// When tasks get git worktrees: with several tasks, always, or never.
    #[default(Isolation::Auto)]
    pub isolation: Isolation,
    /// How a worktree gets the ignored files that checks need.
    pub worktree: WorktreeSettings,
    /// What one run may spend. Tokens leave out cached input.
    pub budget: Budget,
    /// How a request is scored.
    pub triage: TriageSettings,
    /// What Pawl remembers between runs.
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
    /// For routine tasks.
    #[serde(deserialize_with = "candidates")]
    #[cfg_attr(test, schemars(transform = forms::candidates))]
    pub cheap: Vec<Candidate>,
    /// For plans, reviews and hard tasks. After an edit, `pawl update` moves the `pawl` agent too.
    #[serde(deserialize_with = "candidates")]
    #[cfg_attr(test, schemars(transform = forms::candidates))]
    pub smart: Vec<Candidate>,
}

#[apply(section!)]
pub struct Candidate {
    /// As `provider/model`.
    #[cfg_attr(test, schemars(transform = forms::model))]
    pub model: String,
    /// For a million tokens. A model with no price counts as the dearest.
    #[cfg_attr(test, schemars(range(min = 0)))]
    pub input_usd: Option<f64>,
    /// For a million tokens.
    #[cfg_attr(test, schemars(range(min = 0)))]
    pub output_usd: Option<f64>,
    /// Its context window, in tokens.
    #[cfg_attr(test, schemars(range(min = 1, max = 1_000_000_000)))]
    pub context: Option<u32>,
    /// Roles, domains, languages, or `code`, `review` and `plan`.
    pub strengths: Vec<String>,
}

#[apply(section!)]
pub struct Routing {
    /// What a passed attempt is worth.
    #[default = 5.0]
    #[cfg_attr(test, schemars(range(min = 0)))]
    pub pass_usd: f64,
    /// What a minute's wait costs.
    #[default = 0.02]
    #[cfg_attr(test, schemars(range(min = 0)))]
    pub minute_usd: f64,
    /// How long a model rests after three failures in a row. Each further one doubles it.
    #[default = 600]
    #[cfg_attr(test, schemars(range(max = 1_000_000)))]
    pub cooldown_seconds: u32,
}

/// One of the project's own.
#[apply(input!)]
pub struct Component {
    #[cfg_attr(test, schemars(skip))]
    pub name: String,
    /// The `.wasm` file.
    pub path: String,
    /// That file's hash.
    #[cfg_attr(test, schemars(transform = forms::sha256))]
    pub sha256: String,
    /// A gate on the diff, a rule on tool calls, or an extra tool.
    #[serde(rename = "as")]
    pub kind: ComponentKind,
    /// What it may use besides its input.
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
    /// The shell command.
    #[cfg_attr(test, schemars(transform = forms::command))]
    pub run: String,
    /// Run only where the change touches one of these files, folders or globs. They count from the
    /// project's root, and not from `cwd`.
    pub paths: Vec<String>,
    /// The folder to run in, from the project's root.
    pub cwd: Option<String>,
    /// `end` runs it only after the last task's review.
    #[default(When::Task)]
    pub when: When,
    /// Then it is stopped, with all that it started.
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
    /// Commands to let through, though they publish, deploy or reach past the project.
    #[cfg_attr(test, schemars(transform = forms::first_words))]
    pub allow: Vec<String>,
    /// More commands that change nothing, and so need no throw-away copy.
    #[cfg_attr(test, schemars(transform = forms::first_words))]
    pub read_only_commands: Vec<String>,
    /// MCP and plugin tools that planners and reviewers may call too, by name or glob.
    pub read_only_tools: Vec<String>,
}

#[apply(section!)]
pub struct Review {
    /// If off, a change of score 1 or 2 and low risk passes on its checks alone.
    #[default = true]
    pub always_adversary: bool,
    /// A change of score 13 gets three reviewers, of whom two decide.
    #[default = true]
    pub panel: bool,
    /// A new source file that no test names fails the attempt.
    pub require_tests: bool,
    /// The time for running old tests on new code, and the reverse. 0 turns that off.
    #[default = 300]
    #[cfg_attr(test, schemars(range(max = 86_400)))]
    pub extra_run_seconds: u32,
}

#[apply(section!)]
pub struct Limits {
    /// The failed attempts that a tier gets. 1 means no second try.
    #[default = 3]
    #[cfg_attr(test, schemars(range(min = 1, max = 1000)))]
    pub max_review_retries: u32,
    /// What follows them: the smart tier and then you, you at once, or failure.
    #[default(Escalation::Smart)]
    pub escalation: Escalation,
    /// New plans, conflicts and repairs after a failure, before you are asked.
    #[default = 3]
    #[cfg_attr(test, schemars(range(max = 1000)))]
    pub max_replans: u32,
    /// Tasks at work at once.
    #[default = 4]
    #[cfg_attr(test, schemars(range(min = 1, max = 64)))]
    pub max_parallel: u32,
    /// Skip a failed task's dependents, or stop the run.
    #[default(OnFailure::Skip)]
    pub on_failure: OnFailure,
    /// An agent gets this long, times its task's score plus two. Then its work is judged.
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
    /// Ask before a plan starts.
    #[default = true]
    pub plan: bool,
    /// Ask before work from worktrees lands in your files.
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
    /// Paths or globs to link, so that agents can write to yours. Dependencies are copied even so.
    pub link: Vec<String>,
    /// Paths or globs to copy. Unset, every ignored file but build outputs.
    pub copy: Option<Vec<String>>,
    /// A command to run before each task, for up to 30 minutes. Unset, the install for a changed lock file.
    #[cfg_attr(test, schemars(transform = forms::command))]
    pub setup: Option<String>,
}

#[apply(section!)]
pub struct Budget {
    /// Past this, coders get the cheap model.
    #[default = 20.0]
    #[cfg_attr(test, schemars(range(min = 0)))]
    pub soft_usd: f64,
    /// Past this, the run waits for you. Each agent can overshoot by a call or two.
    #[default = 50.0]
    #[cfg_attr(test, schemars(range(min = 0)))]
    pub hard_usd: f64,
    /// The soft cap, for models with no price.
    #[cfg_attr(test, schemars(range(max = 1_000_000_000_000_u64)))]
    pub soft_tokens: Option<u64>,
    /// The hard cap, for models with no price.
    #[cfg_attr(test, schemars(range(max = 1_000_000_000_000_u64)))]
    pub hard_tokens: Option<u64>,
}

#[apply(section!)]
pub struct TriageSettings {
    /// More files than this need a plan. Unset, 20 besides tests and docs.
    #[cfg_attr(test, schemars(range(max = 100_000)))]
    pub simple_max_files: Option<u32>,
    /// Words that make a request risky, in place of Pawl's own.
    pub risk_keywords: Option<Vec<String>>,
}

#[apply(section!)]
pub struct MemorySettings {
    /// Whether Pawl remembers anything.
    #[default = true]
    pub enabled: bool,
    /// An ONNX model with mean pooling, on Hugging Face or in a folder.
    #[default = "Xenova/all-MiniLM-L6-v2"]
    pub embedding_model: String,
    /// Whether agents get memories and conventions unasked.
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

impl Component {
    /// What agents call it, where it is a tool.
    pub fn tool_name(&self) -> String {
        format!("pawl_{}", self.name)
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
