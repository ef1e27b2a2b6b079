//! Taking a working tree from one tree to another, and keeping what git does not store of its
//! files: line ends, modes, and lines that a filter drops.

use std::fs::{self, Permissions};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use tempfile::TempDir;
use walkdir::WalkDir;
use workflow::ids::Blob;
use workflow::model::{Entry, FileChange, change_to};
use workflow::paths::{extension, file_name};

use super::Git;
use super::carry::{bare_lines, carry_over};
use super::index::PrivateIndex;
use crate::capabilities::modes;
use crate::capabilities::spelling::slashed;

/// Where there is a raw copy of a file as it is after this change.
pub type RawCopy<'a> = &'a dyn Fn(&FileChange) -> Option<PathBuf>;

fn is_regular(blob: &Option<Blob>) -> bool {
    blob.as_ref().is_some_and(|it| it.starts_with("100"))
}

/// The file that went where this one came: one with its content, or the only one.
fn renamed_from<'a>(new: &FileChange, all: &'a [FileChange]) -> Option<&'a FileChange> {
    if new.before.is_some() || !is_regular(&new.after) {
        return None;
    }
    let gone = || all.iter().filter(|it| it.after.is_none());
    let is_only = gone().count() == 1 && all.iter().filter(|it| it.before.is_none()).count() == 1;
    let is_alike = |old: &FileChange| is_only && extension(&old.path) == extension(&new.path);
    gone().find(|it| it.before == new.after || is_alike(it))
}

impl Git {
    /// It writes nothing if something would be lost, as where a file that differs has changed since.
    pub fn check_out(&self, before: &str, after: &str, raw_copy: RawCopy) -> Result<()> {
        let wanted = self.changes(before, after)?;
        let paths = Vec::from_iter(wanted.iter().map(|it| self.to_repository(&it.path)));
        if paths.is_empty() {
            return Ok(());
        }
        let missing = self.changes(&self.snapshot_of(&paths)?, after)?;
        let mut due = Vec::new();
        for file in &wanted {
            match change_to(&file.path, &missing) {
                Some(it) if it.before != file.before => {
                    bail!("{} has changed meanwhile. Try again.", file.path)
                }
                Some(_) => due.push(file),
                None => {}
            }
        }
        for file in due.iter().filter(|it| it.before.is_none()) {
            self.require_room(file, &wanted)?;
        }
        let is_on_disk = |file: &FileChange| {
            self.root()
                .join(&*file.path)
                .symlink_metadata()
                .is_ok_and(|it| it.is_file())
        };
        let is_there = |file: &FileChange| is_regular(&file.before) && is_on_disk(file);
        let origin = |file: &'_ FileChange| renamed_from(file, &wanted).filter(|it| is_there(it));
        let mut rest = due.clone();
        due.retain(|file| is_there(file) || raw_copy(file).is_some() || origin(file).is_some());
        let old = self.check_out_aside(&due, &wanted, FileChange::entry_before)?;
        let new = self.check_out_aside(&due, &wanted, FileChange::entry_after)?;
        let mut writes = Vec::new();
        for &file in &due {
            let edit = FileChange {
                after: file.after.clone(),
                ..origin(file).unwrap_or(file).clone()
            };
            let aside =
                |folder: &TempDir, path| fs::read(folder.path().join(self.to_repository(path)));
            let texts =
                [aside(&old, &edit.path), aside(&new, &file.path)].map(Result::unwrap_or_default);
            if let Some(write) = self.rewritten(&edit, texts, raw_copy(file))? {
                writes.push((self.root().join(&*file.path), write));
                rest.retain(|it| it.path != file.path || !is_regular(&file.before));
            }
        }
        self.note_stored(&paths)?;
        self.outdate_snapshot();
        self.have_git_write(&rest)?;
        writes
            .into_iter()
            .try_for_each(|(path, (bytes, mode))| self.replace(&path, &bytes, mode))
    }

    /// Git would overwrite an ignored file without a word.
    fn require_room(&self, new: &FileChange, all: &[FileChange]) -> Result<()> {
        let path = self.top.join(self.to_repository(&new.path));
        let folders = path.ancestors().skip(1).take_while(|it| *it != self.top);
        let blocking = folders.filter(|it| it.symlink_metadata().is_ok_and(|it| !it.is_dir()));
        let inside = WalkDir::new(&path)
            .follow_root_links(false)
            .into_iter()
            .flatten();
        let inside = inside
            .filter(|it| !it.file_type().is_dir() && !new.is_opaque())
            .map(|it| it.into_path());
        for file in blocking.map(Path::to_owned).chain(inside) {
            let path = self.to_project(&slashed(file.strip_prefix(&self.top)?));
            let is_replaced = all
                .iter()
                .any(|it| it.path.0 == path && it.before.is_some());
            ensure!(
                is_replaced,
                "{path} is an ignored file that would be overwritten. Move it first."
            );
        }
        Ok(())
    }

