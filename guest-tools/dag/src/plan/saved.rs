//! Saved plans: choosing one, and filling it in with the request and its files.

use serde::Deserialize;
use serde_json::json;
use workflow::calls::{Answer, Draft, Flow, Scene, Settings, refuse};
use workflow::ids::TaskId;
use workflow::model::{Proposal, TaskSpec, Team};
use workflow::paths::kinds;
use workflow::text::json::read;
use workflow::text::listing;

use crate::plan::team;

#[derive(Deserialize)]
struct Saved {
    tasks: Vec<TaskSpec>,
    #[serde(flatten)]
    team: Team,
}

/// The plan that the person asked for, or else the one that the call names.
pub fn chosen(
    draft: &Draft,
    settings: &dyn Settings,
    named: Option<String>,
    has_tasks: bool,
    files: &[String],
) -> Flow<Option<Proposal>> {
    let run = &draft.run;
    run.require_live()?;
    if named.is_some() && has_tasks {
        return refuse("Give \"plan\" or \"tasks\", not both.");
    }
    let Some(name) = run.saved_plan().or(named.as_deref()).filter(|_| !has_tasks) else {
        return Ok(None);
    };
    let json = match settings.plan(name) {
        Err(why) if run.saved_plan().is_none() => return refuse(why),
        found => found?,
    };
    let files = draft.scene.paths("files", files)?;
    let mut plan = fill(&json, &run.request.goal, &files)?;
    if run.config.checks.is_empty() && plan.tasks.iter().any(|task| task.fails_first) {
        let hint = "Add one to pawl.json, and run `pawl approve --reload-config`.";
        return Err(format!("The plan {name} needs a check that runs the tests. {hint}").into());
    }
    plan.reason = Some(format!("the saved plan {name}"));
    plan.team.is_saved = true;
    Ok(Some(plan))
}

fn fill(json: &str, request: &str, files: &[String]) -> Flow<Proposal> {
    const A_TEST: &str = "a test file, new or not, such as tests/NAME or NAME.test.js";
    let Saved { mut tasks, team } = read(json)?;
    let is_test = |file: &String| kinds::is_surely_test(file);
    let (tests, sources): (Vec<_>, Vec<_>) = files.iter().cloned().partition(is_test);
    let lists = [
        ("{{files}}", files, "the files that it concerns"),
        ("{{tests}}", &tests, A_TEST),
        ("{{sources}}", &sources, "a file that is no test"),
    ];
    for task in &mut tasks {
        for (mark, list, what) in lists {
            let mut texts = task.files.iter().chain([&task.desc]);
            if list.is_empty() && texts.any(|text| text.contains(mark)) {
                return refuse(format!("This saved plan needs in \"files\" {what}."));
            }
        }
        for file in std::mem::take(&mut task.files) {
            match lists.iter().find(|(mark, ..)| *mark == file) {
                Some((_, list, _)) => task.files.extend_from_slice(list),
                None if file.contains("{{") => {
                    let marks = listing(lists.map(|(mark, ..)| mark));
                    return refuse(format!("Task {}: \"{file}\" is none of {marks}.", task.id));
                }
                None => task.files.push(file),
            }
        }
        for (mark, list, _) in lists {
            task.desc = task.desc.replace(mark, &listing(list));
        }
        task.desc = task.desc.replace("{{request}}", request).trim().into();
    }
    Ok(Proposal {
        tasks,
        reason: None,
        team,
    })
}

/// `pawl validate`: all that `create` checks before it looks at the repository.
pub fn validate(settings: &dyn Settings, scene: &Scene, json: &str) -> Flow<Answer> {
    let mut plan = fill(json, "the request", &["source".into(), "test".into()])?;
    team::check_new(&mut plan, &scene.root, &*settings.current()?)?;
    let ids: Vec<&TaskId> = plan.tasks.iter().map(|task| &task.id).collect();
    Ok(Answer::fields(json!({ "valid": true, "tasks": ids })))
}
