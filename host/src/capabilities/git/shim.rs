//! Has a check's own git see what a commit would hold, though the person's index does not know of
//! it yet: new files are listed, and `git diff --exit-code` tells only what the check has changed.

use anyhow::Result;
use tempfile::TempDir;
use workflow::ids::TreeId;

use super::Git;
use super::survey::{Reach, Survey};

impl Git {
    /// Removes the caches that tools have written since then, and gives a folder that is to come
    /// first in `PATH`.
    pub fn prepare_for_checks(&self, tree: &TreeId, since: u64) -> Result<Option<TempDir>> {
        let survey = match self.just_seen_as(tree) {
            Some(survey) => survey,
            None => self.survey(Reach::AllAsItIs)?.1,
        };
        survey.remove_caches(since)?;
        self.shim(tree, survey)
    }

    #[cfg(not(unix))]
    fn shim(&self, _: &TreeId, _: Survey) -> Result<Option<TempDir>> {
        Ok(None)
    }

    /// `GIT_INDEX_FILE` alone would reach the repositories that tests make for themselves too.
    #[cfg(unix)]
    fn shim(&self, tree: &TreeId, Survey { new, gone, .. }: Survey) -> Result<Option<TempDir>> {
        use std::os::unix::fs::PermissionsExt;
        use std::path::Path;

        use anyhow::Context;

        let folder = tempfile::Builder::new().prefix("pawl-git").tempdir()?;
        let (index, own) = (folder.path().join("index"), self.own_file("index")?);
        if !new.is_empty() || !gone.is_empty() {
            super::index::copy_index(&own, &index)?;
        }
        let add = "add --intent-to-add --sparse --pathspec-from-file=- --pathspec-file-nul";
        for (words, paths) in [("update-index --force-remove -z --stdin", gone), (add, new)] {
            if !paths.is_empty() {
                self.call(words).index(&index).input(paths).run()?;
            }
        }
        let real = crate::capabilities::programs::find("git");
        let quoted = |path: &Path| shell_words::quote(&path.to_string_lossy()).into_owned();
        let [real, index, own, top] = [
            &real.context("Pawl needs git on PATH")?,
            &index,
            &own,
            &self.top,
        ]
        .map(|it| quoted(it));
        let script = format!(
            r#"#!/bin/sh
repository() {{
  while :; do
    case $1 in
      -C) cd "$2" || return; shift 2 ;;
      -c) shift 2 ;;
      --git-dir* | clone | init | worktree | submodule) return ;;
      -*) shift ;;
      *) break ;;
    esac
  done
  {real} rev-parse --absolute-git-dir
}}
index={index}
case " $* " in
  *" --cached "* | *" --staged "* | *" --check "*) ;;
  *" diff "*"--exit-code "* | *" diff "*"--quiet "*) index=$index.whole ;;
esac
if [ -z "$GIT_INDEX_FILE" ] && {{ [ -f "$index" ] || [ "$index" != {index} ]; }} &&
  [ "$(repository "$@" 2>/dev/null)/index" = {own} ]; then
  export GIT_INDEX_FILE="$index"
  [ -f "$index" ] || {{ cp -p {own} "$index" 2>/dev/null; {real} -C {top} read-tree --reset {tree}; }} || exit
fi
exec {real} "$@"
"#
        );
        let file = folder.path().join("git");
        std::fs::write(&file, script)?;
        std::fs::set_permissions(file, PermissionsExt::from_mode(0o755))?;
        Ok(Some(folder))
    }
}
