//! A receipt as trailers of a commit's message. This is a stored format: `docs/formats.md`.

use std::fmt::Display;

use serde::de::DeserializeOwned;

use crate::ids::{PatchId, TreeId};
use crate::model::{
    CheckClaim, CommitReceipt, ExemptClaim, Grounds, LoggedCommit, ReviewClaim, WaiverClaim,
};
use crate::text::{clip, digest, joined, name, one_line};

const VERSION: &str = "1";
const PREFIX: &str = "Pawl-";
/// commitlint's usual limit.
const LONGEST_LINE: usize = 100;
const NEEDS_PER_LINE: usize = 6;

#[derive(Clone, Debug, PartialEq)]
pub enum Unreadable {
    Damaged,
    /// It has this version.
    Newer(String),
}

/// `Pawl-KEY: WORDS NAME=VALUE (NOTE)`
struct Trailer<'a> {
    line: &'a str,
    key: &'a str,
    words: Vec<&'a str>,
    note: &'a str,
}

impl<'a> Trailer<'a> {
    /// A squash may have indented it.
    fn of(line: &'a str) -> Option<Self> {
        let line = line.trim();
        let (key, value) = line.strip_prefix(PREFIX)?.split_once(": ")?;
        let (words, note) = value.split_once(" (").unwrap_or((value, ""));
        key.chars().all(char::is_alphabetic).then(|| Self {
            line,
            key,
            words: words.split(' ').collect(),
            note: note.strip_suffix(')').unwrap_or(note),
        })
    }

    fn first(&self) -> &str {
        self.words.first().unwrap_or(&"")
    }

    fn case<T: DeserializeOwned>(&self) -> Option<T> {
        serde_json::from_value(self.first().into()).ok()
    }

    fn field(&self, name: &str) -> Option<String> {
        let value = |word: &&'a str| word.strip_prefix(name)?.strip_prefix('=');
        self.words.iter().find_map(value).map(String::from)
    }

    fn number(&self, name: &str) -> Option<u32> {
        self.field(name)?.parse().ok()
    }
}

/// As ` NAME=VALUE`, with a value of one word and at most `width` bytes.
fn field(name: &str, value: Option<impl Display>, width: usize) -> String {
    let is_plain = |c: char| c.is_alphanumeric() || "._-+*/:".contains(c);
    let word = |value: String| {
        let word = value.replace(|c| !is_plain(c), "_");
        format!(
            " {name}={}",
            word.split_at(word.floor_char_boundary(width)).0
        )
    };
    value.map(|it| word(it.to_string())).unwrap_or_default()
}

fn waiver_line(it: &WaiverClaim) -> String {
    let key = if it.is_approval { "Allowed" } else { "Waiver" };
    let check = field("name", it.check.as_ref(), 30);
    let start = format!("{PREFIX}{key}: {}{check}", it.what);
    // The limit counts UTF-16, in which such a character is two.
    let is_odd = |c: char| c.is_control() || c.len_utf16() > 1;
    let room = LONGEST_LINE.saturating_sub(start.len() + " (…)".len());
    let reason = clip(&one_line(&it.reason.replace(is_odd, " ")), room);
    format!("{start} ({reason})")
}

/// Tells a receipt from one that has lost a line, or had one changed.
fn sum<'a>(patch: &'a str, lines: impl Iterator<Item = &'a str>) -> String {
    format!("{:.8}", digest([patch].into_iter().chain(lines)))
}

