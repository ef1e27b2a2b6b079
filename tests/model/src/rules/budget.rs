//! What a run may spend.

use expect_test::expect;

use super::script::play;

#[test]
fn past_the_soft_cap_coders_get_the_cheap_model_and_reviewers_keep_theirs() {
    play(expect![[r#"
        - project {"models":{"cheap":"p/cheap","smart":"p/smart"},"budget":{"soft_usd":1}}
        - begin t1 a.txt {"tier":"smart"}
        - spend 1.5
        - open coder-hard t1
        > t1: model
          p/cheap
        - t1: write a.txt=1
        - t1: return
        - open adversary t1
        > t1: model
          p/smart
    "#]]);
}

#[test]
fn claude_code_has_its_own_models_for_the_same_tiers() {
    play(expect![[r#"
        - project {"models":{"cheap":"p/cheap"},"adversary_model":"p/other","claude":{"models":{"cheap":"haiku"}},"budget":{"soft_usd":1}}
        - assistant claude_code
        - begin t1 a.txt {"tier":"smart"}
        - spend 1.5
        - open coder-hard t1
        > t1: model
          haiku
        - t1: write a.txt=1
        - t1: return
        - open adversary t1
        > t1: model
          opus
    "#]]);
}

#[test]
fn plan_approval_shows_an_estimate_from_what_the_runs_model_calls_have_cost() {
    play(expect![[r#"
        - ask Add subtract in a.txt
        - spend 0.05
        > create a a.txt; b b.txt
          Prompt: The plan (2 tasks, 2 files, score 2) needs approval.
          a (cheap): Do a [a.txt]
          b (cheap): Do b [b.txt]
          The work is done in worktrees, and lands once all of it has passed.
          Rough estimate: 32 model calls, about $1.60. The hard cap is $50.00.
          phase: awaiting_plan_approval
          ready: []
          next: Stop and tell the person: The plan (2 tasks, 2 files, score 2) needs approval.
            They can run `pawl approve` to start the plan, `pawl reject` to ask for another
            plan, `pawl abort` to end the run. After their next message, call pawl_dag
            {"action":"next"}
    "#]]);
}
