//! Making an edit in a file that holds more than git stores of it.

use std::collections::BTreeSet;

use similar::{Algorithm, DiffTag, capture_diff_slices};

/// The raw lines that git does not store before some stored line, and that line's own.
type Place<'a> = (Vec<&'a [u8]>, Option<&'a [u8]>);

fn lines(text: &[u8]) -> Vec<&[u8]> {
    text.split_inclusive(|byte| *byte == b'\n').collect()
}

fn bare(line: &[u8]) -> &[u8] {
    let line = line.strip_suffix(b"\n").unwrap_or(line);
    line.strip_suffix(b"\r").unwrap_or(line)
}

pub fn bare_lines(text: &[u8]) -> BTreeSet<&[u8]> {
    lines(text).into_iter().map(bare).collect()
}

/// Makes the edit from `old` to `new` in `raw`, which is `old` with other line ends or more lines.
pub fn carry_over(raw: &[u8], old: &[u8], new: &[u8]) -> Vec<u8> {
    let (raw, old, new) = (lines(raw), lines(old), lines(new));
    let has_returns = raw.iter().filter(|it| it.ends_with(b"\r\n")).count() * 2 > raw.len();
    let ending: &[u8] = if has_returns { b"\r\n" } else { b"\n" };
    let [bare_raw, bare_old] =
        [&raw, &old].map(|all| Vec::from_iter(all.iter().map(|it| bare(it))));
    // One for each old line, and one for the end.
    let mut places: Vec<Place> = vec![(Vec::new(), None); old.len() + 1];
    for step in capture_diff_slices(Algorithm::Myers, &bare_old, &bare_raw) {
        let (tag, from, to) = step.as_tag_tuple();
        let is_paired = tag == DiffTag::Equal || from.len() == to.len();
        for (offset, &line) in raw.get(to).unwrap_or_default().iter().enumerate() {
            match places.get_mut(from.start + if is_paired { offset } else { 0 }) {
                Some((_, own)) if is_paired => *own = Some(line),
                Some((before, _)) => before.push(line),
                None => {}
            }
        }
    }
    let mut written = Vec::new();
    let mut add = |line: &[u8]| {
        if !written.is_empty() && !written.ends_with(b"\n") {
            written.extend(ending);
        }
        written.extend(line);
    };
    for step in capture_diff_slices(Algorithm::Myers, &old, &new) {
        let (tag, from, to) = step.as_tag_tuple();
        for (before, own) in places.get(from).unwrap_or_default() {
            before
                .iter()
                .chain(own.iter().filter(|_| tag == DiffTag::Equal))
                .for_each(|it| add(it));
        }
        for line in new
            .get(to)
            .filter(|_| tag != DiffTag::Equal)
            .unwrap_or_default()
        {
            add(&[bare(line), if line.ends_with(b"\n") { ending } else { b"" }].concat());
        }
    }
    places
        .last()
        .into_iter()
        .flat_map(|(before, _)| before)
        .for_each(|it| add(it));
    written
}

#[cfg(test)]
mod tests {
    #[test]
    fn an_edit_keeps_line_ends_and_the_lines_that_git_does_not_store() {
        for [raw, old, new, expected] in [
            ["a\r\nb\r\n", "a\nb\n", "a\nc\nd", "a\r\nc\r\nd"],
            ["a\nb\n", "a\r\nb\r\n", "a\r\nc\r\n", "a\nc\n"],
            ["a\r\nb\nc\n", "a\nb\nc\n", "a\nb\nd\n", "a\r\nb\nd\n"],
            [
                "mine\na\nb\nmine too\n",
                "a\nb\n",
                "c\nb\nd\n",
                "mine\nc\nb\nd\nmine too\n",
            ],
            ["key=mine\na\n", "key=\na\n", "key=\nb\n", "key=mine\nb\n"],
        ] {
            let written = super::carry_over(raw.as_bytes(), old.as_bytes(), new.as_bytes());
            assert_eq!(String::from_utf8(written).unwrap(), expected);
        }
    }
}
