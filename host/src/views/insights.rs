//! What Pawl has caught, and first-pass rate, cost and time by model and by role.

use std::collections::BTreeMap;
use std::fmt::{self, Display, Formatter};

use serde::Serialize;
use workflow::model::{Fate, Fault, Role, Share, Spend};
use workflow::text;
use workflow::views::{History, Step};

use super::duration;
use crate::capabilities::text::line;

#[derive(Serialize)]
pub struct Insights {
    runs: usize,
    #[serde(flatten)]
    spend: Spend,
    /// The part of that which went on questions and commands.
    outside_runs: Spend,
    caught: Caught,
    by_model: Vec<Row>,
    by_role: Vec<Row>,
}

#[derive(Serialize, Default, Clone, Copy)]
struct Caught {
    red_checks: usize,
    hidden_tests: usize,
    failed_reviews: usize,
    /// Stray edits, secrets, and the rest of what the gate stops.
    other: usize,
    refused_commands: usize,
}

impl Caught {
    fn of(history: &History) -> Self {
        let mut caught = Self::default();
        for it in &history.catches {
            *match it.what.fault {
                Fault::Checks => &mut caught.red_checks,
                Fault::Weakened => &mut caught.hidden_tests,
                Fault::Review => &mut caught.failed_reviews,
                _ => &mut caught.other,
            } += 1;
        }
        // A step that was taken out of turn would have done no harm.
        let is_step = |rule: &str| rule == "dispatch" || rule.starts_with("pawl_");
        let refused = history.refusals.iter().filter(|it| !is_step(&it.what.rule));
        caught.refused_commands = refused.count();
        caught
    }

    fn add(&mut self, other: Self) {
        self.red_checks += other.red_checks;
        self.hidden_tests += other.hidden_tests;
        self.failed_reviews += other.failed_reviews;
        self.other += other.other;
        self.refused_commands += other.refused_commands;
    }
}

#[derive(Serialize)]
struct Row {
    name: String,
    agent: String,
    dispatches: usize,
    errors: usize,
    first_tries: usize,
    first_pass_rate: Option<f64>,
    #[serde(flatten)]
    spend: Spend,
    median_millis: Option<u64>,
}

fn total(all: impl Iterator<Item = Spend>) -> Spend {
    let mut total = Spend::default();
    all.for_each(|spend| total.add(spend));
    total
}

fn row(((name, agent), steps): ((&str, String), Vec<&Step>)) -> Row {
    let is_first = |step: &&&Step| step.agent == Role::Coder && step.is_first_try;
    let firsts = Vec::from_iter(steps.iter().filter(is_first).map(|it| it.fate));
    let count = |fate| firsts.iter().filter(|it| **it == Some(fate)).count();
    let (passes, first_tries) = (
        count(Fate::Passed),
        count(Fate::Passed) + count(Fate::Failed),
    );
    let errors = steps.iter().filter(|it| it.fate == Some(Fate::Errored));
    let took = |step: &&Step| Some(step.end?.saturating_sub(step.start));
    let mut millis: Vec<u64> = steps.iter().filter_map(took).collect();
    millis.sort_unstable();
    Row {
        name: name.into(),
        agent,
        dispatches: steps.len(),
        errors: errors.count(),
        first_tries,
        first_pass_rate: (first_tries > 0).then(|| passes as f64 / first_tries as f64),
        spend: total(steps.iter().map(|it| it.spend)),
        median_millis: millis.get(millis.len() / 2).copied(),
    }
}

/// It is never dispatched, so it has only a cost.
fn orchestrators_row((name, shares): (&str, Vec<Spend>)) -> Row {
    Row {
        spend: total(shares.into_iter()),
        ..row(((name, text::name(Role::Orchestrator)), Vec::new()))
    }
}

/// What the insights are made of.
#[derive(Default)]
pub struct Tally {
    spends: Vec<Spend>,
    steps: Vec<Step>,
    orchestrator: Vec<Share>,
    caught: Caught,
}

