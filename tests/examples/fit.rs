//! What `fit` computes, and which options it refuses.

use crate::run::{Folder, KERNELS, SITES, TARGETS, assert_close};

#[test]
fn the_geoid_demonstration_scores_well_and_maps_the_known_extremes() {
    let folder = Folder::new();
    let summary = folder.json("fit");
    assert_eq!([&summary["rows"], &summary["test_rows"]], [8000, 2000]);
    // An independent solve gives the interpolant an error of 1.493.
    assert!(summary["test_rmse"].as_f64().unwrap() < 1.5, "{summary}");

    let (width, pixels) = folder.picture("geoid.png");
    let redness = |lat: i32, lon: i32| {
        let at = 3
            * ((160 + 50 * (90 - lat) / 9) as usize * width
                + (140 + 50 * (180 + lon) / 9) as usize);
        i32::from(pixels[at]) - i32::from(pixels[at + 2])
    };
    assert!(redness(5, 79) < -50, "the low south of India is blue");
    assert!(redness(-5, 145) > 50, "the high over New Guinea is red");
}

#[test]
fn every_kernel_interpolates_without_a_penalty() {
    let folder = Folder::new();
    for kernel in KERNELS {
        for (file, solver) in [("sites.csv", "ridge --lambda 0"), ("features.csv", "min-norm")] {
            let line = format!("fit {file} --at {file} --solver {solver} --kernel {kernel}");
            assert_close(&folder.predictions(&line), &TARGETS, 1e-10);
        }
    }
}

#[test]
fn the_method_the_centres_and_the_memory_can_be_chosen() {
    let folder = Folder::new();
    assert_eq!(
        folder.json("fit sites.csv --lambda 0 --method low-rank --memory 1.5kB")["method"],
        "low-rank"
    );
    assert!(
        folder.run("fit sites.csv --lambda 0 --centres 2").contains("2, so the fit is approximate")
    );
    assert_eq!(folder.json("fit sites.csv --method iterative")["method"], "iterative");
    assert_eq!(folder.json("fit sites.csv --centres 2")["centres"], 2);
    folder.refuses("fit --lambda 0 --method dense --memory 100MB", "512.0 MB");
    folder.refuses("fit sites.csv --memory 100", "as in 500MB");
    folder.refuses("fit sites.csv --solver lasso --lambda 1 --method dense", "does not take");
}

#[test]
#[cfg(all(target_os = "linux", not(feature = "lapack")))]
fn the_default_fits_under_a_ulimit_that_refuses_the_dense_method() {
    let folder = Folder::new();
    let geoid = concat!(env!("CARGO_MANIFEST_DIR"), "/examples/data/egm96_geoid.csv");
    for limit in ["-v", "-d"] {
        let run = |method| {
            let options = format!("--holdout --json --lambda 0 --method {method}");
            let script = format!("ulimit {limit} 200000 && exec \"$0\" \"$1\" {options}");
            let mut shell = std::process::Command::new("sh");
            shell.args(["-c", &script]).arg(folder.command("fit").get_program()).arg(geoid);
            shell.current_dir(folder.path("")).env("RAYON_NUM_THREADS", "2").output().unwrap()
        };
        let refusal = String::from_utf8(run("dense").stderr).unwrap();
        assert!(refusal.contains("needs 512.0 MB, but only"), "{refusal}");
        let summary: serde_json::Value = serde_json::from_slice(&run("auto").stdout).unwrap();
        assert_close(&[summary["test_rmse"].as_f64().unwrap()], &[1.493], 5e-4);
    }
}

#[test]
fn ridge_on_one_row_has_its_closed_form() {
    // The two-layer kernel is 1/2 on the diagonal, so an equal penalty halves the target.
    let folder = Folder::new().with("one.csv", "lat,lon,y\n10,20,6\n");
    let line = "fit one.csv --at one.csv --kernel two-layer --lambda 0.5";
    assert_close(&folder.predictions(line), &[6.0], 1e-12);
    assert_close(&folder.predictions(&format!("{line} --no-intercept")), &[3.0], 1e-12);
}

#[test]
fn lasso_and_bridge_on_one_row_have_their_closed_forms() {
    let folder = Folder::new().with("one.csv", "lat,lon,y\n10,20,6\n");
    for (solver, want) in [("lasso", 5.75), ("bridge --q 2", 3.0)] {
        let line =
            format!("fit one.csv --at one.csv --kernel two-layer --lambda 0.25 --solver {solver}");
        assert_close(&folder.predictions(&line), &[6.0], 1e-12);
        assert_close(&folder.predictions(&format!("{line} --no-intercept")), &[want], 1e-12);
    }
}

