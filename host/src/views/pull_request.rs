//! A branch as markdown, from the receipts of its commits.

use workflow::model::{Assistant, CheckStanding, Exempt, Grounds, ReviewClaim};
use workflow::text::count;
use workflow::views::{BranchView, CommitView, TipCheck};

use super::markdown::{aside, field, list, plain};
use super::words;

const OWN_FILES: &str = "Pawl's own files, as it wrote them";

/// `base` is its name, made fit for where this is shown.
pub fn verdict(view: &BranchView, base: &str) -> String {
    let (found, commits) = (&view.found, count(view.commits.len(), "commit"));
    let is_waived = |it: &CommitView| it.receipt.iter().any(|it| !it.grounds.waived().is_empty());
    let but = match view.commits.iter().any(is_waived) {
        true => ", but for what was waived",
        false => "",
    };
    match (found.judged_nothing, found.verified, found.no_check_applies) {
        (true, ..) => format!("There is no commit since {base}, so Pawl judged nothing."),
        (_, false, _) => format!("Not verified: {commits} since {base}."),
        (.., true) => format!(
            "Verified: {commits} since {base} with passing evidence{but}. No check applies, by its \"paths\"."
        ),
        _ => format!(
            "Verified: {commits} since {base} with passing evidence, and the checks passed on the tip's tree{but}."
        ),
    }
}

fn check(it: &TipCheck) -> String {
    let tests = it.tests.filter(|_| it.status == CheckStanding::Passed);
    let tests = aside(tests.map(|it| count(it as usize, "test")).as_ref(), 30);
    let how = match (it.status, &it.commit) {
        (CheckStanding::Unknown, _) => "not run on this tree".into(),
        (status, Some(commit)) => format!(
            "{}{tests}, by the receipt of {}",
            words(status),
            commit.short()
        ),
        (status, None) => format!("{}{tests}, where this report was made", words(status)),
    };
    format!("- {}: {how}", field(&it.label()))
}

fn review(it: &ReviewClaim) -> String {
    let outcome = if it.passed { "passed" } else { "failed" };
    let times = aside(
        (it.count > 1)
            .then(|| count(it.count as usize, "verdict"))
            .as_ref(),
        30,
    );
    let by = it.model.as_ref().map(|it| format!(" by {}", field(it)));
    format!(
        "- Review{}: {outcome}{}{times}",
        aside(it.role.as_ref(), 64),
        by.unwrap_or_default()
    )
}

fn grounds(lines: &mut Vec<String>, it: &Grounds) {
    if !it.assistants.is_empty() {
        lines.push(format!(
            "- Worked on in {}",
            Assistant::names(&it.assistants)
        ));
    }
    lines.extend(it.reviews.iter().map(review));
    for exempt in &it.exempt {
        let what = match exempt.by {
            Exempt::PawlsOwn => OWN_FILES.into(),
            Exempt::FirstConfig | Exempt::AddedCheck => format!("pawl.json ({})", exempt.by),
            by => format!("{by}{}", aside(exempt.name.as_ref(), 100)),
        };
        lines.push(format!("- Needing no review: {what}"));
    }
    lines.extend(
        it.waived()
            .iter()
            .map(|it| format!("- **Waived:** {}", field(it))),
    );
    let allowed = it.waivers.iter().filter(|it| it.is_approval);
    lines.extend(allowed.map(|it| format!("- Allowed by the author: {}", field(&it.to_string()))));
}

fn commit(it: &CommitView) -> String {
    let mut lines = vec![format!(
        "\n### {}: {}\n",
        it.commit.short(),
        plain(&it.subject, 120)
    )];
    lines.extend(
        it.problems
            .iter()
            .map(|why| format!("- **Not verified:** {}", field(why))),
    );
    list(&mut lines, &it.files, |file| {
        format!("- Changed: {}", field(&file.to_string()))
    });
    match &it.receipt {
        Some(receipt) => grounds(&mut lines, &receipt.grounds),
        None if it.problems.is_empty() => lines.push(format!("- Needing no review: {OWN_FILES}")),
        None => {}
    }
    lines.join("\n")
}

pub fn markdown(view: &BranchView) -> String {
    let mut lines = vec![format!(
        "## Pawl\n\n{}\n",
        verdict(view, &field(&view.base))
    )];
    let missing = view.found.missing.iter();
    lines.extend(missing.map(|it| {
        format!(
            "- **Missing:** {} ({})",
            field(&it.what),
            field(&it.command)
        )
    }));
    if !view.checks.is_empty() {
        lines.push("\n### Checks on the tip\n".into());
        list(&mut lines, &view.checks, check);
    }
    // A long list is cut, so what needs a look comes first.
    let mut commits = Vec::from_iter(view.commits.iter().filter(|it| !it.files.is_empty()));
    let is_plain = |it: &CommitView| it.receipt.iter().all(|it| it.grounds.waivers.is_empty());
    commits.sort_by_key(|it| (it.problems.is_empty(), is_plain(it)));
    list(&mut lines, &commits, |it| commit(it));
    lines.join("\n").replace("\n\n\n", "\n\n").trim_end().into()
}
