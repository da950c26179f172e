//! Replacing a file all at once.

use std::fs::{self, File};
use std::io::{Error, ErrorKind, Result};
use std::path::{self, Path};

/// Fills a new file beside `path`, and then renames it. On failure the new file is removed.
pub(super) fn replace(path: &Path, fill: impl FnOnce(&mut File) -> Result<()>) -> Result<()> {
    let (path, permissions) = match fs::metadata(path) {
        // A rename would replace these as readily as any other file.
        Ok(old) if old.is_dir() => return Err(ErrorKind::IsADirectory.into()),
        Ok(old) if !old.is_file() => {
            return Err(Error::new(ErrorKind::InvalidInput, "not a regular file"));
        }
        Ok(old) if old.permissions().readonly() => return Err(ErrorKind::PermissionDenied.into()),
        Ok(old) => (fs::canonicalize(path)?, Some(old.permissions())),
        Err(error) if error.kind() != ErrorKind::NotFound => return Err(error),
        Err(_) => (path::absolute(path)?, None),
    };
    let folder = path.parent().ok_or(ErrorKind::InvalidInput)?;
    // A link to a file that is yet to be. The system has refused cycles above.
    if let Ok(target) = fs::read_link(&path) {
        return replace(&folder.join(target), fill);
    }
    // `tempfile`'s own files are private to their owner.
    let mut new = tempfile::Builder::new().make_in(folder, |name| File::create_new(name))?;
    if let Some(permissions) = permissions {
        new.as_file().set_permissions(permissions)?;
    }
    fill(new.as_file_mut())?;
    new.as_file().sync_all()?;
    new.persist(&path)?;
    Ok(())
}

#[cfg(test)]
mod tests {
    use std::io::Write;

    use super::*;

    #[test]
    fn a_failure_halfway_leaves_the_old_file_and_no_other() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("model");
        fs::write(&path, "old").unwrap();
        let fill =
            |file: &mut File| file.write_all(b"half").and(Err(ErrorKind::StorageFull.into()));
        assert_eq!(replace(&path, fill).unwrap_err().kind(), ErrorKind::StorageFull);
        assert_eq!(fs::read(&path).unwrap(), b"old");
        assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 1);
    }
}
