//! The person's yes to a command that commits, sends or moves their work. It holds once, for that
//! command and for what they were shown. A host that is restarted asks again.

use anyhow::Result;
use serde_json::{Value, json};
use workflow::calls::{Instruction, PromptAnswer, Stop, refuse, required};
use workflow::ids::SessionId;
use workflow::model::Declined;
use workflow::rules::recorded::{self, Record};
use workflow::rules::sending::Sending;
use workflow::views::Verification;
use workflow::wording::{Question, commands};

use crate::call::Reply;
use crate::drive::{Drive, Driven, lock};

/// A question, as it stood at one message of the person's.
#[derive(PartialEq)]
struct Asked {
    message: u64,
    question: Question,
    /// What lets a `pawl commit` in the command through, for the trees that the question tells of.
    leave: Option<Record>,
}

/// How one session stands.
#[derive(Default)]
pub struct Consent {
    /// The command that was last refused for want of a yes.
    wanted: Option<String>,
    yes: Option<Asked>,
    /// The number of the person's message at the time.
    no: Option<u64>,
}

impl Drive<'_> {
    fn with_consent<T>(&self, session: &SessionId, change: impl FnOnce(&mut Consent) -> T) -> T {
        change(
            lock(&self.driver.consents)
                .entry(session.clone())
                .or_default(),
        )
    }

    fn question(&self, session: &SessionId, command: &str) -> Driven<Asked> {
        let plan = Sending(command)
            .runs_pawl_commit()
            .then(|| self.machine.commit_plan());
        let plan = plan
            .transpose()
            .map_err(|it| Stop::Refused(format!("{it:#}")))?;
        if let Some(plan) = plan.as_ref().filter(|it| it.files.is_empty()) {
            refuse!("{}", plan.nothing().join(" "));
        }
        let each = Sending(command).judged().iter();
        let each: Result<Vec<_>> = each.map(|it| self.machine.verification(*it)).collect();
        let found = each?
            .into_iter()
            .reduce(Verification::and)
            .unwrap_or_default();
        let message = self.machine.message(session)?.map_or(0, |it| it.number);
        let beside = self.machine.beside()?;
        Ok(Asked {
            message,
            question: commands::question(command.trim(), &found, plan.as_ref(), &beside),
            leave: plan.map(|it| recorded::of_leave_to_commit(&it.onto, &it.grounds.tree)),
        })
    }

    /// Why the command may not run, unless the person says yes.
    fn objection(&self, session: &SessionId, asked: &Asked) -> Result<Option<String>> {
        if self.with_consent(session, |it| it.no == Some(asked.message)) {
            return Ok(Some(
                "The person is not asked again until they write.".into(),
            ));
        }
        let why = match self.ask(&asked.question)? {
            PromptAnswer::Approved => {
                self.machine.remember(asked.leave.as_slice())?;
                return Ok(None);
            }
            PromptAnswer::Rejected(said) => Declined { said }.reason(),
            PromptAnswer::Automatic => {
                "The yes was automatic, and only a person can allow this.".into()
            }
            PromptAnswer::Unanswered => "Nobody was there to allow it.".into(),
        };
        self.with_consent(session, |it| it.no = Some(asked.message));
        Ok(Some(why))
    }

    /// For the hook. The reply is empty where the command may run.
    pub fn consent(&mut self, command: String, can_ask: bool) -> Driven<Reply> {
        let session = &self.caller.orchestrator("run this")?.session;
        let yes = self.with_consent(session, |it| it.yes.take());
        // Wording the question verifies the tree, which a call that can only refuse has no use for.
        let asked = (can_ask || yes.is_some()).then(|| self.question(session, &command));
        let (why, next) = match asked.transpose()? {
            Some(asked) if yes.as_ref() == Some(&asked) => return Ok(Reply::default()),
            Some(asked) if can_ask => match self.objection(session, &asked)? {
                Some(why) => (why, Instruction::NotRun),
                None => return Ok(Reply::default()),
            },
            _ => {
                self.with_consent(session, |it| it.wanted = Some(command));
                (commands::NEEDS_YES.into(), Instruction::AskToRun)
            }
        };
        self.news = vec![why];
        Ok(Reply {
            refused: true,
            ..self.note("Pawl refused", next)
        })
    }

    /// `pawl_state ask`.
    pub fn ask_to_run(&mut self, command: Option<String>) -> Driven<(Value, Instruction)> {
        let session = &self.caller.orchestrator("ask this")?.session;
        let wanted = self.with_consent(session, |it| it.wanted.take());
        let command = command.filter(|it| !it.trim().is_empty()).or(wanted);
        let command = required(command, "command", "ask")?;
        let asked = self.question(session, &command)?;
        if let Some(why) = self.objection(session, &asked)? {
            return Ok((
                json!({ "allowed": false, "reason": why }),
                Instruction::NotRun,
            ));
        }
        self.with_consent(session, |it| it.yes = Some(asked));
        Ok((
            json!({ "allowed": true, "command": command }),
            Instruction::RunCommand,
        ))
    }
}
