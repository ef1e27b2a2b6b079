//! A task's scope grows while its coder works.

use expect_test::expect;

use super::script::play;

#[test]
fn a_task_with_no_files_claims_each_as_its_coder_writes_it() {
    play(expect![[r#"
        > ask Add subtract
          complexity: simple
          risk: low
          suggested_tier: cheap
          score: 2
          signals: ["changes behaviour (+1)"]
          next: Dispatch the subagent pawl-coder with description "t1: Add subtract"
        - open coder t1
        > t1: brief Files that you may write
          Files that you may write
          A file becomes yours when you first write it, for as long as the change stays small.
          Throw-away scripts and notes go in .pawl/scratch/r1/t1/.
        > t1: write a.txt=1
        > t1: write new.txt=1
        > status
          r1: executing
          t1: running, cheap, 0 failed [a.txt, new.txt]
        > t1: return
          Pawl: t1 changed a.txt, new.txt. Checks: test passed.
          Next: Dispatch the subagent pawl-adversary with description "t1: Add subtract"
        - open adversary t1
        > t1: brief Pawl points out | The change
          Pawl points out
          - a.txt, new.txt: the coder claimed it by writing it, as the task named no files
          The change: 2 files
          ```
          diff --git a/a.txt b/a.txt
          -0
          +1
          diff --git a/new.txt b/new.txt
          +1
          ```
    "#]]);
}

#[test]
fn a_command_claims_what_it_writes_or_removes() {
    play(expect![[r#"
        - ask Add subtract
        - open coder t1
        > t1: shell a.txt=1 b.txt=
        > status
          r1: executing
          t1: running, cheap, 0 failed [a.txt, b.txt]
        > t1: return
          Pawl: t1 changed a.txt, b.txt. Checks: test passed.
          Next: Dispatch the subagent pawl-adversary with description "t1: Add subtract"
    "#]]);
}

#[test]
fn a_task_that_was_given_files_claims_nothing_by_itself() {
    play(expect![[r#"
        - ask Add subtract in a.txt
        - open coder t1
        > t1: write b.txt=1
          Pawl refused: b.txt is outside your task's files (a.txt). Throw-away files go in
            .pawl/scratch/r1/t1/.
          Next: Go on within the task's files. To add one, call pawl_review_gate with action
            "widen", task_id "t1", files and summary. If the task can't be done, call
            pawl_review_gate {"action":"blocked","task_id":"t1","summary":"why"}
        > t1: shell b.txt=1
          Pawl: That changed files outside your task, which fails the gate. Put back what you
            changed, as pawl_review_gate's action "restore" does. A file that you can't have
            changed is the person's: leave it, and say that you are blocked.
          - b.txt: restore it; `git cat-file blob HASH` prints what it held
          Next: Go on within the task's files. To add one, call pawl_review_gate with action
            "widen", task_id "t1", files and summary. If the task can't be done, call
            pawl_review_gate {"action":"blocked","task_id":"t1","summary":"why"}
        > status
          r1: executing
          t1: running, cheap, 0 failed [a.txt]
    "#]]);
}

#[test]
fn widen_adds_a_file_and_the_coder_goes_on_at_once() {
    play(expect![[r#"
        - ask Add subtract in a.txt
        - open coder t1
        > t1: widen b.txt The caller is there
          files: ["a.txt","b.txt"]
          next: Go on within the task's files. To add one, call pawl_review_gate with action
            "widen", task_id "t1", files and summary. If the task can't be done, call
            pawl_review_gate {"action":"blocked","task_id":"t1","summary":"why"}
        > t1: write b.txt=1
        > t1: return
          Pawl: t1 changed b.txt. Checks: test passed.
          Next: Dispatch the subagent pawl-adversary with description "t1: Add subtract"
        - open adversary t1
        > t1: brief Pawl points out
          Pawl points out
          - b.txt: the coder widened the task to it, saying (unverified): "The caller is there"
        - t1: verdict {"passed":true,"summary":"Fine."}
        > t1: return
          Pawl: The review of t1 is recorded: passed.
          Task t1 is done. Checks: test passed. Review: passed.
          Changed: b.txt (+1 -1).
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
fn widen_makes_a_stray_edit_part_of_the_change() {
    play(expect![[r#"
        - ask Add subtract in a.txt
        - open coder t1
        - t1: shell a.txt=1 b.txt=1
        - t1: widen b.txt The generator writes it
        > t1: return
          Pawl: t1 changed a.txt, b.txt. Checks: test passed.
          Next: Dispatch the subagent pawl-adversary with description "t1: Add subtract"
    "#]]);
}

#[test]
fn only_the_tasks_coder_widens_it_and_it_says_what_and_why() {
    play(expect![[r#"
        - ask Add subtract in a.txt
        - open coder t1
        > t1: widen
          error: The action "widen" needs "files".
          next: Go on within the task's files. To add one, call pawl_review_gate with action
            "widen", task_id "t1", files and summary. If the task can't be done, call
            pawl_review_gate {"action":"blocked","task_id":"t1","summary":"why"}
        > t1: widen b.txt
          error: The action "widen" needs "summary".
          next: Go on within the task's files. To add one, call pawl_review_gate with action
            "widen", task_id "t1", files and summary. If the task can't be done, call
            pawl_review_gate {"action":"blocked","task_id":"t1","summary":"why"}
        > t1: call pawl_review_gate {"action":"widen","task_id":"t2","files":["b.txt"],"summary":"Why not"}
          error: Only the coder that was dispatched for t2 can widen it.
          next: Go on within the task's files. To add one, call pawl_review_gate with action
            "widen", task_id "t1", files and summary. If the task can't be done, call
            pawl_review_gate {"action":"blocked","task_id":"t1","summary":"why"}
        - t1: write a.txt=1
        - t1: return
        - open adversary t1
        > t1: widen b.txt I would mend it myself
          error: Only the coder that was dispatched for t1 can widen it.
          next: Finish reading, then call pawl_review_gate with action "verdict", task_id "t1",
            passed, summary and, to fail it, findings.
        > status
          r1: executing
          t1: running, cheap, 0 failed [a.txt]
    "#]]);
}

#[test]
fn each_claim_is_scored_again() {
    play(expect![[r#"
        - ask Add subtract
        - open coder t1
        - t1: write a.txt=1
        > show /score /signals
          /score: 2
          /signals: ["changes behaviour (+1)"]
        - t1: write auth.txt=1
        > show /score /signals
          /score: 5
          /signals: ["changes behaviour (+1)","auth or security: auth.txt (+3)"]

        - project
        - ask Add subtract in a.txt
        - open coder t1
        - t1: widen auth.txt It checks the caller
        > show /score /signals
          /score: 5
          /signals: ["changes behaviour (+1)","auth or security: auth.txt (+3)"]
    "#]]);
}

#[test]
fn a_protected_file_or_one_outside_the_project_is_not_given() {
    play(expect![[r#"
        - ask Add subtract
        - open coder t1
        > t1: write pawl.json={}
          Pawl refused: pawl.json belongs to Pawl or git, and no agent may write it.
          Next: Go on within the task's files. To add one, call pawl_review_gate with action
            "widen", task_id "t1", files and summary. If the task can't be done, call
            pawl_review_gate {"action":"blocked","task_id":"t1","summary":"why"}
        > t1: widen pawl.json The check is wrong
          error: pawl.json belongs to Pawl or git, and no task may have it.
          next: Go on within the task's files. To add one, call pawl_review_gate with action
            "widen", task_id "t1", files and summary. If the task can't be done, call
            pawl_review_gate {"action":"blocked","task_id":"t1","summary":"why"}
        > t1: widen ../other.txt It is next door
          error: "../other.txt" in "files" is outside the project.
          next: Go on within the task's files. To add one, call pawl_review_gate with action
            "widen", task_id "t1", files and summary. If the task can't be done, call
            pawl_review_gate {"action":"blocked","task_id":"t1","summary":"why"}
        > t1: shell pawl.json={}
          Pawl: That changed files outside your task, which fails the gate. Put back what you
            changed, as pawl_review_gate's action "restore" does. A file that you can't have
            changed is the person's: leave it, and say that you are blocked.
          - pawl.json: restore it; `git cat-file blob HASH` prints what it held
          Next: Go on within the task's files. To add one, call pawl_review_gate with action
            "widen", task_id "t1", files and summary. If the task can't be done, call
            pawl_review_gate {"action":"blocked","task_id":"t1","summary":"why"}
        > status
          r1: executing
          t1: running, cheap, 0 failed []
    "#]]);
}

#[test]
fn a_file_of_another_running_task_is_not_given() {
    play(expect![[r#"
        - project {"approve":{"plan":false}}
        - begin a a.txt; b b.txt
        - open coder a
        > a: widen b.txt It is in the way
          error: b.txt belongs to task b, which is running.
          next: Go on within the task's files. To add one, call pawl_review_gate with action
            "widen", task_id "a", files and summary. If the task can't be done, call
            pawl_review_gate {"action":"blocked","task_id":"a","summary":"why"}
        > a: widen x.txt It is free
          files: ["a.txt","x.txt"]
          next: Go on within the task's files. To add one, call pawl_review_gate with action
            "widen", task_id "a", files and summary. If the task can't be done, call
            pawl_review_gate {"action":"blocked","task_id":"a","summary":"why"}
        > status
          r1: executing
          a: running, cheap, 0 failed [a.txt, x.txt]
          b: running, cheap, 0 failed [b.txt]
    "#]]);
}

#[test]
fn a_file_that_takes_the_plan_past_what_needs_no_approval_is_not_given() {
    play(expect![[r#"
        - project {"triage":{"simple_max_files":2}}
        - ask Add subtract
        - open coder t1
        - t1: write a.txt=1
        - t1: write b.txt=1
        > t1: write x.txt=1
          Pawl refused: With x.txt the plan needs the person's approval. If the task can't be
            done without, say that you are blocked, and they are asked.
          Next: Go on within the task's files. To add one, call pawl_review_gate with action
            "widen", task_id "t1", files and summary. If the task can't be done, call
            pawl_review_gate {"action":"blocked","task_id":"t1","summary":"why"}
        > t1: widen x.txt It is the last
          error: With x.txt the plan needs the person's approval. If the task can't be done
            without, say that you are blocked, and they are asked.
          next: Go on within the task's files. To add one, call pawl_review_gate with action
            "widen", task_id "t1", files and summary. If the task can't be done, call
            pawl_review_gate {"action":"blocked","task_id":"t1","summary":"why"}
        > t1: shell x.txt=1
          Pawl: With x.txt the plan needs the person's approval. If the task can't be done
            without, say that you are blocked, and they are asked. Otherwise undo that:
          - x.txt: restore it; `git cat-file blob HASH` prints what it held
          Next: Go on within the task's files. To add one, call pawl_review_gate with action
            "widen", task_id "t1", files and summary. If the task can't be done, call
            pawl_review_gate {"action":"blocked","task_id":"t1","summary":"why"}
        > status
          r1: executing
          t1: running, cheap, 0 failed [a.txt, b.txt]
    "#]]);
}

#[test]
fn a_file_that_takes_the_plan_past_what_the_person_approved_is_not_given() {
    play(expect![[r#"
        - prompts approved
        - begin a a.txt; b b.txt
        - open coder a
        > a: widen x.txt It is free
          error: With x.txt the plan needs the person's approval. If the task can't be done
            without, say that you are blocked, and they are asked.
          next: Go on within the task's files. To add one, call pawl_review_gate with action
            "widen", task_id "a", files and summary. If the task can't be done, call
            pawl_review_gate {"action":"blocked","task_id":"a","summary":"why"}
        > status
          r1: executing
          a: running, cheap, 0 failed [a.txt]
          b: running, cheap, 0 failed [b.txt]
    "#]]);
}

#[test]
fn a_folder_is_weighed_by_the_files_in_it() {
    play(expect![[r#"
        - project {"triage":{"simple_max_files":2}}
        - folder lib 3
        - ask Add subtract in a.txt
        - open coder t1
        > t1: widen lib All of it
          error: With lib the plan needs the person's approval. If the task can't be done
            without, say that you are blocked, and they are asked.
          next: Go on within the task's files. To add one, call pawl_review_gate with action
            "widen", task_id "t1", files and summary. If the task can't be done, call
            pawl_review_gate {"action":"blocked","task_id":"t1","summary":"why"}
        > t1: widen . All of it
          error: With . the plan needs the person's approval. If the task can't be done without,
            say that you are blocked, and they are asked.
          next: Go on within the task's files. To add one, call pawl_review_gate with action
            "widen", task_id "t1", files and summary. If the task can't be done, call
            pawl_review_gate {"action":"blocked","task_id":"t1","summary":"why"}

        - project {"triage":{"simple_max_files":2}}
        - folder lib 3
        - ask Add subtract
        - open coder t1
        > t1: write lib/*.txt=1
          Pawl refused: lib/*.txt could name several files, so a write does not claim it.
          Next: Go on within the task's files. To add one, call pawl_review_gate with action
            "widen", task_id "t1", files and summary. If the task can't be done, call
            pawl_review_gate {"action":"blocked","task_id":"t1","summary":"why"}
    "#]]);
}

#[test]
fn a_command_never_claims_a_file_that_the_person_has_modified() {
    play(expect![[r#"
        - person: write b.txt=mine untracked.txt=mine
        - ask Add subtract
        - open coder t1
        - person: write x.txt=mine
        - t1: write a.txt=1
        > t1: shell b.txt=1 untracked.txt=1 x.txt=1
          Pawl: That changed files outside your task, which fails the gate. Put back what you
            changed, as pawl_review_gate's action "restore" does. A file that you can't have
            changed is the person's: leave it, and say that you are blocked.
          - b.txt: restore it; `git cat-file blob HASH` prints what it held
          - untracked.txt: restore it; `git cat-file blob HASH` prints what it held
          - x.txt: restore it; `git cat-file blob HASH` prints what it held
          Next: Go on within the task's files. To add one, call pawl_review_gate with action
            "widen", task_id "t1", files and summary. If the task can't be done, call
            pawl_review_gate {"action":"blocked","task_id":"t1","summary":"why"}
        > t1: widen b.txt I have changed it
          error: b.txt held edits of the person's when your command changed it, so put it back
            first.
          next: Go on within the task's files. To add one, call pawl_review_gate with action
            "widen", task_id "t1", files and summary. If the task can't be done, call
            pawl_review_gate {"action":"blocked","task_id":"t1","summary":"why"}
        > status
          r1: executing
          t1: running, cheap, 0 failed [a.txt]
        > t1: return
          Pawl: Attempt 1 at t1 failed. Stray edits outside the task's files: b.txt,
            untracked.txt, x.txt. Put back what you changed, as pawl_review_gate's action
            "restore" does. A file that you can't have changed is the person's: leave it, and
            say that you are blocked.
          - b.txt: restore it; `git cat-file blob HASH` prints what it held
          - untracked.txt: restore it; `git cat-file blob HASH` prints what it held
          - x.txt: restore it; `git cat-file blob HASH` prints what it held
          Next: Dispatch the subagent pawl-coder with description "t1: Add subtract"
    "#]]);
}

#[test]
fn a_command_never_claims_a_file_that_the_person_saved_just_before_it() {
    play(expect![[r#"
        - ask Add subtract
        - open coder t1
        - t1: write a.txt=1
        - person: write b.txt=mine
        > t1: shell b.txt=mine|1
          Pawl: That changed files outside your task, which fails the gate. Put back what you
            changed, as pawl_review_gate's action "restore" does. A file that you can't have
            changed is the person's: leave it, and say that you are blocked.
          - b.txt: restore it; `git cat-file blob HASH` prints what it held
          Next: Go on within the task's files. To add one, call pawl_review_gate with action
            "widen", task_id "t1", files and summary. If the task can't be done, call
            pawl_review_gate {"action":"blocked","task_id":"t1","summary":"why"}
        > status
          r1: executing
          t1: running, cheap, 0 failed [a.txt]
    "#]]);
}

#[test]
fn a_write_claims_a_file_of_the_persons_and_their_lines_are_no_part_of_the_change() {
    play(expect![[r#"
        - ask Add subtract
        - open coder t1
        - person: write b.txt=mine
        > t1: write b.txt=mine|1
        - t1: return
        - open adversary t1
        > t1: brief The change
          The change: 1 file
          ```
          diff --git a/b.txt b/b.txt
          +1
          ```
        # Pawl can't tell them from a detached process, so the reviewer is shown their lines too.
        > t1: brief Saved in
          Saved in those files during the task, by the person or a detached process: review this
            too
          ```
          diff --git a/b.txt b/b.txt
          -0
          +mine
          ```
    "#]]);
}

#[test]
fn a_coder_that_is_blocked_for_want_of_a_withheld_file_leads_to_one_prompt() {
    play(expect![[r#"
        - project {"triage":{"simple_max_files":2}}
        - ask Add subtract in a.txt b.txt
        - prompts approved
        - open coder t1
        - t1: write a.txt=1
        > t1: widen x.txt The caller is there
          error: With x.txt the plan needs the person's approval. If the task can't be done
            without, say that you are blocked, and they are asked.
          next: Go on within the task's files. To add one, call pawl_review_gate with action
            "widen", task_id "t1", files and summary. If the task can't be done, call
            pawl_review_gate {"action":"blocked","task_id":"t1","summary":"why"}
        > t1: blocked I need x.txt
          recorded: true
          next: End your turn with a short report.
        > t1: return
          Pawl: The coder is blocked on task t1: I need x.txt
          The wider plan (1 task, 3 files, score 3) needs approval.
          Next: Call pawl_dag {"action":"next"}
        > next
          Prompt: The wider plan (1 task, 3 files, score 3) needs approval.
          t1 (cheap): Add subtract [a.txt, b.txt, x.txt]
          The reason given: The coder is blocked on task t1: I need x.txt
          The work is done in your own files.
          Rough estimate: 18 model calls. The hard cap is $50.00.
          phase: executing
          ready: ["t1"]
          next: Dispatch the subagent pawl-coder with description "t1: Add subtract"
        > follow x.txt=1
          Calls: coder t1, adversary t1
          Pawl: The review of t1 is recorded: passed.
          Task t1 is done. Checks: test passed. Review: passed.
          Changed: a.txt (+1 -1), x.txt (+1 -1).
          Checks: test passed.
          Review: passed.
          The reviewer of t1: Fine.
          Cost: $0.00 for 0 model calls.
          The run is done.
          Next: Stop and tell the person what changed, which checks ran, and anything that was
            waived.
        > status
          r1: done
          t1: done, cheap, 0 failed [a.txt, b.txt, x.txt]
    "#]]);
}

#[test]
fn where_the_person_rejects_the_wider_plan_the_task_goes_on_as_it_was() {
    play(expect![[r#"
        - project {"triage":{"simple_max_files":2}}
        - ask Add subtract in a.txt b.txt
        - open coder t1
        > t1: widen x.txt The caller is there
          error: With x.txt the plan needs the person's approval. If the task can't be done
            without, say that you are blocked, and they are asked.
          next: Go on within the task's files. To add one, call pawl_review_gate with action
            "widen", task_id "t1", files and summary. If the task can't be done, call
            pawl_review_gate {"action":"blocked","task_id":"t1","summary":"why"}
        - t1: blocked I need x.txt
        - t1: return
        - next
        > person: reject
          Recorded: ask for another plan.
          The run goes on with your next message.
        > resume
          Calls: next, coder t1, adversary t1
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
        > status
          r1: done
          t1: done, cheap, 0 failed [a.txt, b.txt]
    "#]]);
}

#[test]
fn a_retry_keeps_its_claims_and_can_make_more() {
    play(expect![[r#"
        - ask Add subtract
        - coder t1 a.txt=BUG
        - open coder t1
        > t1: brief Files that you may write
          Files that you may write
          - a.txt
          A file becomes yours when you first write it, for as long as the change stays small.
          Throw-away scripts and notes go in .pawl/scratch/r1/t1/.
        - t1: write a.txt=1
        - t1: write b.txt=1
        > t1: return
          Pawl: t1 changed a.txt, b.txt. Checks: test passed.
          Next: Dispatch the subagent pawl-adversary with description "t1: Add subtract"
    "#]]);
}

#[test]
fn a_coder_that_claims_nothing_has_changed_nothing() {
    play(expect![[r#"
        - ask Add subtract
        - open coder t1
        > t1: return
          Pawl: Attempt 1 at t1 failed. The change is empty: none of the task's files differs,
            leaving aside any that git ignores.
          Next: Dispatch the subagent pawl-coder with description "t1: Add subtract"
    "#]]);
}

#[test]
fn leaving_the_files_out_wipes_no_failure() {
    play(expect![[r#"
        - ask Add subtract in a.txt
        - coder t1 a.txt=BUG
        - state reset
        - triage Add subtract
        - open coder t1
        > status
          r2: executing
          t1: running, cheap, 1 failed []
        > t1: brief Unreviewed edits from before
          Unreviewed edits from before, now part of your change: finish or undo them
          - a.txt
    "#]]);
}

#[test]
fn what_a_check_writes_is_not_claimed() {
    play(expect![[r#"
        - project {"checks":{"format":"write b.txt"}}
        - ask Add subtract
        > coder t1 a.txt=1
          Pawl: Task t1: the files were different after each of 3 runs of the checks, last in
            b.txt. Have git ignore what a check writes anew each time, or stop editing while
            they run.
          Next: Call pawl_dag {"action":"next"}
        > status
          r1: executing
          t1: running, cheap, 0 failed [a.txt]
    "#]]);
}

#[test]
fn claims_work_in_a_worktree() {
    play(expect![[r#"
        - project {"isolation":"worktree","approve":{"merge":false}}
        - ask Add subtract
        - open coder t1
        - t1: write a.txt=1
        - t1: shell b.txt=1
        - t1: return
        > read a.txt b.txt
          a.txt: "0\n"
          b.txt: "0\n"
        > follow
          Calls: adversary t1
          Pawl: The review of t1 is recorded: passed.
          Task t1 is done. Checks: test passed. Review: passed.
          Changed: a.txt (+1 -1), b.txt (+1 -1).
          Checks on the combined result: test passed.
          Review: passed.
          The reviewer of t1: Fine.
          Cost: $0.00 for 0 model calls.
          The run is done.
          Next: Stop and tell the person what changed, which checks ran, and anything that was
            waived.
        > read a.txt b.txt
          a.txt: "1\n"
          b.txt: "1\n"
    "#]]);
}

#[test]
fn a_risky_claim_gets_the_review_that_a_safe_one_is_spared() {
    play(expect![[r#"
        - project {"review":{"always_adversary":false}}
        - ask Add subtract
        > coder t1 auth.txt=1
          Pawl: t1 changed auth.txt. Checks: test passed.
          Next: Dispatch the subagent pawl-adversary with description "t1: Add subtract"
    "#]]);
}

#[test]
fn a_file_that_a_command_wrote_and_that_was_withheld_is_the_tasks_once_approved() {
    play(expect![[r#"
        - project {"triage":{"simple_max_files":2}}
        - ask Add subtract
        - prompts approved
        - open coder t1
        - t1: write a.txt=1
        - t1: write b.txt=1
        - t1: shell x.txt=1
        - t1: blocked The generator writes x.txt
        - t1: return
        > follow a.txt=1
          Calls: next, coder t1, adversary t1
          Prompt: The wider plan (1 task, 3 files, score 3) needs approval.
          t1 (cheap): Add subtract [a.txt, b.txt, x.txt]
          The reason given: The coder is blocked on task t1: The generator writes x.txt
          The work is done in your own files.
          Rough estimate: 18 model calls. The hard cap is $50.00.
          Pawl: The review of t1 is recorded: passed.
          Task t1 is done. Checks: test passed. Review: passed.
          Changed: a.txt (+1 -1), b.txt (+1 -1), x.txt (+1 -1).
          Checks: test passed.
          Review: passed.
          The reviewer of t1: Fine.
          Cost: $0.00 for 0 model calls.
          The run is done.
          Next: Stop and tell the person what changed, which checks ran, and anything that was
            waived.
        > show /tasks/0/files /tasks/0/attempts
          /tasks/0/files: ["a.txt","b.txt","x.txt"]
          /tasks/0/attempts: 0
    "#]]);
}

#[test]
fn a_command_that_writes_too_many_files_claims_none() {
    play(expect![[r#"
        - project {"triage":{"simple_max_files":2}}
        - ask Add subtract
        - open coder t1
        > t1: shell a.txt=1 b.txt=1 x.txt=1
          Pawl: With a.txt, b.txt, x.txt the plan needs the person's approval. If the task can't
            be done without, say that you are blocked, and they are asked. Otherwise undo that:
          - a.txt: restore it; `git cat-file blob HASH` prints what it held
          - b.txt: restore it; `git cat-file blob HASH` prints what it held
          - x.txt: restore it; `git cat-file blob HASH` prints what it held
          Next: Go on within the task's files. To add one, call pawl_review_gate with action
            "widen", task_id "t1", files and summary. If the task can't be done, call
            pawl_review_gate {"action":"blocked","task_id":"t1","summary":"why"}
        > t1: widen a.txt The fix is here
          files: ["a.txt"]
          next: Go on within the task's files. To add one, call pawl_review_gate with action
            "widen", task_id "t1", files and summary. If the task can't be done, call
            pawl_review_gate {"action":"blocked","task_id":"t1","summary":"why"}
        > status
          r1: executing
          t1: running, cheap, 0 failed [a.txt]
    "#]]);
}

#[test]
fn a_new_file_that_a_command_removes_again_is_no_longer_claimed() {
    play(expect![[r#"
        - ask Add subtract
        - open coder t1
        - t1: shell out.log=1 a.txt=1
        - t1: shell out.log= a.txt=
        > status
          r1: executing
          t1: running, cheap, 0 failed [a.txt]
        > t1: write b.txt=1
        > t1: return
          Pawl: t1 changed a.txt, b.txt. Checks: test passed.
          Next: Dispatch the subagent pawl-adversary with description "t1: Add subtract"
    "#]]);
}

#[test]
fn files_that_were_withheld_are_dropped_once_the_coder_takes_others() {
    play(expect![[r#"
        - project {"triage":{"simple_max_files":2}}
        - ask Add subtract in a.txt
        - open coder t1
        > t1: widen b.txt,x.txt It needs both
          error: With b.txt, x.txt the plan needs the person's approval. If the task can't be
            done without, say that you are blocked, and they are asked.
          next: Go on within the task's files. To add one, call pawl_review_gate with action
            "widen", task_id "t1", files and summary. If the task can't be done, call
            pawl_review_gate {"action":"blocked","task_id":"t1","summary":"why"}
        > t1: widen b.txt,./b.txt One will do
          files: ["a.txt","b.txt"]
          next: Go on within the task's files. To add one, call pawl_review_gate with action
            "widen", task_id "t1", files and summary. If the task can't be done, call
            pawl_review_gate {"action":"blocked","task_id":"t1","summary":"why"}
        - t1: blocked The database is down
        - t1: return
        > show /waiting/0/why /proposal
          /waiting/0/why: The coder is blocked on task t1: The database is down
          /proposal: []
    "#]]);
}
