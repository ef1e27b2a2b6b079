//! Looking at the person's tree before and after a command of the orchestrator's.

use std::ops::RangeInclusive;

use workflow::calls::{Answer, Flow, Scene, Trees, WatchInput, Watched, refuse};
use workflow::ids::FilePath;
use workflow::model::{Checkout, FileChange, change_to};
use workflow::paths;
use workflow::rules::recorded;
use workflow::rules::watched::{self, NAME, Watch, Watches};
use workflow::text::{distinct, listing};

/// Where a command's end was never seen, a file that was written later than this is the person's.
const LONGEST_COMMAND_MILLIS: u64 = 600_000;
/// File times come from a coarser clock.
const CLOCK_LAG_MILLIS: u64 = 10;

struct Watcher<'a> {
    git: &'a dyn Trees,
    scene: &'a Scene,
    watches: Watches,
    seen: Watched,
}

pub fn watch(git: &dyn Trees, scene: &Scene, input: WatchInput) -> Flow<Answer> {
    let before = Watches::read(git)?;
    let mut it = Watcher {
        git,
        scene,
        watches: before.clone(),
        seen: Watched::default(),
    };
    match input {
        WatchInput::Begin(call) => it.begin(call)?,
        WatchInput::End { call, busy, began } => it.end(&call, &busy, began)?,
        WatchInput::Sweep { own, held } => {
            let is_over = |watch: &mut Watch| {
                !held.contains(&watch.lease) || (own && is_callers(scene, watch))
            };
            for mut watch in Vec::from_iter(it.watches.open.extract_if(.., is_over)) {
                let until = watch.since + LONGEST_COMMAND_MILLIS;
                it.look(&mut watch, &[], Some(0..=until))?;
            }
            it.seen.spared = (own && it.watches.open.is_empty()).then(|| it.watches.lost_paths());
        }
        WatchInput::List => it.seen.files = watched::left(git, None)?,
        WatchInput::Undo(files) => it.undo(&scene.paths("files", &files)?)?,
        WatchInput::Accept => {
            it.seen.files = watched::left(git, None)?;
            it.watches.lost.clear();
            it.settle();
        }
    }
    if it.watches != before {
        it.seen.records.push(it.watches.record());
    }
    Ok(Answer::Watched(it.seen.into()))
}

fn is_callers(scene: &Scene, watch: &Watch) -> bool {
    let agent = scene.caller.agent();
    agent.is_some_and(|it| it.session == watch.session)
}

