//! What makes a list of tasks a plan: sound ids and files, and dependencies that form no cycle.

use std::collections::{BTreeMap, BTreeSet};

use petgraph::algo::kosaraju_scc;
use petgraph::graph::{DiGraph, NodeIndex};
use workflow::calls::{Flow, refuse};
use workflow::config::Config;
use workflow::ids::TaskId;
use workflow::model::TaskSpec;
use workflow::paths;
use workflow::text::{clip, joined, listing};

const MAX_TASKS: usize = 2000;
const MAX_FILES: usize = 2000;

/// Brings the tasks to their normal form, or names everything that is wrong with them.
pub fn normalize(tasks: &mut [TaskSpec], root: &str, config: &Config) -> Flow<()> {
    if tasks.is_empty() {
        return refuse("\"tasks\" is empty. A plan needs at least one task.");
    }
    let mut problems = Vec::new();
    let mut ids = BTreeSet::new();
    for task in tasks {
        let id = clip(&task.id, 80);
        let mut problem = |what: &str| problems.push(format!("task \"{id}\": {what}"));
        if !is_id(&task.id) {
            problem("an id is up to 64 letters, digits, dots, dashes and underscores, such as t1");
        }
        if !ids.insert(task.id.to_lowercase()) {
            problem("duplicate id");
        }
        if task.desc.trim().is_empty() || task.desc.len() > TaskSpec::LONGEST_DESC {
            let limit = format!("at most {} bytes", TaskSpec::LONGEST_DESC);
            problem(&format!("\"desc\" must say what to do, in {limit}"));
        }
        if task.files.is_empty() || task.files.len() > MAX_FILES {
            let scope = format!("the 1 to {MAX_FILES} files, folders or globs that it may write");
            problem(&format!("\"files\" must list {scope}"));
        }
        for file in task.files.iter_mut().chain(&mut task.weakens) {
            match paths::normalize(file, root) {
                Ok(path) if !paths::is_protected(&path) => *file = path,
                Ok(path) => problem(&format!("{path} belongs to Pawl or git")),
                Err(why) => problem(&format!("\"{file}\" {why}")),
            }
        }
        let role = task.role.take().map(|name| name.trim().to_lowercase());
        task.role = role.filter(|name| !name.is_empty());
        if task.fails_first && config.checks.is_empty() {
            problem(
                "its test must fail before the fix, and pawl.json has no check that would run it",
            );
        }
        for name in &task.fixes {
            if config.checks.iter().all(|check| check.name != *name) {
                problem(&format!(
                    "\"fixes\" names \"{name}\", which is no check in pawl.json"
                ));
            }
        }
    }
    refuse_all(problems)
}

fn is_id(id: &str) -> bool {
    id.len() <= 64 && id.chars().all(TaskId::allows) && id.starts_with(char::is_alphanumeric)
}

pub fn refuse_all(problems: Vec<String>) -> Flow<()> {
    if problems.is_empty() {
        return Ok(());
    }
    refuse(format!("The plan is refused: {}.", listing(problems)))
}

/// Nodes are positions in `tasks`, and an edge leads from a task to one that it depends on.
fn dependencies(tasks: &[&TaskSpec]) -> (DiGraph<(), ()>, Vec<String>) {
    let mut graph = DiGraph::new();
    let nodes = BTreeMap::from_iter(tasks.iter().map(|task| (&task.id, graph.add_node(()))));
    let mut unknown = Vec::new();
    for (position, TaskSpec { id, deps, .. }) in tasks.iter().enumerate() {
        for dep in deps {
            match nodes.get(dep) {
                Some(&node) => drop(graph.add_edge(NodeIndex::new(position), node, ())),
                None => unknown.push(format!("task \"{id}\": unknown dependency \"{dep}\"")),
            }
        }
    }
    (graph, unknown)
}

pub fn validate(tasks: &[&TaskSpec]) -> Flow<()> {
    let count = tasks.len();
    if count > MAX_TASKS {
        let why = format!("A plan holds at most {MAX_TASKS} tasks, and this one has {count}.");
        return refuse(why);
    }
    let (graph, mut problems) = dependencies(tasks);
    let components = kosaraju_scc(&graph).into_iter().map(BTreeSet::from_iter);
    for cycle in components.filter_map(|inside| cycle(&graph, &inside)) {
        let ids = cycle
            .iter()
            .filter_map(|node| Some(&tasks.get(node.index())?.id));
        problems.push(format!("dependency cycle {}", joined(ids, " -> ")));
    }
    refuse_all(problems)
}

/// Inside a strongly connected component, any walk comes back to a node that it has been to.
fn cycle(graph: &DiGraph<(), ()>, inside: &BTreeSet<NodeIndex>) -> Option<Vec<NodeIndex>> {
    let (mut walk, mut at) = (Vec::new(), *inside.first()?);
    while !walk.contains(&at) {
        walk.push(at);
        at = graph.neighbors(at).find(|node| inside.contains(node))?;
    }
    walk.push(at);
    Some(walk.into_iter().skip_while(|node| *node != at).collect())
}

/// For each task, the length of the longest chain of tasks that waits for it.
pub fn chain_lengths(tasks: &[&TaskSpec]) -> BTreeMap<TaskId, usize> {
    let (graph, _) = dependencies(tasks);
    let mut lengths: BTreeMap<usize, usize> = BTreeMap::new();
    for node in petgraph::algo::toposort(&graph, None).unwrap_or_default() {
        let length = *lengths.entry(node.index()).or_default();
        for dep in graph.neighbors(node) {
            let longest = lengths.entry(dep.index()).or_default();
            *longest = (*longest).max(length + 1);
        }
    }
    let by_id = |(position, length): (usize, _)| Some((tasks.get(position)?.id.clone(), length));
    lengths.into_iter().filter_map(by_id).collect()
}
