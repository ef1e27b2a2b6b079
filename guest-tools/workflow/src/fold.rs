//! How each event changes a run. No decisions are made here, so an old log always folds the same way.

use crate::succession::adopt_proposal;
use crate::*;

/// How many check results are remembered by tree.
const GREEN_KEPT: usize = 256;

/// Whether the event only adds to the record, and so conflicts with no other writer's decision.
pub fn is_note(event: &Event) -> bool {
    matches!(event, Event::Refused(_) | Event::Spent(_))
}

/// Each of these can happen only so often before the person has a say.
fn is_progress(event: &Event) -> bool {
    use Event::*;
    matches!(
        event,
        Messaged(_) | Planned | Examined(_) | Reviewed(_) | GatePassed(_) | Completed(_)
    )
}

pub fn start(id: &str, at: u64, started: &Started) -> Result<Run, String> {
    Ok(Run {
        id: id.to_owned(),
        revision: 1,
        started_at: at,
        phase: Phase::Triaged,
        reason: None,
        ended_by_person: false,
        owner: started.owner.clone(),
        config: Config::parse(&started.config)?,
        config_source: started.config.clone(),
        messages: vec![started.message.clone()],
        restarts: started.restarts,
        goal: String::new(),
        notes: String::new(),
        assessment: Assessment::default(),
        needs_planner: false,
        head: None,
        origin: None,
        tip: None,
        tip_checks: None,
        merge_approved: false,
        landing: None,
        landed: None,
        precedents: Vec::new(),
        spend: Spend::default(),
        forgiven: Spend::default(),
        tasks: Vec::new(),
        proposal: Vec::new(),
        proposed_charter: Charter::default(),
        charter: Charter::default(),
        plan_rejected: false,
        plan_approved: false,
        replans: 0,
        plans: 0,
        may_replan: false,
        tickets: 0,
        dispatches: Vec::new(),
        waits: Vec::new(),
        paused: false,
        reminders: 0,
        waivers: Vec::new(),
        green: Vec::new(),
        litter: Vec::new(),
        theirs: Vec::new(),
    })
}

