//! Gives another checkout a tree, and the ignored files that its checks need, so that they test its code and
//! not the original's.

use std::fs;
use std::mem::take;
use std::path::Path;

use anyhow::{Context, Result, anyhow};
use workflow::config::WorktreeSettings;
use workflow::paths::{is_within, kinds};

use super::moving::{Move, link, remove};
use crate::capabilities::clock::change_time;
use crate::capabilities::debug_log::BUG;
use crate::capabilities::git::Git;
use crate::capabilities::git::reset::Reset;
use crate::capabilities::ignored::{INSTALLED, has_part, is_bulk_data, is_cache};
use crate::capabilities::project::Project;

/// Of the person's untracked data. A worktree gets links to the rest.
const MOST_DATA_COPIED: u64 = 128 << 20;

/// Build outputs and caches: large, made again on demand, and likely to hold the original's code.
const LEFT_BEHIND: &[&str] = &[
    ".pawl",
    ".opencode",
    "target",
    "build",
    "dist",
    "out",
    "obj",
    "coverage",
    "__pycache__",
    ".next",
    ".gradle",
    ".cache",
    ".turbo",
];

fn is_output(path: &str) -> bool {
    let endings = [".o", ".class", ".tsbuildinfo"];
    has_part(path, LEFT_BEHIND) || endings.iter().any(|it| path.ends_with(it))
}

/// The command that installs what the chosen lock files say.
pub fn install(is_chosen: impl Fn(&str) -> bool) -> Option<String> {
    let installs = [
        (
            "package-lock.json",
            "npm install --prefer-offline --no-audit --no-fund",
        ),
        ("pnpm-lock.yaml", "pnpm install --prefer-offline"),
        ("yarn.lock", "yarn install"),
        ("bun.lock", "bun install"),
        ("uv.lock", "uv sync"),
    ];
    installs
        .into_iter()
        .filter(|(lock, _)| is_chosen(lock))
        .map(|(_, command)| command.to_owned())
        .reduce(|all, next| all + " && " + &next)
}

/// Removes those of these paths that git ignores.
pub fn leave_out(copy: &Git, paths: &[String]) -> Result<()> {
    if paths.is_empty() {
        return Ok(());
    }
    let mut ignored = copy.ignored_of(paths)?.into_iter();
    ignored.try_for_each(|path| remove(&copy.root().join(path)))
}

/// The ignored paths that fit a pattern, and the patterns that are paths.
fn named(git: &Git, ignored: &[String], patterns: &[String]) -> Vec<String> {
    let mut paths = Vec::new();
    for pattern in patterns {
        let pattern = pattern.trim_start_matches("./").trim_end_matches('/');
        let glob = glob::Pattern::new(pattern);
        let fits = |path: &&String| glob.iter().any(|it| it.matches(&git.to_project(path)));
        paths.extend(ignored.iter().filter(fits).cloned());
        paths.extend(Some(git.to_repository(pattern)).filter(|it| git.top.join(it).exists()));
    }
    paths.retain(|path| !has_part(path, &["", ".", "..", ".git", ".pawl"]));
    paths
}

/// How a checkout is filled.
pub struct Filling<'a> {
    /// Where they list nothing to copy, that is every ignored file but the build outputs.
    pub settings: &'a WorktreeSettings,
    /// Drops all else that git does not see in it, but for the caches of build tools, which know
    /// what is out of date in them. Otherwise what it has installed and built stays as it is.
    pub afresh: bool,
    /// For a copy that only checks run in. It gets links to the person's data.
    pub lends: Option<Lending<'a>>,
    /// Otherwise it does without the data that is too much to copy, and nothing in it leads to the person's.
    pub may_link: bool,
}

pub struct Lending<'a> {
    /// The checks have run since then, so they only read what is older.
    pub since: u64,
    /// Paths that the copy is to do without.
    pub without: &'a [String],
}

/// From the repository's top.
#[derive(Default)]
struct Wanted {
    copied: Vec<String>,
    linked: Vec<String>,
}

/// Makes `to` hold the tree, with the files of `from` that git does not carry. Says whether it
/// is known to hold exactly that tree.
pub fn fill(from: &Git, to: &Git, tree: &str, filling: &Filling) -> Result<bool> {
    let (ignored, reset, mut contents) = std::thread::scope(|scope| {
        let ignored = scope.spawn(|| from.ignored());
        let reset = to.reset_to(tree, filling.afresh)?;
        (!filling.afresh).then(|| to.clean()).transpose()?;
        let contents = to.contents_on_disk()?;
        let ignored = ignored.join().map_err(|_| anyhow!(BUG))??;
        anyhow::Ok((ignored, reset, contents))
    })?;
    let (mover, mut wanted) = (Move::new(from, to), wanted(from, ignored, filling));
    let is_plain = reset == Reset::Updated && filling.afresh && to.writes_plainly(&contents)?;
    let mut is_exact = (reset == Reset::Needless || is_plain) && wanted.linked.is_empty();
    if filling.afresh {
        for path in &contents.others {
            is_exact &= !renew(&mover, to, path, &wanted.copied)?;
        }
    }
    if filling.lends.is_some() {
        to.exclude(&wanted.linked)?;
    } else {
        Project::at(&to.root(), &to.top).prepare_state()?;
    }
    is_exact &= !add_stand_ins(
        &mover,
        to,
        take(&mut contents.stand_ins),
        filling,
        &mut wanted,
    )?;

    let is_due =
        |path: &&String| to.top.join(path).symlink_metadata().is_err() && !is_below_link(to, path);
    for path in wanted.linked.iter().filter(is_due) {
        let at = to.top.join(path);
        at.parent().map(fs::create_dir_all).transpose()?;
        link(&from.top.join(path), &at).with_context(|| format!("Can't link {path}"))?;
    }
    for path in wanted.copied.iter().filter(is_due) {
        is_exact &= !mover
            .mirror(path.as_ref())
            .with_context(|| format!("Can't copy {path}"))?;
    }
    if reset == Reset::Unfiltered
        || (reset == Reset::Updated && contents.has_attributes && !to.smudging()?.is_empty())
    {
        to.apply_filters(from)?;
    }
    to.add_beyond_sparse(from, tree)?;
    if !is_exact {
        to.outdate_snapshot();
    } else if is_plain {
        to.note_clean(tree);
    }
    Ok(is_exact)
}