impl Tally {
    pub fn of(history: &History) -> Self {
        Self {
            spends: vec![history.run.spend],
            steps: history.steps.clone(),
            orchestrator: history.orchestrator.clone(),
            caught: Caught::of(history),
        }
    }

    pub fn add(&mut self, other: &Self) {
        self.spends.extend_from_slice(&other.spends);
        self.steps.extend_from_slice(&other.steps);
        self.orchestrator.extend_from_slice(&other.orchestrator);
        self.caught.add(other.caught);
    }

    /// `outside` is what orchestrators spent outside any run.
    pub fn insights(&self, outside: &[Share]) -> Insights {
        type Key<T> = fn(&T) -> Option<&str>;
        let by = |of_step: Key<Step>, of_share: Key<Share>, unnamed| {
            let (mut groups, mut shares) =
                (BTreeMap::<_, Vec<_>>::new(), BTreeMap::<_, Vec<_>>::new());
            for step in &self.steps {
                let group = (of_step(step).unwrap_or(unnamed), text::name(step.agent));
                groups.entry(group).or_default().push(step);
            }
            for share in self.orchestrator.iter().chain(outside) {
                let group = of_share(share).unwrap_or(unnamed);
                shares.entry(group).or_default().push(share.spend);
            }
            let dispatched = groups.into_iter().map(row);
            dispatched
                .chain(shares.into_iter().map(orchestrators_row))
                .collect()
        };
        let outside_runs = total(outside.iter().map(|it| it.spend));
        Insights {
            runs: self.spends.len(),
            spend: total(self.spends.iter().copied().chain([outside_runs])),
            outside_runs,
            caught: self.caught,
            by_model: by(
                |it| it.model.as_deref(),
                |it| it.model.as_deref(),
                "(OpenCode's choice)",
            ),
            by_role: by(|it| it.role.as_deref(), |_| None, "(none)"),
        }
    }
}

fn columns([name, agent, calls, errors, rate, cost, time]: [&str; 7]) -> String {
    let name = line(name, 28);
    format!("{name:<28} {agent:<12} {calls:>5} {errors:>6} {rate:>11} {cost:>8} {time:>7}")
}

impl Display for Row {
    fn fmt(&self, out: &mut Formatter) -> fmt::Result {
        let share = |rate: f64| format!("{}% of {}", (rate * 100.0).round(), self.first_tries);
        // Nobody dispatches the orchestrator.
        let counted = |it: String| if self.dispatches == 0 { "-".into() } else { it };
        out.write_str(&columns([
            &self.name,
            &self.agent,
            &counted(self.dispatches.to_string()),
            &counted(self.errors.to_string()),
            &self.first_pass_rate.map_or("-".into(), share),
            &self.spend.to_string(),
            &self.median_millis.map_or("-".into(), duration),
        ]))
    }
}

impl Display for Caught {
    fn fmt(&self, out: &mut Formatter) -> fmt::Result {
        let counts = [
            text::count(self.red_checks, "red check"),
            text::count(self.hidden_tests, "change") + " that hid tests",
            text::count(self.failed_reviews, "failed review"),
            text::count(self.refused_commands, "refused command"),
            text::count(self.other, "other fault"),
        ];
        write!(out, "Caught: {}.", counts.join(", "))
    }
}

impl Display for Insights {
    fn fmt(&self, out: &mut Formatter) -> fmt::Result {
        let Self { runs, spend, .. } = self;
        write!(
            out,
            "Runs: {runs}, for {spend} with the orchestrator's share."
        )?;
        if self.outside_runs.steps > 0 {
            write!(
                out,
                " {} of that went on questions and commands outside any run.",
                self.outside_runs
            )?;
        }
        write!(out, "\n{}", self.caught)?;
        for (by, rows) in [("model", &self.by_model), ("role", &self.by_role)] {
            let heads = [by, "as", "calls", "errors", "first pass", "cost", "median"];
            write!(out, "\n\n{}", columns(heads))?;
            rows.iter().try_for_each(|row| write!(out, "\n{row}"))?;
        }
        Ok(())
    }
}
