//! Writing to paths.

use std::fs;
use std::io::ErrorKind;
use std::path::Path;

use spherical_kernels::prelude::*;
use spherical_kernels::{Error, Result};
use tempfile::tempdir;

use crate::models::{data, named};

fn kind<T>(result: Result<T>) -> ErrorKind {
    match result.err() {
        Some(Error::Io { kind, .. }) => kind,
        other => panic!("{other:?}"),
    }
}

fn holds(path: &Path, name: &str) -> bool {
    fs::read(path).unwrap() == named(name).to_bytes().unwrap()
}

#[test]
fn a_reader_never_sees_half_a_file() {
    let folder = tempdir().unwrap();
    let path = folder.path().join("model");
    named("lasso").save(&path).unwrap();
    std::thread::scope(|scope| {
        let writers = ["named", "harmonic"].map(|name| {
            let path = &path;
            scope.spawn(move || (0..10).for_each(|_| named(name).save(path).unwrap()))
        });
        while !writers.iter().all(|writer| writer.is_finished()) {
            Model::load(&path).unwrap();
        }
    });
    assert!(holds(&path, "named") || holds(&path, "harmonic"));
    assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 1);
}

#[test]
fn a_refusal_leaves_the_old_file_and_no_other() {
    let folder = tempdir().unwrap();
    let path = folder.path().join("model");
    named("lasso").save(&path).unwrap();
    let (x, y) = data(Sphere::S2, 8).unwrap();
    let custom = Ridge::new(Custom::from_cosine(Sphere::S2, f64::exp), 1e-3).fit(&x, &y).unwrap();
    assert!(matches!(custom.save(&path), Err(Error::Unsupported { .. })));

    let mut permissions = fs::metadata(&path).unwrap().permissions();
    permissions.set_readonly(true);
    fs::set_permissions(&path, permissions).unwrap();
    let model = named("named");
    assert_eq!(kind(model.save(&path)), ErrorKind::PermissionDenied);
    assert_eq!(kind(model.save(folder.path())), ErrorKind::IsADirectory);
    assert_eq!(kind(model.save(folder.path().join("absent/model"))), ErrorKind::NotFound);
    assert_eq!(kind(Model::load(folder.path().join("absent"))), ErrorKind::NotFound);
    assert!(matches!(Model::load(folder.path()), Err(Error::Io { action: "read", .. })));
    assert!(holds(&path, "lasso"));
    assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 1);
}

#[cfg(unix)]
#[test]
fn permissions_and_links_are_as_after_a_plain_write() {
    use std::os::unix::fs::{PermissionsExt, symlink};

    let folder = tempdir().unwrap();
    let [plain, path, link] = ["plain", "model", "link"].map(|name| folder.path().join(name));
    let mode = |path: &Path| fs::metadata(path).unwrap().permissions().mode() & 0o777;
    fs::write(&plain, "").unwrap();
    symlink("model", &link).unwrap();
    named("lasso").save(&link).unwrap();
    assert_eq!(mode(&path), mode(&plain));

    fs::set_permissions(&path, PermissionsExt::from_mode(0o640)).unwrap();
    named("named").save(&link).unwrap();
    assert!(link.is_symlink() && holds(&path, "named"));
    assert_eq!(mode(&path), 0o640);
}
