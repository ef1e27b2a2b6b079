//! Settles which of the proposed checks go into `pawl.json`, and says why.

use anyhow::Result;
use serde_json::{Map, Value, json};
use workflow::text::excerpt::excerpt;
use workflow::text::lists::contains_any;
use workflow::text::{duration, listing};

use super::prompts::confirm;
use super::trial::{LONGEST_IDLE, LONGEST_SECONDS, Outcome, Trial};
use crate::capabilities::detect::{self, Proposal, Purpose, Sources};
use crate::capabilities::project::Project;
use crate::capabilities::terminal::{progress, say};
use crate::capabilities::text;

const LINES_SHOWN: usize = 4;

struct Tried {
    proposal: Proposal,
    command: String,
    /// None where it was not tried.
    outcome: Option<Outcome>,
}

pub struct Proposals<'a> {
    project: &'a Project,
    pub asks: bool,
    tries: bool,
    trial: Option<Trial<'a>>,
    tried: Vec<Tried>,
}

impl Tried {
    fn shown(&self) -> String {
        shown(&self.command, &self.proposal.cwd)
    }

    fn fails(&self) -> bool {
        matches!(self.outcome, Some(Outcome::Fails { .. }))
    }

    /// Tests that fail stay, as Pawl tells old failures from new ones. Where they fail, the
    /// project is likely not installed yet, so its other checks get the benefit of the doubt.
    fn is_kept(&self, all: &[Self]) -> bool {
        let is_red_test = |it: &Self| {
            it.fails() && it.proposal.is_for(Purpose::Test) && it.proposal.cwd == self.proposal.cwd
        };
        match self.outcome {
            Some(Outcome::Rewrites(_) | Outcome::Waits) => false,
            Some(Outcome::Fails { .. }) => all.iter().any(is_red_test),
            _ => true,
        }
    }

    fn remark(&self, is_kept: bool) -> String {
        match &self.outcome {
            None => String::new(),
            Some(Outcome::Passes { millis, leaves }) if leaves.is_empty() => {
                format!("\n  It passes, in {}.", duration((*millis).into()))
            }
            Some(Outcome::Passes { leaves, .. }) => format!(
                "\n  It passes, but writes {}. Commit that, or add it to .gitignore.",
                listing(leaves)
            ),
            Some(Outcome::Fails { output, .. }) if is_kept => format!(
                "\n  It fails today, and is kept: until you fix it, each run asks you to waive it. It said:{}",
                telling_lines(output)
            ),
            Some(Outcome::Fails { output, .. }) => format!(
                "\n  It fails today. Add it to pawl.json once it passes. It said:{}",
                telling_lines(output)
            ),
            Some(Outcome::Rewrites(files)) => format!(
                "\n  It rewrites {}, and a check should only look. Your files are as they were.",
                listing(files)
            ),
            Some(Outcome::Waits) => format!(
                "\n  It did not end, and was idle for {} s, as a watcher or a server is. Add a command that runs once to pawl.json.",
                LONGEST_IDLE.as_secs()
            ),
            Some(Outcome::IsSlow) => format!(
                "\n  It had not ended after {LONGEST_SECONDS} s on a fresh copy. If it is always slow, give it \"when\": \"end\". If it never ends, take it out."
            ),
        }
    }
}

fn shown(command: &str, cwd: &str) -> String {
    match cwd {
        "" => format!("`{command}`"),
        _ => format!("`{command}` in {cwd}"),
    }
}

/// The first lines that name a failure, or else the last ones.
fn telling_lines(output: &str) -> String {
    let short = excerpt(output);
    let is_told = |line: &&str| {
        line.contains(char::is_alphanumeric)
            && !["at ", "✔", "✓"]
                .iter()
                .any(|it| line.trim_start().starts_with(it))
    };
    let lines = Vec::from_iter(short.lines().filter(is_told));
    let first = lines
        .iter()
        .position(|it| contains_any(&it.to_lowercase(), "error fail"));
    let last = lines.len().saturating_sub(LINES_SHOWN);
    let shown = lines
        .iter()
        .skip(first.unwrap_or(last).min(last))
        .take(LINES_SHOWN);
    shown
        .map(|it| format!("\n    {}", text::line(it, 140)))
        .collect()
}

impl<'a> Proposals<'a> {
    pub fn new(project: &'a Project, asks: bool, tries: bool) -> Self {
        Self {
            project,
            asks,
            tries,
            trial: None,
            tried: Vec::new(),
        }
    }

