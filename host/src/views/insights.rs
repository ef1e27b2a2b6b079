//! First-pass rate, cost and time, by model and by role.

use std::collections::BTreeMap;

use serde_json::{Value, json};

use super::{cost, duration, items, number, text};
use crate::text::line;

fn row(name: &str, agent: &str, steps: &[&Value]) -> Value {
    let is_judged = |step: &&&Value| {
        agent == "coder"
            && step["is_first_try"] == true
            && ["passed", "failed"].contains(&text(step, "fate"))
    };
    let firsts = steps.iter().filter(is_judged).count();
    let passes = steps
        .iter()
        .filter(is_judged)
        .filter(|step| step["fate"] == "passed")
        .count();
    let mut millis: Vec<u64> = steps
        .iter()
        .filter_map(|step| Some(step["end"].as_u64()?.saturating_sub(number(step, "start"))))
        .collect();
    millis.sort_unstable();
    json!({
        "name": name,
        "agent": agent,
        "dispatches": steps.len(),
        "errors": steps.iter().filter(|step| step["fate"] == "errored").count(),
        "first_tries": firsts,
        "first_pass_rate": (firsts > 0).then(|| passes as f64 / firsts as f64),
        "usd": steps.iter().filter_map(|step| step["spend"]["usd"].as_f64()).sum::<f64>(),
        "tokens": steps.iter().map(|step| number(&step["spend"], "tokens")).sum::<u64>(),
        "median_millis": millis.get(millis.len() / 2),
    })
}

pub fn of<'a>(runs: impl IntoIterator<Item = &'a Value>) -> Value {
    let runs: Vec<&Value> = runs.into_iter().collect();
    let by = |key: &str, unnamed: &'static str| {
        let mut groups = BTreeMap::<(&str, &str), Vec<&Value>>::new();
        for step in runs.iter().flat_map(|run| items(run, "steps")) {
            groups
                .entry((step[key].as_str().unwrap_or(unnamed), text(step, "agent")))
                .or_default()
                .push(step);
        }
        groups
            .iter()
            .map(|((name, agent), steps)| row(name, agent, steps))
            .collect::<Vec<_>>()
    };
    json!({
        "runs": runs.len(),
        "usd": runs.iter().filter_map(|run| run["spend"]["usd"].as_f64()).fold(0.0, |sum, usd| sum + usd),
        "tokens": runs.iter().map(|run| number(&run["spend"], "tokens")).sum::<u64>(),
        "by_model": by("model", "(OpenCode's choice)"),
        "by_role": by("role", "(none)"),
    })
}

pub fn tables(insights: &Value) -> String {
    let columns = |[name, agent, count, errors, rate, cost, time]: [&str; 7]| {
        format!(
            "{:<28} {agent:<9} {count:>5} {errors:>6} {rate:>11} {cost:>8} {time:>7}\n",
            line(name, 28)
        )
    };
    let mut shown = format!(
        "Runs: {}, for {} with the orchestrator's share.\n",
        insights["runs"],
        cost(insights)
    );
    for (title, key) in [("model", "by_model"), ("role", "by_role")] {
        shown += &format!(
            "\n{}",
            columns([
                title,
                "as",
                "calls",
                "errors",
                "first pass",
                "cost",
                "median"
            ])
        );
        for row in items(insights, key) {
            let rate = row["first_pass_rate"].as_f64().map_or("-".into(), |rate| {
                format!("{:.0}% of {}", rate * 100.0, row["first_tries"])
            });
            let [count, errors] = ["dispatches", "errors"].map(|key| row[key].to_string());
            let time = row["median_millis"].as_u64().map_or("-".into(), duration);
            shown += &columns([
                text(row, "name"),
                text(row, "agent"),
                &count,
                &errors,
                &rate,
                &cost(row),
                &time,
            ]);
        }
    }
    shown.trim_end().into()
}
