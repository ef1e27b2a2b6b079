//! Proposes checks from what a project's own files say about it.

mod compiled;
mod make;
mod node;
mod proposal;
mod purpose;
mod python;
mod sources;
mod workflows;

use std::collections::BTreeSet;

use anyhow::Result;
use serde_json::{Map, Value};
use workflow::paths::{file_name, folder_of, is_within};
use workflow::text::lists::listed;

pub use self::proposal::Proposal;
pub use self::purpose::Purpose;
pub use self::sources::Sources;
use crate::capabilities::effects::provision;
use crate::capabilities::git::Git;

/// The files that make a folder a project.
const MANIFESTS: &str = "package.json pyproject.toml setup.py requirements.txt manage.py Cargo.toml go.mod \
                         go.work pom.xml build.gradle build.gradle.kts settings.gradle settings.gradle.kts";
/// Folders whose projects are samples, or other people's.
const NOT_THE_PRODUCT: &str = "sample samples demo demos doc docs test tests __tests__ e2e \
                               fixture fixtures testdata template templates vendor third_party third-party \
                               external node_modules bench benches benchmark benchmarks fuzz playground";
const DEEPEST: usize = 3;

type Finder = fn(&Sources) -> Vec<Proposal>;

const FINDERS: [(&str, Finder); 7] = [
    ("node", node::find),
    ("python", python::find),
    ("rust", compiled::rust),
    ("go", compiled::go),
    ("gradle", compiled::gradle),
    ("maven", compiled::maven),
    ("dotnet", compiled::dotnet),
];

/// Gives it its folder, and a name that no other has.
fn add(all: &mut Vec<Proposal>, folder: &str, kind: &str, mut new: Proposal) {
    let prefix = String::from_iter(folder.split_terminator('/').map(|it| format!("{it}-")));
    let mut names = [
        format!("{prefix}{}", new.name),
        format!("{prefix}{kind}-{}", new.name),
    ]
    .into_iter();
    if let Some(name) = names.find(|name| all.iter().all(|it| it.name != *name)) {
        (new.name, new.cwd) = (name, folder.into());
        all.push(new);
    }
}

/// Of those in that folder, the ones that share a purpose with it.
fn alike<'a>(all: &'a mut [Proposal], folder: &str, new: &Proposal) -> Vec<&'a mut Proposal> {
    let purposes = new.purposes();
    all.iter_mut()
        .filter(|it| it.cwd == folder && !it.purposes().is_disjoint(&purposes))
        .collect()
}

/// A Makefile's targets fill in what nothing else gave, and stand by for the rest.
fn add_targets(all: &mut Vec<Proposal>, root: &Sources) {
    let others = all.len();
    for target in make::find(root) {
        let is_test = target.is_for(Purpose::Test);
        let given = all.get_mut(..others).unwrap_or_default();
        match alike(given, "", &target)
            .into_iter()
            .find(|it| it.is_for(Purpose::Test) || !is_test)
        {
            Some(same) => same.commands.extend(target.commands),
            None => add(all, "", "make", target),
        }
    }
}

fn quick_ones_first(mut all: Vec<Proposal>) -> Vec<Proposal> {
    all.sort_by_key(|it| it.is_for(Purpose::Test));
    all
}

/// Each name with its command, for the project's root alone.
pub fn at_root(root: &Sources) -> Vec<(String, String)> {
    let mut all = Vec::new();
    for (kind, find) in FINDERS {
        find(root)
            .into_iter()
            .for_each(|it| add(&mut all, "", kind, it));
    }
    add_targets(&mut all, root);
    let all = quick_ones_first(all);
    let needed = all
        .iter()
        .filter(|it| !all.iter().any(|other| other.covers(it)));
    needed
        .map(|it| (it.name.clone(), it.command().into()))
        .collect()
}

/// For the project and for the projects in its folders. One may cover another.
pub fn proposals(root: &Sources) -> Vec<Proposal> {
    let manifests = root.paths().filter(|it| listed(MANIFESTS, file_name(it)));
    let is_product = |folder: &&str| {
        let is_other = |part: &str| {
            part.starts_with(['.', '_'])
                || listed(NOT_THE_PRODUCT, part)
                || part.contains("example")
        };
        folder.split('/').count() <= DEEPEST && !folder.split('/').any(is_other)
    };
    let folders = BTreeSet::from_iter(
        manifests
            .map(|it| folder_of(it))
            .filter(is_product)
            .chain([""]),
    );
    let (mut all, mut tested): (Vec<Proposal>, Vec<(&str, &str)>) = Default::default();
    for folder in folders {
        let sources = root.within(folder);
        for (kind, find) in FINDERS {
            // Go stops at the edge of a module, where other tools take in the folders below.
            let is_reached = |(outer, tool): &(&str, &str)| {
                *tool == kind
                    && (outer.is_empty() || is_within(folder, outer))
                    && (kind != "go" || sources.nearest("go.work").is_some())
            };
            let found = if tested.iter().any(is_reached) {
                Vec::new()
            } else {
                find(&sources)
            };
            tested.extend(
                found
                    .iter()
                    .any(|it| it.is_for(Purpose::Test))
                    .then_some((folder, kind)),
            );
            found
                .into_iter()
                .for_each(|it| add(&mut all, folder, kind, it));
        }
    }
    add_targets(&mut all, root);
    for (folder, hint) in workflows::hints(root) {
        let mut same = alike(&mut all, &folder, &hint);
        let is_known = same.iter().any(|it| it.steps.is_superset(&hint.steps));
        match same.pop() {
            Some(_) if is_known => {}
            Some(last) => *last = last.clone().or(hint.commands),
            None => add(&mut all, &folder, "ci", hint),
        }
    }
    quick_ones_first(all)
}

/// What a worktree needs: the dependencies and settings that git ignores, and the install that
/// brings them up to date.
pub fn worktree(git: &Git) -> Result<Option<Value>> {
    let has = |name: &str| git.root().join(name).exists();
    let mut copy: Vec<String> = git.ignored()?.iter().map(|it| git.to_project(it)).collect();
    copy.retain(|path| {
        let name = file_name(path);
        ["node_modules", ".venv", "venv", "vendor"].contains(&name)
            || name.starts_with(".env")
            || name.ends_with(".egg-info")
    });
    if has("package.json")
        || copy
            .iter()
            .any(|it| it.ends_with("/node_modules") && !it.starts_with(".."))
    {
        copy.retain(|path| !path.ends_with("node_modules") || path.starts_with(".."));
        copy.insert(0, "**/node_modules".into());
    }
    let mut fields = Map::new();
    fields.extend((!copy.is_empty()).then(|| ("copy".into(), copy.into())));
    fields.extend(provision::install(has).map(|setup| ("setup".into(), setup.into())));
    Ok((!fields.is_empty()).then(|| fields.into()))
}