    /// Adds to the checks that are known already.
    pub fn settle(&mut self, checks: &mut Map<String, Value>) -> Result<()> {
        let mut open = detect::proposals(&Sources::on_disk(&self.project.git)?);
        open.retain(|it| {
            !checks.contains_key(&it.name) && !checks.values().any(|known| known == it.command())
        });
        let order = Vec::from_iter(open.iter().map(|it| it.name.clone()));
        // One that another covers has its turn only once that other is out.
        loop {
            let kept = self.tried.iter().filter(|it| it.is_kept(&self.tried));
            let live = Vec::from_iter(kept.map(|it| &it.proposal).chain(&open).cloned());
            let due = Vec::from_iter(
                open.extract_if(.., |it| !live.iter().any(|other| other.covers(it))),
            );
            if due.is_empty() {
                break;
            }
            let mut wanted = Vec::new();
            for proposal in due {
                let question = format!(
                    "Run {} on every change?",
                    shown(proposal.command(), &proposal.cwd)
                );
                wanted.extend((!self.asks || confirm(&question, true)?).then_some(proposal));
            }
            wanted.into_iter().try_for_each(|it| self.try_out(it))?;
        }
        self.tried
            .sort_by_key(|tried| order.iter().position(|it| *it == tried.proposal.name));
        self.trial.iter().for_each(|_| progress(""));
        for tried in &self.tried {
            let (Proposal { name, cwd, .. }, is_kept) =
                (&tried.proposal, tried.is_kept(&self.tried));
            let start = if is_kept {
                format!("Check \"{name}\":")
            } else {
                "Left out".into()
            };
            say(&format!(
                "{start} {}{}",
                tried.shown(),
                tried.remark(is_kept)
            ));
            let setting = if cwd.is_empty() {
                json!(tried.command)
            } else {
                json!({ "run": tried.command, "cwd": cwd })
            };
            checks.extend(is_kept.then(|| (name.clone(), setting)));
        }
        Ok(())
    }

    /// Takes the first of its commands that passes, or else the one that came nearest.
    fn try_out(&mut self, proposal: Proposal) -> Result<()> {
        if self.tries && self.trial.is_none() {
            self.trial = Some(Trial::new(self.project)?);
        }
        let rank = |outcome: &Option<Outcome>| match outcome {
            None | Some(Outcome::Passes { .. } | Outcome::IsSlow) => 0,
            Some(Outcome::Fails {
                could_start: true, ..
            }) => 1,
            Some(Outcome::Rewrites(_) | Outcome::Waits) => 2,
            Some(Outcome::Fails { .. }) => 3,
        };
        let mut all = Vec::new();
        for command in proposal.commands.iter().take(4) {
            let outcome = self
                .trial
                .as_ref()
                .map(|it| it.run(command, &proposal.cwd))
                .transpose()?;
            let is_good = rank(&outcome) == 0;
            all.push((command.clone(), outcome));
            if is_good {
                break;
            }
        }
        let best = all.into_iter().min_by_key(|(_, outcome)| rank(outcome));
        self.tried.extend(best.map(|(command, outcome)| Tried {
            proposal,
            command,
            outcome,
        }));
        Ok(())
    }

    /// Once Pawl's files are written, says so if they turn a linter red.
    pub fn try_with_own_files(&mut self) -> Result<()> {
        let Some(trial) = &mut self.trial else {
            return Ok(());
        };
        trial.catch_up()?;
        for tried in &self.tried {
            let (proposal, has_passed) = (
                &tried.proposal,
                matches!(tried.outcome, Some(Outcome::Passes { .. })),
            );
            let reads_all = proposal.is_for(Purpose::Lint)
                || proposal.is_for(Purpose::Format)
                || !proposal.is_for(Purpose::Test);
            if has_passed
                && reads_all
                && proposal.cwd.is_empty()
                && let Outcome::Fails { output, .. } = trial.run(&tried.command, "")?
            {
                progress("");
                say(&format!(
                    "{} fails on Pawl's own files. Have it ignore .opencode/ and pawl.json: in eslint.config, .prettierignore, biome.json or the like. It said:{}",
                    tried.shown(),
                    telling_lines(&output)
                ));
            }
        }
        Ok(())
    }

    pub fn finish(self) -> Result<()> {
        self.trial.map_or(Ok(()), Trial::discard)
    }
}
