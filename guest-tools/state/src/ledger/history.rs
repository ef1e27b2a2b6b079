//! Replays a run's log into its history.

use std::collections::BTreeMap;

use workflow::events::{Decided, Event, Refused};
use workflow::ids::{RunId, SessionId, TaskId, Ticket};
use workflow::model::{
    Choice, Dispatch, Evidence, Failure, Fate, Fault, Proposal, Role, Run, Share, Spend, Task,
    TaskSpec, Via, Wait,
};
use workflow::text::joined;
use workflow::views::{Attempt, Catch, History, RunView, Step, Timed};

use crate::ledger::rows::{Store, decode, fold};

#[derive(Default)]
struct Replay {
    steps: BTreeMap<Ticket, Step>,
    tickets: BTreeMap<SessionId, Ticket>,
    orchestrator: BTreeMap<Option<String>, Spend>,
    /// Each with the number of coders that its task had had.
    attempts: Vec<(Attempt, usize)>,
    catches: Vec<Timed<Catch>>,
    refusals: Vec<Timed<Refused>>,
    decisions: Vec<Timed<Decided>>,
}

pub fn of(store: &dyn Store, id: &RunId) -> Result<History, String> {
    let (mut run, mut replay, mut updated_at) = (None, Replay::default(), 0);
    for (number, row) in (1..).zip(store.read(id, 0)?) {
        let event = decode(id, number, &row)?;
        if let Some(run) = &run {
            replay.note(run, &event, row.at);
        }
        if !matches!(event, Event::Messaged(_) | Event::Settled(_)) {
            updated_at = row.at;
        }
        run = Some(fold(id, run, event, row.at)?);
    }
    let run = run.ok_or_else(|| format!("There is no run {id}."))?;
    let combined = run.integration().and_then(|it| it.checks.clone());
    Ok(History {
        run: RunView::of(&run),
        combined: combined.unwrap_or_default(),
        catches: replay.catches,
        updated_at,
        steps: replay.steps.into_values().collect(),
        orchestrator: Vec::from_iter(
            (replay.orchestrator.into_iter()).map(|(model, spend)| Share { model, spend }),
        ),
        attempts: replay.attempts.into_iter().map(|(it, _)| it).collect(),
        refusals: replay.refusals,
        decisions: replay.decisions,
    })
}

/// Whether it is the task that Pawl adds when the tasks fail the checks together.
fn is_repair(proposal: &Proposal) -> bool {
    matches!(&proposal.tasks[..], [task] if task.id.starts_with(TaskSpec::REPAIR) && !task.fixes.is_empty())
}

impl Replay {
    fn attempt(&mut self, task: &TaskId) -> Option<&mut (Attempt, usize)> {
        self.attempts.iter_mut().rfind(|(it, _)| it.task == *task)
    }

    fn coders_of(&mut self, task: Option<&TaskId>) -> Vec<&mut Step> {
        let is_coder = |it: &&mut Step| it.agent == Role::Coder && it.task.as_ref() == task;
        self.steps.values_mut().filter(is_coder).collect()
    }

    fn judge(&mut self, task: &TaskId, failure: Option<&Failure>) {
        if let Some(step) = self.coders_of(Some(task)).pop() {
            step.fate.get_or_insert(Fate::of(failure.is_none()));
        }
        if let Some((attempt, _)) = self.attempt(task) {
            attempt.waived = failure.is_none() && attempt.failure.is_some();
            attempt.failure = failure.cloned().or(attempt.failure.take());
            attempt.passed = attempt.failure.is_none();
        }
    }

    fn dispatch(&mut self, run: &Run, dispatch: Dispatch, start: u64) {
        let (agent, specialist) = (dispatch.role, dispatch.specialist.as_ref());
        let task = run.task_of(&dispatch);
        let role = task.and_then(|task| run.role_for(task, agent, specialist));
        let is_unjudged = |step: &&mut Step| matches!(step.fate, None | Some(Fate::Errored));
        let earlier = self.coders_of(dispatch.task.as_ref());
        let step = Step {
            task: dispatch.task,
            agent,
            role: role.map(|role| role.name),
            model: dispatch.model,
            routing: dispatch.routing,
            start,
            end: None,
            spend: Spend::default(),
            fate: None,
            is_first_try: earlier.iter().all(is_unjudged),
        };
        self.steps.insert(dispatch.ticket, step);
    }

