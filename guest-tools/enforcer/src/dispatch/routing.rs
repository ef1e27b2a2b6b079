//! Which of a tier's models gets a dispatch: the one with the highest expected utility, among those
//! that are fit for it.

use workflow::config::{Candidate, Routing};
use workflow::model::{Fate, ModelRecord};
use workflow::rules::score;
use workflow::text::joined;

/// The chance of passing that a model starts with, and how many outcomes that belief weighs.
const PRIOR: f64 = 0.7;
const PRIOR_WITH_STRENGTH: f64 = 0.85;
const PRIOR_WEIGHT: f64 = 4.0;
const PRIOR_MINUTES: f64 = 2.0;
/// Each outcome counts this much less than the one after it.
const FADING: f64 = 0.95;
const FAILURES_TO_OPEN: usize = 3;

#[derive(Default)]
pub struct Work<'a> {
    /// The task's role or domain, under which its outcome is kept.
    pub topic: Option<&'a str>,
    /// What a model's `strengths` may name.
    pub skills: Vec<String>,
    pub tokens: u64,
    pub score: u8,
    /// Whether it can afford to try a model whose breaker is open.
    pub may_probe: bool,
    /// The models that are at work now.
    pub busy: Vec<&'a str>,
    /// The coder's model, for a reviewer.
    pub avoid: Option<&'a str>,
    pub now: u64,
}

#[derive(PartialEq, Clone, Copy)]
enum Breaker {
    Closed,
    Open,
    DueForProbe,
}

struct Prospect<'a> {
    candidate: &'a Candidate,
    /// By its breaker.
    is_shut_out: bool,
    is_probe: bool,
    utility: f64,
    /// The figures behind it, in words.
    summary: String,
}

/// Each failure after the third doubles the wait for the next probe.
fn breaker(settings: &Routing, past: &[ModelRecord], now: u64) -> Breaker {
    let failures = past.iter().take_while(|it| it.fate != Fate::Passed).count();
    let (Some(more), Some(last)) = (failures.checked_sub(FAILURES_TO_OPEN), past.first()) else {
        return Breaker::Closed;
    };
    let wait = (u64::from(settings.cooldown_seconds) * 1000) << more.min(7);
    match now >= last.at + wait {
        true => Breaker::DueForProbe,
        false => Breaker::Open,
    }
}

fn price(candidate: &Candidate, work: &Work) -> Option<f64> {
    let input = candidate.input_usd.or(candidate.output_usd)?;
    let output = candidate.output_usd.unwrap_or(input);
    let steps = f64::from(score::model_calls(work.score));
    // A provider's cache makes most of the input cheap after the first step.
    Some((work.tokens as f64 * (1.0 + steps / 5.0) * input + steps * 500.0 * output) / 1e6)
}

/// The chance that it passes, and the minutes that it takes.
fn forecast(candidate: &Candidate, work: &Work, past: &[ModelRecord]) -> (f64, f64) {
    let is_wanted = |strength: &String| work.skills.contains(&strength.to_lowercase());
    let prior = match candidate.strengths.iter().any(is_wanted) {
        true => PRIOR_WITH_STRENGTH,
        false => PRIOR,
    };
    let (mut passes, mut seen) = (PRIOR_WEIGHT * prior, PRIOR_WEIGHT);
    let mut minutes = PRIOR_WEIGHT * PRIOR_MINUTES;
    // An outage says nothing of a model's skill.
    for (age, record) in (0..).zip(past.iter().filter(|record| record.fate != Fate::Errored)) {
        let is_on_topic = record.topic.as_deref() == work.topic;
        let weight = FADING.powi(age) * if is_on_topic { 1.0 } else { 0.5 };
        seen += weight;
        passes += weight * f64::from(record.fate == Fate::Passed);
        minutes += weight * f64::from(record.millis) / 60_000.0;
    }
    (passes / seen, minutes / seen)
}

