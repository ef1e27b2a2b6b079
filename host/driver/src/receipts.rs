//! When a review that took in commits is done, the person is asked whether they get its receipt.

use anyhow::Result;
use workflow::calls::{Asking, Instruction, PromptAnswer};
use workflow::ids::CommitId;
use workflow::model::Run;

use crate::drive::{Drive, lock};

impl Drive<'_> {
    /// The step that ends a run which is done. The run is done whatever the answer, and whatever fails here.
    pub fn offer_receipts(&mut self, run: &Run, done: Instruction) -> Instruction {
        let since = run.reviews_since();
        let Some(since) = since.filter(|_| !lock(&self.driver.offered).contains(&run.id)) else {
            return done;
        };
        let outcome = match self.offer(since) {
            Ok(Offered::Later) => return Instruction::Continue,
            Ok(Offered::Now(outcome)) => outcome,
            Err(error) => Some(format!(
                "No message was rewritten, and `pawl approve --receipts` tries again: {error:#}"
            )),
        };
        lock(&self.driver.offered).insert(run.id.clone());
        if let Some(outcome) = outcome {
            let summary = self.summary.iter().chain([&outcome]);
            self.summary = Some(Vec::from_iter(summary.cloned()).join("\n"));
            self.news.push(outcome);
        }
        done
    }

    fn offer(&self, since: &CommitId) -> Result<Offered> {
        let offer = self.machine.receipt_offer(since)?;
        if offer.commits.is_empty() || !self.caller.is_orchestrator() {
            return Ok(Offered::Now(offer.not_taken()));
        }
        if self.asking == Asking::Nothing {
            return Ok(Offered::Later);
        }
        if self.ask(&offer.question())? != PromptAnswer::Approved {
            return Ok(Offered::Now(offer.not_taken()));
        }
        self.machine.add_receipts(&offer)?;
        Ok(Offered::Now(Some(offer.taken())))
    }
}

enum Offered {
    /// With what came of it, if there is anything to say.
    Now(Option<String>),
    /// This call can't ask.
    Later,
}
