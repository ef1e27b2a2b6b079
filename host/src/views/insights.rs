//! First-pass rate, cost and time, by model and by role.

use std::collections::BTreeMap;
use std::fmt::{self, Display, Formatter};

use serde::Serialize;
use workflow::model::{Fate, Role, Spend};
use workflow::text;
use workflow::views::Step;

use super::duration;
use crate::capabilities::text::line;

#[derive(Serialize)]
pub struct Insights {
    runs: usize,
    #[serde(flatten)]
    spend: Spend,
    by_model: Vec<Row>,
    by_role: Vec<Row>,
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

impl Insights {
    /// From what each run cost, and the steps of all.
    pub fn of(spends: &[Spend], steps: &[Step]) -> Self {
        let by = |key: fn(&Step) -> Option<&str>, unnamed| {
            let mut groups = BTreeMap::<_, Vec<&Step>>::new();
            for step in steps {
                let group = (key(step).unwrap_or(unnamed), text::name(step.agent));
                groups.entry(group).or_default().push(step);
            }
            groups.into_iter().map(row).collect()
        };
        Self {
            runs: spends.len(),
            spend: total(spends.iter().copied()),
            by_model: by(|it| it.model.as_deref(), "(OpenCode's choice)"),
            by_role: by(|it| it.role.as_deref(), "(none)"),
        }
    }
}

fn columns([name, agent, calls, errors, rate, cost, time]: [&str; 7]) -> String {
    let name = line(name, 28);
    format!("{name:<28} {agent:<9} {calls:>5} {errors:>6} {rate:>11} {cost:>8} {time:>7}")
}

impl Display for Row {
    fn fmt(&self, out: &mut Formatter) -> fmt::Result {
        let share = |rate: f64| format!("{:.0}% of {}", rate * 100.0, self.first_tries);
        out.write_str(&columns([
            &self.name,
            &self.agent,
            &self.dispatches.to_string(),
            &self.errors.to_string(),
            &self.first_pass_rate.map_or("-".into(), share),
            &self.spend.to_string(),
            &self.median_millis.map_or("-".into(), duration),
        ]))
    }
}

impl Display for Insights {
    fn fmt(&self, out: &mut Formatter) -> fmt::Result {
        let Self { runs, spend, .. } = self;
        write!(
            out,
            "Runs: {runs}, for {spend} with the orchestrator's share."
        )?;
        for (by, rows) in [("model", &self.by_model), ("role", &self.by_role)] {
            let heads = [by, "as", "calls", "errors", "first pass", "cost", "median"];
            write!(out, "\n\n{}", columns(heads))?;
            rows.iter().try_for_each(|row| write!(out, "\n{row}"))?;
        }
        Ok(())
    }
}
