//! Until the next triage, the orchestrator can take up a task that Pawl completed by itself.

use expect_test::expect;
use workflow::calls::Trees;

use super::script::{after, play};

#[test]
fn a_coder_reopens_it_and_the_new_change_needs_a_new_review() {
    play(expect![[r#"
        - ask Add subtract in a.txt
        - follow
        > coder t1 a.txt=2
          Pawl: t1 changed a.txt. Checks: test passed.
          Next: Dispatch the subagent pawl-adversary with description "t1: Add subtract"
        > status
          r1: executing
          t1: running, cheap, 0 failed [a.txt]
        > person: verify
          {"verified":false,"proven":[],"problems":[{"file":"a.txt","problem":"an agent's edit
            that never passed review"}],"missing":[{"what":"a review of a.txt","command":"/pawl
            review"}]}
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
fn a_coder_that_changes_nothing_leaves_the_verdict_standing() {
    play(expect![[r#"
        - ask Add subtract in a.txt
        - follow
        > coder t1 a.txt=1
          Pawl: t1 changed a.txt. Checks: test passed.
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
fn a_reviewer_reopens_it_only_where_one_is_still_due() {
    play(expect![[r#"
        - ask Add subtract in a.txt
        - follow
        > adversary t1 rejects
          Pawl refused: This change of t1 has all the reviewers that it gets.
          Next: Stop and tell the person what changed, which checks ran, and anything that was
            waived.
        > status
          r1: done
          t1: done, cheap, 0 failed [a.txt]

        - project {"review":{"always_adversary":false}}
        - ask Add subtract in a.txt
        - follow
        > adversary t1 rejects
          Pawl: The review of t1 is recorded: failed.
          Next: Dispatch the subagent pawl-coder with description "t1: Add subtract"
        > status
          r1: executing
          t1: running, cheap, 1 failed [a.txt]
    "#]]);
}

#[test]
fn fail_reopens_it_and_its_edits_count_as_unreviewed() {
    play(expect![[r#"
        - ask Add subtract in a.txt
        - follow
        > fail t1 {"reason":"It is the wrong fix"}
          phase: failed
          ready: []
          failed: ["t1"]
          next: Stop and tell the person that the work is not done, and why: t1 failed (It is
            the wrong fix).
        > person: verify
          {"verified":false,"proven":[],"problems":[{"file":"a.txt","problem":"an agent's edit
            that never passed review"}],"missing":[{"what":"a review of a.txt","command":"/pawl
            review"}]}
    "#]]);
}

#[test]
fn replan_reopens_it_or_adds_to_its_run() {
    play(expect![[r#"
        - ask Add subtract in a.txt
        - follow
        > replan t1 a.txt {"desc":"Add multiply"}
          phase: executing
          ready: ["t1"]
          next: Dispatch the subagent pawl-coder with description "t1: Add multiply"
        > follow a.txt=2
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

        - project {"approve":{"plan":false}}
        - ask Add subtract in a.txt
        - follow
        > replan t2 b.txt
          phase: executing
          ready: ["t2"]
          next: Dispatch the subagent pawl-coder with description "t2: Do t2"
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
        > person: verify
          {"verified":true,"proven":["a.txt","b.txt"],"problems":[]}
    "#]]);
}

#[test]
fn a_replan_that_the_person_rejects_leaves_the_task_done() {
    play(expect![[r#"
        - ask Add subtract in a.txt
        - follow
        - replan t1 a.txt,b.txt,x.txt {"desc":"Add everything"}
        > person: reject
          Nothing waits for you in run r1.
        > next
          phase: executing
          ready: ["t1"]
          next: Dispatch the subagent pawl-coder with description "t1: Add everything"
        > status
          r1: executing
          t1: running, cheap, 0 failed [a.txt, b.txt, x.txt]
    "#]]);
}

#[test]
fn a_dispatch_that_is_refused_reopens_nothing() {
    play(expect![[r#"
        - ask Add subtract in a.txt
        - follow
        > coder-hard t1
          Pawl refused: Task t1 is on the cheap tier, which pawl-coder codes.
          Next: Stop and tell the person what changed, which checks ran, and anything that was
            waived.
        > status
          r1: done
          t1: done, cheap, 0 failed [a.txt]
    "#]]);
}

#[test]
fn nothing_reopens_it_after_complete() {
    play(expect![[r#"
        - ask Add subtract in a.txt
        - follow
        - complete t1
        > coder t1
          Pawl refused: The run has ended: it is done.
          Next: Stop and tell the person what changed, which checks ran, and anything that was
            waived.
        > fail t1
          error: The run has ended: it is done.
          next: Stop and tell the person what changed, which checks ran, and anything that was
            waived.
        > replan t1 a.txt {"desc":"Add multiply"}
          error: The run has ended: it is done.
          next: Stop and tell the person what changed, which checks ran, and anything that was
            waived.
        > status
          r1: done
          t1: done, cheap, 0 failed [a.txt]
    "#]]);
}

#[test]
fn nothing_reopens_it_after_the_next_triage() {
    play(expect![[r#"
        - ask Add subtract in a.txt
        - follow
        - ask Add multiply in b.txt
        > fail t1
          error: There is no task "t1": no plan is under way.
          next: Dispatch the subagent pawl-coder with description "t1: Add multiply"
        > adversary t1
          Pawl refused: No coder has finished t1, so there is nothing to review.
          Next: Dispatch the subagent pawl-coder with description "t1: Add multiply"
        - follow
        > runs
          ["done","done"]
        > show /tasks/0/changed
          /tasks/0/changed: [{"path":"b.txt","added":1,"removed":1}]
    "#]]);
}

#[test]
fn in_place_the_next_task_gives_way_unless_its_subagent_is_at_work() {
    play(expect![[r#"
        - project {"approve":{"plan":false},"isolation":"none"}
        - begin t1 a.txt; t2 b.txt {"deps":["t1"]}
        - coder t1
        - adversary t1
        - open coder t2
        > coder t1 a.txt=2
          Pawl refused: A subagent is at work on t2.
          Next: Wait for the other subagents. The last to return names the next step.
        - t2: write b.txt=1
        - t2: return
        > coder t1 a.txt=2
          Pawl: t1 changed a.txt. Checks: test passed.
          Next: Dispatch the subagent pawl-adversary with description "t1: Do t1"
        > status
          r1: executing
          t1: running, cheap, 0 failed [a.txt]
          t2: pending, cheap, 0 failed [b.txt]
        > follow
          Calls: adversary t1, adversary t2
          Pawl: The review of t2 is recorded: passed.
          t2 changed b.txt. Checks: test passed.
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
        > person: verify
          {"verified":true,"proven":["a.txt","b.txt"],"problems":[]}
    "#]]);
}

#[test]
fn in_worktrees_a_coder_reopens_it_before_it_has_landed() {
    play(expect![[r#"
        - project {"approve":{"plan":false}}
        - begin a a.txt; b b.txt
        - follow
        > coder a a.txt=2
          Pawl: a changed a.txt. Checks: test passed.
          Next: Dispatch the subagent pawl-adversary with description "a: Do a"
        > status
          r1: executing
          a: running, cheap, 0 failed [a.txt]
          b: done, cheap, 0 failed [b.txt]
        > person: approve
          Nothing waits for you in run r1.
        - prompts approved
        > follow
          Calls: adversary a, next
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
        > read a.txt b.txt
          a.txt: "2\n"
          b.txt: "1\n"
    "#]]);
}

#[test]
fn in_worktrees_fail_takes_its_change_off_the_result() {
    play(expect![[r#"
        - project {"approve":{"plan":false}}
        - begin a a.txt; b b.txt
        - follow
        > fail a
          phase: failed
          ready: []
          failed: ["a"]
          next: Stop and tell the person that the work is not done, and why: a failed (the
            orchestrator gave it up). Nothing has reached their files. The finished tasks are on
            refs/pawl/r1/work, and `pawl approve --branch` takes them.
        > read a.txt b.txt
          a.txt: "0\n"
          b.txt: "0\n"
    "#]]);
}

#[test]
fn in_worktrees_replan_reopens_it_before_it_has_landed() {
    play(expect![[r#"
        - project {"approve":{"plan":false}}
        - begin a a.txt; b b.txt
        - follow
        > replan a a.txt {"desc":"Do a better"}
          phase: executing
          ready: ["a"]
          next: Dispatch the subagent pawl-coder with description "a: Do a better"
        - prompts approved
        > follow a.txt=2
          Calls: coder a, adversary a, next
          Prompt: The result (2 files, +2 -2; test passed; cost $0.00) needs approval to land.
          a: Do a better [a.txt (+1 -1)]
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
        > read a.txt b.txt
          a.txt: "2\n"
          b.txt: "1\n"
    "#]]);
}

#[test]
fn after_landing_a_coder_reopens_it_and_the_run_lands_again() {
    play(expect![[r#"
        - project {"approve":{"plan":false,"merge":false}}
        - begin a a.txt; b b.txt
        - follow
        > coder a a.txt=2
          Pawl: a changed a.txt. Checks: test passed.
          Next: Dispatch the subagent pawl-adversary with description "a: Do a"
        > read a.txt b.txt
          a.txt: "1\n"
          b.txt: "1\n"
        > follow
          Calls: adversary a
          Pawl: The review of a is recorded: passed.
          Task a is done. Checks: test passed. Review: passed.
          Changed: a.txt (+1 -1), b.txt (+1 -1).
          Checks on the combined result: test passed.
          Review: passed.
          The reviewer of a: Fine.
          The reviewer of b: Fine.
          Cost: $0.00 for 0 model calls.
          The run is done.
          Next: Stop and tell the person what changed, which checks ran, and anything that was
            waived.
        > read a.txt b.txt
          a.txt: "2\n"
          b.txt: "1\n"
        > person: verify
          {"verified":true,"proven":["a.txt","b.txt"],"problems":[]}
    "#]]);
}

#[test]
fn after_landing_replan_reopens_it() {
    play(expect![[r#"
        - project {"approve":{"plan":false,"merge":false}}
        - begin a a.txt; b b.txt
        - follow
        > replan a a.txt {"desc":"Do a better"}
          phase: executing
          ready: ["a"]
          next: Dispatch the subagent pawl-coder with description "a: Do a better"
        > follow a.txt=2
          Calls: coder a, adversary a
          Pawl: The review of a is recorded: passed.
          Task a is done. Checks: test passed. Review: passed.
          Changed: a.txt (+1 -1), b.txt (+1 -1).
          Checks on the combined result: test passed.
          Review: passed.
          The reviewer of a: Fine.
          The reviewer of b: Fine.
          Cost: $0.00 for 0 model calls.
          The run is done.
          Next: Stop and tell the person what changed, which checks ran, and anything that was
            waived.
        > read a.txt b.txt
          a.txt: "2\n"
          b.txt: "1\n"
    "#]]);
}

#[test]
fn after_landing_fail_leaves_the_persons_files_as_they_are() {
    play(expect![[r#"
        - project {"approve":{"plan":false,"merge":false}}
        - begin a a.txt; b b.txt
        - follow
        > fail a
          phase: failed
          ready: []
          failed: ["a"]
          next: Stop and tell the person that the work is not done, and why: a failed (the
            orchestrator gave it up). What had landed is still there; `pawl revert` takes it
            out.
        > read a.txt b.txt
          a.txt: "1\n"
          b.txt: "1\n"
        > person: verify
          {"verified":false,"proven":[],"problems":[{"file":"a.txt","problem":"no finished task
            left it like this"},{"file":"b.txt","problem":"run r1 is
            failed"}],"own_edits":["a.txt"],"missing":[{"what":"a review of
            a.txt","command":"/pawl review"},{"what":"a review of the work of run
            r1","command":"/pawl review"}]}
    "#]]);
}

#[test]
fn after_landing_only_work_that_the_person_lacks_is_called_unlanded() {
    let landed = [
        r#"person: configure {"approve":{"plan":false,"merge":false}}"#,
        "begin a a.txt; b b.txt",
        "follow",
    ];
    let cases: [(&[&str], bool); 6] = [
        (&[], false),
        (&["coder a a.txt=2"], false),
        (&["fail a"], false),
        (&["coder a a.txt=2", "person: abort"], false),
        (
            &["coder a a.txt=2", "person: write a.txt=3", "follow"],
            true,
        ),
        (&["person: revert a"], true),
    ];
    for (steps, is_unlanded) in cases {
        let run = after(&[&landed, steps].concat()).run();
        assert_eq!(run.unlanded().is_some(), is_unlanded, "{steps:?}");
    }
}

#[test]
fn a_task_that_a_later_one_has_built_on_stays_done() {
    play(expect![[r#"
        - project {"approve":{"plan":false}}
        - begin a a.txt; b a.txt {"deps":["a"]}
        - coder a
        - adversary a
        - coder b a.txt=2
        - adversary b
        > coder a a.txt=3
          Pawl refused: Later edits have built on a in a.txt, so it stays done. Add a task with
            another id.
          Next: Call pawl_dag {"action":"next"}
        > status
          r1: awaiting_merge_approval
          a: done, cheap, 0 failed [a.txt]
          b: done, cheap, 0 failed [a.txt]
    "#]]);
}

#[test]
fn it_can_be_reopened_after_the_person_has_written_again() {
    play(expect![[r#"
        - ask Add subtract in a.txt
        - follow
        > say Make it shorter
        > coder t1 a.txt=2
          Pawl: t1 changed a.txt. Checks: test passed.
          Next: Dispatch the subagent pawl-adversary with description "t1: Add subtract"
        - open adversary t1
        > t1: brief What the person asked for
          What the person asked for
          ```
          Add subtract
          ```
          ```
          Make it shorter
          ```
    "#]]);
}

#[test]
fn the_checks_kept_for_the_end_run_again() {
    play(expect![[r#"
        - project {"approve":{"plan":false},"isolation":"none","checks":{"end":{"run":"test","when":"end"}}}
        - begin t1 a.txt; t2 b.txt {"deps":["t1"]}
        - follow
        - coder t1 a.txt=BUG
        > adversary t1
          Pawl: The review of t1 is recorded: passed.
          Attempt 1 at t1 failed. The check "end" failed with exit code 1.
          ```
          FAIL a.txt
          ```
          Next: Dispatch the subagent pawl-coder with description "t1: Do t1"
    "#]]);
}

#[test]
fn sending_passed_work_back_has_a_bound() {
    play(expect![[r#"
        - ask Add subtract in a.txt
        - follow
        - coder t1
        - coder t1
        - coder t1
        > coder t1
          Pawl refused: Task t1 has been sent back 3 times without a failure. Let the gate judge
            it.
          Next: Stop and tell the person what changed, which checks ran, and anything that was
            waived.
    "#]]);
}

#[test]
fn a_second_landing_keeps_what_the_person_wrote_after_the_first() {
    play(expect![[r#"
        - project {"approve":{"plan":false,"merge":false}}
        - begin a a.txt; b b.txt
        - follow
        - person: write b.txt=1|mine
        - coder a a.txt=2
        > follow
          Calls: adversary a
          Pawl: The review of a is recorded: passed.
          Task a is done. Checks: test passed. Review: passed.
          Changed: a.txt (+1 -1), b.txt (+1 -1).
          Checks on the combined result: test passed.
          Review: passed.
          The reviewer of a: Fine.
          The reviewer of b: Fine.
          Cost: $0.00 for 0 model calls.
          The run is done.
          Next: Stop and tell the person what changed, which checks ran, and anything that was
            waived.
        > read a.txt b.txt
          a.txt: "2\n"
          b.txt: "1\nmine\n"
    "#]]);
}

#[test]
fn another_sessions_work_in_the_tree_keeps_it_from_being_reopened() {
    play(expect![[r#"
        - ask Add subtract in a.txt
        - follow
        - session other
        - ask Add multiply in b.txt
        - open coder t1
        - session s1
        > coder t1 a.txt=2
          Pawl refused: Run r2 is working in this tree.
          Next: Stop and tell the person what changed, which checks ran, and anything that was
            waived.
        > runs
          ["done","executing"]
    "#]]);
}

#[test]
fn its_reviewer_sees_what_a_second_coder_takes_away_of_others_work() {
    play(expect![[r##"
        # The person's, committed.
        - committed a.txt=0|-|-
        - ask Add subtract in a.txt
        - coder t1 a.txt=1|-|-
        - follow
        - committed a.txt=1|-|-|guard
        - say Tweak it
        > coder t1 a.txt=1|-|-
          Pawl: t1 changed a.txt. Checks: test passed.
          Next: Dispatch the subagent pawl-adversary with description "t1: Add subtract"
        - open adversary t1
        > t1: brief The change
          The change: 1 file
          ```
          diff --git a/a.txt b/a.txt
          -0
          --
          --
          -guard
          +1
          +-
          +-
          ```

        # The person's, on the task's own line.
        - project
        - ask Add subtract in a.txt
        - follow
        - person: write a.txt=mine
        - coder t1 a.txt=1
        - open adversary t1
        > t1: brief The change
          The change: 1 file
          ```
          diff --git a/a.txt b/a.txt
          -mine
          +1
          ```

        # A later task's, also after a late gate.
        - project {"isolation":"none"}
        - committed a.txt=0|-|-
        - prompts approved
        - begin t1 a.txt,b.txt; t2 a.txt
        - coder t1 a.txt=1|-|- b.txt=1
        - adversary t1
        - coder t2 a.txt=1|-|-|2
        - adversary t2
        - person: write b.txt=2
        - gate t1
        - coder t1 a.txt=1|-|- b.txt=1
        - open adversary t1
        > t1: brief The change
          The change: 2 files
          ```
          diff --git a/a.txt b/a.txt
          -0
          --
          --
          -2
          +1
          +-
          +-
          diff --git a/b.txt b/b.txt
          -0
          +1
          ```

        # Another session's.
        - project
        - ask Add subtract in a.txt
        - follow
        - session s2
        - ask Add more in a.txt
        - coder t1 a.txt=2
        - follow
        - session s1
        - coder t1 a.txt=1
        - open adversary t1
        > t1: brief The change
          The change: 1 file
          ```
          diff --git a/a.txt b/a.txt
          -2
          +1
          ```
    "##]]);
}

#[test]
fn revert_keeps_what_the_person_wrote_before_a_second_coder() {
    play(expect![[r#"
        - committed a.txt=0|-|-
        - ask Add subtract in a.txt
        - coder t1 a.txt=1|-|-
        - follow
        - person: write a.txt=1|-|-|mine
        - coder t1 a.txt=2|-|-|mine
        - follow
        - person: revert t1
        > read a.txt
          a.txt: "0\n-\n-\nmine\n"
    "#]]);
}

#[test]
fn a_late_gate_compares_a_file_that_a_later_task_listed_and_left_alone() {
    play(expect![[r#"
        - project {"isolation":"none"}
        - prompts approved
        - begin t1 a.txt; t2 a.txt,b.txt
        - coder t1 a.txt=1
        - adversary t1
        - coder t2 b.txt=1
        - adversary t2
        - person: write a.txt=2
        > gate t1
          decision: retry
          reason: t1 changed a.txt. Checks: test passed. No earlier verdict covers this change,
            so it needs a review.
          attempts: 0
          next: Dispatch the subagent pawl-adversary with description "t1: Do t1"
    "#]]);
}

#[test]
fn on_another_branch_it_stays_done() {
    play(expect![[r#"
        - ask Add subtract in a.txt
        - follow
        - person: switch other
        - person: write a.txt=0
        > gate t1
          error: The run has ended, and can't be taken up again because the person switched from
            branch main to branch other.
          next: Stop and tell the person what changed, which checks ran, and anything that was
            waived.
        > coder t1 a.txt=2
          Pawl refused: The run has ended, and can't be taken up again because the person
            switched from branch main to branch other.
          Next: Stop and tell the person what changed, which checks ran, and anything that was
            waived.
        > replan t2 b.txt
          error: The run has ended, and can't be taken up again because the person switched from
            branch main to branch other.
          next: Stop and tell the person what changed, which checks ran, and anything that was
            waived.
        > status
          r1: done
          t1: done, cheap, 0 failed [a.txt]
    "#]]);
}

#[test]
fn a_late_call_compares_it_even_where_it_cannot_be_reopened() {
    play(expect![[r#"
        - ask Add subtract in a.txt
        - follow
        - session other
        - ask Add multiply in b.txt
        - open coder t1
        - session s1
        > gate t1
          decision: pass
          reason: Checks: test passed. Review: passed.
          attempts: 0
          next: Stop and tell the person what changed, which checks ran, and anything that was
            waived.
        - person: write a.txt=2
        > gate t1
          error: The change of t1 is no longer the one that passed, and it can't be reopened
            now. Run r2 is working in this tree.
          next: Stop and tell the person what changed, which checks ran, and anything that was
            waived.
        > complete t1
          error: The change of t1 is no longer the one that passed, and it can't be reopened
            now. Run r2 is working in this tree.
          next: Stop and tell the person what changed, which checks ran, and anything that was
            waived.

        - project {"approve":{"plan":false},"isolation":"none"}
        - begin t1 a.txt; t2 b.txt {"deps":["t1"]}
        - coder t1
        - adversary t1
        - open coder t2
        - t2: write b.txt=1
        > gate t1
          decision: pass
          reason: Checks: test passed. Review: passed.
          attempts: 0
          next: Once every subagent has returned, call pawl_dag {"action":"next"}
        - person: write a.txt=2
        > complete t1
          error: The change of t1 is no longer the one that passed, and it can't be reopened
            now. A subagent is at work on t2.
          next: Once every subagent has returned, call pawl_dag {"action":"next"}
        > show /edited_by_the_person
          /edited_by_the_person: []
    "#]]);
}

#[test]
fn a_reviewer_reopens_it_once_its_files_have_changed() {
    play(expect![[r#"
        - ask Add subtract in a.txt
        - follow
        - person: write a.txt=2
        > adversary t1
          Pawl refused: The change of t1 is no longer the one that was checked.
          t1 changed a.txt. Checks: test passed.
          Next: Dispatch the subagent pawl-adversary with description "t1: Add subtract"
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
fn more_files_send_it_back_to_a_coder() {
    play(expect![[r#"
        - ask Add subtract in a.txt
        - follow
        > retriage t1 {"files":["b.txt"]}
          phase: executing
          ready: ["t1"]
          next: Dispatch the subagent pawl-coder with description "t1: Add subtract"
        > follow b.txt=1
          Calls: coder t1, adversary t1
          Pawl: The review of t1 is recorded: passed.
          Task t1 is done. Checks: test passed. Review: passed.
          Changed: a.txt (+1 -1), b.txt (+1 -1).
          Checks: test passed.
          Review: passed.
          The reviewer of t1: Fine.
          Cost: $0.00 for 0 model calls.
          The run is done.
          Next: Stop and tell the person what changed, which checks ran, and anything that was
            waived.

        - project {"approve":{"plan":false,"merge":false}}
        - begin a a.txt; b b.txt
        - follow
        > replan a a.txt,x.txt; b b.txt
          phase: executing
          ready: ["a"]
          news: b changed b.txt. Checks: test passed.
          Task b is done. Checks: test passed. Review: passed.
          next: Dispatch the subagent pawl-coder with description "a: Do a"
    "#]]);
}

#[test]
fn after_landing_it_goes_on_from_the_persons_files() {
    play(expect![[r##"
        # They took its work out.
        - project {"approve":{"plan":false,"merge":false}}
        - begin a a.txt; b b.txt
        - follow
        - person: write a.txt=0
        - coder a a.txt=1
        > read a.txt
          a.txt: "1\n"

        # They rewrote its line.
        - person: write a.txt=7
        > coder a a.txt=1
          Pawl refused: Later edits have built on a in a.txt, so it stays done. Add a task with
            another id.
          Next: Stop and tell the person what changed, which checks ran, and anything that was
            waived.
        - replan c a.txt
        - coder c a.txt=1
        - open adversary c
        > c: brief The change
          The change: 1 file
          ```
          diff --git a/a.txt b/a.txt
          -7
          +1
          ```
        - c: verdict {"passed":true,"summary":"Fine."}
        > c: return
          Pawl: The review of c is recorded: passed.
          Task c is done. Checks: test passed. Review: passed.
          Changed: a.txt (+2 -2), b.txt (+1 -1).
          Checks on the combined result: test passed.
          Review: passed.
          The reviewer of a: Fine.
          The reviewer of b: Fine.
          The reviewer of c: Fine.
          Cost: $0.00 for 0 model calls.
          The run is done.
          Next: Stop and tell the person what changed, which checks ran, and anything that was
            waived.
        > read a.txt
          a.txt: "1\n"
    "##]]);
}

#[test]
fn what_the_person_wrote_since_the_landing_is_no_part_of_the_runs_work() {
    let project = after(&[
        r#"person: configure {"approve":{"plan":false,"merge":false}}"#,
        "committed x.txt=0",
        "begin a a.txt; b b.txt",
        "follow",
        "person: write x.txt=mine",
        "coder a a.txt=2",
    ]);
    let (run, world) = (project.run(), project.world());
    let result = run.integration().unwrap();
    let own = world.repository.changes(&result.origin, &result.tip.tree);
    let paths = Vec::from_iter(own.unwrap().into_iter().map(|it| it.path.0));
    assert_eq!(paths, ["b.txt"]);
}