    fn examine(&mut self, task: &Task, evidence: Evidence, at: u64) {
        let is_again = task.fingerprint() == Some(&evidence.fingerprint);
        let coders = self.coders_of(Some(task.id())).len();
        let remarks = [evidence.remarks, evidence.notes].concat();
        if let Some((last, then)) = self.attempt(task.id())
            && is_again
            && (last.failure.is_none() || *then == coders)
        {
            last.checks = evidence.checks;
            last.extra_runs = evidence.extra_runs;
            last.remarks = remarks;
            return;
        }
        let attempt = Attempt {
            task: task.id().clone(),
            at,
            base: task.baseline.as_ref().map(|it| it.base.clone()),
            tree: evidence.tree,
            files: evidence.files,
            checks: evidence.checks,
            extra_runs: evidence.extra_runs,
            remarks,
            verdicts: Vec::new(),
            failure: None,
            report: task.report_text().into(),
            passed: false,
            waived: false,
        };
        self.attempts.push((attempt, coders));
    }

    fn catch(&mut self, fault: Fault, task: Option<TaskId>, summary: String, at: u64) {
        let what = Catch {
            fault,
            task,
            summary,
        };
        self.catches.push(Timed { what, at });
    }

    /// The person is asked to allow something in a change, perhaps not for the first time.
    fn doubt(&mut self, wait: Wait, at: u64) -> Option<()> {
        let doubt = wait.doubt.filter(|it| it.fault != Fault::Unread)?;
        let (attempt, _) = self.attempt(wait.task.as_ref()?)?;
        attempt.remarks.extend(doubt.findings.iter().cloned());
        let summary = match doubt.findings.is_empty() {
            true => wait.why,
            false => joined(&doubt.findings, "; "),
        };
        let is_same = |it: &Timed<Catch>| it.what.task == wait.task && it.what.summary == summary;
        if !self.catches.iter().any(is_same) {
            self.catch(doubt.fault, wait.task, summary, at);
        }
        Some(())
    }

    /// `run` is as it was before the event.
    fn note(&mut self, run: &Run, event: &Event, at: u64) -> Option<()> {
        match event.clone() {
            Event::Dispatched(dispatch) => self.dispatch(run, dispatch, at),
            Event::Bound { ticket, session } => drop(self.tickets.insert(session, ticket)),
            Event::Spent {
                agent,
                spend,
                model,
                ..
            } if Role::of_agent(&agent) == Some(Role::Orchestrator) => {
                self.orchestrator.entry(model).or_default().add(spend)
            }
            Event::Spent { session, spend, .. } => {
                let ticket = self.tickets.get(&session)?;
                self.steps.get_mut(ticket)?.spend.add(spend);
            }
            Event::Returned(returned) => {
                let step = self.steps.get_mut(&returned.ticket)?;
                step.end = Some(at);
                step.fate = returned.error.map(|_| Fate::Errored).or(step.fate);
            }
            Event::Dropped(ticket) => self.steps.get_mut(&ticket)?.end = Some(at),
            Event::Ended(_) => {
                for step in self.steps.values_mut() {
                    step.end.get_or_insert(at);
                }
            }
            Event::Examined { task, evidence } => self.examine(run.task(&task)?, evidence, at),
            Event::Reviewed { task, verdict } => {
                self.steps.get_mut(&verdict.ticket)?.fate = Some(Fate::of(verdict.passed));
                self.attempt(&task)?.0.verdicts.push(verdict);
            }
            Event::Charged { task, failure } => {
                self.judge(&task, Some(&failure));
                self.catch(failure.fault, Some(task), failure.summary, at);
            }
            Event::Conflicted { task, failure } | Event::SentBack { task, failure } => {
                self.judge(&task, Some(&failure))
            }
            Event::Waiting(wait) => self.doubt(wait, at)?,
            Event::Proposed(proposal) if run.is_all_done() && is_repair(&proposal) => {
                self.catch(Fault::Checks, None, proposal.reason?, at)
            }
            Event::Completed(task) => self.judge(&task, None),
            Event::Refused(what) => self.refusals.push(Timed { what, at }),
            Event::Decided(what) => self.decisions.push(Timed { what, at }),
            Event::Declined { key, said } => {
                let what = Decided {
                    choice: Choice::Reject,
                    via: Via::Prompt,
                    about: Some(key.kind),
                    task: key.task,
                    reason: said,
                    way_out: None,
                };
                self.decisions.push(Timed { what, at });
            }
            _ => {}
        }
        Some(())
    }
}