    /// An index of only these files.
    fn index_of(&self, entries: impl Iterator<Item = Entry>) -> Result<PrivateIndex> {
        let line = |it: Entry| Some(format!("{}\t{}\0", it.blob?, self.to_repository(&it.path)));
        let (index, lines): (_, String) =
            (PrivateIndex::empty()?, entries.filter_map(line).collect());
        self.update(&index, "--replace --index-info", lines.as_bytes())?;
        Ok(index)
    }

    /// Git is shown these files alone, so it looks at no others, and a sparse checkout holds none back.
    fn have_git_write(&self, files: &[&FileChange]) -> Result<()> {
        if files.is_empty() {
            return Ok(());
        }
        let before = self.index_of(files.iter().map(|it| it.entry_before()))?;
        let after = self.index_of(files.iter().map(|it| it.entry_after()))?;
        let tree = self.call("write-tree").index(&after.path).line()?;
        let write = self.call_with(
            &self.smudging()?,
            "read-tree --reset -u --no-sparse-checkout --no-recurse-submodules",
        );
        write.index(&before.path).arg(tree).run()
    }

    /// A folder with these files as git would write them, under the attributes of that `side` of the change.
    fn check_out_aside(
        &self,
        files: &[&FileChange],
        change: &[FileChange],
        side: fn(&FileChange) -> Entry,
    ) -> Result<TempDir> {
        let folder = tempfile::Builder::new().prefix("pawl-files").tempdir()?;
        let files = Vec::from_iter(
            files
                .iter()
                .copied()
                .map(side)
                .filter(|it| is_regular(&it.blob)),
        );
        if !files.is_empty() {
            let attributes = change
                .iter()
                .filter(|it| file_name(&it.path) == ".gitattributes");
            let index = self.index_of(files.into_iter().chain(attributes.map(side)))?;
            let write = self
                .call_with(&self.smudging()?, "checkout-index --all")
                .index(&index.path);
            write
                .arg(format!("--prefix={}/", slashed(folder.path())))
                .run()?;
        }
        Ok(folder)
    }

    /// What a file is to hold, and its mode. None where it is left to git.
    fn rewritten(
        &self,
        file: &FileChange,
        [old, new]: [Vec<u8>; 2],
        copy: Option<PathBuf>,
    ) -> Result<Option<(Vec<u8>, Permissions)>> {
        let (path, on_disk) = (&file.path, self.root().join(&*file.path));
        let raw = match is_regular(&file.before) {
            true => fs::read(&on_disk).with_context(|| format!("Can't read {path}"))?,
            false => Vec::new(),
        };
        let unstored = &bare_lines(&raw) - &bare_lines(&old);
        if let Some(copy) = copy {
            let kept = fs::read(&copy)?;
            if unstored.is_subset(&bare_lines(&kept)) {
                // With no special mode to give back, one that was set since then stays.
                let mut mode = copy.metadata()?.permissions();
                if modes::is_usual(&mode) && is_regular(&file.before) {
                    mode = self.mode_after(file)?;
                }
                return Ok(Some((kept, mode)));
            }
        }
        let refusal = || {
            format!(
                "{path} holds lines that git does not store, and they would be lost. Move them first."
            )
        };
        let Some(blob) = file.after.as_ref().filter(|_| is_regular(&file.after)) else {
            ensure!(unstored.is_empty(), refusal());
            return Ok(None);
        };
        let mut bytes = new;
        if raw != old {
            let carried = carry_over(&raw, &old, &bytes);
            if blob.ends_with(&self.stored_id(&carried, path)?)
                && unstored.is_subset(&bare_lines(&carried))
            {
                bytes = carried;
            } else {
                ensure!(unstored.is_empty(), refusal());
            }
        }
        Ok(Some((bytes, self.mode_after(file)?)))
    }

    /// The mode of a file on disk, with what the change does to it.
    fn mode_after(&self, file: &FileChange) -> Result<Permissions> {
        let is_executable = |blob: &Option<Blob>| blob.iter().any(|it| it.starts_with("100755"));
        let mut mode = self.root().join(&*file.path).metadata()?.permissions();
        if is_executable(&file.before) != is_executable(&file.after) {
            modes::set_executable(&mut mode, is_executable(&file.after));
        }
        Ok(mode)
    }

    /// In one step, so that a crash leaves the old file or the new one.
    pub fn replace(&self, path: &Path, bytes: &[u8], mode: Permissions) -> Result<()> {
        let write = |folder: &Path| -> Result<()> {
            let draft = tempfile::NamedTempFile::new_in(folder)?;
            fs::write(&draft, bytes)?;
            fs::set_permissions(&draft, mode.clone())?;
            Ok(draft.persist(path).map(drop)?)
        };
        // A draft that a crash leaves is out of sight in `.pawl`, which may be on another disk.
        let beside = |_| write(path.parent().unwrap_or(&self.top));
        write(&self.root().join(".pawl"))
            .or_else(beside)
            .with_context(|| format!("Can't write {}", path.display()))
    }
}
