//! Taking comments out, so that what remains means the same.

use std::ops::Range;

use capabilities::sources::Source;
use workflow::kinds;

use crate::outline::{Outline, slice};

/// Comments that a compiler or an interpreter obeys.
const DIRECTIVES: &[&str] = &[
    "#!",
    "//go:",
    "// +build",
    "//export ",
    "# frozen_string_literal",
    "# -*-",
    "# coding",
    "# encoding",
    "# vim:",
    "/// <reference",
    "// @ts-",
    "/** @jsx",
];

/// The file without its comments. After a syntax error they stay, since one of them may be code.
pub fn strip(source: &Source, outline: &Outline) -> String {
    let text = &source.text;
    let cgo = text
        .find("\"C\"\n")
        .filter(|_| kinds::language(&source.path) == Some("go"));
    let is_obeyed = |span: &Range<usize>| {
        cgo.is_some_and(|at| span.start < at)
            || DIRECTIVES
                .iter()
                .any(|start| slice(text, span.clone()).starts_with(start))
    };
    // Macros give most C headers a syntax error, and no doubt about their comments.
    let is_plain = |span: &Range<usize>| {
        is_preprocessed(source)
            && !slice(text, 0..span.start)
                .rsplit('\n')
                .next()
                .is_some_and(|line| line.contains('"'))
    };
    let is_sure = |span: &&Range<usize>| {
        (outline.first_error.is_none_or(|at| span.end <= at) || is_plain(span)) && !is_obeyed(span)
    };
    without(
        text,
        0..text.len(),
        &outline
            .comments
            .iter()
            .filter(is_sure)
            .cloned()
            .collect::<Vec<_>>(),
    )
}

/// A part of `text` without the sorted `comments` in it, and without the lines that held nothing else.
pub fn without(text: &str, part: Range<usize>, comments: &[Range<usize>]) -> String {
    let (mut kept, mut at) = (String::new(), part.start);
    let first = comments.partition_point(|span| span.start < part.start);
    for span in comments
        .iter()
        .skip(first)
        .take_while(|span| span.start < part.end)
    {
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
            let is_in_macro = lines
                .next()
                .is_some_and(|line| line.trim_start().starts_with('#'))
                || lines.next().is_some_and(|line| line.ends_with('\\'));
            kept.truncate(before.len());
            kept.push(if comment.contains('\n') && !is_in_macro {
                '\n'
            } else {
                ' '
            });
        }
    }
    kept + slice(text, at..part.end)
}

pub fn is_preprocessed(source: &Source) -> bool {
    matches!(kinds::language(&source.path), Some("c" | "cpp"))
}

/// The C grammars see a comment inside a macro's string, so they are given a text of the same length without one.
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
