//! The person's yes to a command that commits, sends or moves their work. It holds once, for that
//! command and for what they were shown. A host that is restarted asks again.

use anyhow::Result;
use serde_json::{Value, json};
use workflow::calls::{Instruction, PromptAnswer, required};
use workflow::ids::SessionId;
use workflow::model::Declined;
use workflow::rules::sending::Sending;
use workflow::views::Verification;
use workflow::wording::{Question, commands};

use crate::call::Reply;
use crate::drive::{Drive, Driven, lock};

/// How one session stands.
#[derive(Default)]
pub struct Consent {
    /// The command that was last refused for want of a yes.
    wanted: Option<String>,
    /// Each with the number of the person's message at the time.
    yes: Option<(u64, Question)>,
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

    /// With the number of the person's latest message.
    fn question(&self, session: &SessionId, command: &str) -> Result<(u64, Question)> {
        let each = Sending(command).judged().iter();
        let each: Result<Vec<_>> = each.map(|it| self.machine.verification(*it)).collect();
        let found = each?
            .into_iter()
            .reduce(Verification::and)
            .unwrap_or_default();
        let message = self.machine.message(session)?.map_or(0, |it| it.number);
        let beside = self.machine.beside()?;
        Ok((message, commands::question(command.trim(), &found, &beside)))
    }

    /// Why the command may not run, unless the person says yes.
    fn objection(&self, session: &SessionId, asked: &(u64, Question)) -> Result<Option<String>> {
        if self.with_consent(session, |it| it.no == Some(asked.0)) {
            return Ok(Some(
                "The person is not asked again until they write.".into(),
            ));
        }
        let why = match self.ask(&asked.1)? {
            PromptAnswer::Approved => return Ok(None),
            PromptAnswer::Rejected(said) => Declined { said }.reason(),
            PromptAnswer::Automatic => {
                "The yes was automatic, and only a person can allow this.".into()
            }
            PromptAnswer::Unanswered => "Nobody was there to allow it.".into(),
        };
        self.with_consent(session, |it| it.no = Some(asked.0));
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
