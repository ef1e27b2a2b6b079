//! `pawl_triage`: scores a request, and starts the run that answers it.

use serde::Serialize;
use serde_json::{Value, json};
use workflow::calls::{
    Abandoned, Answer, Caller, Files, Flow, Knowledge, Outcome, Recall, Scene, Settings, Standing,
    Trees, TriageArguments, TriageInput, refuse,
};
use workflow::config::{Config, Isolation, KeptConfig, Tier};
use workflow::events::{Event, Started};
use workflow::model::{Assessment, FileChange, Head, Recap, Request, Review, TaskSpec};
use workflow::paths;
use workflow::paths::CONFIG_FILE;
use workflow::rules::score::{Footprint, assess};
use workflow::rules::{leftovers, own_files, watched};
use workflow::wording::RECALLED;

pub trait World: Settings + Files + Trees + Knowledge {}

impl<T: Settings + Files + Trees + Knowledge> World for T {}

#[derive(Serialize)]
struct Triaged {
    complexity: &'static str,
    risk: &'static str,
    suggested_tier: Tier,
    score: u8,
    signals: Vec<String>,
    likely_files: Option<Vec<String>>,
    memories: Option<Value>,
    last_run: Option<Recap>,
    git: Option<String>,
}

pub fn decide(world: &dyn World, scene: &Scene, input: TriageInput) -> Outcome {
    let mut events = Vec::new();
    let answer = triage(world, scene, input, &mut events);
    Outcome { events, answer }
}

fn triage(
    world: &dyn World,
    scene: &Scene,
    input: TriageInput,
    events: &mut Vec<Event>,
) -> Flow<Answer> {
    let TriageInput::Request {
        arguments:
            TriageArguments {
                request,
                files,
                review,
            },
        standing,
        abandoned,
    } = input;
    if request.trim().is_empty() {
        refuse!("\"request\" is empty. Say what is to be changed.");
    }
    let (review, files) = match review.or_else(|| asked_review(world, scene)) {
        Some(revision) => {
            edits_beyond(world, &revision).map(|(review, files)| (Some(review), files))?
        }
        None => (None, world.resolve(&scene.paths("files", &files)?)?),
    };
    let likely = match files.is_empty() {
        true => world.likely_files(&request),
        false => Vec::new(),
    };
    // A score never drops, so only the best guess counts towards it.
    let scored: Vec<String> = files.iter().chain(likely.first()).cloned().collect();
    let mut footprint = Footprint::of_patterns(world, scored.iter())?;
    footprint.is_guess = files.is_empty();
    let (so_far, config) = match scene.caller {
        Caller::Person => (Request::default(), world.current()?),
        Caller::Agent(_) => open_run(world, scene, &standing, &abandoned, events)?,
    };

    // The person's own words count too,
    // since an orchestrator can retell a request as smaller than it is.
    let texts = so_far.messages.iter().map(|it| &it.text).chain([&request]);
    let scores = texts.map(|text| assess(text, &footprint, &config.triage));
    let assessment = scores.fold(so_far.assessment.clone(), |highest, it| highest.raised(&it));
    let recalled = world.recall(&Recall {
        settings: config.memory.clone(),
        request: request.clone(),
        files: scored,
        since: scene.now,
        waits: true,
        with_conventions: true,
    });
    if scene.caller.is_orchestrator() {
        let is_small =
            !assessment.complex && !footprint.is_large() && request.len() <= TaskSpec::LONGEST_DESC;
        let is_one_task = review.is_some() || (is_small && can_be_a_scope(world, &config, &files)?);
        let files = is_one_task.then_some(files);
        let assessment = assessment.clone();
        events.push(Event::Triaged {
            request,
            assessment,
            files,
            review,
        });
    }
    let Assessment { complex, risky, .. } = assessment;
    Ok(Answer::fields(Triaged {
        complexity: if complex { "complex" } else { "simple" },
        risk: if risky { "high" } else { "low" },
        suggested_tier: assessment.suggested_tier(),
        score: assessment.score,
        signals: assessment.signals,
        likely_files: Some(likely).filter(|it| !it.is_empty()),
        memories: (!recalled.is_empty()).then(|| json!({ "note": RECALLED, "entries": recalled })),
        last_run: match standing {
            Standing::Fresh(mut earlier) => earlier.pop().filter(|it| it.not_done.is_none()),
            _ => None,
        },
        git: world.current_head()?.operation.as_ref().map(|it| {
            format!("{it} Give all conflicts to one task. Once it is done, the person stages the files and goes on in git.")
        }),
    }))
}

