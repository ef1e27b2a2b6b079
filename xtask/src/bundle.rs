//! The JavaScript that the binary embeds: the plugin as one file, and the dashboard's libraries.
//! They are committed, so that `cargo install` needs no Node.

use std::fs;

use anyhow::{Result, ensure};

use crate::process::{command, root, run, target};
use crate::setup;

const VENDOR: &str = "host/assets/dashboard/vendor";
/// Each package in the dashboard's libraries, with the file that holds its licence.
const LICENCES: [(&str, &str); 6] = [
    ("devlop", "license"),
    ("diff", "LICENSE"),
    ("elkjs", "LICENSE.md"),
    ("highlight.js", "LICENSE"),
    ("lowlight", "license"),
    ("preact", "LICENSE"),
];

fn esbuild(arguments: &str) -> Result<String> {
    let fresh = target().join("bundle.js");
    let mut esbuild = command("npx --no-install esbuild --bundle --format=esm --log-level=warning");
    esbuild.args(arguments.split(' '));
    run(esbuild.arg(format!("--outfile={}", fresh.display())))?;
    Ok(fs::read_to_string(fresh)?)
}

fn installed(path: &str) -> Result<String> {
    Ok(fs::read_to_string(root().join("node_modules").join(path))?.replace("\r\n", "\n"))
}

fn licences() -> Result<String> {
    let mut text = String::new();
    for (package, file) in LICENCES {
        let licence = installed(&format!("{package}/{file}"))?;
        text += &format!(
            "==== {package}, whose source is in the npm package of that name\n\n{licence}\n"
        );
    }
    Ok(text)
}

/// Each file that is not as it should be, with what it should hold.
fn stale() -> Result<Vec<(String, String)>> {
    setup::all()?;
    let plugin = esbuild("opencode-plugin/src/index.js --platform=node --charset=utf8")?;
    let version = concat!("VERSION = \"", env!("CARGO_PKG_VERSION"), "\"");
    let complaint = format!("opencode-plugin/src/host.js must say {version}");
    ensure!(plugin.contains(version), complaint);
    let libraries = esbuild(&format!("{VENDOR}/libraries.ts --minify"))?;
    let worker = installed("elkjs/lib/elk-worker.min.js")?;
    let mut files = vec![
        ("host/assets/plugin.js".into(), plugin),
        (format!("{VENDOR}/libraries.js"), libraries),
        (format!("{VENDOR}/elk-worker.js"), worker),
        (format!("{VENDOR}/LICENSES.txt"), licences()?),
    ];
    files.retain(|(path, fresh)| {
        !fs::read_to_string(root().join(path)).is_ok_and(|it| it == *fresh)
    });
    Ok(files)
}

/// An unchanged file is left alone, or cargo would build the host again.
pub fn write() -> Result<()> {
    for (path, fresh) in stale()? {
        fs::write(root().join(path), fresh)?;
    }
    Ok(())
}

pub fn check() -> Result<()> {
    let paths = Vec::from_iter(stale()?.into_iter().map(|(path, _)| path)).join(", ");
    ensure!(
        paths.is_empty(),
        "Stale: {paths}. Run `cargo xtask bundle`."
    );
    Ok(())
}
