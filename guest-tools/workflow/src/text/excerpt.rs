//! Cuts a check's output to the part that says what went wrong.

use std::collections::BTreeSet;

use crate::text::clip;
use crate::text::lists::{contains_any, starts_with_any};

const BUDGET: usize = 6000;
const LONGEST_LINE: usize = 400;
const TAIL_LINES: usize = 20;
const SIGNS: &str = "error fail panic assert exception traceback expected ✗ ✖ ●";

fn tells_of_failure(line: &str) -> bool {
    let line = line.trim().to_lowercase();
    let passed_in_tap = line.starts_with("ok ") || line.starts_with("# subtest");
    let passed_in_go = line.starts_with("--- pass") || line.starts_with("=== ");
    let passed = passed_in_tap
        || passed_in_go
        || starts_with_any(&line, "✓ ✔ pass")
        || line.ends_with("... ok");
    !passed && (contains_any(&line, SIGNS) || line.contains("not ok"))
}

/// Keeps the end, where runners sum up, then the first failures with the lines around them.
pub fn excerpt(output: &str) -> String {
    let clipped = |line: &str| clip(line.trim_end(), LONGEST_LINE);
    let lines: Vec<String> = output.trim().lines().map(clipped).collect();
    let size = |index: usize| lines.get(index).map_or(0, |line| line.len() + 1);
    let backwards = || (0..lines.len()).rev();
    let failures = (0_usize..)
        .zip(&lines)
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
    for index in kept {
        if index > expected {
            cut.push(format!("[… {} lines left out]", index - expected));
        }
        cut.extend(lines.get(index).cloned());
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
