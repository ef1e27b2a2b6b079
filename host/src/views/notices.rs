//! What the person must know of a run besides its waits, and commands that act on just that run.

use serde::Serialize;
use workflow::ids::RunId;
use workflow::text::joined;
use workflow::views::{RunView, TaskView};
use workflow::wording::Offer;

/// The commands that pick a run by themselves where none is named.
const ON_A_RUN: [&str; 7] = [
    "approve", "reject", "waive", "abort", "diff", "revert", "restore",
];

#[derive(Serialize)]
pub struct Notice {
    pub text: String,
    pub offers: Vec<Offer>,
}

fn notice<const N: usize>(text: String, offers: [(String, &str); N]) -> Notice {
    let offer = |(command, effect): (String, &str)| Offer {
        command,
        effect: effect.into(),
    };
    let offers = offers.map(offer).into();
    Notice { text, offers }
}

pub fn of_run(run: &RunView) -> Vec<Notice> {
    let mut notices = Vec::new();
    if let Some(name) = &run.unlanded {
        let text = format!("Finished work that is not in your files: git log -p {name}");
        notices.push(notice(text, []));
    }
    for waiver in &run.waivers {
        let text = format!("{}: {} ({})", waiver.label(), waiver.what, waiver.reason);
        notices.push(notice(text, []));
    }
    if !run.edited_by_the_person.is_empty() {
        let files = joined(&run.edited_by_the_person, ", ");
        notices.push(notice(format!("Your own edits: {files}"), []));
    }
    notices
}

pub fn of_task(task: &TaskView) -> Option<Notice> {
    let id = &task.id;
    let diff = (format!("pawl diff {id}"), "see them");
    if task.set_aside {
        let text = format!("The edits of {id} are not in your files.");
        return Some(notice(text, [diff]));
    }
    let revert = (format!("pawl revert {id}"), "take them out");
    let waive = (format!("pawl waive {id} --reason WHY"), "keep them");
    let text = format!("The edits of {id} are in your files, and were never reviewed.");
    task.unreviewed.then(|| notice(text, [diff, revert, waive]))
}

fn aim(command: &mut String, run: &RunId) {
    let mut words = command.split(' ');
    let is_on_a_run =
        words.next() == Some("pawl") && words.next().is_some_and(|it| ON_A_RUN.contains(&it));
    if is_on_a_run && !words.any(|it| it == "--run" || it == "--receipts") {
        *command += &format!(" --run {run}");
    }
}

/// With `--run` in each command that stands between backticks.
pub fn aimed(text: &str, run: &RunId) -> String {
    let mut parts = Vec::from_iter(text.split('`').map(String::from));
    if let [_, inner @ .., _] = &mut parts[..] {
        inner.iter_mut().for_each(|it| aim(it, run));
    }
    parts.join("`")
}

pub fn aim_offers(offers: &mut [Offer], run: &RunId) {
    offers.iter_mut().for_each(|it| aim(&mut it.command, run));
}

pub fn aim_waits(run: &mut RunView) {
    for wait in &mut run.waiting {
        let texts = wait.detail.iter_mut().chain(&mut wait.commands);
        for text in texts.chain([&mut wait.why]) {
            *text = aimed(text, &run.id);
        }
        aim_offers(&mut wait.offers, &run.id);
    }
    run.reason = run.reason.as_ref().map(|it| aimed(it, &run.id));
}

#[cfg(test)]
mod tests {
    use super::aimed;

    #[test]
    fn only_a_command_that_picks_a_run_is_given_one() {
        for (text, expected) in [
            ("`pawl diff t1` shows it", "`pawl diff t1 --run r` shows it"),
            ("a ` and `pawl abort`", "a ` and `pawl abort --run r`"),
            ("`pawl approve --receipts`", "`pawl approve --receipts`"),
            ("`pawl abort --run x`", "`pawl abort --run x`"),
            ("`pawl status`, `git diff`", "`pawl status`, `git diff`"),
            ("pawl abort", "pawl abort"),
        ] {
            assert_eq!(aimed(text, &"r".into()), expected);
        }
    }
}
