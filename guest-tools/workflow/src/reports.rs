//! The named parts of an agent's report: a role's fields, and a task's artifacts.

use crate::{Field, text};

const LONGEST_FIELD: usize = 8000;

/// What follows the name, where a line starts with it as `Name: …`, `**Name:** …`, `- name: …` or `## Name`.
fn after_heading<'a>(line: &'a str, name: &str) -> Option<&'a str> {
    const MARKS: [char; 6] = ['#', '*', '-', '_', '`', ' '];
    let (heading, rest) = line.split_once(':').unwrap_or((line, ""));
    (text::words(heading.trim_matches(MARKS)) == text::words(name))
        .then(|| rest.trim_start_matches(['*', '_', ' ']))
}

/// Each part runs to the next. One that is empty is left out.
pub fn fields(report: &str, names: &[String]) -> Vec<Field> {
    let (mut fields, mut in_code): (Vec<Field>, bool) = (Vec::new(), false);
    for line in report.lines() {
        let heading = names
            .iter()
            .filter(|_| !in_code)
            .find_map(|name| Some((name, after_heading(line, name)?)));
        match (heading, fields.last_mut()) {
            (Some((name, rest)), _) => fields.push(Field {
                name: name.clone(),
                text: rest.into(),
            }),
            (None, Some(field)) => field.text += &format!("\n{line}"),
            (None, None) => {}
        }
        in_code ^= line.matches("```").count() % 2 == 1;
    }
    let tidy = |field: Field| Field {
        text: text::clip(field.text.trim(), LONGEST_FIELD),
        ..field
    };
    fields
        .into_iter()
        .map(tidy)
        .filter(|field| !field.text.is_empty())
        .collect()
}

pub fn missing(fields: &[Field], names: &[String]) -> Vec<String> {
    names
        .iter()
        .filter(|name| fields.iter().all(|field| field.name != **name))
        .cloned()
        .collect()
}

pub fn form(names: &[String]) -> String {
    text::listing(names.iter().map(|name| format!("\"{name}: …\"")))
}

#[cfg(test)]
mod tests {
    use super::*;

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
