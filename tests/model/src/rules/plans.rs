//! Triage, plans, and when the person must approve one.

use expect_test::expect;

use super::script::play;

#[test]
fn the_persons_own_words_are_scored_and_a_complex_request_gets_its_planner_first() {
    play(expect![[r#"
        - say Refactor the security layer
        > triage Fix a typo in a.txt
          complexity: complex
          risk: high
          suggested_tier: smart
          score: 8
          signals: ["changes behaviour (+1)","risk words: security, refactor (+6)"]
          next: Dispatch the subagent pawl-planner with description "plan the change"
        > create t1 a.txt
          error: Triage found this request complex, so the planner goes first.
          next: Dispatch the subagent pawl-planner with description "plan the change"
        - open planner
        > planner: write a.txt=1
          Pawl refused: Your role only reads.
          Next: Go on reading, then reply with the plan.
        > planner: return
          Pawl: The planner's reply is advice. Nothing starts until you pass the tasks to
            pawl_dag.
          Next: Call pawl_dag with action "create" and tasks as [{id, desc, tier, files, deps}].
        > create t1 a.txt
          Prompt: The plan (1 task, 1 file, score 8) needs approval.
          t1 (cheap): Do t1 [a.txt]
          The work is done in your own files.
          Rough estimate: 28 model calls. The hard cap is $50.00.
          phase: awaiting_plan_approval
          ready: []
          next: Stop and tell the person: The plan (1 task, 1 file, score 8) needs approval.
            They can run `pawl approve` to start the plan, `pawl reject` to ask for another
            plan, `pawl abort` to end the run. After their next message, call pawl_dag
            {"action":"next"}
    "#]]);
}

#[test]
fn one_task_that_may_write_more_than_20_files_needs_approval() {
    play(expect![[r#"
        - project {"triage":{"simple_max_files":100}}
        - folder lib 19
        > begin t1 a.txt,lib
          phase: executing
          ready: ["t1"]
          next: Dispatch the subagent pawl-coder with description "t1: Do t1"

        - project {"triage":{"simple_max_files":100}}
        - folder lib 20
        > begin t1 a.txt,lib
          Prompt: The plan (1 task, 21 files, score 2) needs approval.
          t1 (cheap): Do t1 [a.txt, lib]
          The work is done in your own files.
          Rough estimate: 16 model calls. The hard cap is $50.00.
          phase: awaiting_plan_approval
          ready: []
          next: Stop and tell the person: The plan (1 task, 21 files, score 2) needs approval.
            They can run `pawl approve` to start the plan, `pawl reject` to ask for another
            plan, `pawl abort` to end the run. After their next message, call pawl_dag
            {"action":"next"}
    "#]]);
}

#[test]
fn retriage_widens_a_task_and_a_scope_that_grows_large_is_judged_again() {
    play(expect![[r#"
        - project {"triage":{"simple_max_files":2}}
        - begin t1 a.txt
        > retriage t1 {"files":["b.txt"]}
          phase: executing
          ready: ["t1"]
          next: Dispatch the subagent pawl-coder with description "t1: Do t1"
        > coder t1 b.txt=1
          Pawl: t1 changed b.txt. Checks: test passed.
          Next: Dispatch the subagent pawl-adversary with description "t1: Do t1"
        > retriage t1 {"files":["."]}
          Prompt: The wider plan (1 task, 3 files, score 3) needs approval.
          t1 (cheap): Do t1 [a.txt, b.txt, .]
          The work is done in your own files.
          Rough estimate: 18 model calls. The hard cap is $50.00.
          phase: awaiting_plan_approval
          ready: []
          next: Stop and tell the person: The wider plan (1 task, 3 files, score 3) needs
            approval. They can run `pawl approve` to start the plan, `pawl reject` to ask for
            another plan, `pawl abort` to end the run. After their next message, call pawl_dag
            {"action":"next"}
        > status
          r1: awaiting_plan_approval
          t1: running, cheap, 0 failed [a.txt, b.txt]
    "#]]);
}

#[test]
fn a_plan_that_grows_by_replanning_needs_the_approval_that_it_would_have_needed_at_first() {
    play(expect![[r#"
        - begin t1 a.txt
        > replan t2 a.txt
          Prompt: The wider plan (2 tasks, 1 file, score 2) needs approval.
          t2 (cheap): Do t2 [a.txt]
          The work is done in worktrees, and lands once all of it has passed.
          Rough estimate: 16 model calls. The hard cap is $50.00.
          phase: awaiting_plan_approval
          ready: []
          next: Stop and tell the person: The wider plan (2 tasks, 1 file, score 2) needs
            approval. They can run `pawl approve` to start the plan, `pawl reject` to ask for
            another plan, `pawl abort` to end the run. After their next message, call pawl_dag
            {"action":"next"}
    "#]]);
}

#[test]
fn a_plan_can_grow_a_few_tasks_at_a_time_and_a_wider_one_is_approved_again() {
    play(expect![[r#"
        - prompts approved
        > begin a a.txt; b b.txt
          Prompt: The plan (2 tasks, 2 files, score 2) needs approval.
          a (cheap): Do a [a.txt]
          b (cheap): Do b [b.txt]
          The work is done in worktrees, and lands once all of it has passed.
          Rough estimate: 32 model calls. The hard cap is $50.00.
          phase: executing
          ready: ["a","b"]
          next: Dispatch in parallel the subagent pawl-coder with description "a: Do a" and the
            subagent pawl-coder with description "b: Do b"
        - coder a
        - adversary a
        > replan c c.txt {"deps":["a"]}
          Prompt: The wider plan (3 tasks, 3 files, score 3) needs approval.
          c (cheap, after a): Do c [c.txt]
          The work is done in worktrees, and lands once all of it has passed.
          Rough estimate: 18 model calls. The hard cap is $50.00.
          phase: executing
          ready: ["b","c"]
          next: Dispatch in parallel the subagent pawl-coder with description "b: Do b" and the
            subagent pawl-coder with description "c: Do c"
        > follow
          Calls: coder b, coder c, adversary b, adversary c, next
          Prompt: The result (3 files, +3 -2; test passed; cost $0.00) needs approval to land.
          a: Do a [a.txt (+1 -1)]
          b: Do b [b.txt (+1 -1)]
          c: Do c [c.txt (+1 -0)]
          Checks on the combined result: test passed.
          Review: passed.
          The reviewer of a: Fine.
          The reviewer of b: Fine.
          The reviewer of c: Fine.
          phase: done
          ready: []
          combined_checks: test passed
          news: Changed: a.txt (+1 -1), b.txt (+1 -1), c.txt (+1 -0).
          Checks on the combined result: test passed.
          Review: passed.
          The reviewer of a: Fine.
          The reviewer of b: Fine.
          The reviewer of c: Fine.
          Cost: $0.00 for 0 model calls.
          The run is done.
          next: Stop and tell the person what changed, which checks ran, and anything that was
            waived.
        > read c.txt
          c.txt: "1\n"
    "#]]);
}

#[test]
fn a_follow_up_starts_with_the_last_runs_summary_and_files() {
    play(expect![[r#"
        - begin t1 a.txt
        - open coder t1
        - t1: write a.txt=1
        - t1: return Used a plain minus.
        - follow
        > ask Now multiply in a.txt
          complexity: simple
          risk: low
          suggested_tier: cheap
          score: 2
          signals: ["changes behaviour (+1)"]
          last_run: {"goal":"Change it","summary":"Used a plain minus.","files":"a.txt"}
          next: Dispatch the subagent pawl-coder with description "t1: Now multiply"
        > runs
          ["done","triaged"]
    "#]]);
}
