//! Taking comments out, so that what remains means the same.

use std::ops::Range;

use capabilities::sources::Source;
use workflow::paths::kinds;

/// Comments that a compiler or an interpreter obeys, with `|` between them.
const DIRECTIVES: &str = "#!|//go:|// +build|//export |# frozen_string_literal|# -*-|# coding|\
                          # encoding|# vim:|/// <reference|// @ts-|/** @jsx";

pub fn slice(text: &str, span: Range<usize>) -> &str {
    text.get(span).unwrap_or_default()
}

/// The file without its comments. After a syntax error they stay, since one of them may be code.
pub fn strip(source: &Source, comments: &[Range<usize>], first_error: Option<usize>) -> String {
    let text = &source.text;
    let is_go = kinds::language(&source.path) == Some("go");
    let cgo = text.find("\"C\"\n").filter(|_| is_go);
    let mut removed = comments.to_vec();
    removed.retain(|span| {
        let comment = slice(text, span.clone());
        let is_directive = DIRECTIVES.split('|').any(|it| comment.starts_with(it));
        let is_obeyed = is_directive || cgo.is_some_and(|at| span.start < at);
        let lead = || slice(text, 0..span.start).rsplit('\n').next().unwrap_or("");
        // Macros give most C headers a syntax error, and no doubt about their comments.
        let is_plain = || is_preprocessed(source) && !lead().contains('"');
        !is_obeyed && (first_error.is_none_or(|at| span.end <= at) || is_plain())
    });
    without(text, 0..text.len(), &removed)
}

/// A part of `text` without the sorted `comments` in it, and without the lines that held nothing
/// else.
pub fn without(text: &str, part: Range<usize>, comments: &[Range<usize>]) -> String {
    let (mut kept, mut at) = (String::new(), part.start);
    let first = comments.partition_point(|span| span.start < part.start);
    let later = comments.iter().skip(first);
    for span in later.take_while(|span| span.start < part.end) {
        kept += slice(text, at..span.start);
        let comment = slice(text, span.clone()).trim_end_matches('\n');
        let rest =
            slice(text, span.start + comment.len()..part.end).trim_start_matches([' ', '\t']);
        at = part.end - rest.len();
        let before = kept.trim_end_matches([' ', '\t']);
        let is_first_on_line =
            before.is_empty() || (before.ends_with('\n') && !before.ends_with("\\\n"));
        if rest.is_empty() || rest.starts_with('\n') {
            at += usize::from(is_first_on_line && !rest.is_empty());
            kept.truncate(before.len());
        } else if !is_first_on_line {
            // A line break in a comment can end a statement, but must not end a macro.
            let mut lines = kept.rsplit('\n');
            let (line, previous) = (lines.next().unwrap_or(""), lines.next().unwrap_or(""));
            let is_in_macro = line.trim_start().starts_with('#') || previous.ends_with('\\');
            let breaks_line = comment.contains('\n') && !is_in_macro;
            kept.truncate(before.len());
            kept.push(if breaks_line { '\n' } else { ' ' });
        }
    }
    kept + slice(text, at..part.end)
}

pub fn is_preprocessed(source: &Source) -> bool {
    matches!(kinds::language(&source.path), Some("c" | "cpp"))
}

/// The C grammars see a comment inside a macro's string, so they are given a text of the same
/// length without one.
pub fn mask_macro_strings(text: &str) -> String {
    let (mut masked, mut in_macro, mut quote) = (String::with_capacity(text.len()), false, None);
    for line in text.split_inclusive('\n') {
        in_macro |= line.trim_start().starts_with('#');
        let (mut previous, mut in_comment) = (' ', false);
        for c in line.chars() {
            match quote {
                None if previous == '/' && "/*".contains(c) => in_comment = true,
                None if previous == '*' && c == '/' => in_comment = false,
                None if in_macro && !in_comment && "\"'".contains(c) => quote = Some(c),
                Some(open) if c == open && previous != '\\' => quote = None,
                _ => {}
            }
            masked.push(if quote.is_some() && c == '/' { '_' } else { c });
            previous = if previous == '\\' { ' ' } else { c };
        }
        if !line.ends_with("\\\n") {
            (in_macro, quote) = (false, None);
        }
    }
    masked
}
