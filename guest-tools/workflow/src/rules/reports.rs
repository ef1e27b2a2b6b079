//! The named parts of an agent's report: a role's fields, and a task's artifacts.

use crate::ids::Ticket;
use crate::model::Field;
use crate::text;
use crate::text::lists::listed;

const LONGEST_FIELD: usize = 8000;
/// OpenCode wraps a subagent's last words in these tags.
const WRAPPERS: &str = "task task_result task_error subagent";

/// An agent's own words: without OpenCode's tags around them, or its brief's ticket among them.
pub fn unwrapped(report: &str) -> String {
    let mut words = report.trim();
    while let Some(inner) = inside_wrapper(words) {
        words = inner.trim();
    }
    let is_ticket = |line: &&str| line.trim_start().starts_with(Ticket::MARK);
    let own = text::joined(words.lines().filter(|line| !is_ticket(line)), "\n");
    own.trim_end().into()
}

fn inside_wrapper(report: &str) -> Option<&str> {
    let (tag, rest) = report.strip_prefix('<')?.split_once('>')?;
    let name = text::before(tag, [' ']);
    // A report that was cut short has lost its closing tags.
    let inner = rest.strip_suffix(&format!("</{name}>")).unwrap_or(rest);
    listed(WRAPPERS, name).then_some(inner)
}

/// What follows the name, where a line starts with it as `Name: …`, `**Name:** …`, `- name: …` or
/// `## Name`.
fn after_heading<'a>(line: &'a str, name: &str) -> Option<&'a str> {
    const MARKS: [char; 6] = ['#', '*', '-', '_', '`', ' '];
    let (heading, rest) = line.split_once(':').unwrap_or((line, ""));
    (text::words(heading.trim_matches(MARKS)) == text::words(name))
        .then(|| rest.trim_start_matches(['*', '_', ' ']))
}

/// Each part runs to the next. One that is empty is left out.
pub fn fields(report: &str, names: &[String]) -> Vec<Field> {
    let (mut parts, mut in_code): (Vec<(&String, String)>, bool) = (Vec::new(), false);
    for line in report.lines() {
        let mut headings = names
            .iter()
            .filter_map(|it| Some((it, after_heading(line, it)?)));
        if !in_code && let Some((name, rest)) = headings.next() {
            parts.push((name, rest.into()));
        } else if let Some((_, part)) = parts.last_mut() {
            *part += &format!("\n{line}");
        }
        in_code ^= line.matches("```").count() % 2 == 1;
    }
    parts.retain(|(_, part)| !part.trim().is_empty());
    let field = |(name, part): (&String, String)| Field {
        name: name.clone(),
        text: text::clip(part.trim(), LONGEST_FIELD),
    };
    parts.into_iter().map(field).collect()
}

pub fn missing(fields: &[Field], names: &[String]) -> Vec<String> {
    let is_missing = |name: &&String| fields.iter().all(|field| field.name != **name);
    names.iter().filter(is_missing).cloned().collect()
}

pub fn form(names: &[String]) -> String {
    text::listing(names.iter().map(|name| format!("\"{name}: …\"")))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_report_loses_its_wrappers_and_keeps_its_own_tags() {
        let own = "Done.\n<task>\n</task>\n<b>Really</b>";
        for report in [
            format!(
                "<task id=\"s\" state=\"completed\">\n<task_result>\n{own}\n</task_result>\n</task>"
            ),
            format!("<subagent sessionID=\"s\">\n{own}\n\n[pawl ticket r1/2]\n</subagent>\n"),
            format!("<task id=\"s\">\n<task_result>\n{own}"),
            own.into(),
        ] {
            assert_eq!(unwrapped(&report), own);
        }
    }

    #[test]
    fn parts_are_found_however_a_model_marks_them() {
        let names = ["rollback_plan", "API", "Risks"].map(String::from);
        let found = fields(
            "Done.\r\n**Rollback plan:** drop it\r\n## api\n```\nrisks: none\n```\n- Risks:\n",
            &names,
        );
        let texts: Vec<&str> = found.iter().map(|field| field.text.as_str()).collect();
        assert_eq!(texts, ["drop it", "```\nrisks: none\n```"]);
        assert_eq!(missing(&found, &names), ["Risks"]);
    }
}
