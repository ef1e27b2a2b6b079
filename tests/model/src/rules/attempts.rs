//! Failed attempts, the tiers, and what costs no attempt.

use expect_test::expect;

use super::script::play;

#[test]
fn failures_move_a_cheap_task_to_the_smart_tier_then_to_the_person() {
    play(expect![[r#"
        - project {"limits":{"max_review_retries":2}}
        - begin t1 a.txt
        > follow a.txt=BUG#
          Calls: coder t1, coder t1, coder-hard t1, coder-hard t1, next
          Prompt: Task t1 failed 4 attempts. The last: The check "test" failed with exit code 1.
          Attempt 2, the coder: Finished.
          Attempt 2, the gate: The check "test" failed with exit code 1.
          Attempt 3, the coder: Finished.
          Attempt 3, the gate: The check "test" failed with exit code 1.
          Attempt 4, the coder: Finished.
          Attempt 4, the gate: The check "test" failed with exit code 1.
          The change: a.txt (+1 -1). `pawl diff t1` shows it.
          phase: executing
          ready: []
          next: Stop and tell the person: Task t1 failed 4 attempts. The last: The check "test"
            failed with exit code 1. They can run `pawl approve t1` to give it fresh attempts,
            `pawl waive t1 --reason WHY` to go on despite the last failure, `pawl reject t1` to
            fail the task, `pawl abort` to end the run. After their next message, call pawl_dag
            {"action":"next"}
        > gate t1
          decision: escalate
          reason: Task t1 failed 4 attempts. The last: The check "test" failed with exit code 1.
          attempts: 4
          next: Stop and tell the person: Task t1 failed 4 attempts. The last: The check "test"
            failed with exit code 1. They can run `pawl approve t1` to give it fresh attempts,
            `pawl waive t1 --reason WHY` to go on despite the last failure, `pawl reject t1` to
            fail the task, `pawl abort` to end the run. After their next message, call pawl_dag
            {"action":"next"}
        > person: approve
          Recorded: give it fresh attempts.
          The run goes on with your next message.
        > resume
          Calls: next, coder-hard t1, adversary t1
          Pawl: The review of t1 is recorded: passed.
          Task t1 is done. Checks: test passed. Review: passed.
          Changed: a.txt (+1 -1).
          Checks: test passed.
          Review: passed.
          The reviewer of t1: Fine.
          Cost: $0.00 for 0 model calls.
          The run is done.
          Next: Stop and tell the person what changed, which checks ran, and anything that was
            waived.
    "#]]);
}

#[test]
fn with_escalation_set_to_fail_dependents_are_skipped() {
    play(expect![[r#"
        - project {"limits":{"max_review_retries":1,"escalation":"fail"},"approve":{"plan":false},"isolation":"none"}
        - begin t1 a.txt; t2 a.txt {"deps":["t1"]}; t3 a.txt {"deps":["t2"]}
        > follow a.txt=BUG
          Calls: coder t1
          Pawl: Attempt 1 at t1 failed. The check "test" failed with exit code 1.
          ```
          FAIL a.txt
          ```
          Next: Stop and tell the person that the work is not done, and why: t1 failed (Task t1
            failed 1 attempt. The last: The check "test" failed with exit code 1.), t2 skipped
            (it depends on t1, which is not done), t3 skipped (it depends on t2, which is not
            done).
        > status
          r1: failed
          t1: failed, cheap, 1 failed [a.txt]
          t2: skipped, cheap, 0 failed [a.txt]
          t3: skipped, cheap, 0 failed [a.txt]
    "#]]);
}

#[test]
fn nothing_that_an_agent_calls_wipes_a_failure() {
    play(expect![[r#"
        - project {"limits":{"max_review_retries":2}}
        - begin t1 a.txt {"tier":"smart"}
        - coder-hard t1 a.txt=BUG
        > retriage t1 {"retriage_tier":"cheap"}
          error: Task t1 has failed an attempt, so its tier can no longer drop.
          next: Dispatch the subagent pawl-coder-hard with description "t1: Do t1"
        - replan fresh a.txt {"replaces":"t1"}
        > status
          r1: executing
          fresh: running, smart, 1 failed [a.txt]
        - state reset
        - triage Change it in a.txt
        - create t1 a.txt
        > coder t1
          Pawl refused: Task t1 is on the smart tier, which pawl-coder-hard codes.
          Next: Dispatch the subagent pawl-coder-hard with description "t1: Do t1"
        > status
          r2: executing
          t1: running, smart, 1 failed [a.txt]
    "#]]);
}

#[test]
fn a_crashing_coder_and_a_silent_reviewer_cost_no_attempt_and_end_at_the_person() {
    play(expect![[r#"
        - begin t1 a.txt
        - open coder t1
        > t1: crash overloaded
          Pawl: The dispatch for t1 ended without an outcome, which costs no attempt. overloaded
          Next: Dispatch the subagent pawl-coder with description "t1: Do t1"
        - coder t1
        - open adversary t1
        > t1: return Looks good, passed!
          Pawl: The dispatch for t1 ended without an outcome, which costs no attempt. The
            adversary gave no verdict.
          Next: Dispatch the subagent pawl-adversary with description "t1: Do t1"
        > follow silent
          Calls: adversary t1, adversary t1, adversary t1, next
          Prompt: Task t1: its agent stopped without an outcome 4 times in a row. The last time:
            The adversary gave no verdict.
          phase: executing
          ready: []
          next: Stop and tell the person: Task t1: its agent stopped without an outcome 4 times
            in a row. The last time: The adversary gave no verdict. They can run `pawl approve
            t1` to try again, `pawl waive t1 --reason WHY` to go on without that agent, `pawl
            reject t1` to fail the task, `pawl abort` to end the run. After their next message,
            call pawl_dag {"action":"next"}
        > status
          r1: executing
          t1: running, cheap, 0 failed [a.txt]
    "#]]);
}

#[test]
fn a_blocked_coder_goes_straight_to_the_person_whose_answer_reaches_the_next() {
    play(expect![[r#"
        - begin t1 a.txt
        - open coder t1
        > t1: blocked The API key is missing
          recorded: true
          next: End your turn with a short report.
        > t1: write a.txt=1
          Pawl refused: This waits for the person. The coder is blocked on task t1: The API key
            is missing
          Next: End your turn with a short report.
        - t1: return
        > follow
          Calls: next
          Prompt: The coder is blocked on task t1: The API key is missing
          phase: executing
          ready: []
          next: Stop and tell the person: The coder is blocked on task t1: The API key is
            missing They can run `pawl approve t1` to have the coder try again, `pawl waive t1
            --reason WHY` to check the change as it is, `pawl reject t1` to fail the task, `pawl
            abort` to end the run. After their next message, call pawl_dag {"action":"next"}
        > status
          r1: executing
          t1: running, cheap, 0 failed [a.txt]
        - person: approve It is in the vault
        - open coder t1
        > t1: brief What the person asked for
          What the person asked for
          ```
          Change it
          ```
          ```
          It is in the vault
          ```
    "#]]);
}

#[test]
fn an_exhausted_task_gets_no_more_tries_under_another_id_or_tier() {
    play(expect![[r#"
        - project {"limits":{"max_review_retries":1,"escalation":"user"},"approve":{"plan":false},"isolation":"none"}
        - begin t1 a.txt
        - coder t1 a.txt=BUG
        - replan t2 a.txt
        - fail t1
        > next
          Prompt: Task t2 failed 1 attempt. The last: The check "test" failed with exit code 1.
          Attempt 1, the coder: Finished.
          Attempt 1, the gate: The check "test" failed with exit code 1.
          phase: executing
          ready: []
          failed: ["t1"]
          next: Stop and tell the person: Task t2 failed 1 attempt. The last: The check "test"
            failed with exit code 1. They can run `pawl approve t2` to give it fresh attempts,
            `pawl waive t2 --reason WHY` to go on despite the last failure, `pawl reject t2` to
            fail the task, `pawl abort` to end the run. After their next message, call pawl_dag
            {"action":"next"}

        - project {"limits":{"max_review_retries":1,"escalation":"user"},"approve":{"plan":false},"isolation":"none"}
        - begin t1 a.txt
        - coder t1 a.txt=BUG
        - fail t1
        - replan t1 a.txt {"tier":"smart"}
        > next
          Prompt: Task t1 failed 1 attempt. The last: The check "test" failed with exit code 1.
          Attempt 1, the coder: Finished.
          Attempt 1, the gate: The check "test" failed with exit code 1.
          The change: a.txt (+1 -1). `pawl diff t1` shows it.
          phase: executing
          ready: []
          next: Stop and tell the person: Task t1 failed 1 attempt. The last: The check "test"
            failed with exit code 1. They can run `pawl approve t1` to give it fresh attempts,
            `pawl waive t1 --reason WHY` to go on despite the last failure, `pawl reject t1` to
            fail the task, `pawl abort` to end the run. After their next message, call pawl_dag
            {"action":"next"}
    "#]]);
}

#[test]
fn a_new_message_lets_a_task_be_amended_with_fresh_attempts() {
    play(expect![[r#"
        - project {"limits":{"max_review_retries":1,"escalation":"user"}}
        - begin t1 a.txt
        - coder t1 a.txt=BUG
        - replan t1 a.txt {"desc":"Add anything"}
        > coder t1
          Pawl refused: This waits for the person. Task t1 failed 1 attempt. The last: The check
            "test" failed with exit code 1.
          Next: Call pawl_dag {"action":"next"}
        - say Make it multiply instead
        - replan t1 a.txt {"desc":"Add multiply"}
        > show /tasks/0/attempts /tasks/0/desc /tasks/0/former_descs
          /tasks/0/attempts: 0
          /tasks/0/desc: Add multiply
          /tasks/0/former_descs: ["Do t1","Add anything"]
        > follow
          Calls: coder t1, adversary t1
          Pawl: The review of t1 is recorded: passed.
          Task t1 is done. Checks: test passed. Review: passed.
          Changed: a.txt (+1 -1).
          Checks: test passed.
          Review: passed.
          The reviewer of t1: Fine.
          Cost: $0.00 for 0 model calls.
          The run is done.
          Next: Stop and tell the person what changed, which checks ran, and anything that was
            waived.
    "#]]);
}

#[test]
fn unattended_the_log_says_that_no_person_approved_and_no_limit_is_lifted() {
    play(expect![[r#"
        - project {"approve":{"plan":false},"isolation":"none"}
        - begin t1 a.txt; t2 b.txt {"deps":["t1"]}
        > events decided via
          ["config"]

        - project {"limits":{"max_review_retries":1,"escalation":"user"}}
        - prompts automatic
        - begin t1 a.txt
        > follow a.txt=BUG
          Calls: coder t1, next
          Prompt: Task t1 failed 1 attempt. The last: The check "test" failed with exit code 1.
          Attempt 1, the coder: Finished.
          Attempt 1, the gate: The check "test" failed with exit code 1.
          The change: a.txt (+1 -1). `pawl diff t1` shows it.
          phase: executing
          ready: []
          next: Stop and tell the person: Task t1 failed 1 attempt. The last: The check "test"
            failed with exit code 1. They can run `pawl approve t1` to give it fresh attempts,
            `pawl waive t1 --reason WHY` to go on despite the last failure, `pawl reject t1` to
            fail the task, `pawl abort` to end the run. After their next message, call pawl_dag
            {"action":"next"}
    "#]]);
}
