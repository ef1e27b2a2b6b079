//! A repository of three files. A tree's id is its content: one character for each file.

use std::collections::BTreeMap;

use workflow::repository::*;
use workflow::*;

/// The files of the tasks `a` and `b`, and one that is no task's.
pub const FILES: [&str; 3] = ["a.txt", "b.txt", "x.txt"];
pub const START: &str = "000";
/// What fails the check.
pub const BUG: char = '!';

#[derive(Clone, Hash, Debug)]
pub struct Disk {
    pub config: &'static str,
    /// By place. The person's is under the empty name.
    pub trees: BTreeMap<String, String>,
    pub has_switched_branch: bool,
}

pub fn index_of(path: &str) -> usize {
    FILES
        .iter()
        .position(|file| file.starts_with(path))
        .unwrap()
}

pub fn content(tree: &str, path: &str) -> char {
    tree.chars().nth(index_of(path)).unwrap()
}

pub fn with(tree: &str, path: &str, content: char) -> String {
    tree.chars()
        .enumerate()
        .map(|(index, old)| {
            if index == index_of(path) {
                content
            } else {
                old
            }
        })
        .collect()
}

impl Disk {
    pub fn tree(&self, place: Option<&str>) -> &str {
        &self.trees[place.unwrap_or_default()]
    }

    pub fn write(&mut self, place: Option<&str>, path: &str, content: char) {
        self.trees.insert(
            place.unwrap_or_default().into(),
            with(self.tree(place), path, content),
        );
    }

    pub fn perform(&mut self, effect: &Effect, answer: Answer) -> Performed {
        match effect {
            Effect::Checks(job) => {
                let after = if job.on_copy {
                    &job.tree
                } else {
                    self.tree(job.place.as_deref())
                }
                .to_owned();
                let status = if after.contains(BUG) {
                    CheckStatus::Failed
                } else {
                    CheckStatus::Passed
                };
                let result = |check: &Check| CheckResult {
                    name: check.name.clone(),
                    status,
                    exit_code: Some(1),
                    output: String::new(),
                    millis: 0,
                };
                return Performed::Checked(CheckReport {
                    results: job.checks.iter().map(result).collect(),
                    after,
                });
            }
            Effect::Ask(_) => return Performed::Answered(answer),
            Effect::Prepare(Preparation { place, commit, .. }) => {
                self.trees.insert(place.clone(), commit.clone());
                return Performed::Prepared(commit.clone());
            }
            Effect::Checkout(Checkout {
                place,
                before,
                after,
            }) => {
                for file in self.changes(before, after).unwrap() {
                    self.write(place.as_deref(), &file.path, content(after, &file.path));
                }
            }
            Effect::Sleep(_) | Effect::Load(_) | Effect::Branch(_) => {}
        }
        Performed::Done
    }
}

type Read<T> = Result<T, String>;

impl Trees for Disk {
    fn snapshot_of(&self, place: Option<&str>) -> Read<String> {
        Ok(self.tree(place).into())
    }

    fn has_worktree(&self, place: &str) -> bool {
        self.trees.contains_key(place)
    }

    fn merge(&self, base: &str, ours: &str, theirs: &str) -> Read<Merged> {
        let one = |file| match [base, ours, theirs].map(|tree| content(tree, file)) {
            [base, ours, theirs] if base == ours => Some(theirs),
            [base, ours, theirs] => (theirs == base || theirs == ours).then_some(ours),
        };
        let conflicts = FILES
            .into_iter()
            .filter(|file| one(file).is_none())
            .map(String::from)
            .collect();
        Ok(Merged {
            tree: FILES.iter().map(|file| one(file).unwrap_or(BUG)).collect(),
            conflicts,
        })
    }

    fn commit_to(&self, _: &str, _: &str, tree: &str, _: Option<&str>, _: &str) -> Read<Commit> {
        Ok(Commit {
            id: tree.into(),
            tree: tree.into(),
        })
    }

    fn keep(&self, _: &str, _: &str) -> Read<()> {
        Ok(())
    }

    fn changes(&self, before: &str, after: &str) -> Read<Vec<FileChange>> {
        let blob = |tree, file| Some(format!("100644 {}", content(tree, file)));
        let change = |file: &'static str| FileChange {
            path: file.into(),
            before: blob(before, file),
            after: blob(after, file),
            added: 1,
            removed: 1,
        };
        Ok(FILES
            .into_iter()
            .filter(|file| content(before, file) != content(after, file))
            .map(change)
            .collect())
    }

    fn patch(&self, _: &str, after: &str, _: &[String]) -> Read<String> {
        Ok(format!("TREE {after}"))
    }

    fn contents(&self, blobs: &[String]) -> Read<Vec<String>> {
        Ok(blobs.to_vec())
    }

    fn graft(&self, onto: &str, entries: &[Entry]) -> Read<String> {
        Ok(entries.iter().fold(onto.into(), |tree, it| {
            with(
                &tree,
                &it.path,
                it.blob.as_ref().unwrap().chars().last().unwrap(),
            )
        }))
    }

    fn changed_at(&self, _: &str) -> u64 {
        0
    }

    fn current_head(&self) -> Read<Head> {
        Ok(Head {
            branch: Some(self.has_switched_branch.to_string()),
            commit: Some(START.into()),
        })
    }

    fn tree_of(&self, _: &Head) -> Read<String> {
        Ok(START.into())
    }

    fn moved_since(&self, head: &Head) -> Read<Option<String>> {
        Ok((*head != self.current_head()?).then(|| "the person switched".into()))
    }
}

impl Files for Disk {
    fn all(&self) -> Read<Vec<String>> {
        Ok(FILES.map(String::from).into())
    }

    fn size(&self, _: &str) -> u64 {
        1
    }

    fn ignored(&self, _: &[String]) -> Vec<String> {
        Vec::new()
    }
}

impl Settings for Disk {
    fn current(&self) -> Read<String> {
        Ok(self.config.into())
    }

    fn plan(&self, _: &str) -> Read<String> {
        Err("There is none.".into())
    }
}

impl Knowledge for Disk {
    fn recall(&self, _: &MemorySettings, _: &str, _: &[String], _: u64, _: bool) -> Vec<String> {
        Vec::new()
    }

    fn likely_files(&self, _: &str) -> Vec<String> {
        Vec::new()
    }

    fn overview(&self, _: Option<&str>, _: &str, _: &[String], _: u32) -> String {
        String::new()
    }
}

impl Experience for Disk {
    fn trials(&self, _: &str, _: Role) -> Vec<Trial> {
        Vec::new()
    }

    fn size(&self, _: &str) -> u64 {
        1
    }
}