pub fn apply(run: &mut Run, event: &Event) {
    run.revision += u32::from(!is_note(event));
    let turn = run.turn();
    if is_progress(event) {
        run.reminders = 0;
    }
    match event.clone() {
        Event::Started(_) | Event::Refused(_) => {}
        Event::Decided(Decided { choice, about, .. }) => {
            run.plan_approved |= (choice, about) == (Choice::Approve, Some(WaitKind::Plan));
            run.merge_approved |= (choice, about) == (Choice::Approve, Some(WaitKind::Merge));
            run.ended_by_person = choice == Choice::Abort
                || (choice == Choice::Reject && about != Some(WaitKind::Plan));
        }
        Event::Triaged(Triaged {
            request,
            assessment,
        }) => {
            run.needs_planner |= assessment.complex && !run.assessment.complex;
            (run.goal, run.assessment) = (request, assessment);
        }
        Event::Advised => run.needs_planner = false,
        Event::Rescored(assessment) => run.assessment = assessment,
        Event::Proposed(proposed) => {
            (run.proposal, run.proposed_charter) = (proposed.tasks, proposed.charter)
        }
        Event::Planned => adopt_proposal(run),
        Event::Replanned => (run.replans, run.may_replan) = (run.replans + 1, false),
        Event::PlanRejected(reason) => {
            (run.proposal, run.proposed_charter) = Default::default();
            run.plan_rejected = true;
            run.reason = Some(reason);
            run.phase = if run.tasks.is_empty() {
                Phase::Triaged
            } else {
                Phase::Executing
            };
        }
        Event::Anchored(head) => run.head = Some(head),
        Event::TaskStarted(id) => edit(run, &id, |task| task.status = Status::Running),
        Event::Based(based) => {
            run.origin.get_or_insert(based.base.clone());
            let own = run.id.clone();
            for absorbed in based.absorbs.iter().filter(|absorbed| absorbed.run == own) {
                edit(run, &absorbed.task, |task| task.settled = true);
            }
            edit(run, &based.task, |task| {
                // What it left behind before has been dealt with by another task, or by the person.
                if task.settled {
                    (task.strays, task.carried) = Default::default();
                }
                (task.base, task.seen, task.settled) = (Some(based.base), Some(based.seen), false);
                task.is_placed = task.place.is_some();
                task.carried.extend(based.carried);
            });
        }
        Event::Inherited(from) => edit(run, &from.task, |task| {
            (task.spec.tier, task.attempts, task.strikes) =
                (from.tier, from.attempts, from.strikes);
            task.failures.extend(from.failures);
        }),
        Event::Dispatched(dispatch) => {
            if let (Role::Coder, Some(id)) = (dispatch.role, &dispatch.task) {
                edit(run, id, |task| {
                    task.reworks += u32::from(task.stage != Stage::Code);
                    (task.stage, task.settled, task.coded) = (Stage::Code, false, true);
                    task.model.clone_from(&dispatch.model);
                });
            }
            run.tickets = dispatch.ticket;
            run.dispatches.push(dispatch);
        }
        Event::Bound(Bound { ticket, session }) => {
            if let Some(dispatch) = run
                .dispatches
                .iter_mut()
                .find(|dispatch| dispatch.ticket == ticket)
            {
                dispatch.session = Some(session.clone());
                let id = dispatch.task.clone().unwrap_or_default();
                edit(run, &id, |task| task.sessions.push(session));
            }
        }
        Event::Returned(returned) => close_dispatch(run, returned),
        Event::Dropped(ticket) => run.dispatches.retain(|dispatch| dispatch.ticket != ticket),
        Event::Observed(observed) => record_observation(run, observed),
        Event::ChecksPassed(keys) => {
            run.green.extend(keys);
            run.green
                .drain(..run.green.len().saturating_sub(GREEN_KEPT));
        }
        Event::Examined(Examined { task, evidence }) => {
            edit(run, &task, |task| {
                (task.evidence, task.stage) = (Some(evidence), Stage::Review)
            });
        }
        Event::Voided(id) => edit(run, &id, |task| task.stage = Stage::Check),
        Event::Reviewed(Reviewed { task, verdict }) => edit(run, &task, |task| {
            task.mishaps = 0;
            task.verdicts.push(verdict);
        }),
        Event::Charged(Charged { task, failure }) => {
            edit(run, &task, |task| {
                (task.attempts, task.strikes) = (task.attempts + 1, task.strikes + 1);
                (task.stage, task.turn) = (Stage::Code, turn);
                task.failures.push(failure);
            });
        }
        Event::Retiered(to) => edit(run, &to.task, |task| {
            (task.spec.tier, task.strikes, task.escalated_at) = (to.tier, 0, Some(task.attempts));
        }),
        Event::GatePassed(id) => edit(run, &id, |task| task.stage = Stage::Complete),
        Event::Completed(id) => edit(run, &id, |task| {
            (task.status, task.place) = (Status::Done, None)
        }),
        Event::TaskFailed(stopped) => stop(run, stopped, Status::Failed),
        Event::TaskSkipped(stopped) => stop(run, stopped, Status::Skipped),
        Event::Undone(id) => {
            edit(run, &id, |task| {
                *task = Task {
                    reason: Some("undone".into()),
                    ..Task::new(task.spec.clone(), turn)
                }
            });
            run.waits.retain(|wait| wait.task.as_ref() != Some(&id));
            run.dispatches
                .retain(|dispatch| dispatch.task.as_ref() != Some(&id));
        }
        Event::Settled(id) => edit(run, &id, |task| task.settled = true),
        Event::Refreshed(id) => {
            edit(run, &id, |task| {
                (task.strikes, task.mishaps, task.reworks, task.turn) = (0, 0, 0, turn)
            });
        }
        Event::Amended(id) => edit(run, &id, |task| {
            (task.attempts, task.failures, task.verdicts) = (0, vec![], vec![])
        }),
        Event::Waiting(wait) => {
            match wait.kind {
                WaitKind::Plan => run.phase = Phase::AwaitingPlanApproval,
                WaitKind::Merge | WaitKind::Conflict => run.phase = Phase::AwaitingMergeApproval,
                _ => {}
            }
            run.waits
                .retain(|other| (other.kind, &other.task) != (wait.kind, &wait.task));
            run.waits.push(wait);
        }
        Event::Unanswered(Released { kind, task }) => {
            let asked = run
                .waits
                .iter_mut()
                .filter(|wait| (wait.kind, &wait.task) == (kind, &task));
            asked.for_each(|wait| wait.asked = Some(turn));
        }
        Event::Released(Released { kind, task }) => {
            run.waits
                .retain(|wait| (wait.kind, &wait.task) != (kind, &task));
            match kind {
                WaitKind::Replans => (run.replans, run.plans, run.may_replan) = (0, 0, true),
                WaitKind::Merge | WaitKind::Conflict if !run.has_ended() => {
                    run.phase = Phase::Executing
                }
                _ => {}
            }
        }
        Event::Waived(waiver) => run.waivers.push(waiver),
        Event::Reconfigured(json) => {
            if let Ok(config) = Config::parse(&json) {
                (run.config, run.config_source, run.tip_checks) = (config, json, None);
            }
        }
        Event::Messaged(message) => {
            run.messages.push(message);
            (run.paused, run.ended_by_person) = (false, false);
        }
        Event::Paused => run.paused = true,
        Event::Reminded => run.reminders += 1,
        Event::Adopted(owner) => run.owner = owner,
        Event::Noted(Noted { goal, notes }) => {
            run.goal = goal.unwrap_or(std::mem::take(&mut run.goal));
            run.notes = notes.unwrap_or(std::mem::take(&mut run.notes));
        }
        Event::Ended(Ended { phase, reason }) => {
            (run.phase, run.reason, run.paused) = (phase, reason, false);
            run.waits.clear();
            run.dispatches.clear();
            run.landing = None;
            run.tasks.iter_mut().for_each(|task| task.place = None);
        }
        Event::Preceded(precedents) => run.precedents = precedents,
        Event::Isolated(commit) => {
            (run.origin, run.tip) = (Some(commit.tree.clone()), Some(commit))
        }
        Event::Placed(Placed { task, place }) => edit(run, &task, |task| {
            (task.place, task.is_placed) = (Some(place), false)
        }),
        Event::Integrated(commit) => {
            (run.tip, run.tip_checks, run.merge_approved) = (Some(commit), None, false)
        }
        Event::Conflicted(Charged { task, failure }) => edit(run, &task, |task| {
            (task.stage, task.is_placed) = (Stage::Code, false);
            task.failures.push(failure);
        }),
        Event::Combined(checks) => run.tip_checks = Some(checks),
        Event::Landing(landing) => run.landing = landing,
        Event::Landed(files) => run.landed = Some(files),
        Event::Spent(Spent { session, spend, .. }) => {
            run.spend.add(spend);
            run.tasks
                .iter_mut()
                .filter(|task| task.sessions.contains(&session))
                .for_each(|task| task.spend.add(spend));
        }
        Event::CapRaised => run.forgiven = run.spend,
    }
}

