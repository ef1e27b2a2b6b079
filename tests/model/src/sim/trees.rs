//! Git's objects. They are named by their content and shared by all tests, so a repository holds only names.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::hash::{DefaultHasher, Hash, Hasher};
use std::ops::Range;
use std::sync::{Arc, LazyLock, RwLock};

use workflow::ids::{Blob, FilePath, TreeId};
use workflow::model::{FileChange, Merged};

/// Each file's text, by its path.
pub type Contents = BTreeMap<String, String>;

static TREES: LazyLock<RwLock<HashMap<TreeId, Arc<Contents>>>> = LazyLock::new(RwLock::default);
static BLOBS: LazyLock<RwLock<HashMap<Blob, String>>> = LazyLock::new(RwLock::default);

fn name_of(content: impl Hash) -> String {
    let mut hasher = DefaultHasher::new();
    content.hash(&mut hasher);
    format!("{:012x}", hasher.finish() >> 16)
}

fn blob_of(text: &String) -> Blob {
    Blob(format!("100644 {}", name_of(text)))
}

pub fn store(contents: Contents) -> TreeId {
    let id = TreeId(name_of(&contents));
    if !TREES.read().unwrap().contains_key(&id) {
        let blobs = contents.values().map(|it| (blob_of(it), it.clone()));
        BLOBS.write().unwrap().extend(blobs);
        TREES.write().unwrap().insert(id.clone(), contents.into());
    }
    id
}

pub fn contents(tree: &TreeId) -> Arc<Contents> {
    TREES.read().unwrap()[tree].clone()
}

pub fn text_of(blob: &Blob) -> String {
    BLOBS.read().unwrap()[blob].clone()
}

pub fn text_in(tree: &TreeId, path: &str) -> Option<String> {
    contents(tree).get(path).cloned()
}

/// A file with no text is removed.
pub fn edited(tree: &TreeId, edits: impl IntoIterator<Item = (String, Option<String>)>) -> TreeId {
    let mut files = Arc::unwrap_or_clone(contents(tree));
    for (path, text) in edits {
        match text {
            Some(text) => files.insert(path, text),
            None => files.remove(&path),
        };
    }
    store(files)
}

fn lines(text: Option<&String>) -> Vec<&str> {
    text.map_or(Vec::new(), |it| it.split_inclusive('\n').collect())
}

/// An edit as one hunk: the old lines that it takes out, and the new ones.
fn hunk<'a>(old: &[&str], new: &'a [&'a str]) -> (Range<usize>, &'a [&'a str]) {
    let start = old.iter().zip(new).take_while(|(a, b)| a == b).count();
    let ends = old[start..].iter().rev().zip(new[start..].iter().rev());
    let kept = ends.take_while(|(a, b)| a == b).count();
    (start..old.len() - kept, &new[start..new.len() - kept])
}

pub fn changes(before: &TreeId, after: &TreeId) -> Vec<FileChange> {
    if before == after {
        return Vec::new();
    }
    let (before, after) = (contents(before), contents(after));
    let mut paths: BTreeSet<&String> = before.keys().chain(after.keys()).collect();
    paths.retain(|path| before.get(*path) != after.get(*path));
    let change = |path: &String| {
        let new = lines(after.get(path));
        let (removed, added) = hunk(&lines(before.get(path)), &new);
        FileChange {
            path: path.as_str().into(),
            before: before.get(path).map(blob_of),
            after: after.get(path).map(blob_of),
            added: added.len() as u32,
            removed: removed.len() as u32,
        }
    };
    paths.into_iter().map(change).collect()
}

pub fn patch(before: &TreeId, after: &TreeId, paths: &[FilePath]) -> String {
    let (before, after, mut patch) = (contents(before), contents(after), String::new());
    for FilePath(path) in paths {
        let (old, new) = (lines(before.get(path)), lines(after.get(path)));
        let (removed, added) = hunk(&old, &new);
        patch += &format!("diff --git a/{path} b/{path}\n");
        for (sign, lines) in [('-', &old[removed]), ('+', added)] {
            patch.extend(lines.iter().map(|it| format!("{sign}{}\n", it.trim_end())));
        }
    }
    patch
}

/// None where the two edits touch.
fn merge_lines([base, ours, theirs]: [Vec<&str>; 3]) -> Option<String> {
    let mut hunks = [hunk(&base, &ours), hunk(&base, &theirs)];
    hunks.sort_by_key(|(range, _)| range.start);
    let [(first, one), (second, other)] = hunks;
    let between = base.get(first.end..second.start)?;
    let (above, below) = (&base[..first.start], &base[second.end..]);
    (!between.is_empty()).then(|| [above, one, between, other, below].concat().concat())
}

pub fn merge(trees: [&TreeId; 3]) -> Merged {
    let (trees, mut conflicts) = (trees.map(contents), Vec::new());
    let paths: BTreeSet<&String> = trees.iter().flat_map(|it| it.keys()).collect();
    let one = |path: &String| {
        let text = match trees.each_ref().map(|it| it.get(path)) {
            [base, ours, theirs] if base == ours => theirs?.clone(),
            [base, ours, theirs] if theirs == base || theirs == ours => ours?.clone(),
            all => merge_lines(all.map(lines)).unwrap_or_else(|| {
                conflicts.push(path.as_str().into());
                let [_, ours, theirs] = all.map(|it| it.map_or("", |it| it.trim_end()));
                let side = "0".repeat(40);
                format!("<<<<<<< {side}\n{ours}\n=======\n{theirs}\n>>>>>>> {side}\n")
            }),
        };
        Some((path.clone(), text))
    };
    let tree = store(paths.into_iter().filter_map(one).collect());
    Merged { tree, conflicts }
}
