//! Tasks that run side by side, and their combined result.

use expect_test::expect;

use super::script::play;

#[test]
fn a_batch_takes_the_longest_chain_first_no_shared_files_and_at_most_max_parallel() {
    play(expect![[r#"
        - project {"approve":{"plan":false},"limits":{"max_parallel":3}}
        > begin x src/*.txt; y docs; z docs/a.md; w lib; v bin; a src/a.txt; b src/b.txt {"deps":["a"]}; c src/c.txt {"deps":["a"]}; d src/d.txt {"deps":["b","c"]}
          phase: executing
          ready: ["y","w","a"]
          next: Dispatch in parallel the subagent pawl-coder with description "y: Do y" and the
            subagent pawl-coder with description "w: Do w" and the subagent pawl-coder with
            description "a: Do a"
    "#]]);
}

#[test]
fn green_apart_and_red_together_opens_a_repair_which_counts_against_max_replans() {
    play(expect![[r#"
        - project {"approve":{"plan":false,"merge":false},"checks":{"test":"clash"},"limits":{"max_replans":0}}
        - begin a a.txt; b b.txt
        > follow
          Calls: coder a, coder b, adversary a, adversary b, next
          Prompt: The run has used its 0 replans after failures (limits.max_replans).
          phase: executing
          ready: []
          next: Stop and tell the person: The run has used its 0 replans after failures
            (limits.max_replans). They can run `pawl approve` to let it plan again, `pawl
            reject` to end the run, `pawl abort` to end the run. After their next message, call
            pawl_dag {"action":"next"}
        > read a.txt
          a.txt: "0\n"
        > person: approve
          Recorded: let it plan again.
          The run goes on with your next message.
        > resume b.txt=2
          Calls: next, coder-hard repair1, adversary repair1
          Pawl: The review of repair1 is recorded: passed.
          Task repair1 is done. Checks: test passed. Review: passed.
          Changed: a.txt (+1 -1), b.txt (+2 -2).
          Checks on the combined result: test passed.
          Review: passed.
          The reviewer of a: Fine.
          The reviewer of b: Fine.
          The reviewer of repair1: Fine.
          Cost: $0.00 for 0 model calls.
          The run is done.
          Next: Stop and tell the person what changed, which checks ran, and anything that was
            waived.
        > show /tasks/2/id /tasks/2/desc
          /tasks/2/id: repair1
          /tasks/2/desc: Repair the combined work of the other tasks.
          Each passed alone. Together, and without any ignored file that a coder made: The check
            "test" failed with exit code 1. Keep what each was for.
          ```
          FAIL clash
          ```
        > read b.txt
          b.txt: "2\n"
    "#]]);
}

#[test]
fn a_check_kept_for_the_end_runs_once_on_the_combined_result() {
    play(expect![[r#"
        - project {"approve":{"plan":false,"merge":false},"checks":{"all":{"run":"has c.txt d.txt","when":"end"}}}
        - begin c c.txt; d d.txt
        > follow
          Calls: coder c, coder d, adversary c, adversary d
          Pawl: The review of d is recorded: passed.
          Task d is done. Checks: no checks ran. Review: passed.
          Changed: c.txt (+1 -0), d.txt (+1 -0).
          Checks on the combined result: all passed.
          Review: passed.
          The reviewer of c: Fine.
          The reviewer of d: Fine.
          Cost: $0.00 for 0 model calls.
          The run is done.
          Next: Stop and tell the person what changed, which checks ran, and anything that was
            waived.
        > checks
          ran: all in r1/1
        > show /phase /combined_checks
          /phase: done
          /combined_checks: all passed
        > person: verify
          {"verified":true,"proven":["c.txt","d.txt"],"problems":[]}
    "#]]);
}

#[test]
fn a_failed_task_stays_listed_reaches_no_file_and_can_be_retried() {
    play(expect![[r#"
        - project {"approve":{"plan":false,"merge":false},"limits":{"on_failure":"skip","max_review_retries":1,"escalation":"fail"}}
        - begin a a.txt; b b.txt {"deps":["a"]}; c c.txt
        - coder a a.txt=BUG
        > follow
          Calls: coder c, adversary c
          Pawl: The review of c is recorded: passed.
          Task c is done. Checks: test passed. Review: passed.
          Next: Stop and tell the person that the work is not done, and why: a failed (Task a
            failed 1 attempt. The last: The check "test" failed with exit code 1.), b skipped
            (it depends on a, which is not done). Nothing has reached their files. The finished
            tasks are on refs/pawl/r1/work, and `pawl approve --branch` takes them.
        > status
          r1: failed
          a: failed, cheap, 1 failed [a.txt]
          b: skipped, cheap, 0 failed [b.txt]
          c: done, cheap, 0 failed [c.txt]
        > read a.txt b.txt c.txt
          a.txt: "0\n"
          b.txt: "0\n"
          c.txt: null
        > show /tasks/0/failures/0/output
          /tasks/0/failures/0/output: FAIL a.txt
        > person: diff a
          diff --git a/a.txt b/a.txt
          -0
          +BUG
        - say Try a again, with care
        - replan a a.txt {"desc":"Do a with care"}
        > follow
          Calls: coder a, adversary a, coder b, adversary b
          Pawl: The review of b is recorded: passed.
          Task b is done. Checks: test passed. Review: passed.
          Changed: a.txt (+1 -1), b.txt (+1 -1), c.txt (+1 -0).
          Checks on the combined result: test passed.
          Review: passed.
          The reviewer of a: Fine.
          The reviewer of b: Fine.
          The reviewer of c: Fine.
          Cost: $0.00 for 0 model calls.
          The run is done.
          Next: Stop and tell the person what changed, which checks ran, and anything that was
            waived.
        > read a.txt b.txt c.txt
          a.txt: "1\n"
          b.txt: "1\n"
          c.txt: "1\n"
    "#]]);
}

#[test]
fn with_on_failure_set_to_stop_the_rest_is_skipped_until_the_task_is_retried() {
    play(expect![[r#"
        - project {"approve":{"plan":false,"merge":false},"limits":{"on_failure":"stop","max_review_retries":1,"escalation":"fail"}}
        - begin a a.txt; b b.txt {"deps":["a"]}; c c.txt
        > coder a a.txt=BUG
          Pawl: Attempt 1 at a failed. The check "test" failed with exit code 1.
          ```
          FAIL a.txt
          ```
          Next: Stop and tell the person that the work is not done, and why: a failed (Task a
            failed 1 attempt. The last: The check "test" failed with exit code 1.), b skipped
            (it depends on a, which is not done), c skipped (the run stopped when a failed).
        > status
          r1: failed
          a: failed, cheap, 1 failed [a.txt]
          b: skipped, cheap, 0 failed [b.txt]
          c: skipped, cheap, 0 failed [c.txt]
        > read a.txt b.txt c.txt
          a.txt: "0\n"
          b.txt: "0\n"
          c.txt: null
        > show /tasks/0/failures/0/output
          /tasks/0/failures/0/output: FAIL a.txt
        > person: diff a
          diff --git a/a.txt b/a.txt
          -0
          +BUG
        - say Try a again, with care
        - replan a a.txt {"desc":"Do a with care"}
        > follow
          Calls: coder a, coder c, adversary a, adversary c, coder b, adversary b
          Pawl: The review of b is recorded: passed.
          Task b is done. Checks: test passed. Review: passed.
          Changed: a.txt (+1 -1), b.txt (+1 -1), c.txt (+1 -0).
          Checks on the combined result: test passed.
          Review: passed.
          The reviewer of a: Fine.
          The reviewer of b: Fine.
          The reviewer of c: Fine.
          Cost: $0.00 for 0 model calls.
          The run is done.
          Next: Stop and tell the person what changed, which checks ran, and anything that was
            waived.
        > read a.txt b.txt c.txt
          a.txt: "1\n"
          b.txt: "1\n"
          c.txt: "1\n"
    "#]]);
}

#[test]
fn an_aborted_run_gives_its_finished_tasks_as_a_branch() {
    play(expect![[r#"
        - project {"approve":{"plan":false}}
        - begin a a.txt; b b.txt
        - follow
        - person: abort
        > person: branch
          It was ended with `pawl abort`. The result is on the branch pawl/r1, and has not
            landed.
    "#]]);
}