/// The model, and where there was a choice, the reason for it.
pub fn choose(
    settings: &Routing,
    candidates: &[Candidate],
    work: &Work,
    past: impl Fn(&str) -> Vec<ModelRecord>,
) -> (Option<String>, Option<String>) {
    if let [] | [_] = candidates {
        return (candidates.first().map(|only| only.model.clone()), None);
    }
    let prices = candidates.iter().filter_map(|it| price(it, work));
    let dearest = prices.fold(0.0, f64::max);
    let mut field = Vec::new();
    for candidate in candidates {
        let model = candidate.model.as_str();
        let (past, usd) = (past(model), price(candidate, work).unwrap_or(dearest));
        let (chance, minutes) = forecast(candidate, work, &past);
        let utility = chance * settings.pass_usd - usd - minutes * settings.minute_usd;
        let breaker = breaker(settings, &past, work.now);
        let is_probe =
            breaker == Breaker::DueForProbe && work.may_probe && !work.busy.contains(&model);
        let figures = format!(
            "{:.0}% to pass, ${usd:.2}, {minutes:.1} min",
            chance * 100.0
        );
        let mut summary = format!("{model} has utility {utility:.2} ({figures})");
        summary.extend(is_probe.then_some(", due for a probe of its breaker"));
        field.push(Prospect {
            candidate,
            is_shut_out: breaker != Breaker::Closed && !is_probe,
            is_probe,
            utility,
            summary,
        });
    }
    let mut notes = Vec::new();
    // A test that every model fails rules none out, since the work must go somewhere.
    let mut rule_out = |why: &str, is_unfit: &dyn Fn(&Prospect) -> bool| {
        if !field.iter().all(is_unfit) {
            let unfit = field.extract_if(.., |it| is_unfit(it));
            notes.extend(unfit.map(|it| format!("{} {why}", it.candidate.model)));
        }
    };
    let is_small = |size: u32| u64::from(size) < work.tokens;
    let is_cramped = |it: &Prospect| it.candidate.context.is_some_and(is_small);
    let is_author = |it: &Prospect| work.avoid == Some(&it.candidate.model);
    rule_out("has too small a context", &is_cramped);
    rule_out("has an open breaker", &|it| it.is_shut_out);
    rule_out("wrote the change", &is_author);
    field.sort_by(|a, b| b.utility.total_cmp(&a.utility));
    field.sort_by_key(|it| !it.is_probe);
    let best = field.first().map(|best| best.candidate.model.clone());
    let reason = joined(field.iter().map(|it| &it.summary).chain(&notes), "; ");
    (best, Some(reason))
}

#[cfg(test)]
mod tests {
    use workflow::model::Role;

    use super::*;

    const MINUTE: u64 = 60_000;

    fn models() -> [Candidate; 2] {
        [("a", 0.5), ("b", 1.0)].map(|(model, usd)| Candidate {
            model: model.into(),
            input_usd: Some(usd),
            ..Candidate::default()
        })
    }

    fn at(minutes: u64) -> Work<'static> {
        Work {
            now: minutes * MINUTE,
            may_probe: true,
            ..Work::default()
        }
    }

    fn outcome(model: &str, fate: Fate, at: u64) -> ModelRecord {
        ModelRecord {
            model: model.into(),
            role: Role::Coder,
            topic: None,
            fate,
            millis: 60_000,
            at,
        }
    }

    fn pick(models: &[Candidate], work: Work, log: &[ModelRecord]) -> String {
        let past = |model: &str| {
            let own = log.iter().filter(|record| record.model == model);
            own.rev().cloned().collect()
        };
        let tokens = 20_000;
        let (model, _) = choose(&Routing::default(), models, &Work { tokens, ..work }, past);
        model.unwrap()
    }

    #[test]
    fn work_leaves_a_model_that_keeps_failing_for_one_that_passes() {
        for seed in 0..50 {
            let (mut random, mut log) = (fastrand::Rng::with_seed(seed), Vec::new());
            for minute in 0..200 {
                let model = pick(&models(), at(minute), &log);
                let passes = random.f64() < if model == "a" { 0.2 } else { 0.9 };
                let fate = if passes { Fate::Passed } else { Fate::Failed };
                log.push(outcome(&model, fate, minute * MINUTE));
            }
            assert_eq!(log[0].model, "a", "the cheaper one goes first");
            let to_better = log[100..].iter().filter(|record| record.model == "b");
            assert!(to_better.count() >= 85, "seed {seed}");
        }
    }

    #[test]
    fn three_failures_open_the_breaker_and_a_probe_closes_it() {
        let picks = |minutes: [u64; 2], log: &[_]| minutes.map(|it| pick(&models(), at(it), log));
        let mut log = vec![outcome("a", Fate::Errored, 0); 2];
        assert_eq!(pick(&models(), at(0), &log), "a");
        log.push(outcome("a", Fate::Errored, 0));
        assert_eq!(picks([9, 10], &log), ["b", "a"]);
        let busy = vec!["a"];
        assert_eq!(pick(&models(), Work { busy, ..at(10) }, &log), "b");
        log.push(outcome("a", Fate::Errored, 10 * MINUTE));
        assert_eq!(picks([29, 30], &log), ["b", "a"]);
        log.push(outcome("a", Fate::Passed, 30 * MINUTE));
        assert_eq!(pick(&models(), Work::default(), &log), "a");
    }

    #[test]
    fn context_strengths_and_the_coder_count() {
        let (mut small, mut strong) = (models(), models());
        small[0].context = Some(8000);
        assert_eq!(pick(&small, Work::default(), &[]), "b");
        strong[1].strengths = vec!["Rust".into()];
        let in_rust = Work {
            skills: vec!["rust".into()],
            ..Work::default()
        };
        assert_eq!(pick(&strong, in_rust, &[]), "b");
        let review = || Work {
            avoid: Some("a"),
            ..Work::default()
        };
        assert_eq!(pick(&models(), review(), &[]), "b");
        assert_eq!(pick(&models()[..1], review(), &[]), "a");
    }
}
