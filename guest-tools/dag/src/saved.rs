//! Saved plans: choosing one, and filling it in with the request and its files.

use serde::Deserialize;
use serde_json::json;
use workflow::text::listing;
use workflow::*;

use crate::{World, plan};

#[derive(Deserialize)]
struct Saved {
    tasks: Vec<TaskSpec>,
    #[serde(flatten)]
    charter: Charter,
}

/// The plan that the person asked for, or else the one that the call names.
pub fn chosen(
    turn: &Turn,
    world: &World,
    named: Option<String>,
    has_tasks: bool,
    files: &[String],
) -> Flow<Option<Proposed>> {
    let run = turn.live_run()?;
    if named.is_some() && has_tasks {
        return refuse("Give \"plan\" or \"tasks\", not both.");
    }
    let Some(name) = run.saved_plan().or(named.as_deref()).filter(|_| !has_tasks) else {
        return Ok(None);
    };
    let json = world.settings.plan(name).or_else(|why| {
        if run.saved_plan().is_some() {
            Err(why.into())
        } else {
            refuse(why)
        }
    })?;
    let plan = fill(&json, &run.goal, &turn.paths("files", files)?)?;
    if run.config.checks.is_empty() && plan.tasks.iter().any(|task| task.fails_first) {
        let why = format!(
            "The plan {name} needs a check that runs the tests. Add one to pawl.json, and run `pawl approve --reload-config`."
        );
        return Err(why.into());
    }
    Ok(Some(Proposed {
        reason: Some(format!("the saved plan {name}")),
        charter: Charter {
            is_saved: true,
            ..plan.charter
        },
        ..plan
    }))
}

fn fill(json: &str, request: &str, files: &[String]) -> Flow<Proposed> {
    let Saved { mut tasks, charter } =
        serde_json::from_str(json).map_err(|error| error.to_string())?;
    let (tests, sources): (Vec<String>, Vec<String>) = files
        .iter()
        .cloned()
        .partition(|file| kinds::is_surely_test(file));
    let lists = [
        ("{{files}}", files, "the files that it concerns"),
        (
            "{{tests}}",
            &tests,
            "a test file, new or not, such as tests/NAME or NAME.test.js",
        ),
        ("{{sources}}", &sources, "a file that is no test"),
    ];
    for task in &mut tasks {
        for (mark, list, what) in lists {
            if list.is_empty()
                && task
                    .files
                    .iter()
                    .chain([&task.desc])
                    .any(|text| text.contains(mark))
            {
                return refuse(format!("This saved plan needs in \"files\" {what}."));
            }
        }
        if let Some(file) = task
            .files
            .iter()
            .find(|file| file.contains("{{") && lists.iter().all(|(mark, ..)| mark != file))
        {
            return refuse(format!(
                "Task {}: \"{file}\" is none of {}.",
                task.id,
                listing(lists.map(|(mark, ..)| mark))
            ));
        }
        let expand = |file: &String| {
            lists
                .iter()
                .find(|(mark, ..)| mark == file)
                .map_or(vec![file.clone()], |it| it.1.to_vec())
        };
        task.files = task.files.iter().flat_map(expand).collect();
        let desc = lists
            .iter()
            .fold(task.desc.clone(), |desc, (mark, list, _)| {
                desc.replace(mark, &listing(*list))
            });
        task.desc = desc.replace("{{request}}", request).trim().into();
    }
    Ok(Proposed {
        tasks,
        reason: None,
        charter,
    })
}

/// `pawl validate`: all that `create` checks before it looks at the repository.
pub fn validate(turn: &Turn, world: &World, json: &str) -> Flow<Reply> {
    let mut plan = fill(json, "the request", &["source".into(), "test".into()])?;
    plan::check_new(
        &mut plan,
        &turn.scene.root,
        &Config::parse(&world.settings.current()?)?,
    )?;
    turn.answer(json!({ "valid": true, "tasks": plan.tasks.iter().map(|task| &task.id).collect::<Vec<_>>() }))
}
