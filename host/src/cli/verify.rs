//! `pawl verify`.

use anyhow::Result;
use workflow::rules::sending::Judged;

use super::context::open;
use crate::capabilities::terminal::say_either;
use crate::views::verification::{of_branch, of_tree};

#[derive(clap::Args)]
pub struct Options {
    /// Accept work that passed by a waiver.
    #[arg(long)]
    allow_waived: bool,
    /// Judge only what is staged, for a commit hook.
    #[arg(long)]
    staged: bool,
    /// Judge the commits since REF, by their receipts.
    #[arg(long, value_name = "REF", conflicts_with = "staged")]
    base: Option<String>,
    /// Where those commits end. By default, at HEAD.
    #[arg(long, value_name = "REF", requires = "base")]
    tip: Option<String>,
}

pub fn verify(options: &Options, json: bool) -> Result<bool> {
    if let Some(base) = &options.base {
        let tip = options.tip.as_deref().unwrap_or("HEAD");
        let app = open()?;
        let view = app.verify_branch(base, tip, options.allow_waived)?;
        let mut lines = of_branch(&view);
        if let Some(first) = view.commits.iter().find(|it| !it.problems.is_empty())
            && let Some(main) = app.project().git.main_line_with(&first.commit)?
        {
            let commit = first.commit.short();
            lines.push(format!(
                "{commit} is on {main} already. If your base is behind, try `--base {main}`."
            ));
        }
        say_either(json, &view, &lines.join("\n"));
        return Ok(view.found.verified);
    }
    let judged = match options.staged {
        true => Judged::Staged,
        false => Judged::Uncommitted,
    };
    let found = open()?.verify(judged, options.allow_waived)?;
    say_either(json, &found, &of_tree(&found, options.staged).join("\n"));
    Ok(found.verified)
}