fn edit(run: &mut Run, id: &str, change: impl FnOnce(&mut Task)) {
    if let Some(task) = run.tasks.iter_mut().find(|task| task.spec.id == id) {
        change(task);
    }
}

fn stop(run: &mut Run, Stopped { task: id, reason }: Stopped, status: Status) {
    edit(run, &id, |task| {
        (task.status, task.reason, task.place) = (status, Some(reason), None)
    });
    run.waits.retain(|wait| wait.task.as_ref() != Some(&id));
    run.dispatches
        .retain(|dispatch| dispatch.task.as_ref() != Some(&id));
}

fn close_dispatch(run: &mut Run, returned: Returned) {
    let Some(position) = run
        .dispatches
        .iter()
        .position(|dispatch| dispatch.ticket == returned.ticket)
    else {
        return;
    };
    let Dispatch {
        role,
        task: Some(id),
        ..
    } = run.dispatches.remove(position)
    else {
        return;
    };
    let is_blocked = run.is_cut_short(&id);
    edit(run, &id, |task| {
        if returned.mishap.is_some() {
            task.mishaps += 1;
        } else if role == Role::Coder {
            (task.report, task.fields, task.millis, task.mishaps) =
                (returned.report, returned.fields, returned.millis, 0);
            task.stage = if is_blocked {
                Stage::Code
            } else {
                Stage::Check
            };
        }
    });
}

fn record_observation(run: &mut Run, observed: Observed) {
    edit(run, &observed.task, |task| {
        task.seen = Some(observed.tree);
        task.strays
            .retain(|stray| !observed.restored.contains(&stray.path));
        task.strays.extend(observed.strays);
    });
    run.litter
        .retain(|old| observed.litter.iter().all(|new| new.path != old.path));
    run.litter.extend(observed.litter);
    run.theirs.extend(observed.theirs);
    run.theirs.sort();
    run.theirs.dedup();
}
