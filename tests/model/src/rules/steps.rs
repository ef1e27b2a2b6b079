//! No next step is stale by the time that it is read.

use expect_test::expect;

use super::script::play;

#[test]
fn of_parallel_dispatches_only_the_last_to_return_names_a_step() {
    play(expect![[r#"
        - project {"approve":{"plan":false}}
        > begin a a.txt; b b.txt
          phase: executing
          ready: ["a","b"]
          next: Dispatch in parallel the subagent pawl-coder with description "a: Do a" and the
            subagent pawl-coder with description "b: Do b"
        - open coder a
        - open coder b
        - a: write a.txt=BUG
        - b: write b.txt=1
        > a: return
          Pawl: Attempt 1 at a failed. The check "test" failed with exit code 1.
          ```
          FAIL a.txt
          ```
          Next: Wait for the other subagents. The last to return names the next step.
        > b: return
          Pawl: b changed b.txt. Checks: test passed.
          Next: Dispatch in parallel the subagent pawl-coder with description "a: Do a" and the
            subagent pawl-adversary with description "b: Do b"
    "#]]);
}

#[test]
fn the_last_is_the_one_whose_checks_end_last() {
    play(expect![[r#"
        - project {"approve":{"plan":false}}
        - begin a a.txt; b b.txt
        - open coder a
        - open coder b
        - a: write a.txt=1
        - b: write b.txt=1
        - meanwhile b: return
        > a: return
          (meanwhile, b: return)
          Pawl: b changed b.txt. Checks: test passed.
          Next: Wait for the other subagents. The last to return names the next step.
          (and then)
          Pawl: a changed a.txt. Checks: test passed.
          Next: Dispatch in parallel the subagent pawl-adversary with description "a: Do a" and
            the subagent pawl-adversary with description "b: Do b"
    "#]]);
}

#[test]
fn a_refused_dispatch_names_no_step_while_another_is_out() {
    play(expect![[r#"
        - project {"approve":{"plan":false}}
        - begin a a.txt; b b.txt
        - open coder a
        > coder-hard b
          Pawl refused: Task b is on the cheap tier, which pawl-coder codes.
          Next: Wait for the other subagents. The last to return names the next step.
        - a: write a.txt=1
        > a: return
          Pawl: a changed a.txt. Checks: test passed.
          Next: Dispatch in parallel the subagent pawl-adversary with description "a: Do a" and
            the subagent pawl-coder with description "b: Do b"
    "#]]);
}

#[test]
fn the_last_of_a_panel_ends_the_run() {
    play(expect![[r#"
        - project {"approve":{"plan":false}}
        - ask Rewrite the auth database schema for security in a.txt
        - open planner
        - planner: return
        - create t1 a.txt
        - coder t1
        - open adversary t1
        - open adversary t1
        - open adversary t1
        - t1: verdict {"passed":true,"summary":"Fine."}
        > t1: return
          Pawl: A verdict on t1 is recorded, and the panel has not yet decided.
          Next: Wait for the other subagents. The last to return names the next step.
        - t1: verdict {"passed":true,"summary":"Fine."}
        > t1: return
          Pawl: The review of t1 is recorded: passed.
          Next: Wait for the other subagents. The last to return names the next step.
        - t1: verdict {"passed":true,"summary":"Fine."}
        > t1: return
          Pawl: The review of t1 is recorded: passed.
          Task t1 is done. Checks: test passed. Review: passed.
          Changed: a.txt (+1 -1).
          Checks: test passed.
          Review: passed.
          The reviewer of t1: Fine.
          The reviewer of t1: Fine.
          The reviewer of t1: Fine.
          Cost: $0.00 for 0 model calls.
          The run is done.
          Next: Stop and tell the person what changed, which checks ran, and anything that was
            waived.
    "#]]);
}

#[test]
fn a_step_takes_in_what_the_person_did_while_the_checks_ran() {
    play(expect![[r#"
        - ask Add subtract in a.txt
        - meanwhile person: abort
        > coder t1
          (meanwhile, person: abort)
          Run r1 is aborted. Its edits stay where they are.
          (and then)
          Pawl: The subagent has returned.
          Next: Stop and tell the person that the work is not done, and why: It was ended with
            `pawl abort`.
    "#]]);
}

#[test]
fn a_question_inside_a_hook_becomes_a_call_that_asks_it() {
    play(expect![[r#"
        - project {"approve":{"plan":false}}
        - prompts approved
        - begin a a.txt; b b.txt
        - coder a
        - coder b
        - adversary a
        > adversary b
          Pawl: The review of b is recorded: passed.
          Task b is done. Checks: test passed. Review: passed.
          The result (2 files, +2 -2; test passed; cost $0.00) needs approval to land.
          Next: Call pawl_dag {"action":"next"}
        > next
          Prompt: The result (2 files, +2 -2; test passed; cost $0.00) needs approval to land.
          a: Do a [a.txt (+1 -1)]
          b: Do b [b.txt (+1 -1)]
          Checks on the combined result: test passed.
          Review: passed.
          The reviewer of a: Fine.
          The reviewer of b: Fine.
          phase: done
          ready: []
          combined_checks: test passed
          news: Changed: a.txt (+1 -1), b.txt (+1 -1).
          Checks on the combined result: test passed.
          Review: passed.
          The reviewer of a: Fine.
          The reviewer of b: Fine.
          Cost: $0.00 for 0 model calls.
          The run is done.
          next: Stop and tell the person what changed, which checks ran, and anything that was
            waived.

        - project {"limits":{"max_review_retries":1,"escalation":"user"}}
        - ask Add subtract in a.txt
        > coder t1 a.txt=BUG
          Pawl: Attempt 1 at t1 failed. The check "test" failed with exit code 1.
          ```
          FAIL a.txt
          ```
          Task t1 failed 1 attempt. The last: The check "test" failed with exit code 1.
          Next: Call pawl_dag {"action":"next"}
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
