//! What makes a plan's roles and contracts sound.

use std::collections::BTreeSet;

use workflow::text::{clip, listing};
use workflow::*;

use crate::graph::refuse_all;

const MAX_ROLES: usize = 5;
const MAX_CONTRACTS: usize = 50;
const MAX_FIELDS: usize = 10;
const LONGEST_TEXT: usize = 8000;

/// Checks what a plan adds to the run's charter, and that its tasks name only roles that exist.
pub fn check(
    added: &mut Charter,
    old: &Charter,
    tasks: &[&TaskSpec],
    root: &str,
    config: &Config,
) -> Flow<()> {
    let mut problems = Vec::new();
    for role in &mut added.roles {
        role.name = role.name.trim().to_lowercase();
        if config.role(&role.name).is_some() {
            problems.push(format!(
                "the role \"{}\" exists, and a plan can't replace it",
                role.name
            ));
        }
        for pattern in &mut role.reviews {
            match paths::normalize(pattern, root) {
                Ok(path) => *pattern = path,
                Err(why) => {
                    problems.push(format!("\"{pattern}\" in the role \"{}\" {why}", role.name))
                }
            }
        }
    }
    let roles = added.roles.iter().map(|it| ("role", &it.name, &it.text));
    let mut seen = BTreeSet::new();
    for (kind, name, text) in roles.chain(
        added
            .contracts
            .iter()
            .map(|it| ("contract", &it.name, &it.text)),
    ) {
        if !is_name(name)
            || !seen.insert((kind, name))
            || text.trim().is_empty()
            || text.len() > LONGEST_TEXT
        {
            problems.push(format!(
                "the {kind} \"{}\" needs a short name of its own, and a text of 1 to {LONGEST_TEXT} bytes",
                clip(name, 80)
            ));
        }
    }
    let whole = old.with(added);
    if whole.roles.len() > MAX_ROLES || whole.contracts.len() > MAX_CONTRACTS {
        problems.push(format!(
            "a run has at most {MAX_ROLES} roles of its own and {MAX_CONTRACTS} contracts"
        ));
    }
    let mut fields = tasks
        .iter()
        .map(|task| &task.artifacts)
        .chain(added.roles.iter().map(|role| &role.report));
    if fields.any(|names| names.len() > MAX_FIELDS || !names.iter().all(|name| is_name(name))) {
        problems.push(format!(
            "\"artifacts\" and \"report\" each list up to {MAX_FIELDS} short names without a colon"
        ));
    }
    for contract in &added.contracts {
        let ids = contract
            .tasks
            .iter()
            .filter(|id| tasks.iter().all(|task| task.id != **id));
        let domains = contract
            .domains
            .iter()
            .filter(|it| tasks.iter().all(|task| task.domain.as_ref() != Some(it)));
        problems.extend(ids.chain(domains).map(|it| {
            format!(
                "the contract \"{}\" names \"{it}\", which is not in the plan",
                contract.name
            )
        }));
    }
    let mut known = config.role_names();
    known.extend(whole.roles.iter().map(|role| role.name.as_str()));
    let unknown: BTreeSet<&str> = tasks
        .iter()
        .filter_map(|task| task.role.as_deref())
        .filter(|it| !known.contains(it))
        .collect();
    problems.extend(unknown.iter().map(|name| {
        format!(
            "there is no role \"{}\" (there are: {})",
            clip(name, 80),
            listing(&known)
        )
    }));
    refuse_all(problems)
}

fn is_name(name: &str) -> bool {
    name.contains(char::is_alphanumeric) && name.len() <= 64 && !name.contains([':', '\n'])
}

/// Whether it changes a role or a contract that work may have been judged by.
pub fn rewrites(old: &Charter, added: &Charter) -> bool {
    let whole = old.with(added);
    old.roles.iter().any(|it| !whole.roles.contains(it))
        || old.contracts.iter().any(|it| !whole.contracts.contains(it))
}
