//! A machine for the real driver: the components' native code, over a repository and a log in memory.
//!
//! The gate parses source and test files, and the guard parses shell commands, through host imports that abort
//! outside WASM. So files here have neutral types such as `.txt`, and no command is judged.

mod agent;
mod machine;
mod project;
mod repository;
mod trees;
mod wit;

pub use self::agent::{Agent, Said, Seat};
pub use self::machine::{Append, World};
pub use self::project::Project;
pub use self::repository::{BUG, Checking, Repository, red_on_bug};
pub use self::trees::{Contents, text_in, text_of};

#[test]
fn a_small_change_takes_three_calls() {
    let project = Project::new(serde_json::json!({}));
    let session = project.session();
    session.say("Change it");
    let triaged = session.triage("Change it", &["a.txt"]);
    let said = session.follow(triaged, |it| drop(it.write("a.txt", "1\n")), Agent::passes);
    assert_eq!(said.len(), 2, "{said:#?}");
    assert_eq!(project.run().phase(), workflow::model::Phase::Done);
    assert_eq!(project.checks_run(), ["test"]);
}
