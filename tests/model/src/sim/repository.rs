//! The person's repository and its worktrees: what components read of them, and what effects do to them.

use std::collections::BTreeMap;
use std::sync::Arc;

use workflow::calls::{Files, Inquiry, Knowledge, Recall, Records, Settings, Trees, Version};
use workflow::config::{Check, KeptConfig, MemorySettings};
use workflow::ids::{Blob, CommitId, FilePath, RunId, TreeId, WorktreeId};
use workflow::model::{
    CheckJob, CheckReport, CheckResult, CheckStatus, Commit, Effect, Entry, FileChange, Head,
    JobResult, Merged, ModelRecord, Role, Site, TestOutcome, TestResult,
};
use workflow::paths::{self, kinds};
use workflow::rules::recorded::{self, Record};

use super::trees::{self, Contents};

type Read<T> = Result<T, String>;
type Script = dyn Fn(Checking) -> (CheckStatus, String) + Send + Sync;

/// What turns a check red, unless the test scripts them itself.
pub const BUG: &str = "BUG";

/// One run of one check.
pub struct Checking<'a> {
    pub check: &'a Check,
    /// It may change them, as a formatter does.
    pub files: &'a mut Contents,
    /// How many checks have run before it.
    pub number: usize,
}

#[derive(Clone)]
pub struct Repository {
    /// The files as they are. The person's are under no name.
    pub places: BTreeMap<Option<WorktreeId>, TreeId>,
    pub branch: String,
    pub committed: TreeId,
    /// Those that Pawl has made.
    pub branches: BTreeMap<String, TreeId>,
    /// Patterns. A write to such a file leaves no trace.
    pub ignored: Vec<String>,
    pub saved_plans: BTreeMap<String, String>,
    /// Oldest first.
    pub records: Vec<ModelRecord>,
    /// While it is set, no snapshot can be taken.
    pub trouble: Option<String>,
    pub checks: Arc<Script>,
    pub checks_run: usize,
    /// In milliseconds. Each write and each call takes one.
    pub now: u64,
    written_at: BTreeMap<String, u64>,
    recorded: Arc<BTreeMap<String, String>>,
}

/// Red where a file holds `BUG`. A check whose command is `flaky` is red every other time instead, one that is
/// `false` always, and one that is `grep WORD` looks for that word.
pub fn red_on_bug(it: Checking) -> (CheckStatus, String) {
    let word = it.check.run.strip_prefix("grep ").unwrap_or(BUG);
    let mut failing: Vec<&str> = Vec::new();
    match it.check.run.as_str() {
        "flaky" => failing.extend(it.number.is_multiple_of(2).then_some("timing")),
        "false" => failing.push("always"),
        _ => {
            let holds =
                |(path, text): &(&String, &String)| *path != "pawl.json" && text.contains(word);
            failing.extend(it.files.iter().filter(holds).map(|(path, _)| path.as_str()));
        }
    }
    let output = failing.iter().map(|it| format!("FAIL {it}\n")).collect();
    match failing.is_empty() {
        true => (CheckStatus::Passed, output),
        false => (CheckStatus::Failed, output),
    }
}

/// An output that begins with the line `TESTS` has results by test, each as `ok NAME` or `FAIL NAME`.
fn tests_in(output: &str) -> Option<Vec<TestResult>> {
    let test = |(status, name): (&str, &str)| TestResult {
        name: name.into(),
        outcome: if status == "ok" {
            TestOutcome::Passed
        } else {
            TestOutcome::Failed
        },
    };
    let lines = output.strip_prefix("TESTS\n")?.lines();
    Some(
        lines
            .filter_map(|it| it.split_once(' '))
            .map(test)
            .collect(),
    )
}

/// A commit has its tree's name.
fn commit_of(tree: &TreeId) -> CommitId {
    CommitId(tree.0.clone())
}

fn tree_in(commit: &CommitId) -> TreeId {
    TreeId(commit.0.clone())
}

impl Repository {
    pub fn new(files: Contents) -> Self {
        let tree = trees::store(files);
        Self {
            places: [(None, tree.clone())].into(),
            branch: "main".into(),
            committed: tree,
            branches: BTreeMap::new(),
            ignored: Vec::new(),
            saved_plans: BTreeMap::new(),
            records: Vec::new(),
            trouble: None,
            checks: Arc::new(red_on_bug),
            checks_run: 0,
            now: 1,
            written_at: BTreeMap::new(),
            recorded: Arc::default(),
        }
    }

    pub fn tree(&self, worktree: Option<&WorktreeId>) -> &TreeId {
        &self.places[&worktree.cloned()]
    }

    /// With no text, it removes the file.
    pub fn write(&mut self, worktree: Option<&WorktreeId>, path: &str, text: Option<&str>) {
        if path.starts_with(".pawl/") || paths::any_matches(&self.ignored, path) {
            return;
        }
        let tree = trees::edited(self.tree(worktree), [(path.into(), text.map(Into::into))]);
        self.places.insert(worktree.cloned(), tree);
        self.now += 1;
        self.written_at.insert(path.into(), self.now);
    }

