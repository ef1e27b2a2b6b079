//! How often a plan may change before the person is asked.

use workflow::calls::{Draft, Flow, refuse};
use workflow::events::Event;
use workflow::model::{Wait, WaitKind};
use workflow::text::count;

const MAX_REVISIONS: u32 = 25;

pub fn count_replan(draft: &mut Draft, follows_failure: bool) -> Flow<()> {
    let run = &draft.run;
    let is_other = |wait: &&Wait| wait.kind != WaitKind::Plan && !wait.kind.is_about_landing();
    let hold = run.wait_on(None).filter(is_other);
    hold.map_or(Ok(()), Wait::refuse)?;
    let limit = run.config.limits.max_replans;
    let why = if follows_failure && run.plan.replans >= limit && !run.plan.may_replan {
        let replans = count(limit as usize, "replan");
        format!("The run has used its {replans} after failures (limits.max_replans).")
    } else if run.plan.revisions > MAX_REVISIONS {
        format!("The plan has been changed {MAX_REVISIONS} times.")
    } else {
        if follows_failure {
            draft.emit(Event::Replanned);
        }
        return Ok(());
    };
    if !run.has_ended() {
        draft.wait(WaitKind::Replans, None, why.clone());
    }
    refuse(why)
}
