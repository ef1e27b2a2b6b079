//! Questions about a run and its tasks.

use std::collections::BTreeSet;

use crate::*;

pub fn agent_for(tier: Tier) -> &'static str {
    match tier {
        Tier::Cheap => "pawl-coder",
        Tier::Smart => "pawl-coder-hard",
    }
}

impl Run {
    pub fn has_ended(&self) -> bool {
        matches!(self.phase, Phase::Done | Phase::Failed | Phase::Aborted)
    }

    /// Whether other runs must take this one into account.
    pub fn is_open(&self) -> bool {
        !self.has_ended() || self.unreviewed().next().is_some()
    }

    pub fn is_isolated(&self) -> bool {
        self.tip.is_some()
    }

    /// Whether a plan of these tasks works in worktrees. Edits that a task has made or adopts in the person's tree
    /// keep the run there.
    pub fn would_isolate(&self, tasks: &[&TaskSpec]) -> bool {
        let is_wanted = match self.config.isolation {
            Isolation::Auto => tasks.len() > 1,
            isolation => isolation == Isolation::Worktree,
        };
        self.is_isolated()
            || (is_wanted && self.origin.is_none() && !tasks.iter().any(|task| task.adopt))
    }

    /// The ref that holds finished work which is not in the person's files.
    pub fn unlanded(&self) -> Option<String> {
        let has_work = self
            .tip
            .as_ref()
            .is_some_and(|tip| Some(&tip.tree) != self.origin.as_ref());
        (has_work && (self.landed.is_none() || self.reason.is_some()))
            .then(|| format!("refs/pawl/{}/work", self.id))
    }

    pub fn is_all_done(&self) -> bool {
        !self.tasks.is_empty() && self.tasks.iter().all(|task| task.status == Status::Done)
    }

    /// The tasks whose unreviewed edits went into the person's tree.
    pub fn unreviewed(&self) -> impl Iterator<Item = &Task> {
        self.tasks
            .iter()
            .filter(|task| !self.is_isolated() && task.has_unreviewed_edits())
    }

    /// Whether the task's coder was stopped, so that what it hands in is no attempt.
    pub fn is_cut_short(&self, task: &str) -> bool {
        self.wait_on(Some(task)).is_some()
            || self.waits.iter().any(|wait| wait.kind == WaitKind::Budget)
    }

    /// The turn of the person's latest message.
    pub fn turn(&self) -> u64 {
        self.messages.last().map_or(0, |message| message.turn)
    }

    pub fn task(&self, id: &str) -> Option<&Task> {
        self.tasks.iter().find(|task| task.spec.id == id)
    }

    pub fn with_status(&self, status: Status) -> impl Iterator<Item = &Task> {
        self.tasks.iter().filter(move |task| task.status == status)
    }

    /// Pending tasks whose dependencies are done.
    pub fn startable(&self) -> Vec<&Task> {
        let done: BTreeSet<&String> = self
            .with_status(Status::Done)
            .map(|task| &task.spec.id)
            .collect();
        self.with_status(Status::Pending)
            .filter(|task| task.spec.deps.iter().all(|dep| done.contains(dep)))
            .collect()
    }

    pub fn dispatch_of(&self, session: &str) -> Option<&Dispatch> {
        self.dispatches
            .iter()
            .find(|dispatch| dispatch.session.as_deref() == Some(session))
    }

    pub fn at_work(&self, task: &str, role: Role) -> usize {
        self.dispatches
            .iter()
            .filter(|dispatch| dispatch.role == role && dispatch.task.as_deref() == Some(task))
            .count()
    }

    /// What the task waits for, or with no task what holds up the whole run.
    pub fn wait_on(&self, task: Option<&str>) -> Option<&Wait> {
        self.waits.iter().find(|wait| wait.task.as_deref() == task)
    }

    pub fn is_waived(&self, fault: Fault, subject: &str, task: &Task) -> bool {
        self.waivers.iter().any(|waiver| {
            (waiver.fault, waiver.subject.as_str()) == (fault, subject)
                && waiver.task.as_ref().is_none_or(|id| *id == task.spec.id)
        })
    }

    /// Whether the person approved a plan in which the task may weaken this file.
    pub fn is_declared(&self, fault: Fault, path: &str, task: &Task) -> bool {
        let is_approved = |pattern: &String| {
            paths::matches(pattern, path) && self.is_waived(fault, pattern, task)
        };
        fault == Fault::Weakened && task.spec.weakens.iter().any(is_approved)
    }

    /// The waivers that the task's evidence rests on.
    pub fn waivers_of<'a>(&'a self, task: &'a Task) -> impl Iterator<Item = &'a Waiver> {
        let is_red = |name: &String| {
            let mut checks = task.evidence.iter().flat_map(|evidence| &evidence.checks);
            checks.any(|check| check.name == *name && check.status != CheckStatus::Passed)
        };
        self.waivers.iter().filter(move |waiver| {
            let applies = match waiver.fault {
                Fault::Checks => is_red(&waiver.subject),
                Fault::Review | Fault::Empty => task.fingerprint() == Some(&waiver.subject),
                _ => true,
            };
            applies && waiver.task.as_ref().is_none_or(|id| *id == task.spec.id)
        })
    }

    /// The waivers that the combined result rests on.
    pub fn waivers_of_tip(&self) -> impl Iterator<Item = &Waiver> {
        self.waivers
            .iter()
            .filter(|waiver| self.is_isolated() && waiver.fault == Fault::Checks)
    }

