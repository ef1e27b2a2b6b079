//! What checks write, and trees that change before the end.

use expect_test::expect;

use super::script::play;

#[test]
fn what_a_generator_writes_is_reviewed_and_checked_once_more_and_a_report_is_removed() {
    play(expect![[r#"
        - project {"checks":{"make":"copy a.txt made.txt","cover":"write coverage.out"}}
        - begin t1 a.txt
        > coder t1
          Pawl: t1 changed a.txt, made.txt. Checks: make passed, cover passed.
          Next: Dispatch the subagent pawl-adversary with description "t1: Do t1"
        > checks
          ran: make, cover, make on a copy, cover on a copy, make, cover
        > read coverage.out
          coverage.out: null
        - follow
        > person: verify
          {"verified":true,"proven":["a.txt","made.txt"],"problems":[]}
    "#]]);
}

#[test]
fn a_rewrite_of_the_file_that_the_person_is_editing_is_put_back() {
    play(expect![[r#"
        - project {"checks":{"format":"copy a.txt b.txt"}}
        - person: write b.txt=mine
        - begin t1 a.txt
        > coder t1
          Pawl: t1 changed a.txt. Checks: format passed.
          Next: Dispatch the subagent pawl-adversary with description "t1: Do t1"
        - follow
        > read b.txt
          b.txt: "mine\n"
        > status
          r1: done
          t1: done, cheap, 0 failed [a.txt]
    "#]]);
}

#[test]
fn a_check_that_never_settles_goes_to_the_person_at_no_cost() {
    play(expect![[r#"
        - project {"checks":{"stamp":"write b.txt"}}
        - begin t1 a.txt
        > follow
          Calls: coder t1, next
          Prompt: Task t1: the files were different after each of 3 runs of the checks, last in
            b.txt. Have git ignore what a check writes anew each time, or stop editing while
            they run.
          phase: executing
          ready: []
          next: Stop and tell the person: Task t1: the files were different after each of 3 runs
            of the checks, last in b.txt. Have git ignore what a check writes anew each time, or
            stop editing while they run. They can run `pawl approve t1` to run the checks again,
            `pawl waive t1 --reason WHY` to go on, and drop what the checks write, `pawl reject
            t1` to fail the task, `pawl abort` to end the run. After their next message, call
            pawl_dag {"action":"next"}
        - person: waive
        - resume
        > status
          r1: done
          t1: done, cheap, 0 failed [a.txt]
        > person: verify
          {"verified":false,"proven":[],"problems":[{"file":"a.txt","problem":"it passed only by
            a waiver: files that change at each run of the checks of t1 (It is
            known.)"},{"file":"b.txt","problem":"it passed only by a waiver: files that change
            at each run of the checks of t1 (It is known.)"}],"missing":[{"what":"evidence for
            t1 of run r1 that rests on no waiver","command":"pawl verify --allow-waived"}]}
    "#]]);
}

#[test]
fn a_tree_that_changes_after_the_checks_is_checked_again_before_the_end() {
    play(expect![[r#"
        - begin t1 a.txt
        - coder t1
        - person: write b.txt=BUG
        > adversary t1
          Pawl: The review of t1 is recorded: passed.
          Task t1: The check "test" failed with exit code 1. It was already red without this
            work. It gives no results by test, so its output was compared. That costs no
            attempt, and the person decides.
          ```
          FAIL b.txt
          ```
          Next: Call pawl_dag {"action":"next"}

        - project
        - begin t1 a.txt
        - meanwhile person: write b.txt=mine
        - coder t1
        > adversary t1
          Pawl: The review of t1 is recorded: passed.
          t1 changed a.txt. Checks: test passed.
          Task t1 is done. Checks: test passed. Review: passed.
          Changed: a.txt (+1 -1).
          Checks: test passed.
          Review: passed.
          The reviewer of t1: Fine.
          Edited by hand meanwhile: b.txt.
          Cost: $0.00 for 0 model calls.
          The run is done.
          Next: Stop and tell the person what changed, which checks ran, and anything that was
            waived.
        > checks
          ran: test, test on a copy, test
    "#]]);
}

#[test]
fn an_edit_during_the_checks_of_a_landing_is_checked_too() {
    play(expect![[r#"
        - project {"isolation":"worktree","checks":{"test":"clash"}}
        - begin t1 a.txt
        - follow
        - person: write x.txt=mine
        - meanwhile person: write b.txt=1
        > person: approve
          (meanwhile, person: write b.txt=1)
          (and then)
          Recorded: apply it to your files.
          The result has not landed: it fails a check together with edits made meanwhile. The
            check "test" failed with exit code 1. FAIL clash You can run `pawl approve` to try
            to land it again, `pawl reject` to end the run without it, `pawl approve --branch`
            to take it as a branch, `pawl approve --markers` to take it with conflict markers,
            `pawl abort` to end the run.
        > read a.txt
          a.txt: "0\n"
        > person: markers
          It has landed, but the checks have not passed on it. Once that is fixed, `/pawl
            review` checks and reviews it.
        > status
          r1: aborted
          t1: done, cheap, 0 failed [a.txt]
        > person: verify
          {"verified":false,"proven":[],"problems":[{"file":"a.txt","problem":"run r1 is
            aborted"},{"file":"b.txt","problem":"no finished task left it like
            this"},{"file":"x.txt","problem":"no finished task left it like
            this"}],"own_edits":["b.txt","x.txt"],"missing":[{"what":"a review of b.txt,
            x.txt","command":"/pawl review"},{"what":"a review of the work of run
            r1","command":"/pawl review"}]}
    "#]]);
}
