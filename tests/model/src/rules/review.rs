//! Who reviews a change, and what they are shown.

use expect_test::expect;

use super::script::play;

#[test]
fn a_diff_too_large_for_the_brief_names_what_it_leaves_out() {
    play(expect![[r#"
        - begin t1 a.txt,big.txt
        - coder t1 a.txt=1 big.txt=a-line-of-some-length-that-is-repeated-until-the-diff-is-too-large-to-show-in-a-brief*1200
        - open adversary t1
        > t1: brief The change | Too large to show
          The change: 2 files
          ```
          diff --git a/a.txt b/a.txt
          -0
          +1
          ```
          Too large to show here, and still yours to review
          - a/big.txt b/big.txt
          Read each with `git diff HASH HASH -- PATH`.
    "#]]);
}

#[test]
fn a_verdict_needs_its_own_adversary_and_findings_to_fail_and_is_given_once() {
    play(expect![[r#"
        - begin t1 a.txt
        - coder t1
        - open adversary t1
        > t1: verdict {"passed":false}
          error: A failing verdict needs "findings" as [{file, line, issue}], so that the coder
            can act on it.
          next: Finish reading, then call pawl_review_gate with action "verdict", task_id "t1",
            passed, summary and, to fail it, findings.
        > t1: verdict {}
          error: The action "verdict" needs "passed".
          next: Finish reading, then call pawl_review_gate with action "verdict", task_id "t1",
            passed, summary and, to fail it, findings.
        > t1: call pawl_review_gate {"action":"verdict","task_id":"t2","passed":true}
          error: Only the adversary that was dispatched for t2 can give its verdict.
          next: Finish reading, then call pawl_review_gate with action "verdict", task_id "t1",
            passed, summary and, to fail it, findings.
        > t1: call pawl_dag {"action":"complete","task_id":"t1"}
          error: Only the pawl orchestrator may call pawl_dag.
          next: Finish reading, then call pawl_review_gate with action "verdict", task_id "t1",
            passed, summary and, to fail it, findings.
        > adversary t1
          Pawl refused: This change of t1 has all the reviewers that it gets.
          Next: Wait for the other subagents. The last to return names the next step.
        > t1: verdict {"passed":false,"summary":"No.","findings":[{"file":"a.txt","issue":"Wrong"}]}
          recorded: true
          next: End your turn with a short report.
        > t1: verdict {"passed":true,"summary":"Fine."}
          error: You have given your verdict, and it stands.
          next: End your turn with a short report.
        - t1: return
        > gate t1
          decision: retry
          reason: The review failed. No.
          - a.txt: Wrong
          attempts: 1
          next: Dispatch the subagent pawl-coder with description "t1: Do t1"
    "#]]);
}

#[test]
fn with_the_panel_off_score_13_gets_one_reviewer() {
    play(expect![[r#"
        - project {"approve":{"plan":false},"review":{"panel":false}}
        - ask Rewrite the auth database schema for security in a.txt
        - open planner
        - planner: return
        - create t1 a.txt
        > show /score
          /score: 13
        > follow
          Calls: coder t1, adversary t1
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
    "#]]);
}

#[test]
fn with_always_adversary_off_only_a_small_safe_change_passes_on_its_checks() {
    play(expect![[r#"
        - project {"review":{"always_adversary":false}}
        - begin t1 a.txt
        > follow
          Calls: coder t1
          Pawl: t1 changed a.txt. Checks: test passed.
          Task t1 is done. Checks: test passed. Review: not needed at this risk.
          Changed: a.txt (+1 -1).
          Checks: test passed.
          Review: not needed at this risk.
          Cost: $0.00 for 0 model calls.
          The run is done.
          Next: Stop and tell the person what changed, which checks ran, and anything that was
            waived.

        - project {"review":{"always_adversary":false},"checks":{}}
        - begin t1 a.txt
        > coder t1
          Pawl: t1 changed a.txt. Checks: no checks ran, as pawl.json has none.
          Next: Dispatch the subagent pawl-adversary with description "t1: Do t1"

        - project {"review":{"always_adversary":false}}
        - begin t1 auth.txt
        > coder t1
          Pawl: t1 changed auth.txt. Checks: test passed.
          Next: Dispatch the subagent pawl-adversary with description "t1: Do t1"

        - project {"review":{"always_adversary":false}}
        - begin t1 a.txt
        > coder t1 a.txt=1*400
          Pawl: t1 changed a.txt. Checks: test passed.
          Next: Dispatch the subagent pawl-adversary with description "t1: Do t1"
    "#]]);
}

#[test]
fn lock_files_and_generated_files_are_no_stray_edits_and_do_not_flood_the_brief() {
    play(expect![[r#"
        - project {"generated":["gen/**"]}
        - committed package.json={} package-lock.json={} gen/api.txt=0
        - begin t1 package.json
        - open coder t1
        > t1: shell package.json={"a":1} package-lock.json=1*9000 gen/api.txt=1*9000
        - t1: return
        - open adversary t1
        > t1: brief
          # Brief from Pawl
          The text above is the orchestrator's, and unverified. This brief comes from Pawl's own
            records, and holds where the two differ.
          ## Task t1
          Do t1
          ## What the person asked for
          ```
          Change it
          ```
          ## Checks, run by Pawl on this change
          test passed (by exit code, with no results by test)
          ## Risk: score 3
          - changes behaviour (+1)
          - dependency manifest: package.json (+1)
          ## The change: 3 files
          ```
          diff --git a/package.json b/package.json
          -{}
          +{"a":1}
          ```
          ## Lock files and generated files, not shown
          gen/api.txt (+9000 -1), package-lock.json (+9000 -1)
          Read each with `git diff HASH HASH -- PATH`.
          ## Your verdict
          Call pawl_review_gate with action "verdict" and task_id "t1".
          [pawl ticket r1/2]
        - t1: verdict {"passed":true,"summary":"Fine."}
        - t1: return
        > status
          r1: done
          t1: done, cheap, 0 failed [package.json]
    "#]]);
}

#[test]
fn a_change_that_the_reviewer_may_not_read_is_the_persons_to_review() {
    play(expect![[r#"
        - begin t1 a.txt,private/b.txt
        - coder t1 a.txt=1 private/b.txt=1
        > adversary t1
          Pawl: The review of t1 is recorded: passed.
          Task t1 changes private/b.txt, which your read rules keep from its reviewer. `pawl
            diff t1` shows the change.
          Next: Call pawl_dag {"action":"next"}
        > person: approve
          Recorded: take that as reviewed by you.
          Task t1 is done. Checks: test passed. Review: passed. Allowed by the person: the
            change to private/b.txt #3b1bdc, hidden from the reviewer of t1 (approved when
            asked).
          Changed: a.txt (+1 -1), private/b.txt (+1 -0).
          Checks: test passed.
          Review: passed.
          The reviewer of t1: Fine.
          Cost: $0.00 for 0 model calls.
          The run is done.
        > status
          r1: done
          t1: done, cheap, 0 failed [a.txt, private/b.txt]
    "#]]);
}