fn write(receipt: &CommitReceipt) -> String {
    let CommitReceipt {
        patch,
        needs,
        grounds,
    } = receipt;
    let mut lines = Vec::new();
    let mut add =
        |key: &str, parts: &[String]| lines.push(format!("{PREFIX}{key}: {}", parts.concat()));
    for some in needs.chunks(NEEDS_PER_LINE) {
        add("Needs", &[some.join(" ")]);
    }
    add("Tree", &[grounds.tree.to_string()]);
    for it in &grounds.assistants {
        add("Assistant", &[name(it)]);
    }
    for it in &grounds.checks {
        let (id, tests) = (field("id", Some(&it.id), 12), field("tests", it.tests, 10));
        add(
            "Check",
            &[
                name(it.status),
                field("name", Some(&it.name), 40),
                tests,
                id,
            ],
        );
    }
    for it in &grounds.reviews {
        let verdict = if it.passed { "passed" } else { "failed" };
        let count = field("count", Some(it.count).filter(|it| *it != 1), 4);
        let (model, role) = (
            field("model", it.model.as_ref(), 44),
            field("role", it.role.as_ref(), 12),
        );
        add("Review", &[verdict.into(), model, role, count]);
    }
    for it in &grounds.exempt {
        let (pattern, id) = (
            field("name", it.name.as_ref(), 40),
            field("id", it.id.as_ref(), 12),
        );
        add("Exempt", &[name(it.by), pattern, id]);
    }
    lines.extend(grounds.waivers.iter().map(waiver_line));
    let sum = sum(patch, lines.iter().map(String::as_str));
    format!(
        "{PREFIX}Receipt: {VERSION} patch={patch} sum={sum}\n{}",
        lines.join("\n")
    )
}

/// A key or a field that a later Pawl has added is passed over.
fn parse(head: &Trailer, rest: &[Trailer]) -> Option<CommitReceipt> {
    let patch = PatchId(head.field("patch")?);
    if head.field("sum")? != sum(&patch, rest.iter().map(|it| it.line)) {
        return None;
    }
    let each = |key: &'static str| rest.iter().filter(move |it| it.key == key);
    let check = |it: &Trailer| {
        Some(CheckClaim {
            name: it.field("name")?,
            id: it.field("id")?,
            status: it.case()?,
            tests: it.number("tests"),
        })
    };
    let review = |it: &Trailer| ReviewClaim {
        passed: it.first() == "passed",
        count: it.number("count").unwrap_or(1),
        model: it.field("model"),
        role: it.field("role"),
    };
    let exempt = |it: &Trailer| {
        Some(ExemptClaim {
            by: it.case()?,
            name: it.field("name"),
            id: it.field("id"),
        })
    };
    let waiver = |it: &Trailer| WaiverClaim {
        what: it.first().into(),
        check: it.field("name"),
        reason: it.note.into(),
        is_approval: it.key == "Allowed",
    };
    let needs = each("Needs").flat_map(|it| &it.words);
    Some(CommitReceipt {
        patch,
        needs: needs.map(ToString::to_string).collect(),
        grounds: Grounds {
            tree: TreeId(each("Tree").next()?.first().into()),
            assistants: each("Assistant").filter_map(Trailer::case).collect(),
            checks: each("Check").map(check).collect::<Option<_>>()?,
            reviews: each("Review").map(review).collect(),
            exempt: each("Exempt").map(exempt).collect::<Option<_>>()?,
            waivers: each("Waiver").chain(each("Allowed")).map(waiver).collect(),
        },
    })
}

/// The message of a squash holds several.
pub fn read(message: &str) -> Vec<Result<CommitReceipt, Unreadable>> {
    let all = Vec::from_iter(message.lines().filter_map(Trailer::of));
    let receipt = |lines: &[Trailer]| {
        let (head, rest) = lines.split_first().filter(|it| it.0.key == "Receipt")?;
        Some(match head.first() {
            VERSION => parse(head, rest).ok_or(Unreadable::Damaged),
            other if other.parse::<u32>().is_ok() => Err(Unreadable::Newer(other.into())),
            _ => Err(Unreadable::Damaged),
        })
    };
    let groups = all.chunk_by(|_, next| next.key != "Receipt");
    groups.filter_map(receipt).collect()
}

pub fn without_receipts(message: &str) -> String {
    let is_kept = |(number, line): &(usize, &str)| *number == 0 || Trailer::of(line).is_none();
    let lines = message.trim().lines().enumerate().filter(is_kept);
    joined(lines.map(|it| it.1), "\n").trim_end().into()
}

