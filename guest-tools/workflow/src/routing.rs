//! Which of a tier's models gets a dispatch: the one with the highest expected utility, among those that are fit for it.

use crate::*;

/// The chance of passing that a model starts with, and how many outcomes that belief weighs.
const PRIOR: f64 = 0.7;
const PRIOR_WITH_STRENGTH: f64 = 0.85;
const PRIOR_WEIGHT: f64 = 4.0;
const PRIOR_MINUTES: f64 = 2.0;
/// Each outcome counts this much less than the one after it.
const FADING: f64 = 0.95;
const FAILURES_TO_OPEN: usize = 3;

#[derive(Default)]
pub struct Job<'a> {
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
    breaker: Breaker,
    chance: f64,
    usd: f64,
    minutes: f64,
    utility: f64,
}

/// Each failure after the third doubles the wait for the next probe.
fn breaker(settings: &Routing, trials: &[Trial], now: u64) -> Breaker {
    let failures = trials
        .iter()
        .take_while(|trial| trial.fate != Fate::Passed)
        .count();
    let (Some(more), Some(last)) = (failures.checked_sub(FAILURES_TO_OPEN), trials.first()) else {
        return Breaker::Closed;
    };
    let wait = (u64::from(settings.cooldown_seconds) * 1000) << more.min(7);
    if now >= last.at + wait {
        Breaker::DueForProbe
    } else {
        Breaker::Open
    }
}

fn price(candidate: &Candidate, job: &Job) -> Option<f64> {
    let (input, output) = (
        candidate.input_usd.or(candidate.output_usd)?,
        candidate.output_usd.or(candidate.input_usd)?,
    );
    let steps = f64::from(budget::steps(job.score));
    // A provider's cache makes most of the input cheap after the first step.
    Some((job.tokens as f64 * (1.0 + steps / 5.0) * input + steps * 500.0 * output) / 1e6)
}

fn prospect<'a>(
    settings: &Routing,
    candidate: &'a Candidate,
    usd: f64,
    job: &Job,
    trials: &[Trial],
) -> Prospect<'a> {
    let is_strong = candidate
        .strengths
        .iter()
        .any(|it| job.skills.contains(&it.to_lowercase()));
    let (mut passes, mut seen) = (
        PRIOR_WEIGHT
            * if is_strong {
                PRIOR_WITH_STRENGTH
            } else {
                PRIOR
            },
        PRIOR_WEIGHT,
    );
    let mut minutes = PRIOR_WEIGHT * PRIOR_MINUTES;
    // An outage says nothing of a model's skill.
    for (age, trial) in (0..).zip(trials.iter().filter(|trial| trial.fate != Fate::Errored)) {
        let weight = FADING.powi(age)
            * if trial.topic.as_deref() == job.topic {
                1.0
            } else {
                0.5
            };
        seen += weight;
        passes += if trial.fate == Fate::Passed {
            weight
        } else {
            0.0
        };
        minutes += weight * f64::from(trial.millis) / 60_000.0;
    }
    let (chance, minutes) = (passes / seen, minutes / seen);
    let utility = chance * settings.pass_usd - usd - minutes * settings.minute_usd;
    Prospect {
        candidate,
        breaker: breaker(settings, trials, job.now),
        chance,
        usd,
        minutes,
        utility,
    }
}

/// The model, and where there was a choice, the reason for it.
pub fn choose(
    settings: &Routing,
    candidates: &[Candidate],
    job: &Job,
    trials: impl Fn(&str) -> Vec<Trial>,
) -> (Option<String>, Option<String>) {
    if let [] | [_] = candidates {
        return (candidates.first().map(|only| only.model.clone()), None);
    }
    let dearest = candidates
        .iter()
        .filter_map(|it| price(it, job))
        .fold(0.0, f64::max);
    let weigh = |it| {
        prospect(
            settings,
            it,
            price(it, job).unwrap_or(dearest),
            job,
            &trials(&it.model),
        )
    };
    let mut field: Vec<Prospect> = candidates.iter().map(weigh).collect();
    let is_probe = |it: &Prospect| {
        it.breaker == Breaker::DueForProbe
            && job.may_probe
            && !job.busy.contains(&it.candidate.model.as_str())
    };
    let mut notes = Vec::new();
    // A test that every model fails rules none out, since the work must go somewhere.
    let mut rule_out = |why: &str, is_unfit: &dyn Fn(&Prospect) -> bool| {
        if !field.iter().all(is_unfit) {
            notes.extend(
                field
                    .extract_if(.., |it| is_unfit(it))
                    .map(|it| format!("{} {why}", it.candidate.model)),
            );
        }
    };
    rule_out("has too small a context", &|it| {
        it.candidate
            .context
            .is_some_and(|size| u64::from(size) < job.tokens)
    });
    rule_out("has an open breaker", &|it| {
        it.breaker != Breaker::Closed && !is_probe(it)
    });
    rule_out("wrote the change", &|it| {
        Some(it.candidate.model.as_str()) == job.avoid
    });
    field.sort_by(|a, b| {
        is_probe(b)
            .cmp(&is_probe(a))
            .then(b.utility.total_cmp(&a.utility))
    });
    let describe = |it @ Prospect {
                        candidate,
                        chance,
                        usd,
                        minutes,
                        utility,
                        ..
                    }: &Prospect| {
        let probe = if is_probe(it) {
            ", due for a probe of its breaker"
        } else {
            ""
        };
        format!(
            "{} has utility {utility:.2} ({:.0}% to pass, ${usd:.2}, {minutes:.1} min){probe}",
            candidate.model,
            chance * 100.0
        )
    };
    let reason = field
        .iter()
        .map(describe)
        .chain(notes)
        .collect::<Vec<_>>()
        .join("; ");
    (
        field.first().map(|best| best.candidate.model.clone()),
        Some(reason),
    )
}

