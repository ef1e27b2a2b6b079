//! Taking a reviewed patch out of a tree, and putting it into another.

use workflow::calls::{Flow, Trees};
use workflow::ids::{Blob, TreeId};
use workflow::model::{Exempt, FileChange, Receipt, change_to};
use workflow::text::lines::holds_edit;

/// Gives the tree as it would be without the patch, if it holds that.
pub type TakeOut = fn(&dyn Trees, &Receipt, &TreeId) -> Flow<Option<TreeId>>;

/// The files of the patch that a reviewer was, or could have been, shown.
fn shown(receipt: &Receipt) -> impl Iterator<Item = &FileChange> {
    let is_derived = |file: &FileChange| {
        let mut exempt = receipt.exempt.iter();
        exempt.any(|it| it.file == file.path && it.by != Exempt::LowRisk)
    };
    receipt.patch.iter().filter(move |it| !is_derived(it))
}

/// Does to the patch's files in `tree` what leads from one of `ends` to the other.
fn carry(
    git: &dyn Trees,
    receipt: &Receipt,
    [from, to]: [&TreeId; 2],
    tree: &TreeId,
) -> Flow<Option<TreeId>> {
    let merged = git.merge(from, tree, to)?;
    if !merged.conflicts.is_empty() {
        return Ok(None);
    }
    let mut edits = git.changes(tree, &merged.tree)?;
    edits.retain(|it| it.is_among(&receipt.patch));
    Ok(Some(git.with(tree, &edits)?))
}

/// Whether two pairs of trees differ by the same lines in the same context.
fn is_same(git: &dyn Trees, receipt: &Receipt, pairs: [[&TreeId; 2]; 2]) -> Flow<bool> {
    let paths = Vec::from_iter(shown(receipt).map(|it| it.path.clone()));
    let [first, second] = pairs.map(|[before, after]| git.patch_id(before, after, &paths));
    Ok(first? == second?)
}

/// The tree without a patch, if it holds all of it: the same lines in the same context.
pub fn take_out(git: &dyn Trees, receipt: &Receipt, tree: &TreeId) -> Flow<Option<TreeId>> {
    let (before, patch) = (&receipt.before, &receipt.patch);
    let since = git.changes(&receipt.after, tree)?;
    if !patch.iter().any(|it| it.is_among(&since)) {
        return Ok(Some(git.without(tree, patch)?));
    }
    if shown(receipt).any(|it| it.is_undone_by(&since)) {
        return Ok(None);
    }
    let patched = git.with(before, patch)?;
    let Some(earlier) = carry(git, receipt, [&patched, before], tree)? else {
        return Ok(None);
    };
    Ok(is_same(git, receipt, [[&earlier, tree], [before, &patched]])?.then_some(earlier))
}

/// The same where later edits lie right beside the patch's lines. Those go out with it.
pub fn take_out_loosely(git: &dyn Trees, receipt: &Receipt, tree: &TreeId) -> Flow<Option<TreeId>> {
    if let Some(earlier) = take_out(git, receipt, tree)? {
        return Ok(Some(earlier));
    }
    let since = git.changes(&receipt.after, tree)?;
    for file in shown(receipt) {
        let Some(later) = change_to(&file.path, &since) else {
            continue;
        };
        let sides = [&file.before, &file.after, &later.after];
        let [before, after, now] = sides.map(|it| it.as_ref().map(Blob::mode));
        let texts = git.texts(sides)?;
        if (now != after && (now.is_none() || before != after))
            || !holds_edit(texts.each_ref().map(String::as_str))
        {
            return Ok(None);
        }
    }
    Ok(Some(git.without(tree, &receipt.patch)?))
}

/// The tree with a patch, if that is the same patch there.
pub fn put_in(git: &dyn Trees, receipt: &Receipt, tree: &TreeId) -> Flow<Option<TreeId>> {
    let (before, patch) = (&receipt.before, &receipt.patch);
    let others = git.changes(before, tree)?;
    if !patch.iter().any(|it| it.is_among(&others)) {
        return Ok(Some(git.with(tree, patch)?));
    }
    let patched = git.with(before, patch)?;
    let Some(later) = carry(git, receipt, [before, &patched], tree)? else {
        return Ok(None);
    };
    let is_same = is_same(git, receipt, [[tree, &later], [before, &patched]])?;
    Ok((is_same && later != *tree).then_some(later))
}
