//! What the orchestrator's commands change, and the person's yes to those that commit.

use expect_test::expect;

use super::script::play;

#[test]
fn what_a_command_changes_is_told_and_joins_the_next_change() {
    play(expect![[r#"
        - say Run the generator
        > shell
        > shell b.txt=1
          Pawl: Files changed while your command ran: b.txt (+1 -1). They are on record as
            unreviewed edits, and join the next change. If you did not mean that, call
            pawl_state {"action":"undo","files":["b.txt"]}, but leave any file that the person
            may have saved meanwhile. Tell them either way.
          Next: To change anything, call pawl_triage with the request and the files it touches.
        > runs
          []
        > person: verify
          {"verified":false,"proven":[],"problems":[{"file":"b.txt","problem":"an agent's edit
            that never passed review"}],"missing":[{"what":"a review of b.txt","command":"/pawl
            review"}]}
        - ask Add subtract in a.txt
        - open coder t1
        > t1: brief Unreviewed
          Unreviewed edits by a command, or by the person while it ran. They are reviewed with
            your change
          - b.txt
        - t1: write a.txt=1
        - t1: return
        - open adversary t1
        > t1: brief The change
          The change: 2 files
          ```
          diff --git a/a.txt b/a.txt
          -0
          +1
          diff --git a/b.txt b/b.txt
          -0
          +1
          ```
        - t1: verdict {"passed":true}
        - t1: return
        > person: verify
          {"verified":true,"proven":["a.txt","b.txt"],"problems":[]}
        - ask Add more in x.txt
        > coder t1
          Pawl: t1 changed x.txt. Checks: test passed.
          Next: Dispatch the subagent pawl-adversary with description "t1: Add more"
    "#]]);
}

#[test]
fn an_edit_between_the_checks_and_the_verdict_is_checked_and_reviewed_too() {
    play(expect![[r#"
        - ask Add subtract in a.txt
        - coder t1
        - shell b.txt=BUG
        > adversary t1
          Pawl refused: The change of t1 is no longer the one that was checked.
          Task t1: The check "test" failed with exit code 1. It was already red without this
            work. It gives no results by test, so its output was compared. That costs no
            attempt, and the person decides.
          ```
          FAIL b.txt
          ```
          Next: Call pawl_dag {"action":"next"}
        > status
          r1: executing
          t1: running, cheap, 0 failed [a.txt]
    "#]]);
}

#[test]
fn an_edit_after_the_end_does_not_verify_and_the_gate_reopens_the_task() {
    play(expect![[r#"
        - ask Add subtract in a.txt
        - follow
        - shell b.txt=1
        > person: verify
          {"verified":false,"proven":["a.txt"],"problems":[{"file":"b.txt","problem":"an agent's
            edit that never passed review"}],"missing":[{"what":"a review of
            b.txt","command":"/pawl review"}]}
        > gate t1
          decision: retry
          reason: t1 changed a.txt, b.txt. Checks: test passed. No earlier verdict covers this
            change, so it needs a review.
          attempts: 0
          next: Dispatch the subagent pawl-adversary with description "t1: Add subtract"
    "#]]);
}

#[test]
fn a_run_in_worktrees_says_what_it_left_unreviewed() {
    play(expect![[r#"
        - project {"isolation":"worktree","approve":{"merge":false}}
        - shell b.txt=1
        - ask Add subtract in a.txt
        > follow
          Calls: coder t1, adversary t1
          Pawl: The review of t1 is recorded: passed.
          Task t1 is done. Checks: test passed. Review: passed.
          Changed: a.txt (+1 -1).
          Checks on the combined result: test passed.
          Review: passed.
          The reviewer of t1: Fine.
          Cost: $0.00 for 0 model calls.
          The run is done.
          Changed by a command of the pawl agent's, and never reviewed: b.txt. `/pawl review`
            reviews that, and `pawl waive --reason WHY` accepts it with no review.
          Next: Stop and tell the person what changed, which checks ran, and anything that was
            waived.
        > person: verify
          {"verified":false,"proven":["a.txt"],"problems":[{"file":"b.txt","problem":"an agent's
            edit that never passed review"}],"missing":[{"what":"a review of
            b.txt","command":"/pawl review"}]}
    "#]]);
}

#[test]
fn a_command_cannot_change_the_checks() {
    play(expect![[r#"
        - shell pawl.json={"checks":{}}
        > ask Add subtract in a.txt
          error: pawl.json changed while a command of yours ran, so no run may follow it. Put it
            back with pawl_state {"action":"undo","files":["pawl.json"]}. If the edit is the
            person's, they keep it with `pawl waive --reason WHY`.
          next: To change anything, call pawl_triage with the request and the files it touches.
        > undo pawl.json
          result: Put back pawl.json.
          next: To change anything, call pawl_triage with the request and the files it touches.
        - ask Add subtract in a.txt
        > coder t1 a.txt=BUG
          Pawl: Attempt 1 at t1 failed. The check "test" failed with exit code 1.
          ```
          FAIL a.txt
          ```
          Next: Dispatch the subagent pawl-coder with description "t1: Add subtract"

        - project
        - ask Add subtract in a.txt
        - coder t1
        - shell pawl.json={"checks":{}}
        > adversary t1
          Pawl refused: The change of t1 is no longer the one that was checked.
          Attempt 1 at t1 failed. Stray edits outside the task's files: pawl.json. Put back what
            you changed, as pawl_review_gate's action "restore" does. A file that you can't have
            changed is the person's: leave it, and say that you are blocked.
          - pawl.json: restore it; `git cat-file blob HASH` prints what it held
          Next: Dispatch the subagent pawl-coder with description "t1: Add subtract"
    "#]]);
}

#[test]
fn a_command_is_undone_down_to_the_persons_own_edit_and_never_past_a_later_one() {
    play(expect![[r#"
        - person: write a.txt=mine
        - shell a.txt=0 new.txt=1
        - shell new.txt=2
        > undo a.txt new.txt
          result: Put back new.txt, a.txt.
          next: To change anything, call pawl_triage with the request and the files it touches.
        > read a.txt new.txt
          a.txt: "mine\n"
          new.txt: null
        > undo b.txt
          error: No command of yours has changed b.txt. To take back the last run, leave "files"
            out.
          next: To change anything, call pawl_triage with the request and the files it touches.
        - shell b.txt=1
        - person: write b.txt=1|mine
        > undo b.txt
          error: Nothing was put back, since later edits would be lost in: b.txt.
          next: To change anything, call pawl_triage with the request and the files it touches.
    "#]]);
}

#[test]
fn a_report_that_the_tests_left_is_removed_and_not_reviewed() {
    play(expect![[r#"
        - shell coverage.xml=1
        - ask Add subtract in a.txt
        > coder t1
          Pawl: t1 changed a.txt. Checks: test passed.
          Next: Dispatch the subagent pawl-adversary with description "t1: Add subtract"
        > read coverage.xml
          coverage.xml: null
    "#]]);
}

#[test]
fn a_yes_holds_once_for_that_command_and_for_what_was_shown() {
    play(expect![[r#"
        - ask Add subtract in a.txt
        - follow
        - say Commit it
        - prompts approved
        > git commit -am x
          Pawl refused: This commits, sends or moves the person's work, so they are asked first.
          Next: Call pawl_state {"action":"ask"}
        > state ask
          Prompt: The pawl agent asks to run `git commit -am x`. All that has changed is
            reviewed, and the checks passed.
          allowed: true
          command: git commit -am x
          next: Run exactly that command now.
        > git commit -am x
        > git commit -am x
          Pawl refused: This commits, sends or moves the person's work, so they are asked first.
          Next: Call pawl_state {"action":"ask"}
        - state ask
        > git commit -am y
          Pawl refused: This commits, sends or moves the person's work, so they are asked first.
          Next: Call pawl_state {"action":"ask"}
        - state ask
        - shell b.txt=1
        > git commit -am y
          Pawl refused: This commits, sends or moves the person's work, so they are asked first.
          Next: Call pawl_state {"action":"ask"}
        > state ask
          Prompt: The pawl agent asks to run `git commit -am y`. UNREVIEWED: b.txt.
          b.txt: an agent's edit that never passed review
          Missing: a review of b.txt.
          allowed: true
          command: git commit -am y
          next: Run exactly that command now.
    "#]]);
}

#[test]
fn only_a_person_says_yes_and_a_no_stands_until_they_write() {
    play(expect![[r#"
        - say Commit it
        - prompts automatic
        > git? commit
          Prompt: The pawl agent asks to run `git commit`. There is no change for Pawl to judge
            here.
          Pawl refused: The yes was automatic, and only a person can allow this.
          Next: Stop and tell the person that it was not run, unless they said what to do
            instead.
        - prompts approved
        > git? commit
          Pawl refused: The person is not asked again until they write.
          Next: Stop and tell the person that it was not run, unless they said what to do
            instead.
        - say Do commit it
        - prompts rejected Not on main
        > git? commit
          Prompt: The pawl agent asks to run `git commit`. There is no change for Pawl to judge
            here.
          Pawl refused: The person rejected it: Not on main
          Next: Stop and tell the person that it was not run, unless they said what to do
            instead.
        - prompts approved
        > git? switch -c fix
          Prompt: The pawl agent asks to run `git switch -c fix`. There is no change for Pawl to
            judge here.
    "#]]);
}
