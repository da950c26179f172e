//! Labels, weights, missing values and arrays.

use ndarray_npy::{WritableElement, WriteNpyExt};
use spherical_kernels::ndarray::{Array2, array, s};

use crate::run::{Folder, SITES, TARGETS, assert_close};

fn npy<T: WritableElement>(values: &Array2<T>) -> Vec<u8> {
    let mut bytes = Vec::new();
    values.write_npy(&mut bytes).unwrap();
    bytes
}

#[test]
fn labels_are_any_text_and_stay_text_in_a_spreadsheet() {
    let table = "lat,lon,kind\n80,0,=ice\n0,0,\"sea, warm\"\n-80,0,1\n-70,0,1.0\n79,0,=ice\n";
    let folder =
        Folder::new().with("kinds.csv", table).with("at.csv", "lat,lon\n80,0\n0,0\n-70,0\n");
    let summary = folder.json("fit kinds.csv --classify --lambda 0 --holdout --save model");
    assert_eq!([&summary["test_rows"], &summary["test_correct"], &summary["classes"]], [1, 1, 3]);
    folder.run("predict model at.csv --out out.csv");
    let expected = "lat,lon,prediction\n80,0,'=ice\n0,0,\"sea, warm\"\n-70,0,1\n";
    assert_eq!(folder.read("out.csv"), expected);

    let folder = folder.with("gap.csv", "lat,lon,kind\n1,2,ice\n3,4,\n");
    folder.refuses("fit gap.csv --classify", "line 3, column 3 (\"kind\"): the cell is empty");
    folder
        .with("text.csv", "lat,lon,kind\n1,2,ice\n3,4,sea\n")
        .refuses("fit text.csv", "--classify");
}

#[test]
fn doubtful_labels_are_noted_or_refused() {
    let with =
        |rows: &[u8]| Folder::new().with("t.csv", [b"lat,lon,kind\n1,2,ice\n", rows].concat());
    for (row, doubt) in [("3,4,Ice", "another class than \"ice\""), ("3,4,NA", "--missing")] {
        let folder = with(row.as_bytes());
        let notes = folder.command("fit t.csv --classify").output().unwrap().stderr;
        assert!(String::from_utf8(notes).unwrap().contains(doubt), "{row}");
    }
    with(b"3,4,caf\xe9").refuses("fit t.csv --classify", "save the file as UTF-8");
    let heights = String::from_iter((0..200).map(|row| format!("3,{row},{row}.5\n")));
    with(heights.as_bytes()).refuses("fit t.csv --classify", "too many for --classify");
}

#[test]
fn weights_average_a_repeated_site_and_are_no_coordinate() {
    let table = "a,b,y,w\n1,0,1,3\n1,0,5,1\n0,1,7,1\n0,1,100,0\n";
    let folder = Folder::new().with("w.csv", table).with("bad.csv", table.replace(",3", ",-3"));
    let predictions = folder.predictions("fit w.csv --weights w --lambda 0 --at w.csv");
    assert_close(&predictions, &[2.0, 2.0, 7.0, 7.0], 1e-12);
    folder.refuses("fit bad.csv --weights w", "line 2, column 4 (\"w\"): a weight cannot");
}

#[test]
fn declared_markers_skip_rows_which_keep_their_place() {
    let gaps = SITES.replace("value\n", "value\n1,2,-999.0\nna,3,4\n5,6,\n");
    let folder = Folder::new().with("gaps.csv", gaps);
    let line = "fit gaps.csv --lambda 0 --missing -999 --missing NA --missing=";
    assert_close(
        &folder.predictions(&format!("{line} --at sites.csv --save model")),
        &TARGETS,
        1e-10,
    );
    let summary = folder.json(&format!("{line} --holdout"));
    assert_eq!([&summary["rows"], &summary["test_rows"]], [3, 1]);

    folder.run("predict model gaps.csv --missing NA --out out.csv");
    let written = folder.read("out.csv");
    assert_eq!((written.lines().count(), written.lines().nth(2)), (8, Some("na,3,4,")));
    folder.refuses("fit gaps.csv --missing -999", "line 3, column 1");

    let notes = folder.command("fit gaps.csv --missing NA --missing=").output().unwrap().stderr;
    let notes = String::from_utf8(notes).unwrap();
    assert!(notes.contains("skipped 2 of 7 rows") && notes.contains("--missing -999.0"), "{notes}");
}

#[test]
fn arrays_are_read_in_any_layout_and_type() {
    let sites = array![[10.5, 20.0, 1.25], [-30.0, 100.75, -5.5], [60.0, -45.0, 2.0]];
    let by_columns = sites.t().as_standard_layout().into_owned().reversed_axes();
    for bytes in [npy(&sites), npy(&by_columns), npy(&sites.mapv(|value| value as f32))] {
        let folder = Folder::new().with("a.npy", bytes).with("at.npy", npy(&array![[-45, 60]]));
        let line = "fit a.npy --columns lat,lon,y --lambda 0 --save model --at sites.csv";
        assert_close(&folder.predictions(line)[..3], &TARGETS[..3], 1e-10);
        let line = "predict model at.npy --point-columns lon,lat";
        assert_close(&folder.predictions(line), &[2.0], 1e-10);
        folder.refuses("predict model at.npy --out new.csv", "--point-columns");
    }
}

#[test]
fn an_array_without_names_must_have_the_fitted_layout() {
    let data = array![[1.0, 0.0, 0.5, 1.25, 9.0], [0.0, 2.0, 1.0, -5.5, 9.0]];
    let first = |columns: usize| npy(&data.slice(s![.., ..columns]).to_owned());
    let folder = (2..=5).fold(Folder::new(), |all, n| all.with(&format!("{n}.npy"), first(n)));
    folder.run("fit 4.npy --lambda 0 --save model");
    for (fitting, other) in [(3, 2), (4, 5)] {
        let predictions = folder.predictions(&format!("predict model {fitting}.npy"));
        assert_close(&predictions, &TARGETS[..2], 1e-10);
        folder.refuses(&format!("predict model {other}.npy --out new.csv"), "have no names");
    }
}

#[test]
fn bad_arrays_are_refused() {
    let whole = npy(&Array2::<f64>::ones((1000, 3)));
    for (bytes, cause) in [
        (npy(&array![[1.0, 2.0, 3.0], [4.0, f64::NAN, 6.0]]), "a.npy, row 2, column 2"),
        (npy(&array![[true, false, true]]), "another type"),
        (npy(&Array2::<f64>::ones((0, 3))), "empty"),
        (whole[..200].to_vec(), "too short"),
        (whole[..whole.len() - 1].to_vec(), "cannot read a.npy"),
    ] {
        Folder::new().with("a.npy", bytes).refuses("fit a.npy", cause);
    }
}
