//! Each law of `admit`, against an event that no honest component would emit there.

use expect_test::expect;
use serde_json::{Value, json};
use state::ledger::admit;
use workflow::events::Event;
use workflow::json::Json;

use super::script::{after, payloads};

const TRIAGED: &[&str] = &["ask Add subtract in a.txt"];
const PROPOSED: &[&str] = &["begin t1 a.txt; t2 b.txt"];
const CHAINED: &[&str] = &[
    "prompts approved",
    r#"begin t1 a.txt; t2 b.txt {"deps":["t1"]}"#,
];
const CODING: &[&str] = &["begin t1 a.txt", "open coder t1"];
const BLOCKED: &[&str] = &["begin t1 a.txt", "open coder t1", "t1: blocked No key"];
const CHECKED: &[&str] = &["begin t1 a.txt", "coder t1"];
const REVIEWING: &[&str] = &["begin t1 a.txt", "coder t1", "open adversary t1"];
const REJECTED: &[&str] = &["begin t1 a.txt", "coder t1", "adversary t1 rejects"];
const CONFIRMED: &[&str] = &["begin t1 a.txt", "follow", "complete t1"];
const ABORTED: &[&str] = &["begin t1 a.txt", "person: abort"];
const UNAPPROVED: &[&str] = &["begin t1 a.txt; t2 b.txt", "person: approve", "resume"];

/// One that a lawful run has stored, with these fields changed.
fn altered(kind: &str, fields: Value) -> Value {
    let mut payload = payloads(&after(CONFIRMED), kind).remove(0);
    for (pointer, value) in fields.as_object().unwrap() {
        *payload.pointer_mut(pointer).expect(pointer) = value.clone();
    }
    payload
}

