//! What the person is told of commits and their receipts.

use std::fmt::{self, Display, Formatter};

use crate::model::{CheckStanding, Grounds, WaiverClaim};
use crate::text::{count, first_line, listing, one_line};
use crate::views::{CommitPlan, Problem, ReceiptOffer, Rewording};
use crate::wording::waits::Question;

const SHOWN: usize = 20;

impl Display for Problem {
    fn fmt(&self, out: &mut Formatter) -> fmt::Result {
        write!(out, "{}: {}", self.file, self.problem)
    }
}

impl Display for WaiverClaim {
    fn fmt(&self, out: &mut Formatter) -> fmt::Result {
        match (&*self.what, &self.check) {
            (_, Some(name)) => write!(out, "the check \"{name}\""),
            ("review", _) => out.write_str("the review"),
            ("weakened", _) => out.write_str("weakened tests"),
            ("unread", _) => out.write_str("a change that was hidden from the reviewer"),
            (gate, _) => write!(out, "the gate \"{gate}\""),
        }?;
        write!(out, " ({})", self.reason)
    }
}

impl Grounds {
    /// What `verify` accepts only with `--allow-waived`.
    pub fn waived(&self) -> Vec<String> {
        let waivers = || self.waivers.iter().filter(|it| !it.is_approval);
        let red = self
            .checks
            .iter()
            .filter(|it| it.status == CheckStanding::Waived);
        let unnamed = red.filter(|it| waivers().all(|own| own.check.as_ref() != Some(&it.name)));
        let checks = unnamed.map(|it| format!("the check \"{}\"", it.name));
        waivers().map(ToString::to_string).chain(checks).collect()
    }
}

impl CommitPlan {
    pub fn left_out_lines(&self) -> Vec<String> {
        let line = |it: &Problem| format!("  {}", one_line(&it.to_string()));
        let mut lines = Vec::from_iter(self.left_out.iter().take(SHOWN).map(line));
        let more = self.left_out.len() - lines.len();
        lines.extend((more > 0).then(|| format!("  and {more} more")));
        lines
    }

    /// For one with no files.
    pub fn nothing(&self) -> Vec<String> {
        let mut lines = vec!["There is no finished, reviewed work to commit.".into()];
        lines.extend(self.left_out_lines());
        let way_on = "`/pawl review` in the chat of OpenCode or of `pawl claude` reviews all that is uncommitted.";
        lines.extend((!self.left_out.is_empty()).then(|| way_on.into()));
        lines
    }

    /// For the prompt.
    pub fn summary(&self) -> String {
        let files = listing(self.files.iter().map(|it| &it.path));
        let parts = [
            ("It commits the reviewed work", files),
            ("WAIVED", listing(self.grounds.waived())),
            (
                "It first runs",
                listing(self.unchecked.iter().map(|it| &it.name)),
            ),
            ("Left out", listing(self.left_out.iter().map(|it| &it.file))),
        ];
        let parts = parts.iter().filter(|(_, what)| !what.is_empty());
        Vec::from_iter(parts.map(|(label, what)| format!("{label}: {what}."))).join(" ")
    }
}

impl ReceiptOffer {
    fn commits(&self) -> String {
        count(self.commits.len(), "commit")
    }

    fn rest(&self) -> Option<String> {
        let files = listing(&self.uncommitted);
        (!files.is_empty()).then(|| {
            format!("The review also covers uncommitted edits, in {files}. The branch verifies once `pawl commit` has committed them. To leave them out, stash or ignore them and review again.")
        })
    }

    pub fn question(&self) -> Question {
        let pushed = match self.is_pushed {
            true => " Some are pushed already, so the next push must be forced.",
            false => "",
        };
        let line =
            |it: &Rewording| format!("{} {}", it.commit.short(), first_line(&it.message, 72));
        let shown = self.commits.iter().take(SHOWN).map(line);
        let signatures = "Files, authors and dates stay. A signature is made anew with your key, or else dropped. Other branches and tags stay on the old commits.";
        let detail = shown.chain([signatures.into()]).chain(self.rest());
        Question {
            why: format!(
                "Pawl can add the review's receipt to the messages of {}. Those and any later ones get new ids.{pushed}",
                self.commits()
            ),
            action: "rewrite the messages".into(),
            detail: Vec::from_iter(detail).join("\n"),
        }
    }

    pub fn taken(&self) -> String {
        let former = self
            .range
            .iter()
            .map(|[_, tip]| format!("The tip was {}.", tip.short()));
        let push = self
            .is_pushed
            .then(|| "Push with `--force-with-lease`.".into());
        let added = [format!("Added a receipt to {}.", self.commits())];
        Vec::from_iter(
            added
                .into_iter()
                .chain(former)
                .chain(push)
                .chain(self.rest()),
        )
        .join(" ")
    }

    /// None where no commit lacks a receipt.
    pub fn not_taken(&self) -> Option<String> {
        if !self.obstacles.is_empty() {
            let why = listing(&self.obstacles);
            return Some(format!(
                "The commits get no receipt, as the review does not cover them whole: {why}."
            ));
        }
        if self.commits.is_empty() {
            return self.rest();
        }
        Some(format!(
            "No message was rewritten. `pawl approve --receipts` adds the receipt to {}.",
            self.commits()
        ))
    }
}
