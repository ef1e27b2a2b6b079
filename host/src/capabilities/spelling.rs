//! Paths as the system spells them.

use std::ffi::{OsStr, OsString};
use std::fs;
use std::path::{Component, Path, PathBuf};

const MAX_LINKS: u32 = 40;

/// The name as its folder lists it. Where the system ignores case, that may be another spelling.
pub fn as_spelt(folder: &Path, name: &OsStr) -> OsString {
    let exists = |name: &str| folder.join(name).symlink_metadata().is_ok();
    let listed = || {
        fs::read_dir(folder)
            .into_iter()
            .flatten()
            .flatten()
            .map(|it| it.file_name())
            .collect()
    };
    name.to_str()
        .and_then(|it| respelt(it, exists, listed))
        .unwrap_or(name.into())
}

fn respelt(
    name: &str,
    exists: impl Fn(&str) -> bool,
    listed: impl Fn() -> Vec<OsString>,
) -> Option<OsString> {
    let lower = name.to_lowercase();
    let other = if lower == name {
        name.to_uppercase()
    } else {
        lower.clone()
    };
    // Listing a folder is slow, and needless where case counts.
    if other == name || !exists(&other) || !exists(name) {
        return None;
    }
    let mut alike = listed();
    alike.retain(|it| it.to_string_lossy().to_lowercase() == lower);
    alike.pop().filter(|last| last != name && alike.is_empty())
}

/// Follows `..` and links as the system would, even where the file or a link's target does not
/// exist yet.
pub fn physical(path: &Path) -> PathBuf {
    fn walk(mut reached: PathBuf, rest: &Path, links: &mut u32) -> PathBuf {
        for component in rest.components() {
            match component {
                Component::CurDir => {}
                Component::ParentDir => drop(reached.pop()),
                Component::Normal(name) => reached.push(as_spelt(&reached, name)),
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

/// The current folder, with no link in its path.
pub fn here() -> std::io::Result<PathBuf> {
    dunce::canonicalize(std::env::current_dir()?)
}

pub fn slashed(path: &Path) -> String {
    path.to_string_lossy()
        .replace(std::path::MAIN_SEPARATOR, "/")
}

#[cfg(test)]
mod tests {
    use super::respelt;

    #[test]
    fn a_name_gets_its_listed_spelling_only_where_case_is_ignored() {
        for (listed, ignores_case, name, expected) in [
            (&["pawl.json"][..], true, "PAWL.json", Some("pawl.json")),
            (&["Été", "a"], true, "été", Some("Été")),
            (&["src"], true, "src", None),
            (&["src"], true, "new", None),
            (&["src"], false, "SRC", None),
            (&["SRC", "src"], false, "src", None),
        ] {
            let exists = |name: &str| match ignores_case {
                true => listed
                    .iter()
                    .any(|it| it.to_lowercase() == name.to_lowercase()),
                false => listed.contains(&name),
            };
            let found = respelt(name, exists, || listed.iter().map(Into::into).collect());
            assert_eq!(found, expected.map(Into::into), "{name}");
        }
    }
}
