//! Which checks run, and whose fault a red one is.

use expect_test::expect;

use super::script::play;

#[test]
fn with_no_checks_every_reply_says_that_none_ran() {
    play(expect![[r#"
        - project {"checks":{}}
        > begin t1 a.txt
          phase: executing
          ready: ["t1"]
          checks: no checks ran: none are configured in pawl.json
          next: Dispatch the subagent pawl-coder with description "t1: Do t1"
        > coder t1
          Pawl: t1 changed a.txt. Checks: no checks ran, as pawl.json has none.
          Next: Dispatch the subagent pawl-adversary with description "t1: Do t1"
        > adversary t1
          Pawl: The review of t1 is recorded: passed.
          Task t1 is done. Checks: no checks ran. Review: passed.
          Changed: a.txt (+1 -1).
          Checks: no checks ran.
          Review: passed.
          The reviewer of t1: Fine.
          Cost: $0.00 for 0 model calls.
          The run is done.
          Next: Stop and tell the person what changed, which checks ran, and anything that was
            waived.
        > gate t1
          decision: pass
          reason: Checks: no checks ran. Review: passed.
          attempts: 0
          checks: no checks ran: none are configured in pawl.json
          next: Stop and tell the person what changed, which checks ran, and anything that was
            waived.
        > complete t1
          phase: done
          ready: []
          checks: no checks ran: none are configured in pawl.json
          next: Stop and tell the person what changed, which checks ran, and anything that was
            waived.
    "#]]);
}

#[test]
fn a_run_keeps_the_config_that_it_started_with() {
    play(expect![[r#"
        - begin t1 a.txt
        - person: configure {"checks":{}}
        > coder t1 a.txt=BUG
          Pawl: Attempt 1 at t1 failed. The check "test" failed with exit code 1.
          ```
          FAIL a.txt
          ```
          Next: Dispatch the subagent pawl-coder with description "t1: Do t1"
    "#]]);
}

#[test]
fn a_new_run_does_not_take_up_a_config_that_an_agent_edited() {
    play(expect![[r#"
        - committed pawl.json={"checks":{"test":"test"}}
        - begin t1 a.txt
        - open coder t1
        - t1: shell a.txt=BUG pawl.json={"checks":{"test":"true"}}
        - t1: return
        - state reset
        - triage Change it in a.txt
        - create t1 a.txt
        - open coder t1
        - t1: shell pawl.json={"checks":{"test":"test"}}
        > t1: return
          Pawl: Attempt 2 at t1 failed. The check "test" failed with exit code 1.
          ```
          FAIL a.txt
          ```
          Next: Dispatch the subagent pawl-coder with description "t1: Do t1"
    "#]]);
}

#[test]
fn a_red_check_at_the_end_keeps_the_run_from_being_done() {
    play(expect![[r#"
        - project {"checks":{"end":{"run":"test","when":"end"}}}
        - begin t1 a.txt
        > coder t1 a.txt=BUG
          Pawl: t1 changed a.txt. Checks: no checks ran.
          Next: Dispatch the subagent pawl-adversary with description "t1: Do t1"
        > adversary t1
          Pawl: The review of t1 is recorded: passed.
          Attempt 1 at t1 failed. The check "end" failed with exit code 1.
          ```
          FAIL a.txt
          ```
          Next: Dispatch the subagent pawl-coder with description "t1: Do t1"
        > gate t1
          decision: retry
          reason: The check "end" failed with exit code 1.
          ```
          FAIL a.txt
          ```
          attempts: 1
          next: Dispatch the subagent pawl-coder with description "t1: Do t1"
        > resume
          Calls: next, coder t1, adversary t1
          Pawl: The review of t1 is recorded: passed.
          t1 changed a.txt. Checks: end passed.
          Task t1 is done. Checks: end passed. Review: passed.
          Changed: a.txt (+1 -1).
          Checks: end passed.
          Review: passed.
          The reviewer of t1: Fine.
          Cost: $0.00 for 0 model calls.
          The run is done.
          Next: Stop and tell the person what changed, which checks ran, and anything that was
            waived.
        > status
          r1: done
          t1: done, cheap, 1 failed [a.txt]
    "#]]);
}

#[test]
fn a_flaky_check_costs_no_attempt_goes_to_the_person_and_is_never_called_green() {
    play(expect![[r#"
        - project {"checks":{"test":"once"}}
        - begin t1 a.txt
        > follow
          Calls: coder t1, next
          Prompt: Task t1: The check "test" failed with exit code 1. It passed when run again,
            so it is flaky.
          phase: executing
          ready: []
          next: Stop and tell the person: Task t1: The check "test" failed with exit code 1. It
            passed when run again, so it is flaky. They can run `pawl waive t1 --reason WHY` to
            go on with this check red, `pawl approve t1` to run the checks again, `pawl reject
            t1` to fail the task, `pawl abort` to end the run. After their next message, call
            pawl_dag {"action":"next"}
        > show /tasks/0/attempts /tasks/0/checks
          /tasks/0/attempts: 0
          /tasks/0/checks: [{"name":"test","status":"failed"}]
        > person: approve
          Recorded: run the checks again.
          t1 changed a.txt. Checks: test passed.
          The run goes on with your next message.
        > resume
          Calls: next, adversary t1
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
        > show /phase /waivers
          /phase: done
          /waivers: []
    "#]]);
}

#[test]
fn a_waiver_outranks_the_wording_of_a_task_but_not_a_check_that_its_plan_says_it_fixes() {
    play(expect![[r#"
        - committed b.txt=BUG
        - begin t1 a.txt {"fixes":["test"]}
        - person: waive test
        > coder t1
          Pawl: Attempt 1 at t1 failed. The check "test" failed with exit code 1.
          ```
          FAIL b.txt
          ```
          Next: Dispatch the subagent pawl-coder with description "t1: Do t1"

        - project
        - committed b.txt=BUG
        - begin t1 a.txt {"desc":"Fix the failing tests"}
        - person: waive test
        > coder t1
          Pawl: t1 changed a.txt. Checks: test failed.
          Next: Dispatch the subagent pawl-adversary with description "t1: Fix the failing
            tests"
    "#]]);
}

#[test]
fn the_paths_of_a_check_are_read_however_they_are_spelt() {
    play(expect![[r#"
        - project {"checks":{"dot":{"run":"true","paths":["./src/"]},"root":{"run":"true","paths":["/src"]},"windows":{"run":"true","paths":["src\\*.txt"]},"other":{"run":"true","paths":["lib"]}}}
        - begin t1 src/a.txt
        > coder t1
          Pawl: t1 changed src/a.txt. Checks: dot passed, root passed, windows passed.
          Next: Dispatch the subagent pawl-adversary with description "t1: Do t1"
    "#]]);
}

#[test]
fn a_check_that_the_persons_own_edit_turns_red_costs_the_coder_nothing() {
    play(expect![[r#"
        - begin t1 a.txt
        - open coder t1
        - person: write b.txt=BUG
        - t1: write a.txt=1
        > t1: return
          Pawl: Task t1: The check "test" failed with exit code 1. It was already red without
            this work. It gives no results by test, so its output was compared. That costs no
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
fn verify_does_not_pass_a_run_that_stopped_before_its_last_checks() {
    play(expect![[r#"
        - project {"approve":{"plan":false},"isolation":"none","checks":{"end":{"run":"false","when":"end"}}}
        - begin t1 a.txt; t2 b.txt {"deps":["t1"]}
        - coder t1
        - adversary t1
        - open coder t2
        - t2: blocked No
        - t2: return
        - person: reject
        > person: verify
          {"verified":false,"proven":[],"problems":[{"file":"a.txt","problem":"run r1 stopped
            before its last checks"}],"missing":[{"what":"a review of the work of run
            r1","command":"/pawl review"}]}
    "#]]);
}