impl Watcher<'_> {
    fn take_own(&mut self) -> Option<Watch> {
        let is_own = |it: &mut Watch| is_callers(self.scene, it);
        self.watches.open.extract_if(.., is_own).next()
    }

    fn begin(&mut self, call: String) -> Flow<()> {
        let owner = self.scene.caller.orchestrator("run this")?;
        let mut watch = match self.take_own() {
            Some(watch) => watch,
            None => {
                let tree = self.git.snapshot(None)?;
                if self.watches.open.is_empty() {
                    self.git
                        .damaged_copies(NAME, None, &self.watches.lost_paths())?;
                }
                self.git.keep_copies(NAME, &tree, &[])?;
                Watch {
                    session: owner.session,
                    lease: owner.lease,
                    calls: Vec::new(),
                    tree,
                    since: self.scene.now.saturating_sub(CLOCK_LAG_MILLIS),
                }
            }
        };
        watch.calls.retain(|it| *it != call);
        watch.calls.push(call);
        self.watches.open.push(watch);
        Ok(())
    }

    fn end(&mut self, call: &String, busy: &[String], began: Option<u64>) -> Flow<()> {
        let Some(mut watch) = self.take_own() else {
            return Ok(());
        };
        if watch.calls.contains(call) {
            watch.calls.retain(|it| it != call);
            let began = began.filter(|_| watch.calls.is_empty());
            self.look(&mut watch, busy, began.map(|it| it..=u64::MAX))?;
        }
        let goes_on = !watch.calls.is_empty();
        self.watches.open.extend(goes_on.then_some(watch));
        Ok(())
    }

    /// Puts on record what has changed since the watch last looked.
    fn look(
        &mut self,
        watch: &mut Watch,
        busy: &[String],
        time: Option<RangeInclusive<u64>>,
    ) -> Flow<()> {
        let (git, tree) = (self.git, self.git.snapshot(None)?);
        let is_in_time = |path: &FilePath| match &time {
            Some(time) => git.changed_at(path).map(|at| time.contains(&at)),
            None => Ok(true),
        };
        let mut files = Vec::new();
        for file in git.changes(&watch.tree, &tree)? {
            if !paths::any_matches(busy, &file.path) && is_in_time(&file.path)? {
                files.push(file);
            }
        }
        for path in git.damaged_copies(NAME, Some(watch.since), &self.watches.lost_paths())? {
            let path = FilePath(path);
            let is_new =
                !self.watches.lost.contains_key(&path.0) && change_to(&path, &files).is_none();
            if is_new && is_in_time(&path)? {
                self.watches
                    .lost
                    .insert(path.0.clone(), git.changed_at(&path)?);
                self.seen.lost.push(path.0);
            }
        }
        if !files.is_empty() {
            git.keep(&NAME.into(), &watch.tree)?;
            git.keep(&NAME.into(), &tree)?;
            let earlier = watched::left(git, Some(&watch.tree))?;
            let all = earlier.iter().chain(&self.seen.files).chain(&files);
            self.watches.paths = distinct(all.map(|it| it.path.clone())).collect();
            for file in &files {
                self.record(file, change_to(&file.path, &earlier))?;
            }
        }
        self.seen.files.extend(files);
        watch.tree = tree;
        Ok(())
    }

    /// A file's edits are reviewed as one, and undone as one only back to the person's last save.
    fn record(&mut self, file: &FileChange, earlier: Option<&FileChange>) -> Flow<()> {
        let from = |first: &FileChange| FileChange {
            before: first.before.clone(),
            ..file.clone()
        };
        let latest = self.watches.latest_edit(self.git, &file.path)?;
        let in_a_row = latest.filter(|it| earlier.is_some() && it.after == file.before);
        let (whole, part) = (
            from(earlier.unwrap_or(file)),
            from(in_a_row.as_ref().unwrap_or(file)),
        );
        self.watches.since_save.retain(|it| it.path != file.path);
        self.watches
            .since_save
            .extend((part != whole).then_some(part));
        let edit = Some(&whole).filter(|it| it.before != it.after);
        self.seen
            .records
            .push(recorded::of_command(&file.path, edit));
        Ok(())
    }

    fn undo(&mut self, files: &[String]) -> Flow<()> {
        let (git, now) = (self.git, self.git.snapshot(None)?);
        let named = files.iter().map(|it| FilePath(it.clone()));
        let mut edits = Vec::new();
        for path in distinct(self.watches.paths.iter().cloned().chain(named)) {
            edits.extend(self.watches.latest_edit(git, &path)?);
        }
        edits.retain(|it| paths::any_matches(files, &it.path) && !it.is_opaque());
        let since = git.changes(&git.with(&now, &edits)?, &now)?;
        edits.retain(|it| !it.is_undone_by(&since));
        let edited = edits.iter().filter(|it| it.is_among(&since));
        let (mut edited, mut lost) = (
            Vec::from_iter(edited.map(|it| it.path.0.clone())),
            Vec::new(),
        );
        let is_named = |path: &String, _: &mut u64| paths::any_matches(files, path);
        for (path, at) in self.watches.lost.extract_if(.., is_named) {
            let path = FilePath(path);
            match git.exists(None, &path)? && git.changed_at(&path)? != at {
                true => edited.push(format!("{path} (until the person moves it away)")),
                false => lost.push(path.0),
            }
        }
        if !edited.is_empty() {
            let edited = listing(edited);
            refuse!("Nothing was put back, since later edits would be lost in: {edited}.");
        }
        if edits.is_empty() && lost.is_empty() {
            refuse!(
                "No command of yours has changed {}. To take back the last run, leave \"files\" out.",
                listing(files)
            );
        }
        git.keep(&NAME.into(), &now)?;
        self.seen.checkout = Some(Checkout {
            copies: Some(NAME.into()),
            also: lost.clone(),
            ..Checkout::new(None, now.clone(), git.without(&now, &edits)?)
        });
        (self.seen.files, self.seen.lost) = (edits, lost);
        self.settle();
        Ok(())
    }

    /// Takes the files that were seen off the record, but for what lies before a save.
    fn settle(&mut self) {
        let Watched { files, records, .. } = &mut self.seen;
        let parts = &mut self.watches.since_save;
        let whole = files.iter().filter(|it| !parts.contains(it));
        records.extend(whole.map(|it| recorded::of_command(&it.path, None)));
        parts.retain(|it| change_to(&it.path, files).is_none());
    }
}