    pub fn remember(&mut self, records: impl IntoIterator<Item = Record>) {
        for (key, value) in records {
            if self.recorded.get(&key) != Some(&value) {
                Arc::make_mut(&mut self.recorded).insert(key, value);
            }
        }
    }

    /// What the host gives `verify`. Nothing is staged.
    pub fn inquiry(&self, allow_waived: bool) -> Inquiry {
        let version = |tree: &TreeId| Version {
            tree: tree.clone(),
            config: trees::text_in(tree, "pawl.json").map(|it| it.try_into().unwrap()),
        };
        let head = version(&self.committed);
        Inquiry {
            tree: version(self.tree(None)),
            index: head.clone(),
            head,
            is_staged: false,
            allow_waived,
        }
    }

    pub fn perform(&mut self, effect: &Effect) -> JobResult {
        match effect {
            Effect::Checks(job) => return JobResult::Checked(self.check(job)),
            Effect::Prepare(it) => {
                let tree = tree_in(&it.commit);
                self.places.insert(Some(it.worktree.clone()), tree.clone());
                return JobResult::Prepared(tree);
            }
            Effect::Checkout(it) => {
                for file in trees::changes(&it.before, &it.after) {
                    let text = file.after.as_ref().map(trees::text_of);
                    self.write(it.worktree.as_ref(), &file.path, text.as_deref());
                }
            }
            Effect::AddChecks(checks) => {
                let config = self.current().unwrap().with_checks(checks).unwrap();
                self.write(None, "pawl.json", Some(&String::from(config)));
            }
            Effect::Branch { name, commit } => {
                if *self.branches.entry(name.clone()).or_insert(tree_in(commit)) != tree_in(commit)
                {
                    return JobResult::Failed(format!("The branch {name} exists already."));
                }
            }
        }
        JobResult::Done
    }

    fn check(&mut self, job: &CheckJob) -> CheckReport {
        let place = match &job.site {
            Site::Project => Some(None),
            Site::Worktree(id) => Some(Some(id.clone())),
            Site::Copy { .. } => None,
        };
        let tree = place.as_ref().map_or(&job.tree, |it| &self.places[it]);
        let (mut files, mut results) = (Arc::unwrap_or_clone(trees::contents(tree)), Vec::new());
        for check in &job.checks {
            let (status, output) = (self.checks)(Checking {
                check,
                files: &mut files,
                number: self.checks_run,
            });
            self.checks_run += 1;
            let exit_code =
                (status != CheckStatus::TimedOut).then_some((status == CheckStatus::Failed).into());
            let whole = CheckResult {
                output,
                ..CheckResult::new(&check.name, status, exit_code)
            };
            let tests = tests_in(&whole.output);
            let (result, detail) = recorded::split(whole, tests);
            self.remember(detail);
            results.push(result);
            if results.last().is_some_and(|it| job.is_stopped_by(it)) {
                break;
            }
        }
        let before = trees::contents(&job.tree);
        files.retain(|path, _| before.contains_key(path) || !kinds::is_litter(path));
        let after = trees::store(files);
        if place.is_none() || after == job.tree {
            let of = |(check, result)| recorded::of_result(&job.site, &job.tree, check, result);
            self.remember(job.checks.iter().zip(&results).map(of));
        }
        self.places.extend(place.map(|it| (it, after.clone())));
        CheckReport { results, after }
    }
}

impl Trees for Repository {
    fn snapshot(&self, worktree: Option<&WorktreeId>) -> Read<TreeId> {
        self.trouble.clone().map_or(Ok(()), Err)?;
        let tree = self.places.get(&worktree.cloned());
        tree.cloned().ok_or_else(|| "The worktree is gone.".into())
    }

    fn has_tree(&self, _: &TreeId) -> Read<bool> {
        Ok(true)
    }

    fn has_worktree(&self, worktree: &WorktreeId) -> bool {
        self.places.contains_key(&Some(worktree.clone()))
    }

    fn merge(&self, base: &TreeId, ours: &TreeId, theirs: &TreeId) -> Read<Merged> {
        Ok(trees::merge([base, ours, theirs]))
    }

    fn commit_to(&self, _: &str, tree: &TreeId, _: Option<&CommitId>, _: &str) -> Read<Commit> {
        let (id, tree) = (commit_of(tree), tree.clone());
        Ok(Commit { id, tree })
    }

    fn keep(&self, _: &RunId, _: &TreeId) -> Read<()> {
        Ok(())
    }

    fn changes(&self, before: &TreeId, after: &TreeId) -> Read<Vec<FileChange>> {
        Ok(trees::changes(before, after))
    }

    fn patch(&self, before: &TreeId, after: &TreeId, paths: &[FilePath]) -> Read<String> {
        Ok(trees::patch(before, after, paths))
    }

    fn contents(&self, blobs: &[Blob]) -> Read<Vec<String>> {
        Ok(blobs.iter().map(trees::text_of).collect())
    }

