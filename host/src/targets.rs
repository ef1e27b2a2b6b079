//! Which file a path given by an agent really leads to.

use std::path::{Component, Path, PathBuf};

use crate::wasm::actions::Target;

const MAX_LINKS: u32 = 40;

/// Follows `..` and links as the system would, even where the file or a link's target does not exist yet.
pub fn physical(path: &Path) -> PathBuf {
    fn walk(mut reached: PathBuf, rest: &Path, links: &mut u32) -> PathBuf {
        for component in rest.components() {
            match component {
                Component::CurDir => {}
                Component::ParentDir => drop(reached.pop()),
                other => reached.push(other),
            }
            if let Some(target) = reached.read_link().ok().filter(|_| *links < MAX_LINKS) {
                *links += 1;
                reached.pop();
                reached = walk(reached, &target, links);
            }
        }
        reached
    }
    walk(PathBuf::new(), path, &mut 0)
}

/// Takes `..` off the text, as JavaScript's `path.resolve` does.
pub fn lexical(path: &Path) -> PathBuf {
    let mut plain = PathBuf::new();
    for component in path.components() {
        match component {
            Component::ParentDir => drop(plain.pop()),
            other => plain.push(other),
        }
    }
    plain
}

pub fn slashed(path: &Path) -> String {
    path.to_string_lossy().replace(std::path::MAIN_SEPARATOR, "/")
}

/// OpenCode tidies some paths before it opens them and not others. After a link the two differ, and both count.
pub fn resolve(git: &crate::git::Git, path: &Path) -> Vec<Target> {
    let mut places = vec![physical(path)];
    if path.components().any(|component| component == Component::ParentDir) {
        places.push(physical(&lexical(path)));
        places.dedup();
    }
    let target = |place: PathBuf| match place.strip_prefix(&git.top) {
        Ok(inside) => {
            let mut folders =
                place.ancestors().skip(1).take_while(|folder| *folder != git.top && folder.starts_with(&git.top));
            let in_nested_repository = folders.any(|folder| folder.join(".git").exists());
            Target { path: git.to_project(&slashed(inside)), in_nested_repository }
        }
        Err(_) => Target { path: slashed(&place), in_nested_repository: false },
    };
    places.into_iter().map(target).collect()
}
