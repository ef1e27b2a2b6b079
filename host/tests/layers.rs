//! The host's modules import each other one way: down the layers, and never in a circle.

use std::collections::BTreeMap;
use std::fs;

use anyhow::Result;
use walkdir::WalkDir;

/// From the bottom.
const LAYERS: [&[&str]; 7] = [
    &["capabilities"],
    &["sandbox"],
    &["machine"],
    &["hooks"],
    &["serve", "mcp", "setup", "views"],
    &["claude"],
    &["cli"],
];

type Module = Vec<String>;

/// Each file's module, with its code but for comments and unit tests.
fn modules() -> Result<BTreeMap<Module, String>> {
    let mut modules = BTreeMap::new();
    for entry in WalkDir::new("src") {
        let path = entry?.into_path();
        if path.is_file() && !path.ends_with("src/main.rs") {
            let source = fs::read_to_string(&path)?;
            let code = source.lines().take_while(|line| *line != "#[cfg(test)]");
            let code = code.filter(|line| !line.trim().starts_with("//"));
            let stem = path.with_extension("");
            let parts = stem.iter().skip(1).filter(|part| *part != "mod");
            let module = parts.map(|part| part.display().to_string()).collect();
            modules.insert(module, Vec::from_iter(code).join("\n"));
        }
    }
    Ok(modules)
}

/// Every path in the code, with the groups of a `use` spelt out.
fn paths(code: &str) -> Vec<Module> {
    let spaced = code.replace("::{", " ::{ ").replace("::", " :: ");
    let spaced = spaced.replace(" :: {", " \0 ").replace('}', " } ");
    let is_gap = |c: char| !c.is_alphanumeric() && !"_:}\0".contains(c);
    let (mut paths, mut groups) = (Vec::new(), Vec::new());
    let (mut path, mut goes_on) = (Module::new(), false);
    for token in spaced.split(is_gap).filter(|it| !it.is_empty()) {
        match token {
            "::" => {}
            "\0" => groups.push(path.clone()),
            "}" => drop(groups.pop()),
            name => {
                if !goes_on {
                    path = groups.last().cloned().unwrap_or_default();
                }
                path.push(name.into());
                paths.extend((path.len() > 1).then(|| path.clone()));
            }
        }
        goes_on = token == "::";
    }
    // A path is listed once it is whole.
    paths.dedup_by(|longer, shorter| {
        let extends = longer.starts_with(shorter);
        if extends {
            shorter.clone_from(longer);
        }
        extends
    });
    paths
}

/// The file that a path leads into. That is the empty module for an item of `main.rs`.
fn resolve(path: &[String], from: &Module, all: &BTreeMap<Module, String>) -> Option<Module> {
    let mut module = from.clone();
    for step in path {
        match step.as_str() {
            "crate" => module.clear(),
            "super" => drop(module.pop()),
            "self" => {}
            _ => module.push(step.clone()),
        }
    }
    while !module.is_empty() && !all.contains_key(&module) {
        module.pop();
    }
    (module != *from).then_some(module)
}

fn layer(module: &Module) -> Option<usize> {
    let folder = module.first()?.as_str();
    LAYERS.iter().position(|layer| layer.contains(&folder))
}

#[test]
fn imports_go_down_the_layers_and_never_in_a_circle() -> Result<()> {
    let (all, mut imports) = (modules()?, BTreeMap::new());
    for (from, code) in &all {
        let own = layer(from);
        assert!(own.is_some(), "{from:?} is in no layer");
        let paths = paths(code);
        let used = Vec::from_iter(paths.iter().filter_map(|it| resolve(it, from, &all)));
        for to in &used {
            assert!(
                layer(to).is_some() && layer(to) <= own,
                "{from:?} imports {to:?}"
            );
        }
        assert!(
            own == Some(1) || !code.contains("wasmtime::"),
            "{from:?} is outside the sandbox"
        );
        imports.insert(from, used);
    }
    // What imports nothing that is left is in no circle, and neither is what nothing left imports.
    loop {
        let left = imports.clone();
        imports.retain(|module, used| {
            used.iter().any(|it| left.contains_key(it))
                && left.values().any(|it| it.contains(module))
        });
        if imports.len() == left.len() {
            break;
        }
    }
    assert!(imports.is_empty(), "a circle: {:?}", imports.keys());
    Ok(())
}
