//! What each agent is told of the work around its own.

use expect_test::expect;

use super::script::play;

#[test]
fn a_follow_up_knows_what_came_before() {
    play(expect![[r#"
        - ask Add a counter in a.txt
        - open coder t1
        - t1: write a.txt=1
        - t1: return I named it tally.
        - adversary t1
        > ask Also rename that
          complexity: simple
          risk: low
          suggested_tier: cheap
          score: 2
          signals: ["changes behaviour (+1)"]
          last_run: {"goal":"Add a counter","summary":"I named it tally.","files":"a.txt"}
          next: Dispatch the subagent pawl-coder with description "t1: Also rename that"
        - open coder t1
        > t1: brief What came before
          What came before in this conversation, latest last. It is no part of this change
          ```
          Asked: Add a counter
          Changed: a.txt
          Reported: I named it tally.
          ```
        - t1: write a.txt=2
        - t1: return It is sum now.
        - adversary t1
        - person: revert t1
        - ask Add a test for it
        - coder t1 tests/a.txt=1
        - open adversary t1
        > t1: brief What came before
          What came before in this conversation, latest last. It is no part of this change
          ```
          Asked: Add a counter
          Changed: a.txt
          Asked: Also rename that
          Not done: The work of t1 was undone in the tree, and no longer counts as done.
          ```
    "#]]);
}

#[test]
fn a_reviewer_hears_of_siblings_and_doubts_and_its_remarks_reach_the_person() {
    play(expect![[r#"
        - project {"approve":{"plan":false,"merge":false}}
        - begin t1 a.txt; t2 b.txt {"deps":["t1"]}
        - open coder t1
        - t1: write a.txt=1
        - t1: return Done. I am not sure about negative numbers.
        - open adversary t1
        > t1: brief The other tasks | The coder's report
          The other tasks of the plan. What they are to do is not missing from this change
          - t2: Do t2 (pending, in b.txt)
          The coder's report, unverified. Look into what it is unsure of
          ```
          Done. I am not sure about negative numbers.
          ```
        - t1: verdict {"passed":true,"summary":"Sound.","findings":[{"file":"a.txt","line":1,"issue":"Slow on long input"}]}
        - t1: return
        - spend 0.5
        - coder t2
        > adversary t2
          Pawl: The review of t2 is recorded: passed.
          Task t2 is done. Checks: test passed. Review: passed.
          Changed: a.txt (+1 -1), b.txt (+1 -1).
          Checks on the combined result: test passed.
          Review: passed.
          The reviewer of t1: Sound. a.txt:1: Slow on long input
          The reviewer of t2: Fine.
          Cost: $0.50 for 1 model call.
          The run is done.
          Next: Stop and tell the person what changed, which checks ran, and anything that was
            waived.
    "#]]);
}

#[test]
fn each_of_a_panel_has_its_own_angle_even_after_a_crash() {
    play(expect![[r#"
        - ask Rewrite the auth database schema in a.txt
        - open planner plan
        - planner: return
        - prompts approved
        - create t1 a.txt
        - coder t1
        - open adversary t1
        - open adversary t1
        - open adversary t1
        > t1: brief Your angle
          Your angle in a panel of three. Look hardest there, and fail any real defect
          Correctness: whether it does what was asked, for every input and every caller.
        - t1: verdict {"passed":true}
        - t1: return
        > t1: brief Your angle
          Your angle in a panel of three. Look hardest there, and fail any real defect
          Harm: security, lost data, concurrency, and what happens when a step fails halfway.
        - t1: crash The provider is down
        - open adversary t1
        > t1: brief Your angle
          Your angle in a panel of three. Look hardest there, and fail any real defect
          Proof: whether the tests would catch a mistake, and what existing behaviour it breaks
            unnoticed.
        - t1: verdict {"passed":false,"findings":[{"file":"a.txt","issue":"Untested"}]}
        - t1: return
        > t1: brief Your angle
          Your angle in a panel of three. Look hardest there, and fail any real defect
          Harm: security, lost data, concurrency, and what happens when a step fails halfway.
        - t1: verdict {"passed":true}
        > t1: return
          Pawl: The review of t1 is recorded: passed.
          Task t1 is done. Checks: test passed. Review: passed.
          Changed: a.txt (+1 -1).
          Checks: test passed.
          Review: passed.
          The reviewer of t1, who failed it: a.txt: Untested
          Cost: $0.00 for 0 model calls.
          The run is done.
          Next: Stop and tell the person what changed, which checks ran, and anything that was
            waived.
    "#]]);
}

#[test]
fn no_brief_says_that_checks_ran_when_none_did() {
    play(expect![[r#"
        - project {"checks":{}}
        - begin t1 a.txt
        - open coder t1
        > t1: brief Checks
          (no "Checks")
        - t1: write a.txt=1
        - t1: return
        - open adversary t1
        > t1: brief Checks | Nothing has
          (no "Checks")
          Nothing has tested this change: no checks ran
          Try it yourself before you pass it.
    "#]]);
}
