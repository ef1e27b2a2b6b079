//! A project gains its checks. Each line of the file `tools` is one that could run.

use expect_test::expect;

use super::script::play;

#[test]
fn one_answer_adds_the_check_to_the_file_and_to_the_run() {
    play(expect![[r#"
        - project {"checks":{}}
        - ask Start the project
        > coder t1 tools=test a.txt=BUG
          Pawl: Task t1 adds what Pawl could run as a check on every change: test (`test`).
          Next: Call pawl_dag {"action":"next"}
        - prompts approved
        > next
          Prompt: Task t1 adds what Pawl could run as a check on every change: test (`test`).
          phase: executing
          ready: ["t1"]
          news: pawl.json now has these checks: test.
          Attempt 1 at t1 failed. The check "test" failed with exit code 1.
          ```
          FAIL a.txt
          ```
          next: Dispatch the subagent pawl-coder with description "t1: Start the project"
        > follow a.txt=1
          Calls: coder t1, adversary t1
          Pawl: The review of t1 is recorded: passed.
          Task t1 is done. Checks: test passed. Review: passed.
          Changed: a.txt (+1 -1), tools (+1 -0).
          Checks: test passed.
          Review: passed.
          The reviewer of t1: Fine.
          Cost: $0.00 for 0 model calls.
          The run is done.
          Next: Stop and tell the person what changed, which checks ran, and anything that was
            waived.
        > read pawl.json
          pawl.json: "{\"checks\":{\"test\":\"test\"}}"
        > person: verify
          {"verified":true,"proven":["a.txt","tools"],"problems":[],"exempt":[{"file":"pawl.json","by":"added_check"}]}
    "#]]);
}

#[test]
fn the_run_goes_on_without_it_and_says_so() {
    play(expect![[r#"
        - ask Add a linter
        - coder t1 tools=test|lint
        > follow
          Calls: next, adversary t1
          Prompt: Task t1 adds what Pawl could run as a check on every change: lint (`lint`).
          Pawl: The review of t1 is recorded: passed.
          Task t1 is done. Checks: test passed. Review: passed.
          Changed: tools (+2 -0).
          Checks: test passed.
          Review: passed.
          The reviewer of t1: Fine.
          Not under "checks" in pawl.json, and so not run: `lint`.
          Cost: $0.00 for 0 model calls.
          The run is done.
          Next: Stop and tell the person what changed, which checks ran, and anything that was
            waived.
        > read pawl.json
          pawl.json: "{\"checks\":{\"test\":\"test\"}}"

        - project
        - ask Add a linter
        - coder t1 tools=lint
        - prompts rejected
        > next
          Prompt: Task t1 adds what Pawl could run as a check on every change: lint (`lint`).
          phase: executing
          ready: ["t1"]
          news: t1 changed tools. Checks: test passed.
          next: Dispatch the subagent pawl-adversary with description "t1: Add a linter"
    "#]]);
}

#[test]
fn a_tool_that_was_there_before_is_not_offered() {
    play(expect![[r#"
        - committed tools=lint
        - ask Add subtract
        > coder t1 a.txt=1
          Pawl: t1 changed a.txt. Checks: test passed.
          Next: Dispatch the subagent pawl-adversary with description "t1: Add subtract"
    "#]]);
}

#[test]
fn a_task_whose_worktree_lacks_the_tool_is_spared_the_check() {
    play(expect![[r#"
        - project {"checks":{},"approve":{"plan":false,"merge":false}}
        - prompts automatic
        - begin t1 tools; t2 b.txt
        - open coder t2
        - coder t1 tools=test
        - next
        - t2: write b.txt=1
        - t2: return
        > follow
          Calls: adversary t1, adversary t2
          Pawl: The review of t2 is recorded: passed.
          Task t2 is done. Checks: no checks ran. Review: passed.
          Changed: b.txt (+1 -1), tools (+1 -0).
          Checks on the combined result: test passed.
          Review: passed.
          The reviewer of t1: Fine.
          The reviewer of t2: Fine.
          Cost: $0.00 for 0 model calls.
          The run is done.
          Next: Stop and tell the person what changed, which checks ran, and anything that was
            waived.
        > checks
          ran: test in r1/2, test in r1/1, test in r1/1
        > person: verify
          {"verified":true,"proven":["b.txt","tools"],"problems":[],"exempt":[{"file":"pawl.json","by":"added_check"}]}
    "#]]);
}
