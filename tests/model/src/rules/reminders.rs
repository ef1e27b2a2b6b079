//! An orchestrator that stops before the run is done.

use expect_test::expect;

use super::script::play;

#[test]
fn it_is_reminded_twice_in_a_row_at_most_without_the_persons_words() {
    play(expect![[r#"
        - begin t1 a.txt
        > idle
          Pawl: the run is not finished. Go on, unless you need the person's answer first.
          Next: Dispatch the subagent pawl-coder with description "t1: code"
        > idle
          Pawl: the run is not finished. Go on, unless you need the person's answer first.
          Next: Dispatch the subagent pawl-coder with description "t1: code"
        > idle
        - coder t1
        > idle
          Pawl: the run is not finished. Go on, unless you need the person's answer first.
          Next: Dispatch the subagent pawl-adversary with description "t1: review"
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
        > idle
    "#]]);
}

#[test]
fn there_is_no_reminder_while_the_run_waits_for_the_person() {
    play(expect![[r#"
        - begin t1 a.txt
        - open coder t1
        - t1: blocked No key
        - t1: return
        > idle
        - follow
        > idle
    "#]]);
}