#[test]
fn an_unlawful_event_is_refused() {
    let stored = |kind| altered(kind, json!({}));
    let (t1, commit) = (|| json!("t1"), json!({ "id": "c", "tree": "t" }));
    let dispatch = |ticket: u32| altered("dispatched", json!({ "/ticket": ticket }));
    let claim = |file| json!({ "task": "t1", "claims": [{ "file": file }], "withheld": [] });
    let decided = |choice, via, about| json!({ "choice": choice, "via": via, "about": about });
    let blocked = json!({ "kind": "blocked", "task": "t1", "why": "" });
    let other_change = altered("reviewed", json!({ "/verdict/fingerprint": "other" }));
    let by_coder = altered("reviewed", json!({ "/verdict/ticket": 1 }));
    let with_result = altered("job_requested", json!({ "/result": "done" }));
    let landing = json!({ "before": "t", "after": commit, "is_journalled": false });
    let cases = [
        (TRIAGED, "started", stored("started")),
        (CODING, "triaged", stored("triaged")),
        (CODING, "preceded", json!([])),
        (TRIAGED, "planned", Value::Null),
        (PROPOSED, "planned", Value::Null),
        (CODING, "plan_rejected", json!("No")),
        (PROPOSED, "task_started", t1()),
        (CHAINED, "task_started", json!("t2")),
        (CODING, "dispatched", dispatch(1)),
        (BLOCKED, "dispatched", dispatch(9)),
        (CONFIRMED, "dispatched", dispatch(9)),
        (CHECKED, "bound", stored("bound")),
        (CHECKED, "returned", stored("returned")),
        (CHECKED, "dropped", json!(1)),
        (CODING, "claimed", claim("pawl.json")),
        (TRIAGED, "claimed", claim("b.txt")),
        (CHECKED, "reviewed", stored("reviewed")),
        (REVIEWING, "reviewed", other_change),
        (CODING, "reviewed", by_coder),
        (CODING, "gate_passed", t1()),
        (CHECKED, "gate_passed", t1()),
        (REJECTED, "gate_passed", t1()),
        (CHECKED, "completed", t1()),
        (CHECKED, "confirmed", t1()),
        (CONFIRMED, "reopened", t1()),
        (CONFIRMED, "reopened", Value::Null),
        (ABORTED, "reopened", Value::Null),
        (
            CONFIRMED,
            "task_failed",
            json!({ "task": "t1", "reason": "" }),
        ),
        (
            CONFIRMED,
            "task_skipped",
            json!({ "task": "t1", "reason": "" }),
        ),
        (CONFIRMED, "examined", stored("examined")),
        (ABORTED, "based", stored("based")),
        (
            CONFIRMED,
            "sent_back",
            payloads(&after(REJECTED), "charged").remove(0),
        ),
        (CODING, "refreshed", json!("t9")),
        (CODING, "isolated", commit.clone()),
        (CODING, "integrated", commit.clone()),
        (
            UNAPPROVED,
            "rebased",
            json!({ "origin": "", "tip": commit }),
        ),
        (CHAINED, "combined", json!([])),
        (UNAPPROVED, "landing", landing),
        (UNAPPROVED, "landed", json!([])),
        (CHECKED, "ended", stored("ended")),
        (UNAPPROVED, "ended", stored("ended")),
        (CONFIRMED, "waiting", blocked.clone()),
        (CODING, "released", blocked.clone()),
        (CODING, "unanswered", blocked),
        (
            BLOCKED,
            "decided",
            decided("approve", "automatic", "blocked"),
        ),
        (PROPOSED, "decided", decided("waive", "config", "plan")),
        (CODING, "job_requested", with_result),
    ];
    let mut refusals = String::new();
    for (steps, kind, payload) in cases {
        let event = Event::from_case(kind, &payload.to_string()).expect(kind);
        let refusal = admit(&after(steps).run(), &event).expect_err(kind);
        refusals += &format!("{kind}: {}\n", refusal.split_once(": ").unwrap().1);
    }
    expect![[r#"
        started: a run starts once
        triaged: triage comes before the plan
        preceded: triage comes before the plan
        planned: only a proposal that waits for nobody becomes the plan
        planned: only a proposal that waits for nobody becomes the plan
        plan_rejected: only a proposal that waits for nobody becomes the plan
        task_started: a task starts only in an approved plan, after its dependencies
        task_started: a task starts only in an approved plan, after its dependencies
        dispatched: only a running task that waits for nobody is dispatched, under a new ticket
        dispatched: only a running task that waits for nobody is dispatched, under a new ticket
        dispatched: only a running task that waits for nobody is dispatched, under a new ticket
        bound: only an open dispatch is joined or closed
        returned: only an open dispatch is joined or closed
        dropped: only an open dispatch is joined or closed
        claimed: no task claims a protected file
        claimed: no task claims a protected file
        reviewed: a verdict comes from the adversary that was shown the change
        reviewed: a verdict comes from the adversary that was shown the change
        reviewed: a verdict comes from the adversary that was shown the change
        gate_passed: the gate passes only on passing evidence
        gate_passed: the gate passes only on passing evidence
        gate_passed: the gate passes only on passing evidence
        completed: a task is completed only through the gate
        confirmed: only a completed task is confirmed
        reopened: only what Pawl completed by itself is reopened
        reopened: only what Pawl ended by itself is reopened
        reopened: only what Pawl ended by itself is reopened
        task_failed: only an unfinished task is given up
        task_skipped: only an unfinished task is given up
        examined: only a running task is worked on
        based: only a running task is worked on
        sent_back: only a running task is worked on
        refreshed: an event names a task of its run
        isolated: worktrees begin before any work
        integrated: only a worktree run has a tip
        rebased: only a run that has landed whole takes the person's files as its tip
        combined: only finished tasks are checked together
        landing: only a combined result that is checked and approved lands
        landed: only a combined result that is checked and approved lands
        ended: a run is done only when every task is, and their combined result is checked and approved
        ended: a run is done only when every task is, and their combined result is checked and approved
        waiting: a run that has ended waits only for a new plan
        released: only what waits is answered
        unanswered: only what waits is answered
        decided: without a person, only a plan starts or lands, or a check is added
        decided: without a person, only a plan starts or lands, or a check is added
        job_requested: one job at a time is done for a task, and its result is the host's
    "#]].assert_eq(&refusals);
}

#[test]
fn a_task_has_one_job_at_a_time() {
    let job = altered("job_requested", json!({})).to_string();
    let event = Event::from_case("job_requested", &job).unwrap();
    let run = after(CODING).run();
    assert_eq!(admit(&run, &event), Ok(()));
    assert!(admit(&run.after([event.clone()]), &event).is_err());
}