fn wanted(from: &Git, ignored: Vec<String>, filling: &Filling) -> Wanted {
    let Filling {
        settings, lends, ..
    } = filling;
    // An install would change the person's own dependencies through a link.
    let is_installed = |path: &String| has_part(path, INSTALLED);
    let (mut copied, mut linked): (Vec<_>, Vec<_>) = named(from, &ignored, &settings.link)
        .into_iter()
        .partition(is_installed);
    match &settings.copy {
        Some(patterns) => copied.extend(named(from, &ignored, patterns)),
        None => copied.extend(ignored.into_iter().filter(|it| !is_output(it))),
    }
    if let Some(Lending { since, without }) = lends {
        let is_whole = |root: &str| {
            !without
                .iter()
                .any(|it| is_within(&from.to_repository(it), root))
        };
        linked.extend(copied.extract_if(.., |it| {
            !is_installed(it) && is_whole(it) && is_bulk_data(from, it, *since)
        }));
    }
    Wanted { copied, linked }
}

/// Deals with a file or folder that the tree lacks, and says whether that changed anything.
fn renew(mover: &Move, to: &Git, path: &str, copied: &[String]) -> Result<bool> {
    let on_disk = to.top.join(path);
    if to.to_project(path) == ".pawl" {
        return remove(&on_disk).map(|()| false);
    }
    let is_folder = on_disk.symlink_metadata().is_ok_and(|it| it.is_dir());
    if copied.iter().any(|root| is_within(path, root)) {
        return mover
            .mirror(path.as_ref())
            .with_context(|| format!("Can't copy {path}"));
    }
    let is_tools = is_folder
        && is_cache(&on_disk)
        && !has_part(path, INSTALLED)
        && !on_disk.join("pyvenv.cfg").exists();
    if is_tools && !to.ignored_of(&[to.to_project(path)])?.is_empty() {
        return Ok(false);
    }
    if !is_folder || !copied.iter().any(|root| is_within(root, path)) {
        return remove(&on_disk).map(|()| true);
    }
    let mut has_changed = false;
    for entry in fs::read_dir(on_disk)? {
        let inner = format!("{path}/{}", entry?.file_name().to_string_lossy());
        has_changed |= renew(mover, to, &inner, copied)?;
    }
    Ok(has_changed)
}

/// Submodules and nested repositories are copied. So is untracked data, as far as that is cheap.
/// Says whether there are any.
fn add_stand_ins(
    mover: &Move,
    to: &Git,
    paths: Vec<String>,
    filling: &Filling,
    wanted: &mut Wanted,
) -> Result<bool> {
    let original = |path: String| Some((mover.from.join(&path).metadata().ok()?, path));
    let mut all = Vec::from_iter(paths.into_iter().filter_map(original));
    all.sort_by_key(|(metadata, _)| metadata.len());
    let (mut files, mut copies, mut bytes) = (Vec::new(), Vec::new(), 0);
    for (metadata, path) in &all {
        let was_empty = fs::remove_dir(to.top.join(path)).is_ok();
        if metadata.is_dir() {
            (was_empty || filling.afresh)
                .then(|| mover.mirror(path.as_ref()))
                .transpose()?;
            continue;
        }
        bytes += metadata.len();
        let is_only_read =
            |it: &Lending| !kinds::is_data_or_key(path) && change_time(metadata) < it.since;
        match !filling.lends.as_ref().is_some_and(is_only_read) && bytes <= MOST_DATA_COPIED {
            true => copies.push(path.clone()),
            false => wanted.linked.extend(filling.may_link.then(|| path.clone())),
        }
        files.push(path.clone());
    }
    to.untrack(&files)?;
    if !copies.is_empty() {
        match filling.lends {
            Some(_) => to.exclude(&copies)?,
            None => to.note_data(&copies)?,
        }
        copies
            .iter()
            .try_for_each(|path| mover.mirror(path.as_ref()).map(drop))?;
    }
    Ok(!all.is_empty())
}

fn is_below_link(checkout: &Git, path: &str) -> bool {
    Path::new(path)
        .ancestors()
        .any(|folder| checkout.top.join(folder).is_symlink())
}
