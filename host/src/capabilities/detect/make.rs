//! Checks from a Makefile's targets.

use super::proposal::Proposal;
use super::sources::Sources;

const DEEPEST: usize = 4;

/// The lines of a target's recipe, after those of the targets that it needs. None where there is no such target.
fn steps(makefile: &str, target: &str, depth: usize) -> Option<Vec<String>> {
    let needs = |line: &str| {
        let (names, rest) = line
            .split_once(':')
            .filter(|_| !line.starts_with(['\t', '#']))?;
        (!rest.starts_with('=') && names.split(' ').any(|it| it == target)).then(|| rest.to_owned())
    };
    let mut lines = makefile.lines();
    let needed = lines.find_map(needs).filter(|_| depth < DEEPEST)?;
    let needed = needed
        .split_whitespace()
        .take_while(|it| !it.starts_with('#'));
    let mut all = Vec::from_iter(
        needed
            .filter_map(|it| steps(makefile, it, depth + 1))
            .flatten(),
    );
    let recipe = lines.map_while(|it| it.strip_prefix('\t'));
    all.extend(recipe.map(|it| it.trim_start_matches(['@', '-']).trim().to_owned()));
    all.push(format!("make {target}"));
    Some(all)
}

pub fn target(root: &Sources, name: &str) -> Option<Proposal> {
    let makefile = ["GNUmakefile", "makefile", "Makefile"]
        .map(|name| root.read(name))
        .join("\n");
    Some(Proposal::new(name, format!("make {name}")).made_of(steps(&makefile, name, 0)?))
}

pub fn find(root: &Sources) -> Vec<Proposal> {
    ["lint", "test", "check"]
        .into_iter()
        .filter_map(|it| target(root, it))
        .collect()
}
