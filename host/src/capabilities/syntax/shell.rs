//! Flattens a shell script into its simple commands, in the order in which they would run.

use tree_sitter::Node;

use super::query::parse;
use crate::capabilities::spelling::slashed;

const MAX_DEPTH: usize = 500;

/// `wit/core/capabilities.wit` describes these four.
#[derive(Default)]
pub struct Script {
    pub steps: Vec<Step>,
    pub complete: bool,
}

pub enum Step {
    Enter,
    Leave,
    Command(Command),
}

#[derive(Default)]
pub struct Command {
    pub words: Vec<Word>,
    pub assigns: Vec<String>,
    pub writes: Vec<Word>,
    pub input: Option<String>,
}

pub struct Word {
    pub text: String,
    pub known: bool,
    pub is_pattern: bool,
}

pub fn parse_shell(source: &str) -> Script {
    let source = &source.replace("\r\n", "\n");
    let script = Script::default();
    let mut walk = Walk { source, script };
    if let Ok(tree) = parse("bash", source) {
        let root = tree.root_node();
        walk.script.complete = !root.has_error();
        let is_whole = |statement: &Node| !statement.has_error() && !root.is_error();
        for statement in children(root).into_iter().take_while(is_whole) {
            walk.visit(statement, 0);
        }
    }
    walk.script
}

fn children(node: Node) -> Vec<Node> {
    node.named_children(&mut node.walk()).collect()
}

fn field<'a>(node: Node<'a>, name: &str) -> Vec<Node<'a>> {
    node.children_by_field_name(name, &mut node.walk())
        .collect()
}

struct Walk<'a> {
    source: &'a str,
    script: Script,
}

