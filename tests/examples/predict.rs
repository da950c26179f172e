//! Models that `fit` saves and `predict` applies.

use std::fs;

use crate::run::{FEATURES, Folder, KERNELS, TARGETS, assert_close};

#[test]
fn a_saved_model_predicts_what_the_fit_did_to_the_last_digit() {
    let folder = Folder::new().with("at.csv", "lon,lat,c,b,a\n3,4,5,6,7\n-100,-80,1,0,-2\n");
    let kernels = KERNELS.map(|kernel| format!("sites.csv --lambda 1e-3 --kernel {kernel}"));
    let others = [
        "features.csv",
        "features.csv --classify",
        "sites.csv --kernel auto",
        "sites.csv --solver lasso",
        "sites.csv --solver bridge --q 1.5",
        "sites.csv --solver min-norm",
    ];
    for options in kernels.iter().map(String::as_str).chain(others) {
        folder.run(&format!("fit {options} --save model --at at.csv --out fitted.csv"));
        folder.run("predict model at.csv --out loaded.csv");
        assert_eq!(folder.read("loaded.csv"), folder.read("fitted.csv"), "{options}");
    }
}

#[test]
fn a_saved_model_draws_the_map_that_the_fit_did() {
    let folder = Folder::new();
    folder.run("fit sites.csv --lambda 0 --save model --map fitted.png");
    folder.run("predict model --map loaded.png");
    let ((width, fitted), (_, loaded)) =
        (folder.picture("fitted.png"), folder.picture("loaded.png"));
    let field = |pixels: &[u8]| -> Vec<u8> {
        let lines = pixels.chunks(3 * width).skip(160).take(1000);
        lines.flat_map(|line| &line[3 * 140..][..3 * 2000]).copied().collect()
    };
    // The two colour bars differ by what the model changes within a pixel.
    let apart = field(&fitted).into_iter().zip(field(&loaded)).map(|(a, b)| a.abs_diff(b)).max();
    assert!(apart <= Some(8), "{apart:?}");

    folder.run("fit features.csv --lambda 0 --save other");
    folder.refuses("predict other --map new.png", "lat and lon");
    folder.refuses("predict model --map new.jpg", "must end in .png");
    folder.refuses("predict model --map new.png --deviations", "needs points");
    folder.refuses("predict model sites.csv --out new.png --map new.png", "both name");
    folder.refuses("predict model", "POINTS");
}

#[test]
fn columns_are_matched_by_name_and_never_by_order() {
    let folder = Folder::new()
        .with("moved.csv", "C,id,a,b\n0.5,x,1,0\n1,y,0,2\n")
        .with("renamed.csv", FEATURES.replace("a,b,c", "a,b,d"))
        .with("twice.csv", FEATURES.replace("a,b,c", "a,b,a"));
    folder.run("fit features.csv --lambda 0 --save model");
    assert_close(&folder.predictions("predict model moved.csv"), &TARGETS[..2], 1e-10);
    folder.refuses("predict model renamed.csv --out new.csv", "no column \"c\"");
    folder.refuses("predict model twice.csv --out new.csv", "mean the same");
    folder.refuses("fit twice.csv --save other", "mean the same");
}

#[test]
fn a_bad_model_or_output_is_refused() {
    let folder = Folder::new();
    folder.run("fit sites.csv --save model");
    let bytes = fs::read(folder.path("model")).unwrap();
    let folder = folder.with("cut", &bytes[..bytes.len() - 1]);
    folder.refuses("predict absent sites.csv --out out.csv", "cannot read absent");
    folder.refuses("predict cut sites.csv --out out.csv", "cut: ");
    folder.refuses("predict sites.csv model --out out.csv", "sites.csv: ");
    folder.refuses("predict model sites.csv --out model", "also an input");
}

#[test]
fn deviations_survive_saving_and_grow_away_from_the_data() {
    let folder = Folder::new().with("at.csv", "lat,lon\n10.5,20\n-80,-20\n");
    let fitted =
        folder.predictions("fit sites.csv --lambda 1e-6 --save model --at at.csv --deviations");
    assert!(folder.read("out.csv").starts_with("lat,lon,prediction,deviation\n"));
    assert!(0.0 < fitted[0] && 10.0 * fitted[0] < fitted[1], "{fitted:?}");
    assert_close(&folder.predictions("predict model at.csv --deviations"), &fitted, 1e-9);
}
