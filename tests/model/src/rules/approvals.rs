//! What the person is shown of a plan, and what their no does.

use expect_test::expect;

use super::script::play;

#[test]
fn a_typed_rejection_reaches_the_orchestrator_and_a_replan_keeps_the_other_tasks() {
    play(expect![[r#"
        - prompts rejected Leave b.txt alone
        > begin t1 a.txt; t2 b.txt {"deps":["t1"]}; t3 x.txt {"deps":["t2"]}
          Prompt: The plan (3 tasks, 3 files, score 3) needs approval.
          t1 (cheap): Do t1 [a.txt]
          t2 (cheap, after t1): Do t2 [b.txt]
          t3 (cheap, after t2): Do t3 [x.txt]
          The work is done in worktrees, and lands once all of it has passed.
          Rough estimate: 54 model calls. The hard cap is $50.00.
          phase: awaiting_plan_approval
          ready: []
          rejected: The person rejected it: Leave b.txt alone
          news: The person rejected the request to start the plan. A replan keeps the tasks that
            it does not name; to drop one, give the whole plan to "create". They said: Leave
            b.txt alone
          next: Call pawl_dag with action "replan" and the tasks that change as the person said.
            If they want no such change at all, call pawl_state with action "reset".
        - prompts approved
        > replan t4 c.txt {"replaces":"t2","deps":["t1"]}
          Prompt: The plan (3 tasks, 3 files, score 3) needs approval.
          t1 (cheap): Do t1 [a.txt]
          t4 (cheap, after t1): Do t4 [c.txt]
          t3 (cheap, after t4): Do t3 [x.txt]
          The work is done in worktrees, and lands once all of it has passed.
          Rough estimate: 54 model calls. The hard cap is $50.00.
          phase: executing
          ready: ["t1"]
          next: Dispatch the subagent pawl-coder with description "t1: Do t1"
        > status
          r1: executing
          t1: running, cheap, 0 failed [a.txt]
          t4: pending, cheap, 0 failed [c.txt]
          t3: pending, cheap, 0 failed [x.txt]
        > events messaged text
          ["Leave b.txt alone"]
    "#]]);
}

#[test]
fn a_bare_rejection_is_one_too_and_gives_nothing_up() {
    play(expect![[r#"
        - prompts rejected
        > begin t1 a.txt; t2 b.txt
          Prompt: The plan (2 tasks, 2 files, score 2) needs approval.
          t1 (cheap): Do t1 [a.txt]
          t2 (cheap): Do t2 [b.txt]
          The work is done in worktrees, and lands once all of it has passed.
          Rough estimate: 32 model calls. The hard cap is $50.00.
          phase: awaiting_plan_approval
          ready: []
          rejected: The person rejected it.
          news: The person rejected the request to start the plan. A replan keeps the tasks that
            it does not name; to drop one, give the whole plan to "create".
          next: Stop and tell the person that you have their no, and ask what they want instead.
            They can also run `pawl approve` to start the plan, `pawl reject` to ask for another
            plan, `pawl abort` to end the run. If their next message changes the work, call
            pawl_dag with action "replan"; if not, call pawl_dag {"action":"next"}
        > idle
        > person: approve
          Recorded: start the plan.
          The run goes on with your next message.
        > status
          r1: executing
          t1: running, cheap, 0 failed [a.txt]
          t2: running, cheap, 0 failed [b.txt]
    "#]]);
}

#[test]
fn a_plan_that_was_rejected_by_command_can_be_mended_or_replaced() {
    play(expect![[r#"
        - begin t1 a.txt; t2 b.txt
        - person: reject
        > replan t2 x.txt
          Prompt: The plan (2 tasks, 2 files, score 2) needs approval.
          t1 (cheap): Do t1 [a.txt]
          t2 (cheap): Do t2 [x.txt]
          The work is done in worktrees, and lands once all of it has passed.
          Rough estimate: 32 model calls. The hard cap is $50.00.
          phase: awaiting_plan_approval
          ready: []
          next: Stop and tell the person: The plan (2 tasks, 2 files, score 2) needs approval.
            They can run `pawl approve` to start the plan, `pawl reject` to ask for another
            plan, `pawl abort` to end the run. After their next message, call pawl_dag
            {"action":"next"}
        > create t9 x.txt
          Prompt: The plan (1 task, 1 file, score 2) needs approval.
          t9 (cheap): Do t9 [x.txt]
          The work is done in your own files.
          Rough estimate: 16 model calls. The hard cap is $50.00.
          phase: awaiting_plan_approval
          ready: []
          next: Stop and tell the person: The plan (1 task, 1 file, score 2) needs approval.
            They can run `pawl approve` to start the plan, `pawl reject` to ask for another
            plan, `pawl abort` to end the run. After their next message, call pawl_dag
            {"action":"next"}
    "#]]);
}

#[test]
fn a_wider_plan_keeps_its_tasks_until_it_is_refused() {
    play(expect![[r#"
        - begin t1 a.txt
        - replan t2 b.txt
        > replan t3 x.txt
          Prompt: The wider plan (3 tasks, 3 files, score 3) needs approval.
          t2 (cheap): Do t2 [b.txt]
          t3 (cheap): Do t3 [x.txt]
          The work is done in worktrees, and lands once all of it has passed.
          Rough estimate: 36 model calls. The hard cap is $50.00.
          phase: awaiting_plan_approval
          ready: []
          next: Stop and tell the person: The wider plan (3 tasks, 3 files, score 3) needs
            approval. They can run `pawl approve` to start the plan, `pawl reject` to ask for
            another plan, `pawl abort` to end the run. After their next message, call pawl_dag
            {"action":"next"}
        - prompts rejected Only t3
        - next
        > replan t3 x.txt
          Prompt: The wider plan (2 tasks, 2 files, score 3) needs approval.
          t3 (cheap): Do t3 [x.txt]
          The work is done in worktrees, and lands once all of it has passed.
          Rough estimate: 18 model calls. The hard cap is $50.00.
          phase: awaiting_plan_approval
          ready: []
          rejected: The person rejected it: Only t3
          news: The person rejected the request to start the plan. Of what it adds, only what
            you name again stays. They said: Only t3
          next: Call pawl_dag with action "replan" and the tasks that change as the person said.
            If they want no such change at all, call pawl_state with action "reset".
    "#]]);
}

#[test]
fn a_landing_shows_its_evidence_and_a_typed_rejection_reopens_it() {
    play(expect![[r#"
        - project {"isolation":"worktree"}
        - begin t1 a.txt
        - spend 0.25
        - coder t1
        - adversary t1
        - prompts rejected Write 2 there
        > next
          Prompt: The result (1 file, +1 -1; test passed; cost $0.25) needs approval to land.
          t1: Do t1 [a.txt (+1 -1)]
          Checks on the combined result: test passed.
          Review: passed.
          The reviewer of t1: Fine.
          phase: awaiting_merge_approval
          ready: []
          combined_checks: test passed
          news: The person rejected the request to apply it to your files. They said: Write 2
            there
          next: Do as the person said. If that changes a task, call pawl_dag with action
            "replan" and the task rewritten under its id. If not, stop and tell them that they
            can run `pawl approve` to apply it to your files, `pawl reject` to end the run
            without it, `pawl abort` to end the run.
        > replan t1 a.txt {"desc":"Write 2"}
          phase: executing
          ready: ["t1"]
          next: Dispatch the subagent pawl-coder with description "t1: Write 2"
        > read a.txt
          a.txt: "0\n"
    "#]]);
}

#[test]
fn an_answer_typed_to_a_blocked_coder_reaches_the_next_one() {
    play(expect![[r#"
        - begin t1 a.txt
        - open coder t1
        - t1: blocked Which number?
        - t1: return
        - prompts rejected Use 7
        > next
          Prompt: The coder is blocked on task t1: Which number?
          phase: executing
          ready: []
          news: The person rejected the request to have the coder try again. They said: Use 7
          next: Do as the person said. If that changes a task, call pawl_dag with action
            "replan" and the task rewritten under its id. If not, stop and tell them that they
            can run `pawl approve t1` to have the coder try again, `pawl waive t1 --reason WHY`
            to check the change as it is, `pawl reject t1` to fail the task, `pawl abort` to end
            the run.
        - replan t1 a.txt {"desc":"Write 7"}
        - open coder t1
        > t1: brief What the person
          What the person asked for
          ```
          Change it
          ```
          ```
          Use 7
          ```
    "#]]);
}
