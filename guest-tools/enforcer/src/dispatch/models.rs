//! Describes a dispatch to the router.

use workflow::calls::Flow;
use workflow::config::{Candidate, Config, Tier};
use workflow::model::{Assistant, Dispatch, Role, Run, Task, TaskSpec};
use workflow::paths::kinds;
use workflow::text;

use crate::dispatch::routing::{Work, choose};
use crate::dispatch::world::World;

/// The assistant's own prompt and tools, and what an agent reads besides its brief and its files.
const OVERHEAD_TOKENS: u64 = 16_000;

pub fn assign(run: &Run, world: &dyn World, dispatch: &mut Dispatch, brief: &str) -> Flow<()> {
    let task = run.task_of(dispatch);
    let is_review = dispatch.role == Role::Adversary;
    let coder = task.filter(|_| is_review).and_then(Task::model);
    let (tier, activity) = match (dispatch.role, task) {
        (Role::Coder, _) if run.is_past_soft_cap() => (Tier::Cheap, "code"),
        (Role::Coder, Some(task)) => (task.spec.tier, "code"),
        (Role::Adversary, _) => (run.config.reviewers_tier(), "review"),
        _ => (Tier::Smart, "plan"),
    };
    if run.owner.assistant == Assistant::ClaudeCode {
        dispatch.model = Some(text::name(run.config.claude.models.of(tier)));
        return Ok(());
    }
    let candidates = match is_review {
        true => reviewers(&run.config, coder),
        false => run.config.candidates(tier).to_vec(),
    };
    let spec = task.map(|task| &task.spec);
    let files = || spec.iter().flat_map(|it| &it.files).take(200);
    let topics = spec.iter().flat_map(|it| it.role.iter().chain(&it.domain));
    let named = topics.chain(&dispatch.specialist).map(String::as_str);
    let of_files = files().flat_map(|it| kinds::language(it).into_iter().chain(kinds::layer(it)));
    let bytes: u64 = files().map(|it| world.size(it)).sum();
    let skills = named.chain(of_files).chain([activity]);
    let busy = run.dispatches.iter().filter_map(|it| it.model.as_deref());
    let work = Work {
        topic: spec.and_then(TaskSpec::topic),
        skills: skills.map(str::to_lowercase).collect(),
        tokens: OVERHEAD_TOKENS + text::tokens(brief) as u64 + bytes / 3,
        score: run.request.assessment.score,
        may_probe: task.is_none_or(|it| it.attempts.failed_on_tier + it.attempts.errors == 0),
        busy: busy.collect(),
        avoid: coder,
        now: dispatch.at,
    };
    let mut past = Vec::new();
    for candidate in candidates.iter().filter(|_| candidates.len() > 1) {
        past.extend(world.recent(&candidate.model, dispatch.role)?);
    }
    let of_model = |model: &str| {
        let own = past.iter().filter(|record| record.model == model);
        own.cloned().collect()
    };
    (dispatch.model, dispatch.routing) = choose(&run.config.routing, &candidates, &work, of_model);
    Ok(())
}

/// In a project that routes,
/// the other tier steps in where a reviewer could only be the coder's own model.
fn reviewers(config: &Config, coder: Option<&str>) -> Vec<Candidate> {
    let (own, other) = match config.adversary_model.as_str() {
        "cheap" => (&config.models.cheap, &config.models.smart),
        "smart" => (&config.models.smart, &config.models.cheap),
        model => {
            return vec![Candidate {
                model: model.into(),
                ..Candidate::default()
            }];
        }
    };
    let is_coder = |it: &Candidate| Some(it.model.as_str()) == coder;
    let steps_in = other.len() > 1 && matches!(&own[..], [only] if is_coder(only));
    let extra = other.iter().filter(|it| steps_in && !is_coder(it));
    own.iter().chain(extra).cloned().collect()
}
