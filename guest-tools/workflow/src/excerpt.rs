//! Cuts a check's output to the part that says what went wrong.

use std::collections::BTreeSet;

use crate::text::clip;

const BUDGET: usize = 6000;
const LONGEST_LINE: usize = 400;
const TAIL_LINES: usize = 20;
const SIGNS: &[&str] = &[
    "error",
    "fail",
    "not ok",
    "panic",
    "assert",
    "exception",
    "traceback",
    "expected",
    "✗",
    "✖",
    "●",
];
const PASSES: &[&str] = &["ok ", "✓", "✔", "pass", "# subtest"];

pub fn tells_of_failure(line: &str) -> bool {
    let line = line.trim().to_lowercase();
    let passed = PASSES.iter().any(|start| line.starts_with(start)) || line.ends_with("... ok");
    !passed && SIGNS.iter().any(|sign| line.contains(sign))
}

/// Keeps the end, where runners sum up, then the first failures with the lines around them.
pub fn excerpt(output: &str) -> String {
    let lines: Vec<String> = output
        .trim()
        .lines()
        .map(|line| clip(line.trim_end(), LONGEST_LINE))
        .collect();
    let size = |index: usize| lines.get(index).map_or(0, |line| line.len() + 1);
    let backwards = || (0..lines.len()).rev();
    let failures = lines
        .iter()
        .enumerate()
        .filter(|(_, line)| tells_of_failure(line));
    let around_failures =
        failures.flat_map(|(index, _)| index.saturating_sub(2)..(index + 12).min(lines.len()));
    let mut tail_size = 0;
    let tail = backwards().take(TAIL_LINES).take_while(|&index| {
        tail_size += size(index);
        tail_size < BUDGET / 3
    });

    let (mut kept, mut spent) = (BTreeSet::new(), 0);
    for index in tail.chain(around_failures).chain(backwards()) {
        if spent + size(index) > BUDGET {
            break;
        }
        spent += if kept.insert(index) { size(index) } else { 0 };
    }

    let (mut cut, mut expected) = (Vec::new(), 0);
    for (index, line) in lines
        .into_iter()
        .enumerate()
        .filter(|(index, _)| kept.contains(index))
    {
        if index > expected {
            cut.push(format!("[… {} lines left out]", index - expected));
        }
        cut.push(line);
        expected = index + 1;
    }
    cut.join("\n")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn short_output_stays_whole() {
        assert_eq!(excerpt("a\r\nb\n"), "a\nb");
    }

    #[test]
    fn a_failure_in_the_middle_survives() {
        let noise = "ok 1 - handles an error\n".repeat(5000);
        let cut = excerpt(&format!(
            "{noise}not ok 2 - adds\n  got 5\n{noise}1 of 10001 red"
        ));
        assert!(cut.contains("not ok 2 - adds\n  got 5") && cut.ends_with("1 of 10001 red"));
        assert!(cut.starts_with("[… 4998 lines left out]") && cut.len() < BUDGET + 100);
    }
}