impl<'a> Walk<'a> {
    fn text(&self, node: Node) -> &'a str {
        self.source.get(node.byte_range()).unwrap_or_default()
    }

    fn visit_children(&mut self, node: Node, depth: usize) {
        children(node)
            .into_iter()
            .for_each(|child| self.visit(child, depth + 1));
    }

    fn visit(&mut self, node: Node, depth: usize) {
        if depth > MAX_DEPTH {
            self.script.complete = false;
            return;
        }
        match node.kind() {
            "subshell"
            | "command_substitution"
            | "process_substitution"
            | "function_definition" => {
                self.script.steps.push(Step::Enter);
                self.visit_children(node, depth);
                self.script.steps.push(Step::Leave);
            }
            "command" => {
                let mut command = Command::default();
                for child in children(node) {
                    match child.kind() {
                        "variable_assignment" | "file_redirect" => {
                            self.visit_children(child, depth)
                        }
                        _ => self.visit(child, depth + 1),
                    }
                    match child.kind() {
                        "variable_assignment" => command.assigns.push(self.text(child).into()),
                        "file_redirect" | "herestring_redirect" => {
                            self.redirect(child, &mut command)
                        }
                        _ => command.words.push(self.word(child)),
                    }
                }
                self.script.steps.push(Step::Command(command));
            }
            "redirected_statement" => self.redirected(node, depth),
            "variable_assignment" | "file_redirect" => {
                self.visit_children(node, depth);
                let mut command = Command::default();
                match node.kind() {
                    "file_redirect" => self.redirect(node, &mut command),
                    _ => command.assigns.push(self.text(node).into()),
                }
                self.script.steps.push(Step::Command(command));
            }
            // The grammar takes backquotes in a here-document for plain text.
            "heredoc_body" if self.text(node).contains('`') && !self.is_quoted(node) => {
                self.script.complete = false
            }
            _ => self.visit_children(node, depth),
        }
    }

    fn is_quoted(&self, body: Node) -> bool {
        let start = body.parent().and_then(|redirect| redirect.named_child(0));
        start.is_some_and(|start| self.text(start).contains(['\'', '"', '\\']))
    }

    /// The grammar hangs redirections on a whole list, and what follows a here-document on its
    /// redirection.
    fn redirected(&mut self, node: Node, depth: usize) {
        let body = node.child_by_field_name("body");
        let steps = self.script.steps.len();
        body.into_iter()
            .for_each(|body| self.visit(body, depth + 1));
        let is_own = self.script.steps.len() > steps;
        let is_command = |step: &mut Step| is_own && matches!(step, Step::Command(_));
        let mut command = match self.script.steps.pop_if(is_command) {
            Some(Step::Command(command)) => command,
            _ => Command::default(),
        };
        let mut redirects = children(node);
        redirects.retain(|child| Some(*child) != body);
        redirects
            .iter()
            .for_each(|redirect| self.redirect(*redirect, &mut command));
        self.script.steps.push(Step::Command(command));
        redirects
            .into_iter()
            .for_each(|redirect| self.visit_children(redirect, depth));
    }

    fn redirect(&self, node: Node, command: &mut Command) {
        let words_in = |name| field(node, name).into_iter().map(|word| self.word(word));
        match node.kind() {
            "file_redirect" => {
                let mut words = words_in("destination");
                let operator = node
                    .children(&mut node.walk())
                    .find(|it| !it.is_named())
                    .map_or("", |it| it.kind());
                let is_descriptor =
                    |word: &Word| operator == ">&" && word.text.chars().all(|c| c.is_ascii_digit());
                if !operator.ends_with('-') {
                    let is_written = |word: &Word| operator.contains('>') && !is_descriptor(word);
                    command.writes.extend(words.next().filter(is_written));
                }
                // Arguments after a redirection are parsed as more of its destination.
                command.words.extend(words);
            }
            "heredoc_redirect" => {
                command.words.extend(words_in("argument"));
                let body = children(node)
                    .into_iter()
                    .find(|child| child.kind() == "heredoc_body");
                command.input = body.map(|body| self.text(body).into());
            }
            _ => command.input = children(node).pop().map(|word| self.word(word).text),
        }
    }

    fn word(&self, node: Node) -> Word {
        let mut word = Word {
            text: String::new(),
            known: true,
            is_pattern: false,
        };
        self.spell(node, &mut word);
        word
    }

    fn spell(&self, node: Node, word: &mut Word) {
        let text = self.text(node);
        let home = || slashed(&std::env::home_dir().unwrap_or("/".into()));
        match node.kind() {
            "command_name" | "concatenation" => {
                node.children(&mut node.walk())
                    .for_each(|part| self.spell(part, word));
            }
            "word" | "number" => {
                let tilde = text
                    .strip_prefix('~')
                    .filter(|rest| rest.is_empty() || rest.starts_with('/'));
                let tilde = tilde.filter(|_| word.text.is_empty());
                word.text.extend(tilde.map(|_| home()));
                word.is_pattern |= text.contains(['*', '?', '[', '{']);
                unescape(tilde.unwrap_or(text), |_| true, &mut word.text);
            }
            "raw_string" => word.text += text.get(1..text.len() - 1).unwrap_or_default(),
            "ansi_c_string" if !text.contains('\\') => {
                word.text += text.get(2..text.len() - 1).unwrap_or_default()
            }
            "string" => {
                let mut from = node.start_byte() + 1;
                let plain = |from, to, word: &mut Word| {
                    let part = self.source.get(from..to).unwrap_or_default();
                    unescape(part, |c| "$`\"\\\n".contains(c), &mut word.text);
                };
                for part in children(node)
                    .into_iter()
                    .filter(|part| part.kind() != "string_content")
                {
                    plain(from, part.start_byte(), word);
                    self.spell(part, word);
                    from = part.end_byte();
                }
                plain(from, node.end_byte() - 1, word);
            }
            _ if ["$HOME", "${HOME}"].contains(&text) => word.text += &home(),
            _ if ["$PWD", "${PWD}", "$(pwd)"].contains(&text) && word.text.is_empty() => {
                word.text.push('.')
            }
            _ => {
                word.known &= !node.is_named();
                word.text += text;
            }
        }
    }
}

fn unescape(text: &str, is_special: impl Fn(char) -> bool, into: &mut String) {
    let mut characters = text.chars().peekable();
    while let Some(character) = characters.next() {
        match characters.next_if(|next| character == '\\' && is_special(*next)) {
            Some('\n') => {}
            escaped => into.push(escaped.unwrap_or(character)),
        }
    }
}
