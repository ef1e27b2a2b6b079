//! Edits that never passed review, and edits that are the person's.

use expect_test::expect;

use super::script::play;

#[test]
fn a_task_that_is_tried_again_owes_nothing_for_stray_edits_that_another_took_through_review() {
    play(expect![[r#"
        - project {"approve":{"plan":false},"isolation":"none"}
        - begin t1 a.txt; t2 b.txt
        - open coder t1
        - t1: shell x.txt=more
        > t1: return
          Pawl: Attempt 1 at t1 failed. Stray edits outside the task's files: x.txt. Put back
            what you changed, as pawl_review_gate's action "restore" does. A file that you can't
            have changed is the person's: leave it, and say that you are blocked.
          - x.txt: restore it; `git cat-file blob HASH` prints what it held
          Next: Dispatch the subagent pawl-coder with description "t1: Do t1"
        - fail t1
        - coder t2
        - adversary t2
        - complete t2
        - replan t1 a.txt
        > coder t1
          Pawl: t1 changed a.txt. Checks: test passed.
          Next: Dispatch the subagent pawl-adversary with description "t1: Do t1"
        > read x.txt
          x.txt: "more\n"
    "#]]);
}

#[test]
fn a_task_that_is_put_back_behind_another_goes_on_from_that_ones_result() {
    play(expect![[r#"
        - project {"approve":{"plan":false},"isolation":"none"}
        - begin t1 a.txt; t2 b.txt
        - open coder t1
        - t1: shell x.txt=more
        - t1: return
        > replan t1 a.txt {"deps":["t2"]}
          phase: executing
          ready: ["t2"]
          next: Dispatch the subagent pawl-coder with description "t2: Do t2"
        - open coder t2
        > t2: brief Unreviewed edits from before
          Unreviewed edits from before, now part of your change: finish or undo them
          - x.txt
        - t2: write b.txt=1
        - t2: return
        - adversary t2
        - open coder t1
        > t1: brief Unreviewed edits from before
          (no "Unreviewed edits from before")
        - t1: write a.txt=1
        - t1: return
        > follow
          Calls: adversary t1
          Pawl: The review of t1 is recorded: passed.
          Task t1 is done. Checks: test passed. Review: passed.
          Changed: a.txt (+1 -1), b.txt (+1 -1), x.txt (+1 -1).
          Checks: test passed.
          Review: passed.
          The reviewer of t1: Fine.
          The reviewer of t2: Fine.
          Cost: $0.00 for 0 model calls.
          The run is done.
          Next: Stop and tell the person what changed, which checks ran, and anything that was
            waived.
        > events observed theirs
          [[],[],[]]
    "#]]);
}

#[test]
fn edits_that_failed_review_are_not_laundered_through_fail() {
    play(expect![[r#"
        - begin t1 a.txt
        - coder t1
        - adversary t1 rejects
        - fail t1
        > person: verify
          {"verified":false,"proven":[],"problems":[{"file":"a.txt","problem":"an agent's edit
            that never passed review"}],"missing":[{"what":"a review of a.txt","command":"/pawl
            review"}]}
        - session later
        - begin t1 b.txt
        > coder t1
          Pawl: t1 changed a.txt, b.txt. Checks: test passed.
          Next: Dispatch the subagent pawl-adversary with description "t1: Do t1"
        - open adversary t1
        > t1: brief Findings on an earlier version | The change
          Findings on an earlier version
          - a.txt:1: It is wrong
          The change: 2 files
          ```
          diff --git a/a.txt b/a.txt
          -0
          +1
          diff --git a/b.txt b/b.txt
          -0
          +1
          ```
    "#]]);
}

#[test]
fn edits_that_failed_review_are_not_laundered_through_reset() {
    play(expect![[r#"
        - begin t1 a.txt
        - coder t1
        - adversary t1 rejects
        - state reset
        > person: verify
          {"verified":false,"proven":[],"problems":[{"file":"a.txt","problem":"an agent's edit
            that never passed review"}],"missing":[{"what":"a review of a.txt","command":"/pawl
            review"}]}
        - session later
        - begin t1 b.txt
        > coder t1
          Pawl: t1 changed a.txt, b.txt. Checks: test passed.
          Next: Dispatch the subagent pawl-adversary with description "t1: Do t1"
        - open adversary t1
        > t1: brief Findings on an earlier version | The change
          Findings on an earlier version
          - a.txt:1: It is wrong
          The change: 2 files
          ```
          diff --git a/a.txt b/a.txt
          -0
          +1
          diff --git a/b.txt b/b.txt
          -0
          +1
          ```
    "#]]);
}

#[test]
fn edits_that_failed_review_are_not_laundered_through_abort() {
    play(expect![[r#"
        - begin t1 a.txt
        - coder t1
        - adversary t1 rejects
        - person: abort
        > person: verify
          {"verified":false,"proven":[],"problems":[{"file":"a.txt","problem":"an agent's edit
            that never passed review"}],"missing":[{"what":"a review of a.txt","command":"/pawl
            review"}]}
        - session later
        - begin t1 b.txt
        > coder t1
          Pawl: t1 changed a.txt, b.txt. Checks: test passed.
          Next: Dispatch the subagent pawl-adversary with description "t1: Do t1"
        - open adversary t1
        > t1: brief Findings on an earlier version | The change
          Findings on an earlier version
          - a.txt:1: It is wrong
          The change: 2 files
          ```
          diff --git a/a.txt b/a.txt
          -0
          +1
          diff --git a/b.txt b/b.txt
          -0
          +1
          ```
    "#]]);
}

#[test]
fn leftovers_end_once_the_person_has_discarded_or_committed_them() {
    play(expect![[r#"
        - begin t1 a.txt
        - coder t1
        - person: abort
        - person: write a.txt=0|mine
        - begin t1 b.txt
        > coder t1
          Pawl: t1 changed b.txt. Checks: test passed.
          Next: Dispatch the subagent pawl-adversary with description "t1: Do t1"

        - project
        - begin t1 a.txt
        - coder t1
        - person: abort
        - person: commit
        - person: write a.txt=1|mine
        - begin t1 b.txt
        > coder t1
          Pawl: t1 changed b.txt. Checks: test passed.
          Next: Dispatch the subagent pawl-adversary with description "t1: Do t1"

        # Adding to them is not enough.
        - project
        - begin t1 a.txt
        - coder t1
        - person: abort
        - person: write a.txt=1|mine
        - begin t1 b.txt
        > coder t1
          Pawl: t1 changed a.txt, b.txt. Checks: test passed.
          Next: Dispatch the subagent pawl-adversary with description "t1: Do t1"
    "#]]);
}

#[test]
fn a_failed_review_of_an_adopted_change_outlasts_a_reset() {
    play(expect![[r#"
        - person: write a.txt=1
        > begin t1 a.txt {"adopt":true}
          phase: executing
          ready: ["t1"]
          news: t1 changed a.txt. Checks: test passed.
          next: Dispatch the subagent pawl-adversary with description "t1: Do t1"
        - adversary t1 rejects
        - state reset
        - triage Change it in a.txt
        - create t1 a.txt {"adopt":true}
        > gate t1
          decision: retry
          reason: This very change already failed review, and that stands. The review failed.
            No.
          - a.txt:1: It is wrong
          attempts: 2
          next: Dispatch the subagent pawl-coder with description "t1: Do t1"
    "#]]);
}

#[test]
fn the_persons_own_change_stays_theirs_when_its_review_fails() {
    play(expect![[r#"
        - person: write a.txt=1
        - begin t1 a.txt {"adopt":true}
        - adversary t1 rejects
        - fail t1
        - begin t1 b.txt
        > coder t1
          Pawl: t1 changed b.txt. Checks: test passed.
          Next: Dispatch the subagent pawl-adversary with description "t1: Do t1"
    "#]]);
}

#[test]
fn work_that_the_person_reverts_mid_run_is_no_longer_done() {
    play(expect![[r#"
        - project {"approve":{"plan":false},"isolation":"none"}
        - begin t1 a.txt; t2 b.txt {"deps":["t1"]}
        - coder t1
        - adversary t1
        - complete t1
        - person: write a.txt=0
        > say Go on
          Pawl: The work of t1 was undone in the tree, and no longer counts as done.
          A run is under way. If this message changes what a task must do, call pawl_dag
            "replan" with the task rewritten under its id.
          Next: Dispatch the subagent pawl-coder with description "t2: Do t2"
        > status
          r1: executing
          t1: pending, cheap, 0 failed [a.txt]
          t2: running, cheap, 0 failed [b.txt]
        - next
        > follow
          Calls: coder t2, adversary t2, coder t1, adversary t1
          Pawl: The review of t1 is recorded: passed.
          Task t1 is done. Checks: test passed. Review: passed.
          Changed: a.txt (+1 -1), b.txt (+1 -1).
          Checks: test passed.
          Review: passed.
          The reviewer of t1: Fine.
          The reviewer of t2: Fine.
          Cost: $0.00 for 0 model calls.
          The run is done.
          Next: Stop and tell the person what changed, which checks ran, and anything that was
            waived.
        > read a.txt
          a.txt: "1\n"
    "#]]);
}

#[test]
fn a_coder_that_is_blocked_by_the_persons_edit_can_have_it_waived_into_the_review() {
    play(expect![[r#"
        - begin t1 a.txt
        - open coder t1
        > t1: shell a.txt=1 x.txt=mine
          Pawl: That changed files outside your task, which fails the gate. Put back what you
            changed, as pawl_review_gate's action "restore" does. A file that you can't have
            changed is the person's: leave it, and say that you are blocked.
          - x.txt: restore it; `git cat-file blob HASH` prints what it held
          Next: Go on within the task's files. To add one, call pawl_review_gate with action
            "widen", task_id "t1", files and summary. If the task can't be done, call
            pawl_review_gate {"action":"blocked","task_id":"t1","summary":"why"}
        - t1: blocked x.txt is not mine
        - t1: return
        > person: waive
          Recorded: check the change as it is.
          t1 changed a.txt, x.txt. Checks: test passed.
          The run goes on with your next message.
        > resume
          Calls: next, adversary t1
          Pawl: The review of t1 is recorded: passed.
          Task t1 is done. Checks: test passed. Review: passed. Waived by the person: the stray
            edit to x.txt of t1 (It is known.).
          Changed: a.txt (+1 -1), x.txt (+1 -1).
          Waived in this run: the stray edit to x.txt of t1 (It is known.).
          Checks: test passed.
          Review: passed.
          The reviewer of t1: Fine.
          Cost: $0.00 for 0 model calls.
          The run is done.
          Next: Stop and tell the person what changed, which checks ran, and anything that was
            waived.
        > read x.txt
          x.txt: "mine\n"
    "#]]);
}
