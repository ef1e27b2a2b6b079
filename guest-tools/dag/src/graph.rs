//! What makes a list of tasks a plan: sound ids and files, and dependencies that form no cycle.

use std::collections::{BTreeMap, BTreeSet};

use petgraph::algo::kosaraju_scc;
use petgraph::graph::{DiGraph, NodeIndex};
use workflow::text::listing;
use workflow::*;

pub const MAX_TASKS: usize = 2000;
const MAX_FILES: usize = 2000;
const MAX_DESCRIPTION: usize = 20_000;

/// Brings the tasks to their normal form, or names everything that is wrong with them.
pub fn normalize(tasks: &mut [TaskSpec], root: &str, config: &Config) -> Flow<()> {
    if tasks.is_empty() {
        return refuse("\"tasks\" is empty. A plan needs at least one task.");
    }
    let mut problems = Vec::new();
    let mut ids = BTreeSet::new();
    for task in tasks {
        let id = task.id.clone();
        let mut problem =
            |what: String| problems.push(format!("task \"{}\": {what}", text::clip(&id, 80)));
        let is_plain = id.len() <= 64
            && id
                .chars()
                .all(|c| c.is_ascii_alphanumeric() || "._-".contains(c));
        if !is_plain || !id.starts_with(|c: char| c.is_ascii_alphanumeric()) {
            problem(
                "an id is up to 64 letters, digits, dots, dashes and underscores, such as t1"
                    .into(),
            );
        }
        if !ids.insert(id.to_lowercase()) {
            problem("duplicate id".into());
        }
        if task.desc.trim().is_empty() || task.desc.len() > MAX_DESCRIPTION {
            problem(format!(
                "\"desc\" must say what to do, in at most {MAX_DESCRIPTION} characters"
            ));
        }
        if task.files.is_empty() || task.files.len() > MAX_FILES {
            problem(format!(
                "\"files\" must list the 1 to {MAX_FILES} files, folders or globs that it may write"
            ));
        }
        for file in task.files.iter_mut().chain(&mut task.weakens) {
            match paths::normalize(file, root) {
                Ok(path) if paths::is_protected(&path) => {
                    problem(format!("{path} belongs to Pawl or git"))
                }
                Ok(path) => *file = path,
                Err(why) => problem(format!("\"{file}\" {why}")),
            }
        }
        task.role = task
            .role
            .take()
            .map(|name| name.trim().to_lowercase())
            .filter(|name| !name.is_empty());
        if task.fails_first && config.checks.is_empty() {
            problem(
                "its test must fail before the fix, and pawl.json has no check that would run it"
                    .into(),
            );
        }
        for name in task
            .fixes
            .iter()
            .filter(|name| config.checks.iter().all(|check| check.name != **name))
        {
            problem(format!(
                "\"fixes\" names \"{name}\", which is no check in pawl.json"
            ));
        }
    }
    refuse_all(problems)
}

pub fn refuse_all(problems: Vec<String>) -> Flow<()> {
    if problems.is_empty() {
        Ok(())
    } else {
        refuse(format!("The plan is refused: {}.", listing(problems)))
    }
}

/// Nodes are positions in `tasks`, and an edge leads from a task to one that it depends on.
fn dependencies(tasks: &[&TaskSpec]) -> (DiGraph<(), ()>, Vec<String>) {
    let mut graph = DiGraph::new();
    let nodes: BTreeMap<&String, NodeIndex> = tasks
        .iter()
        .map(|task| (&task.id, graph.add_node(())))
        .collect();
    let mut unknown = Vec::new();
    for (position, task) in tasks.iter().enumerate() {
        for dep in &task.deps {
            match nodes.get(dep) {
                Some(&node) => drop(graph.add_edge(NodeIndex::new(position), node, ())),
                None => unknown.push(format!(
                    "task \"{}\": unknown dependency \"{dep}\"",
                    task.id
                )),
            }
        }
    }
    (graph, unknown)
}

pub fn validate(tasks: &[&TaskSpec]) -> Flow<()> {
    if tasks.len() > MAX_TASKS {
        return refuse(format!(
            "A plan holds at most {MAX_TASKS} tasks, and this one has {}.",
            tasks.len()
        ));
    }
    let (graph, mut problems) = dependencies(tasks);
    for component in kosaraju_scc(&graph) {
        // Inside a strongly connected component, any walk comes back to a node that it has been to.
        let inside: BTreeSet<NodeIndex> = component.into_iter().collect();
        let mut walk: Vec<NodeIndex> = inside.first().copied().into_iter().collect();
        while let Some(next) = walk
            .last()
            .and_then(|&at| graph.neighbors(at).find(|node| inside.contains(node)))
        {
            let seen_at = walk.iter().position(|&node| node == next);
            walk.push(next);
            if let Some(start) = seen_at {
                let ids = walk
                    .iter()
                    .skip(start)
                    .filter_map(|node| Some(tasks.get(node.index())?.id.as_str()));
                problems.push(format!(
                    "dependency cycle {}",
                    ids.collect::<Vec<_>>().join(" -> ")
                ));
                break;
            }
        }
    }
    refuse_all(problems)
}

/// For each task, the length of the longest chain of tasks that waits for it.
pub fn chain_lengths<'a>(tasks: &[&'a TaskSpec]) -> BTreeMap<&'a str, usize> {
    let (graph, _) = dependencies(tasks);
    let mut lengths: BTreeMap<NodeIndex, usize> = BTreeMap::new();
    for node in petgraph::algo::toposort(&graph, None).unwrap_or_default() {
        let length = *lengths.entry(node).or_default();
        for dep in graph.neighbors(node) {
            let longest = lengths.entry(dep).or_default();
            *longest = (*longest).max(length + 1);
        }
    }
    lengths
        .into_iter()
        .filter_map(|(node, length)| Some((tasks.get(node.index())?.id.as_str(), length)))
        .collect()
}
