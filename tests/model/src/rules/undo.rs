//! "Undo that".

use expect_test::expect;

use super::script::play;

#[test]
fn each_undo_takes_back_one_run() {
    play(expect![[r#"
        - ask Add subtract in a.txt
        - follow
        > undo
          error: The person has not written since they asked for that change.
          next: Stop and tell the person what changed, which checks ran, and anything that was
            waived.
        - ask Rename it in a.txt
        - follow a.txt=2
        - say Undo that
        > undo
          undone: Rename it
          result: Reverted t1: a.txt. The files as they were are in git tree d658a45e2eb7.
          next: To change anything, call pawl_triage with the request and the files it touches.
        > read a.txt
          a.txt: "1\n"
        > person: verify
          {"verified":true,"proven":["a.txt"],"problems":[]}
        > undo
          undone: Add subtract
          result: Reverted t1: a.txt. The files as they were are in git tree b0144867a4a7.
          next: To change anything, call pawl_triage with the request and the files it touches.
        > undo
          error: No run has a change to take back. For what a command changed, give "files".
          next: To change anything, call pawl_triage with the request and the files it touches.
        > read a.txt
          a.txt: "0\n"
    "#]]);
}

#[test]
fn a_landed_plan_is_undone_whole_and_no_later_edit_is_lost() {
    play(expect![[r#"
        - project {"approve":{"plan":false,"merge":false}}
        - begin t1 a.txt; t2 a.txt,b.txt {"deps":["t1"]}
        - coder t1
        - adversary t1
        - follow a.txt=2 b.txt=2
        - say Undo that
        - person: write b.txt=mine
        > undo
          error: Nothing was reverted, since later edits would be lost in: b.txt. `pawl diff t2`
            shows the task's part.
          next: To change anything, call pawl_triage with the request and the files it touches.
        - person: write b.txt=2
        > undo
          undone: Change it
          result: Reverted t2: a.txt, b.txt. The files as they were are in git tree
            8860818acd17. Reverted t1: a.txt. The files as they were are in git tree
            2751da3bc881.
          next: To change anything, call pawl_triage with the request and the files it touches.
        > read a.txt b.txt
          a.txt: "0\n"
          b.txt: "0\n"
    "#]]);
}

#[test]
fn nothing_of_a_plan_is_undone_unless_all_can_be() {
    play(expect![[r#"
        - project {"approve":{"plan":false,"merge":false}}
        - begin t1 a.txt; t2 b.txt {"deps":["t1"]}
        - follow
        - say Undo that
        - person: write a.txt=mine
        > undo
          error: Nothing was reverted, since later edits would be lost in: a.txt. `pawl diff t1`
            shows the task's part.
          next: To change anything, call pawl_triage with the request and the files it touches.
        > read a.txt b.txt
          a.txt: "mine\n"
          b.txt: "1\n"
    "#]]);
}

#[test]
fn an_earlier_run_is_not_undone_in_place_of_what_came_after_it() {
    play(expect![[r#"
        - ask Add subtract in a.txt
        - follow
        - ask Add more in b.txt
        - say Never mind, undo that
        > undo
          undone: Add more
          result: Nothing of it was in the person's files.
          next: Stop and tell the person that the work is not done, and why: It was undone on
            request.
        - say Format it
        - shell b.txt=formatted
        - say Undo that
        > undo
          error: Commands have changed b.txt. If the person means that, give "files". If they
            mean the run for "Add subtract", give run_id "r1".
          next: To change anything, call pawl_triage with the request and the files it touches.
        > read a.txt
          a.txt: "1\n"
    "#]]);
}

#[test]
fn a_run_that_is_under_way_is_dropped_and_an_earlier_one_left_alone() {
    play(expect![[r#"
        - ask Add subtract in a.txt
        - follow
        - ask Add more in b.txt
        - coder t1
        - say No, undo that
        > undo
          undone: Add more
          result: Reverted t1: b.txt. The files as they were are in git tree 5b019db5e9e4.
          next: Stop and tell the person that the work is not done, and why: It was undone on
            request.
        > read a.txt b.txt
          a.txt: "1\n"
          b.txt: "0\n"

        - project {"isolation":"worktree","approve":{"merge":false}}
        - ask Add subtract in a.txt
        - follow
        - ask Add more in b.txt
        - coder t1
        - say No, undo that
        > undo
          undone: Add more
          result: Nothing of it was in the person's files.
          next: Stop and tell the person that the work is not done, and why: It was undone on
            request.
        > read a.txt b.txt
          a.txt: "1\n"
          b.txt: "0\n"
    "#]]);
}
