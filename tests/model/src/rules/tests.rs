//! Results by test: which failure is old, and which tests a change hides.

use expect_test::expect;

use super::script::play;

#[test]
fn a_waiver_names_the_tests_that_were_red_and_any_other_failure_counts() {
    play(expect![[r#"
        - project {"checks":{"test":"tests"},"isolation":"none","approve":{"plan":false}}
        - committed a.txt=one|two tests/all.txt=first:one|second:two|old:never
        - begin t1 b.txt; t2 a.txt {"deps":["t1"]}
        > coder t1
          Pawl: Task t1: The check "test" has failing tests: old. It was already red without
            this work. That costs no attempt, and the person decides.
          ```
          TESTS
          ok first
          ok second
          FAIL old
          ```
          Next: Call pawl_dag {"action":"next"}
        - person: waive
        - adversary t1
        > coder t2 a.txt=one
          Pawl: Attempt 1 at t2 failed. The check "test" has failing tests: second, old. Of
            those, these failed before this work: old.
          ```
          TESTS
          ok first
          FAIL second
          FAIL old
          ```
          Next: Dispatch the subagent pawl-coder with description "t2: Do t2"
        > show /waivers/0/what
          /waivers/0/what: the tests old in the check "test"
        - open coder t2
        > t2: brief The last attempt
          The last attempt failed, and its edits are still in place
          The check "test" has failing tests: second, old. Of those, these failed before this
            work: old.
          ```
          TESTS
          ok first
          FAIL second
          FAIL old
          ```
        - t2: write a.txt=one|two|three
        - t2: return
        - follow
        > status
          r1: done
          t1: done, cheap, 0 failed [b.txt]
          t2: done, cheap, 1 failed [a.txt]
    "#]]);
}

#[test]
fn waiving_a_check_by_name_waives_all_of_it() {
    play(expect![[r#"
        - project {"checks":{"test":"tests"},"isolation":"none","approve":{"plan":false}}
        - committed a.txt=one tests/all.txt=first:one|old:never
        - begin t1 b.txt; t2 a.txt {"deps":["t1"]}
        - coder t1
        - person: waive test
        - adversary t1
        > coder t2 a.txt=none
          Pawl: t2 changed a.txt. Checks: test failed.
          Next: Dispatch the subagent pawl-adversary with description "t2: Do t2"
    "#]]);
}

#[test]
fn the_checks_after_an_excused_one_still_run() {
    play(expect![[r#"
        - project {"checks":{"old":"false","test":"test"}}
        - begin t1 a.txt
        - coder t1 a.txt=BUG
        > person: waive
          Recorded: go on with this check red.
          Attempt 1 at t1 failed. The check "test" failed with exit code 1.
          ```
          FAIL a.txt
          ```
          The run goes on with your next message.
    "#]]);
}

#[test]
fn a_test_that_is_hidden_by_a_data_file_goes_to_the_person_who_can_send_it_back() {
    play(expect![[r#"
        - project {"checks":{"test":"tests"},"isolation":"none","approve":{"plan":false}}
        - committed a.txt=one tests/all.txt=first:one
        - begin t1 a.txt,x.txt
        > coder t1 a.txt=two x.txt=first
          Pawl: Task t1 weakens tests or checks, which only a person can allow. x.txt: the test
            "first" fails on the new code, and no longer runs.
          Next: Call pawl_dag {"action":"next"}
        > checks
          ran: test, test on a copy, test on a copy, test on a copy
        > person: reject
          Recorded: have the coder put it back.
          The run goes on with your next message.
        > status
          r1: executing
          t1: running, cheap, 0 failed [a.txt, x.txt]
        > coder t1 a.txt=three
          Pawl: Attempt 1 at t1 failed. The change weakens tests or checks, and the person does
            not allow that. Put them back.
          - x.txt: the test "first" fails on the new code, and no longer runs
          Next: Dispatch the subagent pawl-coder with description "t1: Do t1"
    "#]]);
}

#[test]
fn an_approval_verifies_and_a_waiver_does_not() {
    play(expect![[r#"
        - project {"checks":{"test":"tests"},"isolation":"none","approve":{"plan":false}}
        - committed a.txt=one tests/all.txt=first:one|second:o
        - begin t1 a.txt,tests
        - coder t1 a.txt=two tests/all.txt=second:o
        - person: approve
        - resume
        > person: verify
          {"verified":true,"proven":["a.txt","tests/all.txt"],"problems":[]}

        - project {"checks":{"test":"tests"},"isolation":"none","approve":{"plan":false}}
        - committed a.txt=one tests/all.txt=first:one|second:o
        - begin t1 a.txt,tests
        - coder t1 a.txt=two tests/all.txt=second:o
        - person: waive
        - resume
        > person: verify
          {"verified":false,"proven":[],"problems":[{"file":"a.txt","problem":"it passed only by
            a waiver: weakening the test \"first\" of t1 (It is
            known.)"},{"file":"tests/all.txt","problem":"it passed only by a waiver: weakening
            the test \"first\" of t1 (It is known.)"}],"missing":[{"what":"evidence for t1 of
            run r1 that rests on no waiver","command":"pawl verify --allow-waived"}]}
    "#]]);
}

#[test]
fn an_automatic_answer_allows_nothing() {
    play(expect![[r#"
        - project {"checks":{"test":"tests"},"isolation":"none","approve":{"plan":false}}
        - prompts automatic
        - committed a.txt=one tests/all.txt=first:one
        - begin t1 a.txt,tests
        - follow a.txt=two tests/all.txt=none
        > status
          r1: executing
          t1: running, cheap, 0 failed [a.txt, tests]
    "#]]);
}

#[test]
fn the_reviewer_is_told_of_edited_removed_and_new_tests_and_the_runs_are_not_repeated() {
    play(expect![[r#"
        - project {"checks":{"test":"tests"},"isolation":"none","approve":{"plan":false}}
        - committed a.txt=one tests/all.txt=edited:one|removed:o
        - begin t1 a.txt,tests
        - coder t1 a.txt=two tests/all.txt=edited:two|idle:o|sharp:two
        - open adversary t1
        > t1: brief Checks | Pawl points out
          Checks, run by Pawl on this change
          test passed (3 tests passed)
          Pawl points out
          - tests/all.txt: these tests were edited, and their old version fails on the new code:
            edited. Fail the change unless the task calls for each expectation that changed:
          ```
          TESTS
          FAIL edited
          ok removed
          ```
          - tests/all.txt: these tests pass on the new code, and no longer run under that name:
            removed
          - tests/all.txt: these new tests pass without the change too: idle
        - person: write b.txt=mine
        - t1: verdict {"passed":true,"summary":"Fine."}
        - t1: return
        > checks
          ran: test, test on a copy, test on a copy, test on a copy, test
    "#]]);
}

#[test]
fn a_run_that_there_is_no_time_for_is_named() {
    play(expect![[r#"
        - project {"checks":{"test":"tests"},"review":{"extra_run_seconds":0}}
        - committed a.txt=one tests/all.txt=first:one
        - begin t1 a.txt,tests
        - coder t1 a.txt=two tests/all.txt=first:two
        - open adversary t1
        > t1: brief Pawl points out
          Pawl points out
          - the tests: for lack of time (review.extra_run_seconds), Pawl left out running the
            old tests on the new code
          - the tests: for lack of time (review.extra_run_seconds), Pawl left out listing the
            tests of the base
          - the tests: for lack of time (review.extra_run_seconds), Pawl left out running the
            new tests on the old code
        > checks
          ran: test
    "#]]);
}
