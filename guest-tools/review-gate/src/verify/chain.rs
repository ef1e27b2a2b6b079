//! Which whole, reviewed patches lead from the last commit to a tree.

use std::collections::BTreeSet;

use workflow::calls::{Flow, Stop, Trees};
use workflow::ids::{FilePath, TreeId};
use workflow::model::{FileChange, Receipt, Run};

use super::fitting::TakeOut;

/// How many patches may fail to fit before the search ends with the best that it has.
const MISFITS: u32 = 60;

pub struct Link<'a> {
    pub run: &'a Run,
    pub receipt: Receipt,
    /// Whether it is only what a review saw beyond the last commit.
    pub is_rest: bool,
}

impl Link<'_> {
    /// Whether its patch leaves the file as this change does.
    pub fn leaves(&self, file: &FileChange) -> bool {
        let mut entries = self.receipt.patch.iter().map(FileChange::entry_after);
        entries.any(|it| it == file.entry_after())
    }
}

#[derive(Clone)]
pub struct Chain {
    /// The positions of its links.
    pub links: Vec<usize>,
    /// What the tree holds besides.
    pub rest: Vec<FileChange>,
}

/// The latest review that took in commits.
pub fn latest_of_commits(runs: &[Run]) -> Option<&Run> {
    runs.iter().find(|it| it.reviews_since().is_some())
}

/// The receipts of these runs, newest first.
pub fn links<'a>(git: &dyn Trees, runs: &'a [Run], changed: &[FileChange]) -> Flow<Vec<Link<'a>>> {
    let mut links = Vec::new();
    let latest = latest_of_commits(runs).map(|it| &it.id);
    for run in runs {
        let done = run.done_in_order();
        for receipt in done.into_iter().rev().filter_map(|task| run.receipt(task)) {
            // A review that went back past the last commit saw what is uncommitted too.
            if let (Some(review), Some(head)) = (&run.request.review, &run.tree.head)
                && (latest == Some(&run.id) || receipt.patch.iter().any(|it| it.is_among(changed)))
                && let Ok(before) = git.tree_of(head)
                && before != receipt.before
                && let Ok(net) = git.changes(&review.base, &receipt.after)
            {
                let mut patch = git.changes(&before, &receipt.after)?;
                // A file that is as the base has it again needs no place in the review's patch.
                patch.retain(|it| it.is_among(&receipt.patch) || !it.is_among(&net));
                let receipt = Receipt {
                    before,
                    patch,
                    ..receipt.clone()
                };
                links.push(Link {
                    run,
                    receipt,
                    is_rest: true,
                });
            }
            links.push(Link {
                run,
                receipt,
                is_rest: false,
            });
        }
    }
    Ok(links)
}

pub struct Search<'a> {
    git: &'a dyn Trees,
    head: &'a TreeId,
    links: &'a [Link<'a>],
    /// The files that need no patch.
    is_exempt: &'a dyn Fn(&FileChange) -> bool,
    take_out: TakeOut,
    misfits: u32,
    pub best: Chain,
    /// Why a receipt could not be used, as after its objects were pruned.
    pub troubles: Vec<String>,
}

impl<'a> Search<'a> {
    /// Takes patches out of the tree, newest first, until the last commit is left.
    pub fn run(
        git: &'a dyn Trees,
        [head, tree]: [&'a TreeId; 2],
        links: &'a [Link],
        is_exempt: &'a dyn Fn(&FileChange) -> bool,
        take_out: TakeOut,
    ) -> Flow<Self> {
        let best = Chain {
            links: Vec::new(),
            rest: git.changes(head, tree)?,
        };
        let mut search = Self {
            git,
            head,
            links,
            is_exempt,
            take_out,
            misfits: 0,
            best,
            troubles: Vec::new(),
        };
        search.go_on(tree, &search.best.clone())?;
        Ok(search)
    }

    /// How far a chain is from explaining the tree: in files, then in lines.
    fn gap(&self, chain: &Chain) -> (usize, u32) {
        let open = || chain.rest.iter().filter(|it| !(self.is_exempt)(it));
        (open().count(), open().map(|it| it.added + it.removed).sum())
    }

    fn go_on(&mut self, tree: &TreeId, chain: &Chain) -> Flow<()> {
        for (position, link) in self.relevant(chain) {
            if self.gap(&self.best).0 == 0 || self.misfits >= MISFITS {
                break;
            }
            let earlier = match (self.take_out)(self.git, &link.receipt, tree) {
                Ok(earlier) => earlier,
                Err(Stop::Trouble(why) | Stop::Refused(why)) => {
                    self.troubles.push(format!("run {}: {why}", link.run.id));
                    None
                }
            };
            let best_so_far = self.gap(&self.best);
            if let Some(earlier) = earlier {
                let links = [&chain.links[..], &[position]].concat();
                let longer = Chain {
                    links,
                    rest: self.git.changes(self.head, &earlier)?,
                };
                if self.gap(&longer) < best_so_far {
                    self.best = longer.clone();
                }
                self.go_on(&earlier, &longer)?;
            }
            self.misfits += u32::from(self.gap(&self.best) == best_so_far);
        }
        Ok(())
    }

    /// The links older than the chain's that touch its rest, or that lie on top of one which does.
    fn relevant(&self, chain: &Chain) -> Vec<(usize, &'a Link<'a>)> {
        let mut paths: BTreeSet<&FilePath> = chain.rest.iter().map(|it| &it.path).collect();
        let first = chain.links.last().map_or(0, |last| last + 1);
        let mut relevant = Vec::new();
        for (position, link) in self.links.iter().enumerate().skip(first).rev() {
            let files = || link.receipt.patch.iter().map(|it| &it.path);
            if files().any(|it| paths.contains(it)) {
                paths.extend(files());
                relevant.push((position, link));
            }
        }
        relevant.reverse();
        relevant
    }
}
