//! What makes a plan's roles and contracts sound.

use std::collections::BTreeSet;

use workflow::calls::Flow;
use workflow::config::Config;
use workflow::ids::TaskId;
use workflow::model::{Proposal, TaskSpec, Team};
use workflow::paths;
use workflow::text::{clip, listing};

use crate::plan::graph::{self, refuse_all};

const MAX_ROLES: usize = 5;
const MAX_CONTRACTS: usize = 50;
const MAX_FIELDS: usize = 10;
const LONGEST_TEXT: usize = 8000;

/// All that a run's first plan is checked for, before the repository is looked at.
pub fn check_new(plan: &mut Proposal, root: &str, config: &Config) -> Flow<()> {
    let Proposal { tasks, team, .. } = plan;
    graph::normalize(tasks, root, config)?;
    tasks.iter_mut().for_each(|task| task.replaces = None);
    let tasks: Vec<&TaskSpec> = tasks.iter().collect();
    graph::validate(&tasks)?;
    check(team, &Team::default(), &tasks, root, config)
}

/// Checks what a plan adds to the run's team, and that its tasks name only roles that exist.
pub fn check(
    added: &mut Team,
    old: &Team,
    tasks: &[&TaskSpec],
    root: &str,
    config: &Config,
) -> Flow<()> {
    let mut problems = Vec::new();
    for role in &mut added.roles {
        role.name = role.name.trim().to_lowercase();
        let the_role = format!("the role \"{}\"", role.name);
        if config.role(&role.name).is_some() {
            problems.push(format!("{the_role} exists, and a plan can't replace it"));
        }
        for pattern in &mut role.reviews {
            match paths::normalize(pattern, root) {
                Ok(path) => *pattern = path,
                Err(why) => problems.push(format!("\"{pattern}\" in {the_role} {why}")),
            }
        }
    }
    let (roles, contracts) = (added.roles.iter(), added.contracts.iter());
    let role_texts = roles.clone().map(|it| ("role", &it.name, &it.text));
    let contract_texts = contracts.clone().map(|it| ("contract", &it.name, &it.text));
    let mut seen = BTreeSet::new();
    for (kind, name, text) in role_texts.chain(contract_texts) {
        let has_text = !text.trim().is_empty() && text.len() <= LONGEST_TEXT;
        if !(is_name(name) && seen.insert((kind, name)) && has_text) {
            let needs = format!("a short name of its own, and a text of 1 to {LONGEST_TEXT} bytes");
            problems.push(format!("the {kind} \"{}\" needs {needs}", clip(name, 80)));
        }
    }
    let whole = old.with(added);
    if whole.roles.len() > MAX_ROLES || whole.contracts.len() > MAX_CONTRACTS {
        problems.push(format!(
            "a run has at most {MAX_ROLES} roles of its own and {MAX_CONTRACTS} contracts"
        ));
    }
    let artifacts = tasks.iter().map(|task| &task.artifacts);
    let mut fields = artifacts.chain(roles.map(|role| &role.report));
    if fields.any(|names| names.len() > MAX_FIELDS || !names.iter().all(|name| is_name(name))) {
        problems.push(format!(
            "\"artifacts\" and \"report\" each list up to {MAX_FIELDS} short names without a colon"
        ));
    }
    let has_task = |id: &TaskId| tasks.iter().any(|task| task.id == *id);
    let has_domain = |name: &String| tasks.iter().any(|task| task.domain.as_ref() == Some(name));
    for contract in contracts {
        let ids = contract.tasks.iter().filter(|id| !has_task(id));
        let domains = contract.domains.iter().filter(|name| !has_domain(name));
        for absent in ids.map(|id| &id.0).chain(domains) {
            let naming = format!("the contract \"{}\" names \"{absent}\"", contract.name);
            problems.push(format!("{naming}, which is not in the plan"));
        }
    }
    let mut known = config.role_names();
    known.extend(whole.roles.iter().map(|role| role.name.as_str()));
    let named = BTreeSet::from_iter(tasks.iter().filter_map(|task| task.role.as_deref()));
    for name in named.into_iter().filter(|name| !known.contains(name)) {
        let (name, known) = (clip(name, 80), listing(&known));
        problems.push(format!("there is no role \"{name}\" (there are: {known})"));
    }
    refuse_all(problems)
}

fn is_name(name: &str) -> bool {
    name.contains(char::is_alphanumeric) && name.len() <= 64 && !name.contains([':', '\n'])
}

/// Whether it changes a role or a contract that work may have been judged by.
pub fn rewrites(old: &Team, added: &Team) -> bool {
    let whole = old.with(added);
    old.roles.iter().any(|it| !whole.roles.contains(it))
        || old.contracts.iter().any(|it| !whole.contracts.contains(it))
}