impl TaskSpec {
    pub fn topic(&self) -> Option<&str> {
        self.role.as_deref().or(self.domain.as_deref())
    }
}

/// What an event says of a model, given the run before it.
pub fn trial(run: &Run, event: &Event, at: u64) -> Option<Trial> {
    let topic = |id: Option<&str>| run.task(id?)?.spec.topic().map(String::from);
    let (task, fate) = match event {
        Event::Charged(Charged { task, .. }) => (run.task(task)?, Fate::Failed),
        Event::Completed(id) => (
            run.task(id)
                .filter(|task| run.waivers_of(task).all(|it| it.task.is_none()))?,
            Fate::Passed,
        ),
        Event::Returned(Returned {
            ticket,
            mishap,
            millis,
            ..
        }) => {
            let Dispatch {
                role, model, task, ..
            } = run.dispatches.iter().find(|it| it.ticket == *ticket)?;
            let fate = if mishap.is_some() {
                Fate::Errored
            } else {
                Fate::Passed
            };
            let trial = Trial {
                model: model.clone()?,
                role: *role,
                topic: topic(task.as_deref()),
                fate,
                millis: *millis,
                at,
            };
            // A coder is judged by the gate.
            return (mishap.is_some() || *role != Role::Coder).then_some(trial);
        }
        _ => return None,
    };
    Some(Trial {
        model: task.model.clone()?,
        role: Role::Coder,
        topic: topic(Some(&task.spec.id)),
        fate,
        millis: task.millis,
        at,
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    const MINUTE: u64 = 60_000;

    fn models() -> [Candidate; 2] {
        [("a", 0.5), ("b", 1.0)].map(|(model, usd)| Candidate {
            model: model.into(),
            input_usd: Some(usd),
            ..Candidate::default()
        })
    }

    fn outcome(model: &str, fate: Fate, at: u64) -> Trial {
        Trial {
            model: model.into(),
            role: Role::Coder,
            topic: None,
            fate,
            millis: 60_000,
            at,
        }
    }

    fn pick(models: &[Candidate], job: Job, log: &[Trial]) -> String {
        let trials = |model: &str| {
            log.iter()
                .rev()
                .filter(|trial| trial.model == model)
                .cloned()
                .collect()
        };
        choose(
            &Routing::default(),
            models,
            &Job {
                tokens: 20_000,
                ..job
            },
            trials,
        )
        .0
        .unwrap()
    }

    #[test]
    fn work_leaves_a_model_that_keeps_failing_for_one_that_passes() {
        for seed in 0..50 {
            let (mut random, mut log) = (fastrand::Rng::with_seed(seed), Vec::new());
            for now in (0..200).map(|step| step * MINUTE) {
                let model = pick(
                    &models(),
                    Job {
                        now,
                        may_probe: true,
                        ..Job::default()
                    },
                    &log,
                );
                let passes = random.f64() < if model == "a" { 0.2 } else { 0.9 };
                log.push(outcome(
                    &model,
                    if passes { Fate::Passed } else { Fate::Failed },
                    now,
                ));
            }
            assert_eq!(log[0].model, "a", "the cheaper one goes first");
            assert!(
                log[100..].iter().filter(|trial| trial.model == "b").count() >= 85,
                "seed {seed}"
            );
        }
    }

    #[test]
    fn three_failures_open_the_breaker_and_a_probe_closes_it() {
        let at = |minutes: u64| Job {
            now: minutes * MINUTE,
            may_probe: true,
            ..Job::default()
        };
        let mut log = vec![outcome("a", Fate::Errored, 0); 2];
        assert_eq!(pick(&models(), at(0), &log), "a");
        log.push(outcome("a", Fate::Errored, 0));
        assert_eq!(
            [9, 10].map(|minutes| pick(&models(), at(minutes), &log)),
            ["b", "a"]
        );
        assert_eq!(
            pick(
                &models(),
                Job {
                    busy: vec!["a"],
                    ..at(10)
                },
                &log
            ),
            "b"
        );
        log.push(outcome("a", Fate::Errored, 10 * MINUTE));
        assert_eq!(
            [29, 30].map(|minutes| pick(&models(), at(minutes), &log)),
            ["b", "a"]
        );
        log.push(outcome("a", Fate::Passed, 30 * MINUTE));
        assert_eq!(pick(&models(), Job::default(), &log), "a");
    }

    #[test]
    fn context_strengths_and_the_coder_count() {
        let [a, b] = models();
        assert_eq!(
            pick(
                &[
                    Candidate {
                        context: Some(8000),
                        ..a.clone()
                    },
                    b.clone()
                ],
                Job::default(),
                &[]
            ),
            "b"
        );
        let strong = [
            a,
            Candidate {
                strengths: vec!["Rust".into()],
                ..b
            },
        ];
        assert_eq!(
            pick(
                &strong,
                Job {
                    skills: vec!["rust".into()],
                    ..Job::default()
                },
                &[]
            ),
            "b"
        );
        assert_eq!(
            pick(
                &models(),
                Job {
                    avoid: Some("a"),
                    ..Job::default()
                },
                &[]
            ),
            "b"
        );
        assert_eq!(
            pick(
                &models()[..1],
                Job {
                    avoid: Some("a"),
                    ..Job::default()
                },
                &[]
            ),
            "a"
        );
    }
}
