//! Which trees `pawl verify` accepts, and the review of edits that exist.

use expect_test::expect;

use super::script::play;

#[test]
fn patches_are_followed_through_several_runs_and_none_may_be_half_there() {
    play(expect![[r#"
        - ask Change it in a.txt b.txt
        - follow a.txt=1 b.txt=1
        - ask Change it back in a.txt
        - follow a.txt=0
        > person: verify
          {"verified":true,"proven":["b.txt"],"problems":[]}
        - person: write b.txt=0 a.txt=1
        > person: verify
          {"verified":false,"proven":[],"problems":[{"file":"a.txt","problem":"it is part of the
            change of t1 in run r1, which is not whole here"}],"missing":[{"what":"a review of
            a.txt","command":"/pawl review"}]}
    "#]]);
}

#[test]
fn a_later_run_does_not_vouch_for_a_line_that_it_was_not_shown() {
    play(expect![[r#"
        - person: write a.txt=0|-|-|mine
        - ask Change it in a.txt
        - follow a.txt=1|-|-|mine
        > person: verify
          {"verified":false,"proven":[],"problems":[{"file":"a.txt","problem":"no finished task
            left it like this"}],"own_edits":["a.txt"],"missing":[{"what":"a review of
            a.txt","command":"/pawl review"}]}
        > review HEAD
          complexity: simple
          risk: low
          suggested_tier: cheap
          score: 2
          signals: ["changes behaviour (+1)"]
          last_run: {"goal":"Change it","summary":"Finished.","files":"a.txt"}
          news: t1 changed a.txt. Checks: test passed.
          next: Dispatch the subagent pawl-adversary with description "t1: Review"
        > follow
          Calls: adversary t1
          Pawl: The review of t1 is recorded: passed.
          Task t1 is done. Checks: test passed. Review: passed.
          Changed: a.txt (+4 -1).
          Checks: test passed.
          Review: passed.
          The reviewer of t1: Fine.
          Cost: $0.00 for 0 model calls.
          The run is done.
          Next: Stop and tell the person what changed, which checks ran, and anything that was
            waived.
        > person: verify
          {"verified":true,"proven":["a.txt"],"problems":[]}
    "#]]);
}

#[test]
fn with_no_change_nothing_is_judged_and_with_no_checks_nothing_is_verified() {
    play(expect![[r#"
        - project {"checks":{}}
        > person: verify
          {"verified":true,"proven":[],"problems":[],"judged_nothing":true}
        > review HEAD
          error: There is nothing to review: the files hold no edit beyond HEAD. Tell the
            person.
          next: To change anything, call pawl_triage with the request and the files it touches.
        - ask Change it in a.txt
        - follow
        > person: verify
          {"verified":false,"proven":["a.txt"],"problems":[{"file":".","problem":"it lacks a
            check: add one under \"checks\" in pawl.json"}],"missing":[{"what":"a check: add one
            under \"checks\" in pawl.json","command":"pawl check"}]}
    "#]]);
}

#[test]
fn the_receipt_names_what_went_unreviewed() {
    play(expect![[r#"
        - project {"generated":["x.txt"],"review":{"always_adversary":false}}
        - ask Change it in a.txt
        - follow a.txt=1 x.txt=1
        > show /tasks/0/receipt/exempt /tasks/0/receipt/checks /tasks/0/receipt/verdicts
          /tasks/0/receipt/exempt:
            [{"file":"a.txt","by":"low_risk"},{"file":"x.txt","by":"generated"}]
          /tasks/0/receipt/checks:
            [{"name":"test","command":"test","status":"passed","tests":null}]
          /tasks/0/receipt/verdicts: []
        > person: verify
          {"verified":true,"proven":["a.txt","x.txt"],"problems":[],"exempt":[{"file":"a.txt","by":"low_risk"},{"file":"x.txt","by":"generated"}]}
    "#]]);
}

#[test]
fn a_commit_takes_each_whole_finished_patch_and_nothing_else() {
    play(expect![[r#"
        - ask Change it in a.txt b.txt
        - follow a.txt=1 b.txt=1
        - ask Change it in x.txt
        - follow x.txt=1
        > person: plan
          It commits the reviewed work: a.txt, b.txt, x.txt.
        - person: write mine.txt=1
        > person: plan
          It commits the reviewed work: a.txt, b.txt, x.txt. Left out: mine.txt.
            mine.txt: an edit that no review covers
        # Half of a patch is none.
        - person: write b.txt=0
        > person: plan
          It commits the reviewed work: x.txt. It first runs: test. Left out: a.txt, mine.txt.
            a.txt: it is part of the change of t1 in run r1, which is not whole here
            mine.txt: an edit that no review covers
        # Nor is a run that has not ended.
        - project
        - ask Change it in a.txt
        - open coder t1
        - t1: write a.txt=1
        - t1: return
        > person: plan
          It first runs: test. Left out: a.txt.
            a.txt: an agent's edit that never passed review
    "#]]);
}
