//! What the person is shown of a wait, and what each decision does about it.

use std::fmt::{self, Display, Formatter};

use crate::model::{Choice, Finding, Proposal, Run, Spend, Task, TaskSpec, Wait, WaitKind};
use crate::rules::score;
use crate::text::{self, clip, first_line, joined, listing, one_line};

const ATTEMPTS_SHOWN: usize = 3;

/// For the assistant's own prompt, which can only allow or not. `action` is what allowing does.
#[apply(data!)]
pub struct Question {
    pub why: String,
    pub action: String,
    pub detail: String,
}

/// A command that the person can give, and what it does.
#[apply(data!)]
pub struct Offer {
    pub command: String,
    pub effect: String,
}

impl Display for Offer {
    fn fmt(&self, out: &mut Formatter) -> fmt::Result {
        write!(out, "`{}` to {}", self.command, self.effect)
    }
}

impl Wait {
    /// The decisions that apply, besides `abort`. The prompt offers the first.
    pub fn choices(&self) -> &'static [(Choice, &'static str)] {
        use Choice::{Approve, Reject, Waive};
        const FAIL: (Choice, &str) = (Reject, "fail the task");
        const END: (Choice, &str) = (Reject, "end the run");
        const DROP: (Choice, &str) = (Reject, "end the run without it");
        match self.kind {
            WaitKind::Plan => &[
                (Approve, "start the plan"),
                (Reject, "ask for another plan"),
            ],
            WaitKind::Exhausted => &[
                (Approve, "give it fresh attempts"),
                (Waive, "go on despite the last failure"),
                FAIL,
            ],
            WaitKind::Blocked => &[
                (Approve, "have the coder try again"),
                (Waive, "check the change as it is"),
                FAIL,
            ],
            WaitKind::Errors => &[
                (Approve, "try again"),
                (Waive, "go on without that agent"),
                FAIL,
            ],
            WaitKind::RedCheck => &[
                (Waive, "go on with this check red"),
                (Approve, "run the checks again"),
                FAIL,
            ],
            WaitKind::Tests => &[
                (Approve, "accept that as intended"),
                (Reject, "have the coder put it back"),
                (Waive, "go on with a waiver"),
            ],
            WaitKind::Unsettled => &[
                (Approve, "run the checks again"),
                (Waive, "go on, and drop what the checks write"),
                FAIL,
            ],
            WaitKind::Loss => &[(Approve, "go on without that work"), FAIL],
            WaitKind::Unread => &[(Approve, "take that as reviewed by you"), FAIL],
            WaitKind::NewChecks => &[
                (Approve, "add that to pawl.json and to this run"),
                (Reject, "go on without"),
            ],
            WaitKind::Moved => &[(Approve, "go on from where HEAD is now"), END],
            WaitKind::Merge => &[(Approve, "apply it to your files"), DROP],
            WaitKind::Conflict => &[(Approve, "try to land it again"), DROP],
            WaitKind::Budget => &[(Approve, "spend as much again"), END],
            WaitKind::Replans => &[(Approve, "let it plan again"), END],
        }
    }

    /// What allowing at the prompt does.
    pub fn action(&self) -> &'static str {
        match self.choices().first() {
            Some((_, effect)) if self.kind != WaitKind::Conflict => effect,
            _ => "take it as a branch",
        }
    }

    pub fn question(&self, run: &Run) -> Question {
        Question {
            why: self.why.clone(),
            action: self.action().into(),
            detail: [self.detail(run), self.evidence(run)].concat().join("\n"),
        }
    }

    /// For a landing: its checks and verdicts, line by line.
    pub fn evidence(&self, run: &Run) -> Vec<String> {
        match self.kind {
            WaitKind::Merge => run.evidence(),
            _ => Vec::new(),
        }
    }

    pub fn offers(&self) -> Vec<Offer> {
        let offer = |words: &str, effect: &str| Offer {
            command: format!("pawl {words}"),
            effect: effect.into(),
        };
        let task = self.task.as_ref().map(|id| format!(" {id}"));
        let task = task.unwrap_or_default();
        let mut offers = Vec::new();
        if self.kind == WaitKind::Loss {
            offers.push(offer(&format!("restore{task}"), "get it back"));
        }
        for (choice, effect) in self.choices() {
            let words = match choice {
                Choice::Waive => format!("waive{task} --reason WHY"),
                _ => format!("{}{task}", text::name(choice)),
            };
            offers.push(offer(&words, effect));
        }
        if self.kind == WaitKind::Conflict {
            offers.push(offer("approve --branch", "take it as a branch"));
            offers.push(offer("approve --markers", "take it with conflict markers"));
        }
        offers.push(offer("abort", "end the run"));
        offers
    }

    pub fn commands(&self) -> Vec<String> {
        self.offers().iter().map(Offer::to_string).collect()
    }

    /// For the command line.
    pub fn with_commands(&self) -> String {
        format!("{} You can run {}.", self.why, self.commands().join(", "))
    }

    /// What the person needs to see in order to decide, line by line.
    pub fn detail(&self, run: &Run) -> Vec<String> {
        let task = self.task.as_ref().and_then(|id| run.task(id));
        match (self.kind, task, run.plan.proposal()) {
            (WaitKind::Plan, _, Some(proposal)) => plan(run, proposal),
            (WaitKind::Merge, ..) => result(run),
            (WaitKind::Exhausted, Some(task), _) => dispute(task),
            (WaitKind::Tests, ..) => {
                let findings = self.doubt.iter().flat_map(|it| &it.findings);
                let lines = findings.map(Finding::to_string);
                lines.filter(|it| !self.why.contains(it)).collect()
            }
            _ => Vec::new(),
        }
    }
}

