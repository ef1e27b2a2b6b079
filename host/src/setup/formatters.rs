//! Has the project's own formatter lay Pawl's files out, so that they do not turn it red.

use std::fs;
use std::process::{Command, Stdio};

use anyhow::Result;

use super::generated::{self, State};
use crate::capabilities::project::Project;
use crate::capabilities::terminal::say;
use crate::capabilities::text;

/// Each with the names that its settings start with, its arguments, and where it is told what to ignore.
const FORMATTERS: [(&str, [&str; 2], &str, &str); 2] = [
    (
        "prettier",
        [".prettier", "prettier.config"],
        "--write --ignore-unknown",
        ".prettierignore",
    ),
    (
        "biome",
        ["biome.json", ".biome.json"],
        "format --write --no-errors-on-unmatched",
        "biome.json",
    ),
];

/// For the files that have just been written.
pub fn apply(project: &Project, written: &[String]) -> Result<()> {
    let folders = project
        .root
        .ancestors()
        .take_while(|it| it.starts_with(&project.git.top));
    let entries = folders.clone().flat_map(fs::read_dir).flatten().flatten();
    let names = Vec::from_iter(entries.map(|it| it.file_name().to_string_lossy().into_owned()));
    let manifests = String::from_iter(
        folders
            .clone()
            .flat_map(|it| text::read(&it.join("package.json"))),
    );
    for (tool, settings, arguments, ignore_file) in FORMATTERS {
        let is_used = manifests.contains(tool)
            || names
                .iter()
                .any(|name| settings.iter().any(|it| name.starts_with(it)));
        if !is_used || written.is_empty() {
            continue;
        }
        let file = format!(
            "node_modules/.bin/{tool}{}",
            if cfg!(windows) { ".cmd" } else { "" }
        );
        let Some(program) = folders
            .clone()
            .map(|it| it.join(&file))
            .find(|it| it.exists())
        else {
            say(&format!(
                "Run {tool} on these files, or have {ignore_file} leave out .opencode/. Pawl still updates a file that was only reformatted."
            ));
            continue;
        };
        let originals: Vec<Vec<u8>> = written
            .iter()
            .map(|it| fs::read(project.root.join(it)))
            .collect::<Result<_, _>>()?;
        let mut command = Command::new(program);
        command
            .args(arguments.split(' '))
            .args(written)
            .current_dir(&project.root);
        command.stdin(Stdio::null());
        // A second pass can still move a comment.
        let mut has_worked = (0..2).all(|_| command.output().is_ok_and(|it| it.status.success()));
        for (path, original) in written
            .iter()
            .map(|it| project.root.join(it))
            .zip(originals)
        {
            // A plugin of the formatter's may change more than the layout, and the file would count as edited.
            if generated::state(&path)? == State::Edited {
                fs::write(path, original)?;
                has_worked = false;
            }
        }
        say(&match has_worked {
            true => format!(
                "Ran {tool} on these files. To keep them from it, have {ignore_file} leave out .opencode/."
            ),
            false => format!(
                "{tool} could not format these files. Have {ignore_file} leave out .opencode/."
            ),
        });
    }
    Ok(())
}