    fn graft(&self, onto: &TreeId, entries: &[Entry]) -> Read<TreeId> {
        let edit = |it: &Entry| (it.path.0.clone(), it.blob.as_ref().map(trees::text_of));
        Ok(trees::edited(onto, entries.iter().map(edit)))
    }

    fn changed_at(&self, path: &FilePath) -> Read<u64> {
        Ok(self.written_at.get(&path.0).copied().unwrap_or(0))
    }

    fn current_head(&self) -> Read<Head> {
        Ok(Head {
            branch: Some(self.branch.clone()),
            commit: Some(commit_of(&self.committed)),
            operation: None,
        })
    }

    fn tree_of(&self, head: &Head) -> Read<TreeId> {
        Ok(tree_in(head.commit.as_ref().unwrap()))
    }

    fn fork_point(&self, revision: &str) -> Read<Option<CommitId>> {
        Ok((revision == self.branch).then(|| commit_of(&self.committed)))
    }

    fn patch_id(&self, before: &TreeId, after: &TreeId, paths: &[FilePath]) -> Read<String> {
        Ok(trees::patch(before, after, paths))
    }

    /// Each line of `tools` is a check's name, and its command too.
    fn checks_in(&self, tree: &TreeId) -> Read<Vec<(String, String)>> {
        let tools = trees::text_in(tree, "tools").unwrap_or_default();
        Ok(tools.lines().map(|it| (it.into(), it.into())).collect())
    }

    fn recorded(&self, key: &str) -> Read<Option<String>> {
        Ok(self.recorded.get(key).cloned())
    }

    fn exists(&self, worktree: Option<&WorktreeId>, path: &FilePath) -> Read<bool> {
        Ok(trees::text_in(self.tree(worktree), path).is_some())
    }

    fn unseen(&self, _: u64, _: bool) -> Read<Vec<(String, u64)>> {
        Ok(Vec::new())
    }

    fn keep_copies(&self, _: &str, _: &TreeId, _: &[String]) -> Read<Vec<String>> {
        Ok(Vec::new())
    }

    fn keep_forms(&self, _: &str, _: &TreeId, _: &[String]) -> Read<()> {
        Ok(())
    }

    fn store_whole(&self, _: Option<&WorktreeId>, _: &[String], _: bool) -> Read<bool> {
        Ok(false)
    }

    fn kept_from_reviewer(&self, paths: &[FilePath]) -> Vec<FilePath> {
        let is_private = |it: &&FilePath| paths::is_within(it, "private");
        paths.iter().filter(is_private).cloned().collect()
    }

    fn damaged_copies(&self, _: &str, _: Option<u64>, _: &[String]) -> Read<Vec<String>> {
        Ok(Vec::new())
    }

    /// A commit on the same branch is no move.
    fn moved_since(&self, head: &Head) -> Read<Option<String>> {
        let old = head.branch.as_ref().filter(|it| **it != self.branch);
        Ok(old.map(|old| {
            format!(
                "the person switched from branch {old} to branch {}",
                self.branch
            )
        }))
    }
}

impl Files for Repository {
    fn all(&self) -> Read<Vec<String>> {
        Ok(trees::contents(self.tree(None)).keys().cloned().collect())
    }

    fn size(&self, path: &str) -> u64 {
        trees::text_in(self.tree(None), path).map_or(0, |it| it.len() as u64)
    }

    fn ignored(&self, paths: &[String]) -> Read<Vec<String>> {
        let is_ignored = |it: &&String| paths::any_matches(&self.ignored, it);
        Ok(paths.iter().filter(is_ignored).cloned().collect())
    }

    fn resolve(&self, scope: &[String]) -> Read<Vec<String>> {
        Ok(scope.into())
    }

    fn attached(&self, _: &str, _: &[u64]) -> Read<Vec<String>> {
        Ok(Vec::new())
    }
}

impl Settings for Repository {
    fn current(&self) -> Read<KeptConfig> {
        let json = trees::text_in(self.tree(None), "pawl.json");
        json.unwrap_or("{}".into()).try_into()
    }

    fn plan(&self, name: &str) -> Read<String> {
        let plan = self.saved_plans.get(name).cloned();
        plan.ok_or_else(|| format!("There is no saved plan {name}."))
    }
}

impl Knowledge for Repository {
    fn recall(&self, _: &Recall) -> Vec<String> {
        Vec::new()
    }

    fn conventions(&self, _: &MemorySettings, _: &[String]) -> Result<String, String> {
        Ok(String::new())
    }

    fn likely_files(&self, _: &str) -> Vec<String> {
        Vec::new()
    }

    fn overview(&self, _: Option<&WorktreeId>, _: &str, _: &[String]) -> String {
        String::new()
    }
}

impl Records for Repository {
    fn recent(&self, model: &str, role: Role) -> Read<Vec<ModelRecord>> {
        let is_meant = |it: &&ModelRecord| it.model == model && it.role == role;
        Ok(self
            .records
            .iter()
            .rev()
            .filter(is_meant)
            .cloned()
            .collect())
    }
}