    /// Whether a failure of this check may stand in the task's evidence.
    pub fn tolerates(&self, check: &str, task: &Task) -> bool {
        let for_task = |waiver: &Waiver| {
            waiver.subject == check && waiver.task.as_ref() == Some(&task.spec.id)
        };
        self.is_waived(Fault::Checks, check, task)
            && (!task.must_fix(check) || self.waivers.iter().any(for_task))
    }

    pub fn unwaived_strays<'a>(&'a self, task: &'a Task) -> impl Iterator<Item = &'a Entry> {
        task.strays
            .iter()
            .filter(|stray| !self.is_waived(Fault::Stray, &stray.path, task))
    }

    /// Whether the task's evidence lets it pass: checks green or waived, no stray edit, a passed review.
    pub fn is_proven(&self, task: &Task) -> bool {
        let stands = |check: &CheckResult| {
            check.status == CheckStatus::Passed || self.tolerates(&check.name, task)
        };
        task.evidence
            .as_ref()
            .is_some_and(|evidence| evidence.checks.iter().all(stands))
            && self.unwaived_strays(task).next().is_none()
            && self.judgement(task) == Judgement::Passed
    }

    /// What the task's coder may write: its files, what it took over, and whatever it must put back.
    pub fn scope(&self, task: &Task) -> Vec<String> {
        let strays = task.strays.iter().map(|stray| &stray.path);
        task.spec
            .files
            .iter()
            .chain(&task.carried)
            .chain(&self.config.generated)
            .chain(strays)
            .cloned()
            .collect()
    }

    /// Where the task's agents keep throw-away files.
    pub fn scratch(&self, task: &str) -> String {
        format!(".pawl/scratch/{}/{task}", self.id)
    }
}

impl Task {
    pub fn new(spec: TaskSpec, turn: u64) -> Self {
        Self {
            stage: if spec.adopt {
                Stage::Check
            } else {
                Stage::Code
            },
            spec,
            former: Vec::new(),
            status: Status::Pending,
            reason: None,
            turn,
            attempts: 0,
            strikes: 0,
            escalated_at: None,
            mishaps: 0,
            reworks: 0,
            base: None,
            seen: None,
            carried: Vec::new(),
            strays: Vec::new(),
            settled: false,
            coded: false,
            model: None,
            millis: 0,
            fields: Vec::new(),
            place: None,
            is_placed: false,
            sessions: Vec::new(),
            spend: Spend::default(),
            report: String::new(),
            evidence: None,
            verdicts: Vec::new(),
            failures: Vec::new(),
        }
    }

    pub fn is_unfinished(&self) -> bool {
        matches!(self.status, Status::Pending | Status::Running)
    }

    /// Whether a coder has worked on it and nobody has answered for the result.
    pub fn has_unreviewed_edits(&self) -> bool {
        self.base.is_some() && self.status != Status::Done && !self.settled
    }

    /// Whether its coder starts from the tree as it is: at first, and once its earlier edits are no longer its own.
    pub fn needs_base(&self) -> bool {
        self.base.is_none() || (self.settled && self.stage == Stage::Code)
    }

    pub fn as_precedent(&self) -> Option<Precedent> {
        let (tier, attempts, strikes) = (self.spec.tier, self.attempts, self.strikes);
        let precedent = || Precedent {
            files: self.spec.files.clone(),
            tier,
            attempts,
            strikes,
            failures: self.failures.clone(),
        };
        (attempts > 0 && self.status != Status::Done).then(precedent)
    }

    /// False for a task that only adopted the person's own edits.
    pub fn is_agents_work(&self) -> bool {
        self.coded || !self.carried.is_empty() || !self.strays.is_empty()
    }

    pub fn fingerprint(&self) -> Option<&str> {
        self.evidence
            .as_ref()
            .map(|evidence| evidence.fingerprint.as_str())
    }

    pub fn verdicts_on_change(&self) -> impl Iterator<Item = &Verdict> {
        self.verdicts
            .iter()
            .filter(|verdict| Some(verdict.fingerprint.as_str()) == self.fingerprint())
    }

    /// Whether its last failure moved it to the smart tier.
    pub fn was_escalated(&self) -> bool {
        self.escalated_at == Some(self.attempts)
    }

    pub fn failure(
        &self,
        fault: Fault,
        evidence: &Evidence,
        summary: String,
        subjects: Vec<String>,
    ) -> Failure {
        let (fingerprint, report) = (evidence.fingerprint.clone(), self.report.clone());
        Failure {
            fault,
            fingerprint,
            summary,
            output: String::new(),
            findings: Vec::new(),
            subjects,
            report,
        }
    }

    /// Whether its job is to turn this check green: by `fixes`, or because its description says so.
    pub fn must_fix(&self, check: &str) -> bool {
        let words = text::words(&self.spec.desc);
        let has = |wanted: &[&str]| words.iter().any(|word| wanted.contains(&word.as_str()));
        let names_check = text::words(check)
            .iter()
            .all(|part| has(&[part, &format!("{part}s")]));
        let says_so = (has(&["fix", "repair"])
            && has(&["failing", "failure", "failures", "red", "broken"]))
            || (has(&["make", "turn", "get"]) && has(&["pass", "passing", "green"]));
        self.spec.fixes.iter().any(|name| name == check)
            || (self.spec.fixes.is_empty() && says_so && names_check)
    }
}
