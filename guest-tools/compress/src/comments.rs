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
    "/// <reference",
    "// @ts-",
    "/** @jsx",
];

/// The file without its comments. After a syntax error they stay, since one of them may be code.
pub fn strip(source: &Source, outline: &Outline) -> String {
    let text = &source.text;
    let cgo = text.find("\nimport \"C\"").filter(|_| kinds::language(&source.path) == Some("go"));
    let is_obeyed = |span: &Range<usize>| {
        let line = slice(text, 0..span.start).rsplit('\n').next().unwrap_or_default();
        // The C grammars see a comment inside a macro's string.
        let is_quoted = line.trim_start().starts_with('#') && line.matches('"').count() % 2 == 1;
        is_quoted
            || cgo.is_some_and(|at| span.start < at)
            || DIRECTIVES.iter().any(|start| slice(text, span.clone()).starts_with(start))
    };
    let is_sure = |span: &&Range<usize>| outline.first_error.is_none_or(|at| span.end <= at) && !is_obeyed(span);
    without(text, 0..text.len(), &outline.comments.iter().filter(is_sure).cloned().collect::<Vec<_>>())
}

/// A part of `text` without the sorted `comments` in it, and without the lines that held nothing else.
pub fn without(text: &str, part: Range<usize>, comments: &[Range<usize>]) -> String {
    let (mut kept, mut at) = (String::new(), part.start);
    let first = comments.partition_point(|span| span.start < part.start);
    for span in comments.iter().skip(first).take_while(|span| span.start < part.end) {
        kept += slice(text, at..span.start);
        let comment = slice(text, span.clone()).trim_end_matches('\n');
        let rest = slice(text, span.start + comment.len()..part.end).trim_start_matches([' ', '\t']);
        at = part.end - rest.len();
        let before = kept.trim_end_matches([' ', '\t']);
        let is_first_on_line = before.is_empty() || (before.ends_with('\n') && !before.ends_with("\\\n"));
        if rest.is_empty() || rest.starts_with('\n') {
            at += usize::from(is_first_on_line && !rest.is_empty());
            kept.truncate(before.len());
        } else if !is_first_on_line {
            // A line break in a comment can end a statement, but must not end a macro.
            let mut lines = kept.rsplit('\n');
            let is_in_macro = lines.next().is_some_and(|line| line.trim_start().starts_with('#'))
                || lines.next().is_some_and(|line| line.ends_with('\\'));
            kept.truncate(before.len());
            kept.push(if comment.contains('\n') && !is_in_macro { '\n' } else { ' ' });
        }
    }
    kept + slice(text, at..part.end)
}
