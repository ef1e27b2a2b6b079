//! Runs a shell command so that nothing it started outlives it, its timeout, or this host.

use std::io::Read;
use std::path::Path;
use std::process::{Child, Command, Stdio};
use std::sync::Arc;
use std::time::{Duration, Instant};

use anyhow::{Context, Result};
use parking_lot::Mutex;
use workflow::rules::alike::LEFT_OUT;

use super::moving::Move;
use crate::capabilities::channel::{Channel, POLL};
use crate::capabilities::text;

/// Set for checks and for the shells of Pawl's agents, where the person's own commands are refused.
pub const AGENT_VARIABLE: &str = "PAWL_AGENT";

/// Of a longer output, this much of the start and of the end is kept.
const KEPT_AT_EACH_END: usize = 2 << 20;

const PROGRESS_EVERY: Duration = Duration::from_secs(5);

pub struct Finished {
    pub code: Option<i32>,
    pub timed_out: bool,
    /// Both streams as they were written, without colours or secrets.
    pub output: String,
    pub took: Duration,
}

/// In another checkout, the command and variables that name the person's, as an active virtual
/// environment's do, are moved.
pub fn run(
    script: &str,
    folder: &Path,
    moved: &Move,
    more: &[(&str, String)],
    timeout: Duration,
    channel: &dyn Channel,
) -> Result<Finished> {
    let started = Instant::now();
    let (mut reader, writer) = std::io::pipe()?;
    let mut child = shell(&moved.text(script))
        .current_dir(folder)
        .envs(moved.variables())
        // `CI` keeps test runners out of watch mode.
        .envs([("CI", "true"), ("NO_COLOR", "1"), (AGENT_VARIABLE, "check")])
        .env("PWD", folder)
        .envs(more.iter().cloned())
        .stdin(Stdio::piped())
        .stdout(writer.try_clone()?)
        .stderr(writer)
        .spawn()
        .with_context(|| format!("Can't run a command in {}", folder.display()))?;

    let output = Arc::new(Mutex::new(Vec::new()));
    let sink = output.clone();
    let reading = std::thread::spawn(move || {
        let mut buffer = vec![0; 64 << 10];
        while let Ok(length @ 1..) = reader.read(&mut buffer) {
            let mut kept = sink.lock();
            kept.extend(buffer.iter().take(length));
            if kept.len() > 3 * KEPT_AT_EACH_END {
                let end = kept.len() - KEPT_AT_EACH_END;
                kept.splice(KEPT_AT_EACH_END..end, format!("\n{LEFT_OUT}\n").bytes());
            }
        }
    });

    let (mut status, mut told) = (child.try_wait()?, Duration::ZERO);
    while status.is_none() && started.elapsed() < timeout && !channel.is_cancelled() {
        std::thread::sleep(POLL);
        if started.elapsed() > told + PROGRESS_EVERY {
            told += PROGRESS_EVERY;
            channel.observe(child.id(), output.lock().len());
            let command = text::line(&text::redact(script), 40);
            channel.progress(&format!("Running `{command}`: {} s", told.as_secs()));
        }
        status = child.try_wait()?;
    }
    let took = started.elapsed();
    end_group(&child);
    child.wait()?;
    // A daemon that left the group can hold the pipe open for ever.
    while !reading.is_finished() && started.elapsed() < took + Duration::from_secs(1) {
        std::thread::sleep(Duration::from_millis(1));
    }
    let plain = strip_ansi_escapes::strip_str(
        String::from_utf8_lossy(&output.lock()).replace('\t', "    "),
    );

    Ok(Finished {
        code: status.and_then(|status| status.code()),
        timed_out: status.is_none(),
        output: text::redact(&plain),
        took,
    })
}

/// The group's watcher reads the pipe on standard input, which only closes when the host does.
#[cfg(unix)]
fn shell(script: &str) -> Command {
    use std::os::unix::process::CommandExt;
    let watched = r#"exec 3<&0 </dev/null; (read -r _ <&3; kill -9 0) >/dev/null 2>&1 & exec sh -c "$1" 3<&-"#;
    let mut command = Command::new("sh");
    command.args(["-c", watched, "sh", script]).process_group(0);
    command
}

#[cfg(unix)]
fn end_group(child: &Child) {
    use rustix::process::{Pid, Signal, kill_process_group};
    kill_process_group(Pid::from_child(child), Signal::KILL).ok();
}

#[cfg(windows)]
fn shell(script: &str) -> Command {
    use std::os::windows::process::CommandExt;
    let mut command = Command::new("cmd");
    command
        .args(["/d", "/s", "/c"])
        .raw_arg(format!("\"{script}\""));
    command
}

#[cfg(windows)]
fn end_group(child: &Child) {
    Command::new("taskkill")
        .args(["/t", "/f", "/pid", &child.id().to_string()])
        .output()
        .ok();
}