/// The ref of the person's `/pawl review`, unless the project has a saved plan of that name.
fn asked_review(world: &dyn World, scene: &Scene) -> Option<String> {
    let revision = scene.message.as_ref()?.review()?;
    world.plan("review").is_err().then(|| revision.into())
}

/// With those of the edited files that a coder may write.
fn edits_beyond(world: &dyn World, revision: &str) -> Flow<(Review, Vec<String>)> {
    let revision = Some(revision.trim())
        .filter(|it| !it.is_empty())
        .unwrap_or("HEAD");
    let head = world.current_head()?;
    let fork = match revision {
        "HEAD" => Some(head.clone()),
        _ => world.fork_point(revision)?.map(Head::at),
    };
    let Some(fork) = fork else {
        refuse!(
            "\"review\" must be a git ref that shares a commit with HEAD, and \"{revision}\" is none."
        );
    };
    let base = world.tree_of(&fork)?;
    let since = fork.commit.filter(|it| Some(it) != head.commit.as_ref());
    let tree = world.snapshot(None)?;
    let edits = own_files::beyond(world, &base, &tree)?;
    if edits.is_empty() {
        refuse!(
            "There is nothing to review: the files hold no edit beyond {revision}. Tell the person."
        );
    }
    let mut files = Vec::from_iter(edits.into_iter().map(|it| it.path.0));
    files.retain(|it| !paths::is_protected(it) && !paths::is_outside(it));
    Ok((Review { base, tree, since }, files))
}

/// Where they can't, the orchestrator writes a plan, and is told by name what is wrong with it.
fn can_be_a_scope(world: &dyn World, config: &Config, files: &[String]) -> Flow<bool> {
    let would_not_land =
        config.isolation == Isolation::Worktree && !world.ignored(files)?.is_empty();
    Ok(!would_not_land && !files.iter().any(|it| paths::is_protected(it)))
}

/// The request so far and the config, of the run that is only triaged or else of a new one.
fn open_run(
    world: &dyn World,
    scene: &Scene,
    standing: &Standing,
    abandoned: &[Abandoned],
    events: &mut Vec<Event>,
) -> Flow<(Request, KeptConfig)> {
    let owner = scene.caller.orchestrator("triage")?;
    let (restarts, was_rejected, prior, earlier) = match standing {
        Standing::Triaged(request, config) => return Ok(((**request).clone(), config.clone())),
        Standing::Paused => refuse!("The person interrupted the run."),
        Standing::UnderWay => {
            refuse!(
                "A run is under way. To change its work, call pawl_dag with action \"replan\"; to drop it, call pawl_state with action \"reset\"."
            );
        }
        Standing::Restart { is_allowed, .. } if !is_allowed => {
            refuse!("Another run needs a new message from the person.")
        }
        Standing::Restart {
            count,
            was_rejected,
            prior,
            earlier,
            ..
        } => (*count, *was_rejected, prior.clone(), earlier),
        Standing::Fresh(earlier) => (0, false, Vec::new(), earlier),
    };
    let config = untampered_config(world, abandoned)?;
    let message = scene.message.clone().unwrap_or_default();
    let request = Request {
        messages: vec![message.clone()],
        ..Request::default()
    };
    events.push(Event::Started(Started {
        owner,
        message,
        config: config.clone(),
        restarts,
        was_rejected,
        earlier: earlier.clone(),
    }));
    events.extend((!prior.is_empty()).then_some(Event::Preceded(prior)));
    Ok((request, config))
}

/// Where `pawl.json` still holds an agent's edit, the config of the run in which that was made.
fn untampered_config(world: &dyn World, abandoned: &[Abandoned]) -> Flow<KeptConfig> {
    let is_config = |file: &FileChange| &*file.path == CONFIG_FILE;
    for Abandoned { run, task } in abandoned.iter().rev() {
        if let Some(task) = run.task(task).filter(|it| it.stray(CONFIG_FILE).is_some()) {
            let left = leftovers::in_tree(world, run, task, &world.snapshot(None)?)?;
            if left.iter().any(is_config) {
                return Ok(run.config.clone());
            }
        }
    }
    if watched::edit(world, &CONFIG_FILE.into())?.is_some()
        && watched::left(world, None)?.iter().any(is_config)
    {
        return refuse(
            r#"pawl.json changed while a command of yours ran, so no run may follow it. Put it back with pawl_state {"action":"undo","files":["pawl.json"]}. If the edit is the person's, they keep it with `pawl waive --reason WHY`."#,
        );
    }
    Ok(world.current()?)
}

#[cfg(target_arch = "wasm32")]
mod component;