#[test]
fn repeated_sites_are_averaged_and_the_summary_gives_the_rank() {
    let folder = Folder::new().with("twice.csv", "lat,lon,y\n10,20,1\n10,380,3\n-30,100,5\n");
    let line = "fit twice.csv --solver min-norm";
    assert_close(&folder.predictions(&format!("{line} --at twice.csv")), &[2.0, 2.0, 5.0], 1e-12);
    let summary = folder.json(line);
    let keys: Vec<_> = summary.as_object().unwrap().keys().collect();
    assert_eq!(
        keys,
        ["rows", "kernel", "kernel_options", "solver", "lambda", "method", "rank", "seconds"]
    );
    assert_eq!([&summary["rows"], &summary["rank"]], [3, 2]);
    assert_eq!([&summary["kernel"], &summary["solver"]], ["three-layer", "min-norm"]);
}

#[test]
fn a_hole_in_coverage_gets_a_note_on_conditioning() {
    let rows = (0..100).map(|i| format!("{},{},{}\n", 3 * (i / 10), 3 * (i % 10), i % 7));
    let folder = Folder::new().with("patch.csv", format!("lat,lon,y\n{}", String::from_iter(rows)));
    for (lambda, is_noted) in [("0", true), ("1e-4", false)] {
        let line = format!("fit patch.csv --kernel needlet --frequency 4 --lambda {lambda}");
        let notes = String::from_utf8(folder.command(&line).output().unwrap().stderr).unwrap();
        assert_eq!(notes.contains("condition number"), is_noted, "{notes}");
    }
}

#[test]
fn holdout_scores_the_fifth_row() {
    let folder = Folder::new().with("five.csv", format!("{SITES}\n60,-45,9\n"));
    assert!(
        folder.run("fit five.csv --lambda 0 --holdout").contains("test RMSE  7.000 on 1 held-out")
    );
}

#[test]
fn the_target_and_the_points_are_found_by_name() {
    let folder = Folder::new().with("moved.csv", "y,C,a,b\n1.25,0.5,1,0\n-5.5,1,0,2\n2,3,-1,1\n");
    for line in ["fit features.csv --at moved.csv", "fit moved.csv --target Y --at moved.csv"] {
        assert_close(&folder.predictions(&format!("{line} --lambda 0")), &TARGETS[..3], 1e-10);
    }
}

#[test]
fn options_that_do_not_apply_are_errors() {
    let folder = Folder::new();
    for (options, cause) in [
        ("sites.csv --frequency 4", "does not take --frequency"),
        ("sites.csv --kernel needlet", "needs --frequency"),
        ("sites.csv --kernel needlet --frequency 4 --bias normal", "does not take --bias"),
        ("sites.csv --solver min-norm --lambda 1", "does not take --lambda"),
        ("sites.csv --solver min-norm --no-intercept", "does not take --no-intercept"),
        ("sites.csv --kernel auto --range 1", "does not take --range"),
        ("sites.csv --kernel auto --solver lasso", "needs ridge"),
        ("sites.csv --kernel matern --lambda 0", "needs --range"),
        ("sites.csv --kernel matern --nu 1", "--nu must"),
        ("sites.csv --lambda 1 --folds 2", "already fixed"),
        ("sites.csv --folds 2 --blocks 2", "cannot be used with"),
        ("sites.csv --deviations", "needs --at or --holdout"),
        ("sites.csv --deviations --holdout --solver lasso", "needs exact ridge"),
        ("sites.csv --classify --map map.png", "cannot be used with"),
        ("sites.csv --weights value --target value", "named by two options"),
        ("sites.csv --columns a,b,c", "its header names"),
        ("sites.csv --solver lasso --lambda 1 --q 1", "does not take --q"),
        ("sites.csv --solver bridge --lambda 1", "needs --q"),
        ("sites.csv --solver bridge --lambda 1 --q 3", "q must"),
        ("sites.csv --lambda -1e-3", "lambda must"),
        ("sites.csv --lambda NaN", "lambda must"),
        ("sites.csv --bias 1", "bias must"),
        ("sites.csv --holdout", "needs 5 rows"),
        ("sites.csv --target depth", "no column \"depth\""),
        ("sites.csv --target lat", "cannot be the target"),
        ("sites.csv --at sites.csv", "--out"),
        ("sites.csv --at features.csv --out out.csv", "no column \"lat\""),
        ("features.csv --at sites.csv --out out.csv", "no column \"a\""),
        ("features.csv --map map.png", "needs columns lat and lon"),
        ("absent.csv", "cannot read absent.csv"),
    ] {
        folder.refuses(&format!("fit {options}"), cause);
    }
}
