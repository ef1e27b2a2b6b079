//! What a run has spent, by OpenCode's own figures, against its caps.

use crate::*;

impl Spend {
    pub fn add(&mut self, more: Self) {
        (self.usd, self.tokens, self.steps) = (
            self.usd + more.usd,
            self.tokens.saturating_add(more.tokens),
            self.steps + more.steps,
        );
    }

    /// In tokens where the models have no price.
    pub fn words(&self) -> String {
        if self.usd > 0.0 || self.tokens == 0 {
            format!("${:.2}", self.usd)
        } else {
            format!("{} tokens", self.tokens)
        }
    }

    fn exceeds(&self, from: Self, usd: f64, tokens: Option<u64>) -> bool {
        self.usd - from.usd > usd || tokens.is_some_and(|cap| self.tokens - from.tokens > cap)
    }
}

impl Run {
    pub fn is_past_soft_cap(&self) -> bool {
        self.spend.exceeds(
            Spend::default(),
            self.config.budget.soft_usd,
            self.config.budget.soft_tokens,
        )
    }

    pub fn is_past_hard_cap(&self) -> bool {
        self.spend.exceeds(
            self.forgiven,
            self.config.budget.hard_usd,
            self.config.budget.hard_tokens,
        )
    }

    /// What the proposed tasks would cost at the run's mean cost of a model's reply so far.
    pub fn estimate(&self) -> String {
        let steps = self.proposal.len() as u32 * steps(self.assessment.score);
        let share = f64::from(steps) / f64::from(self.spend.steps.max(1));
        let cost = Spend {
            usd: self.spend.usd * share,
            tokens: (self.spend.tokens as f64 * share) as u64,
            steps,
        };
        let priced = if self.spend.steps > 0 {
            format!(", about {}", cost.words())
        } else {
            String::new()
        };
        format!(
            "Rough estimate: {steps} model calls{priced}. The hard cap is ${:.2}.",
            self.config.budget.hard_usd
        )
    }
}

/// Stops the run's agents once it is past the hard cap.
pub fn hold_if_spent(turn: &mut Turn) -> Option<String> {
    let run = turn
        .scene
        .run
        .as_ref()
        .filter(|run| run.is_past_hard_cap() && !run.has_ended())?;
    let why = format!(
        "The run has spent {} ({} tokens), which is past its hard cap.",
        run.spend.words(),
        run.spend.tokens
    );
    if run.waits.iter().all(|wait| wait.kind != WaitKind::Budget) {
        turn.emit(Event::Waiting(Wait::new(
            WaitKind::Budget,
            None,
            why.clone(),
        )));
    }
    Some(why)
}

/// For the tools that subagents share, which the hook does not see.
pub fn require_means(turn: &Turn) -> Flow<()> {
    let is_subagent = turn
        .scene
        .caller
        .role
        .is_some_and(|role| role != Role::Orchestrator);
    let wait = turn
        .own_run()
        .and_then(|run| run.waits.iter().find(|wait| wait.kind == WaitKind::Budget));
    wait.filter(|_| is_subagent)
        .map_or(Ok(()), |wait| refuse(&wait.why))
}

/// Adds one reply of a model's to the run that its session works for.
pub fn record(turn: &mut Turn, spend: Spend) -> Flow<Reply> {
    let Caller {
        agent,
        session,
        role,
        ..
    } = turn.scene.caller.clone();
    let has_moved_on = |run: &Run| {
        run.has_ended()
            && turn
                .scene
                .message
                .as_ref()
                .is_some_and(|it| it.turn > run.turn())
    };
    // A subagent's last reply is priced after its dispatch has closed.
    let run = if role == Some(Role::Orchestrator) {
        turn.own_run()
    } else {
        turn.scene.run.as_ref()
    };
    if let Some(is_working) = run
        .filter(|run| !has_moved_on(run))
        .map(|run| !run.dispatches.is_empty())
    {
        turn.emit(Event::Spent(Spent {
            agent,
            session,
            spend,
        }));
        if is_working {
            hold_if_spent(turn);
        }
    }
    Ok(Reply::nothing())
}

/// Roughly how many model calls a task of this score takes.
pub fn steps(score: u8) -> u32 {
    12 + 2 * u32::from(score)
}
