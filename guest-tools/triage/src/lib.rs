//! `pawl_triage`: scores a request, and starts the run that answers it.

use serde::Deserialize;
use serde_json::{Value, json};
use workflow::repository::{Knowledge, Settings, Trees, World};
use workflow::score::{Footprint, assess};
use workflow::*;

#[derive(Deserialize)]
struct Arguments {
    request: String,
    #[serde(default)]
    files: Vec<String>,
}

pub fn handle(world: &World, knowledge: &dyn Knowledge, scene: Scene, input: &Input) -> Outcome {
    Turn::play(scene, input, |turn| match input {
        Input::Tool(call) => triage(turn, world, knowledge, call.parse()?),
        _ => turn::misrouted(),
    })
}

fn triage(
    turn: &mut Turn,
    world: &World,
    knowledge: &dyn Knowledge,
    arguments: Arguments,
) -> Flow<Reply> {
    let World {
        settings,
        files,
        git,
    } = *world;
    let Arguments {
        request,
        files: named,
    } = arguments;
    if request.trim().is_empty() {
        return refuse("\"request\" is empty. Say what is to be changed.");
    }
    let mut named = turn.paths("files", &named)?;
    let likely = if named.is_empty() {
        knowledge.likely_files(&request)
    } else {
        Vec::new()
    };
    // A score never drops, so only the best guess counts towards it.
    named.extend(likely.first().cloned());
    let footprint = Footprint::of_patterns(files, named.iter())?;
    let fields = |assessment: &Assessment, config: &Config, since: u64| {
        let recalled = knowledge.recall(&config.memory, &request, &named, since, true);
        fields(assessment, &likely, &recalled)
    };
    if turn.scene.caller.role.is_none() {
        let config = Config::parse(&settings.current()?)?;
        return turn.answer(fields(
            &assess(&request, &footprint, &config.triage),
            &config,
            turn.scene.now,
        ));
    }

    turn.require_orchestrator("triage")?;
    let mut previous = None;
    match turn.own_run().filter(|run| !run.has_ended()) {
        Some(run) if run.phase == Phase::Triaged => {}
        Some(_) => {
            return refuse(
                "A run is under way. To change its work, call pawl_dag with action \"replan\"; to drop it, call \
                 pawl_state with action \"reset\".",
            );
        }
        None => {
            previous = turn
                .own_run()
                .filter(|run| run.phase == Phase::Done)
                .map(recap);
            start_run(turn, settings, git)?;
        }
    }

    // The person's own words count too, since an orchestrator can retell a request as smaller than it is.
    let run = turn.live_run()?;
    let texts = run
        .messages
        .iter()
        .map(|message| &message.text)
        .chain([&request]);
    let scores = texts.map(|text| assess(text, &footprint, &run.config.triage));
    let assessment = scores.fold(run.assessment.clone(), |highest, next| {
        highest.raised(&next)
    });
    let mut reply = fields(&assessment, &run.config, turn.scene.now);
    turn.emit(Event::Triaged(Triaged {
        request,
        assessment,
    }));
    if let (Some(previous), Some(reply)) = (previous, reply.as_object_mut()) {
        reply.insert("last_run".into(), previous);
    }
    turn.answer(reply)
}

fn start_run(turn: &mut Turn, settings: &dyn Settings, git: &dyn Trees) -> Flow<()> {
    let message = turn.scene.message.clone().unwrap_or(Message {
        turn: 0,
        text: String::new(),
    });
    let restarted = turn
        .own_run()
        .filter(|run| run.phase != Phase::Done && run.turn() >= message.turn);
    if restarted
        .is_some_and(|run| run.ended_by_person || run.restarts >= run.config.limits.max_replans)
    {
        return refuse("Another run needs a new message from the person.");
    }
    let restarts = restarted.map_or(0, |run| run.restarts + 1);
    let was_rejected = restarted.filter(|run| run.plan_rejected).is_some();
    let failed = |run: &Run| {
        run.tasks
            .iter()
            .filter_map(Task::as_precedent)
            .chain(run.precedents.clone())
            .collect()
    };
    let precedents: Vec<Precedent> = restarted.map(failed).unwrap_or_default();
    let config = untampered_config(turn, git)?.map_or_else(|| settings.current(), Ok)?;
    turn.start(Started {
        owner: turn.as_owner(),
        message,
        config,
        restarts,
    })?;
    if !precedents.is_empty() {
        turn.emit(Event::Preceded(precedents));
    }
    if was_rejected {
        turn.emit(Event::PlanRejected(
            "The person rejected an earlier plan for this request.".into(),
        ));
    }
    Ok(())
}

/// Where `pawl.json` still holds an agent's edit, the config of the run in which that was made.
fn untampered_config(turn: &Turn, git: &dyn Trees) -> Flow<Option<String>> {
    for (run, task) in base::abandoned(turn) {
        if task.strays.iter().any(|stray| stray.path == "pawl.json")
            && leftovers(git, run, task, &git.snapshot()?)?
                .iter()
                .any(|file| file.path == "pawl.json")
        {
            return Ok(Some(run.config_source.clone()));
        }
    }
    Ok(None)
}

/// What a follow-up needs to know of the run before it.
fn recap(run: &Run) -> Value {
    let files = run
        .tasks
        .iter()
        .filter_map(|task| task.evidence.as_ref())
        .flat_map(|evidence| &evidence.files);
    let summaries = run
        .tasks
        .iter()
        .map(|task| text::clip(&task.summary(), 300));
    json!({
        "goal": text::clip(&run.goal, 300),
        "summary": text::listing(summaries),
        "files": text::listing(files.map(|file| &file.path)),
    })
}

fn fields(assessment: &Assessment, likely: &[String], recalled: &[String]) -> Value {
    json!({
        "complexity": if assessment.complex { "complex" } else { "simple" },
        "risk": if assessment.risky { "high" } else { "low" },
        "suggested_tier": assessment.suggested_tier(),
        "score": assessment.score,
        "signals": assessment.signals,
        "likely_files": (!likely.is_empty()).then_some(likely),
        "memories": (!recalled.is_empty()).then(|| json!({ "note": RECALLED, "entries": recalled })),
    })
}

#[cfg(target_arch = "wasm32")]
mod component {
    use workflow::{Input, Outcome, Scene};

    capabilities::bind!("triage");

    struct Component;
    export!(Component);

    impl exports::pawl::core::rules::Guest for Component {
        fn handle(scene: Scene, input: Input) -> Outcome {
            capabilities::report_panics();
            super::handle(&capabilities::WORLD, &capabilities::Host, scene, &input)
        }
    }
}
