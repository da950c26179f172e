//! Output files that appear whole or not at all.

use std::fs::{self, File};
use std::io::{self, ErrorKind, Write};
use std::path::{self, Path, PathBuf};

use tempfile::NamedTempFile;

use super::Result;

/// A path that was found fit to write to.
pub struct Output {
    given: PathBuf,
    /// The file to replace, with links followed; `None` for a device or a pipe.
    file: Option<PathBuf>,
}

impl Output {
    /// Checks, before any long work, that `path` can be written and is none of the `inputs`.
    pub fn new(path: &Path, inputs: &[&Path]) -> Result<Self> {
        let file = destination(path, inputs).map_err(|error| failure(path, error))?;
        Ok(Self { given: path.to_owned(), file })
    }

    /// The path as the user gave it.
    pub fn path(&self) -> &Path {
        &self.given
    }

    /// Whether writing one would replace the other.
    pub fn collides_with(&self, other: &Self) -> bool {
        self.file.is_some() && self.file == other.file
    }

    /// Puts `bytes` in place in one step, so that a failure leaves any older file as it was.
    pub fn write(&self, bytes: &[u8]) -> Result<()> {
        let written = match &self.file {
            Some(file) => replace(file, bytes),
            None => fs::write(&self.given, bytes),
        };
        match written {
            Err(error) if error.kind() != ErrorKind::BrokenPipe => {
                Err(failure(&self.given, error).into())
            }
            _ => Ok(()),
        }
    }
}

fn failure(path: &Path, error: io::Error) -> String {
    format!("cannot write {}: {error}", path.display())
}

fn destination(path: &Path, inputs: &[&Path]) -> io::Result<Option<PathBuf>> {
    let name = match path.file_name() {
        Some(name) if !path.is_dir() && !path.to_string_lossy().ends_with(path::is_separator) => {
            name
        }
        _ => return Err(io::Error::other("it names a folder, not a file")),
    };
    let file = match fs::metadata(path) {
        Ok(found) if !found.is_file() => return Ok(None),
        Ok(found) if found.permissions().readonly() => {
            return Err(io::Error::other("it is read-only"));
        }
        Ok(_) => {
            File::options().append(true).open(path)?;
            path.canonicalize()?
        }
        Err(error) if error.kind() == ErrorKind::NotFound => {
            let folder = path::absolute(path)?.with_file_name("").canonicalize();
            folder.map_err(|_| io::Error::other("its folder does not exist"))?.join(name)
        }
        Err(error) => return Err(error),
    };
    if inputs.iter().any(|input| input.canonicalize().is_ok_and(|input| input == file)) {
        return Err(io::Error::other("it is also an input; choose another name"));
    }
    // The trial file goes at once, so that an interrupted fit leaves nothing behind.
    draft_beside(&file)?;
    Ok(Some(file))
}

fn draft_beside(file: &Path) -> io::Result<NamedTempFile> {
    // `create_new` gives the permissions of any new file; the default would be private.
    tempfile::Builder::new().make_in(file.with_file_name(""), |path| File::create_new(path))
}

fn replace(file: &Path, bytes: &[u8]) -> io::Result<()> {
    let mut draft = draft_beside(file)?;
    if let Ok(old) = fs::metadata(file) {
        draft.as_file().set_permissions(old.permissions())?;
    }
    draft.write_all(bytes)?;
    draft.as_file().sync_all()?;
    draft.persist(file)?;
    Ok(())
}
