//! A run as markdown, to paste into a pull request.

use serde_json::Value;

use super::{cost, duration, items, mermaid, number, text};
use crate::text::line;

const LIST_LIMIT: usize = 30;

/// One line in which nothing is markup, a link or a mention. It never starts a line of the report.
fn plain(text: &str, width: usize) -> String {
    let escape = |c: char| match c {
        '<' => "&lt;".into(),
        '>' => "&gt;".into(),
        '&' => "&amp;".into(),
        '@' | '#' => format!("\\{c}&#8288;"),
        '\\' | '`' | '*' | '_' | '[' | ']' | '|' | '~' | '$' => format!("\\{c}"),
        _ => String::from(c),
    };
    let escaped: String = line(text, width).chars().map(escape).collect();
    // What GitHub would make a link or an emoji of is broken by a character that can't be seen.
    let breaks = |at: usize| {
        let (before, after) = escaped.split_at(at);
        let ends = |word: &str| {
            before
                .get(at.saturating_sub(word.len())..)
                .is_some_and(|it| it.eq_ignore_ascii_case(word))
        };
        (ends(":") && after.starts_with(|c: char| c == '/' || c.is_ascii_alphabetic()))
            || ends("www.")
            || ends("gh-")
    };
    escaped
        .char_indices()
        .map(|(at, c)| {
            if breaks(at) {
                format!("&#8288;{c}")
            } else {
                c.into()
            }
        })
        .collect()
}

fn field(value: &Value, key: &str) -> String {
    plain(text(value, key), 400)
}

fn list(lines: &mut Vec<String>, all: &[Value], one: impl Fn(&Value) -> String) {
    lines.extend(all.iter().take(LIST_LIMIT).map(one));
    lines
        .extend((all.len() > LIST_LIMIT).then(|| format!("- and {} more", all.len() - LIST_LIMIT)));
}

fn checks(task: &Value) -> String {
    let all: Vec<String> = items(task, "checks")
        .iter()
        .map(|it| {
            format!(
                "{} {}",
                field(it, "name"),
                text(it, "status").replace('_', " ")
            )
        })
        .collect();
    if all.is_empty() {
        "none ran".into()
    } else {
        all.join(", ")
    }
}

fn waiver(waiver: &Value) -> String {
    format!(
        "- **Waived:** {} ({})",
        field(waiver, "what"),
        field(waiver, "reason")
    )
}

fn task_section(lines: &mut Vec<String>, run: &Value, task: &Value) {
    let reason = task["reason"]
        .as_str()
        .map(|why| format!(" ({})", plain(why, 300)))
        .unwrap_or_default();
    lines.push(format!(
        "\n### {}: {}\n",
        field(task, "id"),
        plain(text(task, "desc"), 120)
    ));
    lines.push(format!(
        "- Status: {}{reason}, on the {} tier, for {}",
        text(task, "status"),
        text(task, "tier"),
        cost(&task["spend"])
    ));
    list(lines, items(task, "changed"), |file| {
        format!(
            "- Changed: {} (+{} -{})",
            field(file, "path"),
            file["added"],
            file["removed"]
        )
    });
    lines.push(format!("- Checks: {}", checks(task)));
    lines.extend(
        items(task, "verdicts")
            .is_empty()
            .then(|| "- Review: none".into()),
    );
    for verdict in items(task, "verdicts") {
        let role = verdict["role"]
            .as_str()
            .map(|role| format!(" ({})", plain(role, 64)))
            .unwrap_or_default();
        lines.push(format!(
            "- Review{role}: {}. {}",
            if verdict["passed"] == true {
                "passed"
            } else {
                "failed"
            },
            field(verdict, "summary")
        ));
    }
    lines.extend(
        items(run, "waivers")
            .iter()
            .filter(|it| it["task"] == task["id"])
            .map(waiver),
    );
    list(lines, items(task, "former_descs"), |desc| {
        format!(
            "- It said before: {}",
            plain(desc.as_str().unwrap_or_default(), 200)
        )
    });
    let attempts = items(run, "attempts")
        .iter()
        .filter(|attempt| attempt["task"] == task["id"]);
    for (attempt, failure) in (1..)
        .zip(attempts.map(|attempt| &attempt["failure"]))
        .filter(|(_, it)| !it.is_null())
    {
        lines.push(format!(
            "- Attempt {attempt} failed: {}",
            field(failure, "summary")
        ));
        list(lines, items(failure, "findings"), |it| {
            format!("  - In {}: {}", field(it, "file"), field(it, "issue"))
        });
    }
}

pub fn markdown(run: &Value) -> String {
    let tasks = items(run, "tasks");
    let done = tasks.iter().filter(|task| task["status"] == "done").count();
    let took = duration(number(run, "updated_at").saturating_sub(number(run, "started_at")));
    let mut lines = vec![
        format!("## Pawl: {}\n", plain(text(run, "goal"), 200)),
        format!(
            "Run {} is **{}**: {done} of {} tasks, in {took}, for {}.\n",
            text(run, "id"),
            text(run, "phase").replace('_', " "),
            tasks.len(),
            cost(&run["spend"])
        ),
    ];
    lines.extend(
        run["reason"]
            .as_str()
            .map(|why| format!("- Why: {}", plain(why, 600))),
    );
    lines.extend(
        run["combined_checks"]
            .as_str()
            .map(|checks| format!("- Checks on the combined result: {}", plain(checks, 600))),
    );
    list(&mut lines, items(run, "waiting"), |wait| {
        format!("- Waiting: {}", field(wait, "why"))
    });
    lines.extend(
        items(run, "waivers")
            .iter()
            .filter(|it| tasks.iter().all(|task| task["id"] != it["task"]))
            .map(waiver),
    );
    list(&mut lines, items(run, "decisions"), |it| {
        format!(
            "- Decision: {} {} (by {})",
            text(it, "choice"),
            it["about"].as_str().unwrap_or("run").replace('_', " "),
            text(it, "via")
        )
    });
    if !tasks.is_empty() {
        lines.push(format!("\n```mermaid\n{}\n```", mermaid::graph(run)));
    }
    if tasks.len() > mermaid::MAX_TASKS {
        lines.push(format!(
            "\nThe diagrams show the start of the run: its first {} tasks.",
            mermaid::MAX_TASKS
        ));
    }
    tasks
        .iter()
        .for_each(|task| task_section(&mut lines, run, task));
    if !items(run, "steps").is_empty() {
        lines.push(format!(
            "\n### Timeline\n\n```mermaid\n{}\n```",
            mermaid::timeline(run)
        ));
    }
    lines.push(format!(
        "\n### Refused calls: {}\n",
        items(run, "refusals").len()
    ));
    list(&mut lines, items(run, "refusals"), |it| {
        format!(
            "- By {}, {}: {}",
            field(it, "rule"),
            field(it, "agent"),
            field(it, "reason")
        )
    });
    lines.join("\n").replace("\n\n\n", "\n\n").trim_end().into()
}
