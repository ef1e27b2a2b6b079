//! The shells whose commands the guard can judge.

use anyhow::{Result, ensure};
use workflow::text::lists::listed;

const POSIX: &str = "sh bash zsh dash ksh mksh ash";

/// `shell` is a name or a path. Read as a POSIX shell's, any other's commands would all pass.
pub fn require_judgeable(shell: Option<&str>) -> Result<()> {
    let Some(name) = shell
        .and_then(|it| it.rsplit(['/', '\\']).next())
        .map(str::to_lowercase)
    else {
        return Ok(());
    };
    let name = name.trim_end_matches(".exe");
    ensure!(
        listed(POSIX, name),
        r#"OpenCode runs commands with {name}, and Pawl can judge only those of a POSIX shell such as bash. Set "shell" in opencode.json to bash, and restart OpenCode. On Windows that is Git Bash: "shell": "C:/Program Files/Git/bin/bash.exe"."#
    );
    Ok(())
}

#[cfg(test)]
mod tests {
    #[test]
    fn only_a_posix_shell_is_taken() {
        let is_taken = |shell| super::require_judgeable(Some(shell)).is_ok();
        assert!(
            ["/bin/zsh", r"C:\Git\bin\Bash.EXE", "sh"]
                .into_iter()
                .all(is_taken)
        );
        assert!(
            !["pwsh", r"C:\Windows\cmd.exe", "/bin/tcsh"]
                .into_iter()
                .any(is_taken)
        );
    }
}