fn plan(run: &Run, proposal: &Proposal) -> Vec<String> {
    let Proposal { tasks, team, .. } = proposal;
    // A prompt may show only the first lines.
    let mut proposed: Vec<&TaskSpec> = tasks.iter().collect();
    proposed.sort_by_key(|task| task.weakens.is_empty());
    let mut lines: Vec<String> = proposed.iter().map(|it| outline(it)).collect();
    let reason = proposal.reason.iter();
    lines.extend(reason.map(|it| format!("The reason given: {}", whole(it))));
    let defined = |kind, name, text: &str| format!("{kind} {name}: {}", whole(text));
    for role in &team.roles {
        lines.push(defined("Role", &role.name, &role.text));
    }
    for contract in &team.contracts {
        lines.push(defined("Contract", &contract.name, &contract.text));
    }
    let mut all = run.specs();
    all.retain(|old| tasks.iter().all(|new| new.id != old.id));
    all.extend(proposed);
    lines.push(match run.would_use_worktrees(&all) {
        true => "The work is done in worktrees, and lands once all of it has passed.".into(),
        false => "The work is done in your own files.".into(),
    });
    lines.push(estimate(run, tasks.len()));
    lines
}

/// On one line, and cut only where it is far longer than anyone reads.
fn whole(text: &str) -> String {
    clip(&one_line(text), 4000)
}

fn outline(task: &TaskSpec) -> String {
    let labelled = |label: &str, items: String| match items.is_empty() {
        true => items,
        false => format!("{label} {items}"),
    };
    let weakens = labelled(" MAY WEAKEN", joined(&task.weakens, ", "));
    let after = labelled(", after", listing(&task.deps));
    let tier = listing([text::name(task.tier)].iter().chain(&task.role));
    let (desc, files) = (whole(&task.desc), joined(&task.files, ", "));
    format!("{}{weakens} ({tier}{after}): {desc} [{files}]", task.id)
}

/// What the tasks would cost at the run's mean cost of a model's reply so far.
fn estimate(run: &Run, tasks: usize) -> String {
    let steps = tasks as u32 * score::model_calls(run.request.assessment.score);
    let share = f64::from(steps) / f64::from(run.spend.steps.max(1));
    let usd = run.spend.usd * share;
    let tokens = (run.spend.tokens as f64 * share) as u64;
    let priced = match run.spend.steps {
        0 => String::new(),
        _ => format!(", about {}", Spend { usd, tokens, steps }),
    };
    let cap = run.config.budget.hard_usd;
    format!("Rough estimate: {steps} model calls{priced}. The hard cap is ${cap:.2}.")
}

fn result(run: &Run) -> Vec<String> {
    let line = |task: &Task| {
        let (desc, files) = (first_line(&task.spec.desc, 200), task.changed_files());
        format!("{}: {desc} [{}]", task.id(), joined(files, ", "))
    };
    let waivers = run.waivers.iter().map(|it| match it.is_approval {
        true => format!("Allowed: {it}"),
        false => format!("Waived: {it}"),
    });
    run.tasks.iter().map(line).chain(waivers).collect()
}

/// Both sides of the latest attempts, and the change as it stands.
fn dispute(task: &Task) -> Vec<String> {
    let mut lines = Vec::new();
    let hidden = task.failures.len().saturating_sub(ATTEMPTS_SHOWN);
    for (number, failure) in (1..).zip(&task.failures).skip(hidden) {
        let report = clip(failure.report.trim(), 400);
        lines.push(format!("Attempt {number}, the coder: {report}"));
        lines.push(format!("Attempt {number}, the gate: {}", failure.summary));
        lines.extend(failure.findings.iter().take(5).map(|it| format!("- {it}")));
    }
    let (files, id) = (listing(task.changed_files()), task.id());
    if !files.is_empty() {
        lines.push(format!("The change: {files}. `pawl diff {id}` shows it."));
    }
    lines
}
