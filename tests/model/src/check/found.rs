//! Breaches that take more moves than the smaller bounds allow.

use serde_json::json;
use workflow::model::Phase;

use super::scenarios::{Scenario, checks};
use crate::sim::{Agent, Project};

#[test]
fn a_task_that_is_reopened_after_a_reload_meets_the_new_checks() {
    let project = Project::new(Scenario::InARow.config());
    let session = project.session();
    session.begin(Scenario::InARow.tasks());
    project.approve();
    session.code("t1", |it| drop(it.write("a.txt", "1\n")));
    session.review("t1", Agent::passes);
    project.configure(json!({ "checks": checks(true) }));
    project.reload_config();
    session.dag(
        "retriage",
        json!({ "task_id": "t1", "retriage_tier": "smart" }),
    );
    assert_eq!(project.task("t1").attempts.failed, 1);
}

#[test]
fn a_write_claims_a_file_of_the_persons_once_it_is_put_back() {
    let project = Project::new(json!({}));
    let session = project.session();
    project.write("a.txt", "mine\n");
    session.say("Change it");
    session.triage("Change it", &[]);
    session.code("t1", |coder| {
        coder.shell(&[("a.txt", Some("9\n"))]);
        coder.write("a.txt", "mine\n");
        coder.write("a.txt", "mine\n9\n");
    });
    session.review("t1", Agent::passes);
    assert_eq!(project.run().phase(), Phase::Done);
}
