//! Pawl does what follows from the facts, and the calls of 0.1.0 still work.

use expect_test::expect;

use super::script::play;

#[test]
fn a_small_change_takes_three_calls() {
    play(expect![[r#"
        > ask Add subtract in a.txt
          complexity: simple
          risk: low
          suggested_tier: cheap
          score: 2
          signals: ["changes behaviour (+1)"]
          next: Dispatch the subagent pawl-coder with description "t1: Add subtract"
        > status
          r1: triaged
        > coder t1
          Pawl: t1 changed a.txt. Checks: test passed.
          Next: Dispatch the subagent pawl-adversary with description "t1: Add subtract"
        > adversary t1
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
        > checks
          ran: test
        > person: verify
          {"verified":true,"proven":["a.txt"],"problems":[]}
    "#]]);
}

#[test]
fn each_task_of_a_larger_plan_takes_its_two_dispatches() {
    play(expect![[r#"
        - project {"approve":{"plan":false},"isolation":"none"}
        - begin t1 a.txt; t2 b.txt {"deps":["t1"]}
        - coder t1
        > adversary t1
          Pawl: The review of t1 is recorded: passed.
          Task t1 is done. Checks: test passed. Review: passed.
          Next: Dispatch the subagent pawl-coder with description "t2: Do t2"
        > follow
          Calls: coder t2, adversary t2
          Pawl: The review of t2 is recorded: passed.
          Task t2 is done. Checks: test passed. Review: passed.
          Changed: a.txt (+1 -1), b.txt (+1 -1).
          Checks: test passed.
          Review: passed.
          The reviewer of t1: Fine.
          The reviewer of t2: Fine.
          Cost: $0.00 for 0 model calls.
          The run is done.
          Next: Stop and tell the person what changed, which checks ran, and anything that was
            waived.

        - project {"approve":{"plan":false,"merge":false}}
        - begin a a.txt; b b.txt {"deps":["a"]}; c c.txt {"deps":["a"]}; d d.txt {"deps":["b","c"]}
        > follow
          Calls: coder a, adversary a, coder b, coder c, adversary b, adversary c, coder d,
            adversary d
          Pawl: The review of d is recorded: passed.
          Task d is done. Checks: test passed. Review: passed.
          Changed: a.txt (+1 -1), b.txt (+1 -1), c.txt (+1 -0), d.txt (+1 -0).
          Checks on the combined result: test passed.
          Review: passed.
          The reviewer of a: Fine.
          The reviewer of b: Fine.
          The reviewer of c: Fine.
          The reviewer of d: Fine.
          Cost: $0.00 for 0 model calls.
          The run is done.
          Next: Stop and tell the person what changed, which checks ran, and anything that was
            waived.
    "#]]);
}

#[test]
fn a_retry_and_an_escalation_take_no_call_of_their_own() {
    play(expect![[r#"
        - project {"limits":{"max_review_retries":2}}
        - ask Add subtract in a.txt
        > coder t1 a.txt=BUG
          Pawl: Attempt 1 at t1 failed. The check "test" failed with exit code 1.
          ```
          FAIL a.txt
          ```
          Next: Dispatch the subagent pawl-coder with description "t1: Add subtract"
        - coder t1 a.txt=1
        > adversary t1 rejects
          Pawl: The review of t1 is recorded: failed.
          Task t1 has moved to the smart tier.
          Next: Dispatch the subagent pawl-coder-hard with description "t1: Add subtract"
        > follow a.txt=2
          Calls: coder-hard t1, adversary t1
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
fn the_six_calls_give_the_answers_of_0_1_0() {
    play(expect![[r#"
        - ask Add subtract in a.txt
        > create t1 a.txt
          phase: executing
          ready: ["t1"]
          next: Dispatch the subagent pawl-coder with description "t1: Do t1"
        > gate t1
          error: No coder has finished t1, so there is nothing to judge.
          next: Dispatch the subagent pawl-coder with description "t1: Do t1"
        > coder t1
          Pawl: t1 changed a.txt. Checks: test passed.
          Next: Dispatch the subagent pawl-adversary with description "t1: Do t1"
        > gate t1
          error: The change of t1 has no deciding verdict from an adversary.
          next: Dispatch the subagent pawl-adversary with description "t1: Do t1"
        > complete t1
          error: Task t1 has not passed the gate.
          next: Dispatch the subagent pawl-adversary with description "t1: Do t1"
        - adversary t1
        > gate t1
          decision: pass
          reason: Checks: test passed. Review: passed.
          attempts: 0
          next: Stop and tell the person what changed, which checks ran, and anything that was
            waived.
        > complete t1
          phase: done
          ready: []
          next: Stop and tell the person what changed, which checks ran, and anything that was
            waived.
        > complete t1
          phase: done
          ready: []
          next: Stop and tell the person what changed, which checks ran, and anything that was
            waived.
        > gate t1
          decision: pass
          reason: Checks: test passed. Review: passed.
          attempts: 0
          next: Stop and tell the person what changed, which checks ran, and anything that was
            waived.
        > checks
          ran: test
    "#]]);
}

#[test]
fn the_gate_answers_retry_and_escalate_as_in_0_1_0() {
    play(expect![[r#"
        - project {"limits":{"max_review_retries":2}}
        - begin t1 a.txt
        - coder t1
        - adversary t1 rejects
        > gate t1
          decision: retry
          reason: The review failed. No.
          - a.txt:1: It is wrong
          attempts: 1
          next: Dispatch the subagent pawl-coder with description "t1: Do t1"
        - coder t1 a.txt=BUG
        > gate t1
          decision: escalate
          reason: The task has moved to the smart tier. The check "test" failed with exit code
            1.
          ```
          FAIL a.txt
          ```
          attempts: 2
          next: Dispatch the subagent pawl-coder-hard with description "t1: Do t1"
    "#]]);
}

#[test]
fn in_worktrees_the_last_complete_asks_to_land_as_in_0_1_0() {
    play(expect![[r#"
        - project {"approve":{"plan":false}}
        - begin a a.txt; b b.txt
        - coder a
        - adversary a
        > gate a
          decision: pass
          reason: Checks: test passed. Review: passed.
          attempts: 0
          next: Dispatch the subagent pawl-coder with description "b: Do b"
        > complete a
          phase: executing
          ready: ["b"]
          next: Dispatch the subagent pawl-coder with description "b: Do b"
        - coder b
        - adversary b
        > gate b
          decision: pass
          reason: Checks: test passed. Review: passed.
          attempts: 0
          next: Call pawl_dag {"action":"next"}
        > complete b
          Prompt: The result (2 files, +2 -2; test passed; cost $0.00) needs approval to land.
          a: Do a [a.txt (+1 -1)]
          b: Do b [b.txt (+1 -1)]
          Checks on the combined result: test passed.
          Review: passed.
          The reviewer of a: Fine.
          The reviewer of b: Fine.
          phase: awaiting_merge_approval
          ready: []
          combined_checks: test passed
          next: Stop and tell the person: The result (2 files, +2 -2; test passed; cost $0.00)
            needs approval to land. They can run `pawl approve` to apply it to your files, `pawl
            reject` to end the run without it, `pawl abort` to end the run. After their next
            message, call pawl_dag {"action":"next"}
    "#]]);
}

#[test]
fn a_late_gate_compares_the_tree_again() {
    play(expect![[r#"
        - ask Add subtract in a.txt
        - follow
        - person: write a.txt=2
        > gate t1
          decision: retry
          reason: t1 changed a.txt. Checks: test passed. No earlier verdict covers this change,
            so it needs a review.
          attempts: 0
          next: Dispatch the subagent pawl-adversary with description "t1: Add subtract"
        > status
          r1: executing
          t1: running, cheap, 0 failed [a.txt]
        > follow
          Calls: adversary t1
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

        - project
        - ask Add subtract in a.txt
        - follow
        - person: write a.txt=BUG
        > gate t1
          decision: retry
          reason: The check "test" failed with exit code 1.
          ```
          FAIL a.txt
          ```
          attempts: 1
          next: Dispatch the subagent pawl-coder with description "t1: Add subtract"
    "#]]);
}

#[test]
fn a_late_complete_compares_the_tree_again() {
    play(expect![[r#"
        - ask Add subtract in a.txt
        - follow
        - person: write a.txt=2
        > complete t1
          error: The change of t1 is no longer the one that passed, so its evidence is void.
          news: t1 changed a.txt. Checks: test passed.
          next: Dispatch the subagent pawl-adversary with description "t1: Add subtract"
        > status
          r1: executing
          t1: running, cheap, 0 failed [a.txt]
        > follow
          Calls: adversary t1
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
fn an_edit_outside_the_task_leaves_a_late_gate_and_complete_as_they_were() {
    play(expect![[r#"
        - ask Add subtract in a.txt
        - follow
        - person: write x.txt=mine
        > gate t1
          decision: pass
          reason: Checks: test passed. Review: passed.
          attempts: 0
          next: Stop and tell the person what changed, which checks ran, and anything that was
            waived.
        > complete t1
          phase: done
          ready: []
          edited_by_the_person: x.txt
          next: Stop and tell the person what changed, which checks ran, and anything that was
            waived.
    "#]]);
}

#[test]
fn a_late_complete_is_not_misled_by_the_next_tasks_work_on_the_same_file() {
    play(expect![[r#"
        - project {"approve":{"plan":false},"isolation":"none"}
        - begin t1 a.txt; t2 a.txt {"deps":["t1"]}
        - coder t1
        - adversary t1
        - coder t2 a.txt=2
        > complete t1
          phase: executing
          ready: ["t2"]
          next: Dispatch the subagent pawl-adversary with description "t2: Do t2"
        - adversary t2
        > gate t1
          decision: pass
          reason: Checks: test passed. Review: passed.
          attempts: 0
          next: Stop and tell the person what changed, which checks ran, and anything that was
            waived.
        > status
          r1: done
          t1: done, cheap, 0 failed [a.txt]
          t2: done, cheap, 0 failed [a.txt]
    "#]]);
}

#[test]
fn a_late_complete_that_finds_the_change_gone_does_not_say_done() {
    play(expect![[r#"
        - ask Add subtract in a.txt
        - follow
        - person: write a.txt=0
        > complete t1
          error: The change of t1 is no longer the one that passed, so its evidence is void.
          news: Attempt 1 at t1 failed. The change is empty: none of the task's files differs,
            leaving aside any that git ignores.
          next: Dispatch the subagent pawl-coder with description "t1: Add subtract"
        > status
          r1: executing
          t1: running, cheap, 1 failed [a.txt]
    "#]]);
}

#[test]
fn an_edit_during_the_review_voids_its_verdict() {
    play(expect![[r#"
        - ask Add subtract in a.txt
        - coder t1
        - open adversary t1
        - t1: verdict {"passed":true,"summary":"Fine."}
        - person: write a.txt=2
        > t1: return
          Pawl: The review of t1 is recorded: passed.
          The change of t1 is no longer the one that passed, so its evidence is void.
          t1 changed a.txt. Checks: test passed.
          Next: Dispatch the subagent pawl-adversary with description "t1: Add subtract"
    "#]]);
}
