//! The reasons that a run waits for the person, and what each decision does about them.

use crate::text::{first_line, listing, name};
use crate::*;

impl Wait {
    pub fn new(kind: WaitKind, task: Option<&str>, why: String) -> Self {
        Self {
            kind,
            task: task.map(String::from),
            why,
            check: None,
            asked: None,
        }
    }

    /// The decisions that apply, besides `abort`. OpenCode's prompt offers the first.
    pub fn choices(&self) -> &'static [(Choice, &'static str)] {
        use Choice::*;
        const FAIL: (Choice, &str) = (Reject, "fail the task");
        match self.kind {
            WaitKind::Plan => &[
                (Approve, "start the plan"),
                (Reject, "ask for another plan"),
            ],
            WaitKind::Exhausted => &[
                (Approve, "give it fresh attempts"),
                (Waive, "set the last failure aside"),
                FAIL,
            ],
            WaitKind::Blocked => &[
                (Approve, "have the coder try again"),
                (Waive, "check the change as it is"),
                FAIL,
            ],
            WaitKind::Mishaps => &[
                (Approve, "try again"),
                (Waive, "go on without that agent"),
                FAIL,
            ],
            WaitKind::RedCheck => &[
                (Waive, "go on with this check red"),
                (Approve, "run the checks again"),
                FAIL,
            ],
            WaitKind::Moved => &[
                (Approve, "go on from where HEAD is now"),
                (Reject, "end the run"),
            ],
            WaitKind::Merge => &[
                (Approve, "apply it to your files"),
                (Reject, "end the run without it"),
            ],
            WaitKind::Conflict => &[
                (Approve, "try to land it again"),
                (Reject, "end the run without it"),
            ],
            WaitKind::Budget => &[(Approve, "allow as much again"), (Reject, "end the run")],
            WaitKind::Replans => &[(Approve, "allow more replans"), (Reject, "end the run")],
        }
    }

    /// What the person needs to see in order to decide, line by line.
    pub fn detail(&self, run: &Run) -> Vec<String> {
        let outline = |task: &TaskSpec| {
            let after = if task.deps.is_empty() {
                String::new()
            } else {
                format!(", after {}", listing(&task.deps))
            };
            let weakens = if task.weakens.is_empty() {
                String::new()
            } else {
                format!(" MAY WEAKEN {}", listing(&task.weakens))
            };
            format!(
                "{}{weakens} ({}{after}): {} [{}]",
                task.id,
                listing([name(task.tier)].iter().chain(&task.role)),
                first_line(&task.desc, 120),
                listing(&task.files)
            )
        };
        let task = self.task.as_deref().and_then(|id| run.task(id));
        match (self.kind, task) {
            (WaitKind::Plan, _) => {
                let kept = run
                    .tasks
                    .iter()
                    .map(|task| &task.spec)
                    .filter(|spec| run.proposal.iter().all(|new| new.id != spec.id));
                let place = match run.would_isolate(&kept.chain(&run.proposal).collect::<Vec<_>>())
                {
                    true => "The work is done in worktrees, and lands once all of it has passed.",
                    false => "The work is done in your own files.",
                };
                let Charter {
                    roles, contracts, ..
                } = &run.proposed_charter;
                let roles = roles
                    .iter()
                    .map(|it| format!("Role {}: {}", it.name, first_line(&it.text, 120)));
                let contracts = contracts
                    .iter()
                    .map(|it| format!("Contract {}: {}", it.name, first_line(&it.text, 120)));
                // A prompt may show only the first lines.
                let mut tasks: Vec<&TaskSpec> = run.proposal.iter().collect();
                tasks.sort_by_key(|task| task.weakens.is_empty());
                tasks
                    .into_iter()
                    .map(outline)
                    .chain(roles)
                    .chain(contracts)
                    .chain([place.into(), run.estimate()])
                    .collect()
            }
            (WaitKind::Merge, _) => {
                let line = |task: &Task| {
                    let files = task
                        .evidence
                        .iter()
                        .flat_map(|evidence| &evidence.files)
                        .map(FileChange::stat);
                    format!(
                        "{}: {} [{}]",
                        task.spec.id,
                        first_line(&task.spec.desc, 80),
                        listing(files)
                    )
                };
                let waivers = run
                    .waivers
                    .iter()
                    .map(|waiver| format!("Waived: {}", waiver.line_of_text()));
                run.tasks.iter().map(line).chain(waivers).collect()
            }
            (WaitKind::Exhausted, Some(task)) => dispute(task),
            _ => Vec::new(),
        }
    }

    /// The commands that the person can give, each with what it does.
    pub fn commands(&self) -> Vec<String> {
        let command = |(choice, effect): &(Choice, &str)| {
            let flags = if *choice == Choice::Waive {
                " --reason WHY"
            } else {
                ""
            };
            let task = self
                .task
                .as_ref()
                .map(|id| format!(" {id}"))
                .unwrap_or_default();
            format!("`pawl {}{task}{flags}` to {effect}", name(choice))
        };
        let ways_out = [
            "`pawl approve --branch` to take it as a branch",
            "`pawl approve --markers` to take it with conflict markers",
        ];
        let ways_out = ways_out
            .into_iter()
            .filter(|_| self.kind == WaitKind::Conflict)
            .map(String::from);
        self.choices()
            .iter()
            .map(command)
            .chain(ways_out)
            .chain(["`pawl abort` to end the run".into()])
            .collect()
    }
}

/// Both sides of the latest attempts, and the change as it stands.
fn dispute(task: &Task) -> Vec<String> {
    const ATTEMPTS_SHOWN: usize = 3;
    let mut lines = Vec::new();
    for (number, failure) in (1..)
        .zip(&task.failures)
        .skip(task.failures.len().saturating_sub(ATTEMPTS_SHOWN))
    {
        lines.push(format!(
            "Attempt {number}, the coder: {}",
            text::clip(failure.report.trim(), 400)
        ));
        lines.push(format!("Attempt {number}, the gate: {}", failure.summary));
        lines.extend(
            failure
                .findings
                .iter()
                .take(5)
                .map(|finding| format!("- {}", finding.line_of_text())),
        );
    }
    let files = task
        .evidence
        .iter()
        .flat_map(|evidence| &evidence.files)
        .map(FileChange::stat);
    lines.push(format!(
        "The change: {}. `pawl diff {}` shows it.",
        listing(files),
        task.spec.id
    ));
    lines
}

/// `pawl.json` has said that the person need not be asked.
pub fn approved_by_config(kind: WaitKind) -> Event {
    Event::Decided(Decided {
        choice: Choice::Approve,
        via: Via::Config,
        about: Some(kind),
        task: None,
        reason: None,
    })
}