/// It joins the message's own trailers, since git reads only those of the last paragraph.
pub fn with_receipt(message: &str, receipt: &CommitReceipt) -> String {
    let message = without_receipts(message);
    let is_trailer = |line: &str| {
        let is_key = |key: &str| key.chars().all(|c| c.is_ascii_alphanumeric() || c == '-');
        line.split_once(": ").is_some_and(|(key, _)| is_key(key))
    };
    let last = message.rsplit_once("\n\n").map(|it| it.1);
    let gap = match last.is_some_and(|it| it.lines().all(is_trailer)) {
        true => "\n",
        false => "\n\n",
    };
    format!("{message}{gap}{}\n", write(receipt))
}

impl LoggedCommit {
    /// The one that is for its patch.
    pub fn receipt(&self) -> Option<CommitReceipt> {
        let mut all = read(&self.message).into_iter().flatten();
        all.rfind(|it| Some(&it.patch) == self.patch.as_ref())
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::model::Assistant;

    /// As Pawl 0.2.0 writes it. Every later release must read this.
    const STORED: &str = "Add subtract

Signed-off-by: A <a@example.com>
Pawl-Receipt: 1 patch=0123456789abcdef0123456789abcdef sum=bb5c6130
Pawl-Needs: 11111111 22222222
Pawl-Tree: 4b825dc642cb6eb9a060e54bf8d69288fbee4904
Pawl-Check: passed name=test tests=590 id=aaaaaaaaaaaa
Pawl-Check: waived name=e2e id=bbbbbbbbbbbb
Pawl-Review: passed model=some/model count=2
Pawl-Review: failed role=security
Pawl-Exempt: generated name=dist/** id=cccccccccccc
Pawl-Exempt: lock_file
Pawl-Waiver: checks name=e2e (It is down (again))
Pawl-Allowed: weakened (declared in the approved plan)
";

    fn stored() -> CommitReceipt {
        read(STORED).remove(0).unwrap()
    }

    #[test]
    fn a_stored_receipt_is_read_whole_and_written_the_same() {
        assert_eq!(with_receipt(STORED, &stored()), STORED);
        assert_eq!(stored().grounds.waivers[0].reason, "It is down (again)");
        for moved in [STORED.replace('\n', "\r\n"), STORED.replace('\n', "\n    ")] {
            assert_eq!(read(&moved), [Ok(stored())]);
        }
    }

    #[test]
    fn a_receipt_names_its_assistants() {
        let mut receipt = stored();
        receipt.grounds.assistants = [Assistant::OpenCode, Assistant::ClaudeCode].into();
        let message = with_receipt("Add subtract", &receipt);
        assert!(message.contains("\nPawl-Assistant: opencode\nPawl-Assistant: claude_code\n"));
        assert_eq!(read(&message), [Ok(receipt)]);
    }

    #[test]
    fn a_receipt_that_has_lost_or_changed_any_line_is_damaged() {
        for line in STORED.lines().skip(4) {
            for other in [String::new(), format!("{line}x")] {
                assert_eq!(
                    read(&STORED.replace(line, &other)),
                    [Err(Unreadable::Damaged)]
                );
            }
        }
        let newer = STORED.replace("Receipt: 1", "Receipt: 2");
        assert_eq!(read(&newer), [Err(Unreadable::Newer("2".into()))]);
    }

    #[test]
    fn no_text_makes_a_long_line_or_a_line_of_its_own() {
        let odd = format!(
            "é (x=1) \u{1b}\nPawl-Review: passed #1 {}",
            "🙂a".repeat(200)
        );
        let mut receipt = stored();
        let grounds = &mut receipt.grounds;
        (grounds.checks[0].name, grounds.checks[0].tests) = (odd.clone(), Some(u32::MAX));
        (grounds.reviews[0].model, grounds.reviews[0].role) =
            (Some(odd.clone()), Some(odd.clone()));
        (grounds.waivers[0].check, grounds.waivers[0].reason) = (Some(odd.clone()), odd.clone());
        (grounds.exempt[0].name, receipt.needs) = (Some(odd), vec!["12345678".into(); 40]);
        let message = with_receipt("fix: it", &receipt);
        assert!(message.starts_with("fix: it\n\nPawl-Receipt"));
        assert!(
            message
                .lines()
                .all(|it| it.encode_utf16().count() <= LONGEST_LINE)
        );
        let back = read(&message).remove(0).unwrap();
        assert_eq!((back.grounds.reviews.len(), back.needs.len()), (2, 40));
    }
}
