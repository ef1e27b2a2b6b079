//! How a run went, step by step: what the report, the dashboard and the insights are made of.

use std::collections::BTreeMap;

use serde::Serialize;
use serde_json::{Value, json};
use workflow::*;

use crate::describe;
use crate::ledger::{Store, decode, fold_one};

/// One dispatch.
#[derive(Serialize)]
struct Step {
    task: Option<String>,
    agent: Role,
    role: Option<String>,
    model: Option<String>,
    routing: Option<String>,
    start: u64,
    end: Option<u64>,
    spend: Spend,
    /// A coder's by the gate, and an adversary's by its verdict.
    fate: Option<Fate>,
    is_first_try: bool,
}

/// One change that was examined.
#[derive(Serialize)]
struct Attempt {
    task: String,
    at: u64,
    base: Option<String>,
    tree: String,
    files: Vec<FileChange>,
    checks: Vec<CheckResult>,
    verdicts: Vec<Verdict>,
    failure: Option<Failure>,
    report: String,
    passed: bool,
    /// Whether it went through with its failure set aside.
    waived: bool,
    #[serde(skip)]
    coders: usize,
}

#[derive(Default)]
struct History {
    /// By their tickets.
    steps: BTreeMap<u32, Step>,
    tickets: BTreeMap<String, u32>,
    attempts: Vec<Attempt>,
    refusals: Vec<Value>,
    decisions: Vec<Value>,
}

fn timed(at: u64, fields: impl Serialize) -> Value {
    let mut value = json!(fields);
    value
        .as_object_mut()
        .map(|fields| fields.insert("at".into(), at.into()));
    value
}

impl History {
    fn attempt(&mut self, task: &str) -> Option<&mut Attempt> {
        self.attempts
            .iter_mut()
            .rfind(|attempt| attempt.task == task)
    }

    fn coders_of(&self, task: Option<&String>) -> impl Iterator<Item = &Step> {
        self.steps
            .values()
            .filter(move |step| step.agent == Role::Coder && step.task.as_ref() == task)
    }

    fn judge(&mut self, task: &str, failure: Option<&Failure>) {
        let mut coders = self
            .steps
            .values_mut()
            .filter(|it| it.agent == Role::Coder && it.task.as_deref() == Some(task));
        if let Some(step) = coders.next_back() {
            step.fate.get_or_insert(if failure.is_some() {
                Fate::Failed
            } else {
                Fate::Passed
            });
        }
        if let Some(attempt) = self.attempt(task) {
            attempt.waived = failure.is_none() && attempt.failure.is_some();
            attempt.failure = failure.cloned().or(attempt.failure.take());
            attempt.passed = attempt.failure.is_none();
        }
    }

    /// `run` is as it was before the event.
    fn note(&mut self, run: &Run, event: &Event, at: u64) -> Option<()> {
        match event {
            Event::Dispatched(Dispatch {
                ticket,
                role,
                task,
                model,
                routing,
                specialist,
                ..
            }) => {
                let own = task.as_deref().and_then(|id| run.task(id));
                let step = Step {
                    task: task.clone(),
                    agent: *role,
                    role: own
                        .and_then(|own| run.role_for(own, *role, specialist.as_ref()))
                        .map(|role| role.name),
                    model: model.clone(),
                    routing: routing.clone(),
                    start: at,
                    end: None,
                    spend: Spend::default(),
                    fate: None,
                    is_first_try: self
                        .coders_of(task.as_ref())
                        .all(|step| step.fate.is_none_or(|it| it == Fate::Errored)),
                };
                self.steps.insert(*ticket, step);
            }
            Event::Bound(Bound { ticket, session }) => {
                drop(self.tickets.insert(session.clone(), *ticket))
            }
            Event::Spent(Spent { session, spend, .. }) => self
                .steps
                .get_mut(self.tickets.get(session)?)?
                .spend
                .add(*spend),
            Event::Returned(Returned { ticket, mishap, .. }) => {
                let step = self.steps.get_mut(ticket)?;
                (step.end, step.fate) = (
                    Some(at),
                    mishap.as_ref().map(|_| Fate::Errored).or(step.fate),
                );
            }
            Event::Dropped(ticket) => self.steps.get_mut(ticket)?.end = Some(at),
            Event::Ended(_) => self
                .steps
                .values_mut()
                .for_each(|step| step.end = step.end.or(Some(at))),
            Event::Examined(Examined { task: id, evidence }) => {
                let (
                    task,
                    Evidence {
                        tree,
                        files,
                        checks,
                        fingerprint,
                        ..
                    },
                ) = (run.task(id)?, evidence.clone());
                let is_again = task.fingerprint() == Some(&fingerprint);
                let coders = self.coders_of(Some(id)).count();
                match self
                    .attempt(id)
                    .filter(|last| is_again && (last.failure.is_none() || last.coders == coders))
                {
                    Some(last) => last.checks = checks,
                    None => {
                        let (base, report, task) =
                            (task.base.clone(), task.report.clone(), id.clone());
                        self.attempts.push(Attempt {
                            task,
                            at,
                            base,
                            tree,
                            files,
                            checks,
                            verdicts: vec![],
                            failure: None,
                            report,
                            passed: false,
                            waived: false,
                            coders,
                        });
                    }
                }
            }
            Event::Reviewed(Reviewed { task, verdict }) => {
                self.steps.get_mut(&verdict.ticket)?.fate = Some(if verdict.passed {
                    Fate::Passed
                } else {
                    Fate::Failed
                });
                self.attempt(task)?.verdicts.push(verdict.clone());
            }
            Event::Charged(Charged { task, failure })
            | Event::Conflicted(Charged { task, failure }) => self.judge(task, Some(failure)),
            Event::Completed(task) => self.judge(task, None),
            Event::Refused(refused) => self.refusals.push(timed(at, refused)),
            Event::Decided(decided) => self.decisions.push(timed(at, decided)),
            _ => {}
        }
        Some(())
    }
}

pub fn of(store: &dyn Store, id: &str) -> Result<Value, String> {
    let (mut run, mut history, mut last) = (None, History::default(), 0);
    for (number, row) in (1..).zip(store.read(id, 0)?) {
        let event = decode(id, number, &row)?;
        if let Some(run) = run.as_ref() {
            history.note(run, &event, row.at);
        }
        last = if matches!(event, Event::Messaged(_) | Event::Settled(_)) {
            last
        } else {
            row.at
        };
        run = Some(fold_one(id, run, &event, row.at)?);
    }
    let mut whole = describe::full(&run.ok_or_else(|| format!("There is no run {id}."))?);
    let History {
        steps,
        attempts,
        refusals,
        decisions,
        ..
    } = history;
    let steps = json!(steps.values().collect::<Vec<_>>());
    let more = [
        ("updated_at", json!(last)),
        ("steps", steps),
        ("attempts", json!(attempts)),
        ("refusals", refusals.into()),
        ("decisions", decisions.into()),
    ];
    if let Some(fields) = whole.as_object_mut() {
        fields.extend(more.map(|(key, value)| (key.into(), value)));
    }
    Ok(whole)
}
