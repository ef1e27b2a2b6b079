//! `/api/tree`: whether the person's files verify now.

use anyhow::Result;
use serde_json::{Value, json};
use workflow::rules::sending::Judged;
use workflow::wording::commands;

use crate::capabilities::project::Project;
use crate::machine::App;
use crate::views::verification;

pub fn standing(project: &Project) -> Result<Value> {
    let (git, _objects) = project.git.looking()?;
    let root = project.root.clone();
    let app = App::look(Project { root, git })?;
    let found = app.verify(Judged::Uncommitted, false)?;
    let edits = app.unreviewed_edits()?;
    let mut lines = verification::of_tree(&found, false);
    lines.extend((!edits.is_empty()).then(|| commands::unreviewed(&edits)));
    Ok(json!({
        "verified": found.verified,
        "judged_nothing": found.judged_nothing,
        "lines": lines,
    }))
}
