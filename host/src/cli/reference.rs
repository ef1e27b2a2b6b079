//! Writes the list of commands in `docs/commands.md`, from what `--help` is made of.

use clap::{Arg, Command, CommandFactory};
use expect_test::expect_file;

use super::Cli;

const MARK: &str = "<!-- Generated from here on, by `UPDATE_EXPECT=1 cargo test`. -->\n";

fn argument(it: &Arg) -> String {
    let help = it.get_help();
    let help = help.unwrap_or_else(|| panic!("The argument {it} has no doc comment."));
    let short = it.get_short().map(|it| format!("`-{it}`, "));
    let mut line = format!("- {}`{it}`: {help}", short.unwrap_or_default());
    let values = Vec::from_iter(
        it.get_possible_values()
            .iter()
            .map(|it| it.get_name().to_owned()),
    );
    if it.get_action().takes_values() && !values.is_empty() && !it.is_hide_possible_values_set() {
        line += &format!(" ({})", values.join(", "));
    }
    if let [default] = it.get_default_values()
        && it.get_action().takes_values()
        && !it.is_hide_default_value_set()
    {
        line += &format!(", by default {}", default.display());
    }
    line + ".\n"
}

fn list(parent: &Command, words: &str, page: &mut String) {
    let is_listed = |it: &&Command| !it.is_hide_set() && it.get_name() != "help";
    for command in parent.get_subcommands().filter(is_listed) {
        let words = format!("{words} {}", command.get_name());
        *page += &format!("\n## {words}\n\n{}.\n", command.get_about().unwrap());
        let is_own = |it: &&Arg| !it.is_hide_set() && !it.is_global_set() && it.get_id() != "help";
        let arguments = String::from_iter(command.get_arguments().filter(is_own).map(argument));
        if !arguments.is_empty() {
            *page += &format!("\n{arguments}");
        }
        list(command, &words, page);
    }
}

#[test]
fn the_reference_is_current() {
    let file = expect_file!["../../../docs/commands.md"];
    let mut page = format!("{}{MARK}", file.data().split_once(MARK).unwrap().0);
    let mut pawl = Cli::command();
    pawl.build();
    list(&pawl, "pawl", &mut page);
    file.assert_eq(&page);
}
