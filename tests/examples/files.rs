//! The files and streams that the programs write.

use crate::run::{Folder, SITES, TARGETS, assert_close};

#[test]
fn bad_output_paths_are_refused_before_the_data_is_read() {
    let folder = Folder::new();
    for (options, cause) in [
        ("--out sites.csv", "also an input"),
        ("--out ./sites.csv", "also an input"),
        ("--out absent/out.csv", "folder does not exist"),
        ("--out .", "names a folder"),
        ("--out new/", "names a folder"),
        ("--out out.csv --map map.svg", "must end in .png"),
        ("--out map.png --map ./map.png", "both name"),
        ("--out same --save same", "both name"),
        ("--out out.csv --save sites.csv", "also an input"),
    ] {
        folder.refuses(&format!("fit absent.csv --at sites.csv {options}"), cause);
    }
    assert_eq!(folder.read("sites.csv"), SITES);
}

#[cfg(unix)]
#[test]
fn a_link_to_an_input_is_an_input() {
    let folder = Folder::new().with("at.csv", SITES);
    std::os::unix::fs::symlink("sites.csv", folder.path("link.csv")).unwrap();
    folder.refuses("fit sites.csv --at at.csv --out link.csv", "also an input");
}

#[test]
fn a_failed_run_keeps_the_older_output() {
    let folder = Folder::new().with("out.csv", "older");
    folder.refuses("fit sites.csv --at sites.csv --out out.csv --lambda -1", "lambda");
    assert_eq!(folder.read("out.csv"), "older");
}

#[test]
fn echoed_text_stays_text() {
    let folder =
        Folder::new().with("at.csv", "@id;lon;lat;note\n=1+1;100,75;-30;a, b\n007;20;10,5;-4\n");
    assert_close(&folder.predictions("fit sites.csv --lambda 0 --at at.csv"), &[-5.5, 1.25], 1e-10);
    let written = folder.read("out.csv");
    let echoed: Vec<_> = written.lines().map(|line| line.rsplit_once(',').unwrap().0).collect();
    assert_eq!(echoed, ["'@id,lon,lat,note", "'=1+1,100.75,-30,\"a, b\"", "007,20,10.5,-4"]);
    assert!(written.starts_with("'@id,lon,lat,note,prediction\n"));
    folder.refuses("fit sites.csv --at out.csv --out again.csv", "the name of the output");
}

#[test]
fn echoed_columns_of_numbers_get_decimal_points() {
    let folder = Folder::new().with("at.csv", SITES.replace(',', ";").replace('.', ","));
    folder.run("fit sites.csv --at at.csv --out commas.csv");
    folder.run("fit sites.csv --at sites.csv --out points.csv");
    assert_eq!(folder.read("commas.csv"), folder.read("points.csv"));
}

#[test]
fn a_long_file_keeps_its_order() {
    let rows = SITES.split_once('\n').unwrap().1.repeat(5000);
    let folder = Folder::new().with("at.csv", format!("lat,lon,value\n{rows}"));
    assert_close(
        &folder.predictions("fit sites.csv --lambda 0 --at at.csv"),
        &TARGETS.repeat(5000),
        1e-10,
    );
}

#[test]
fn maps_are_drawn_for_any_range_and_any_name() {
    let name = "<b>温度\u{7}".repeat(200);
    for (low, high) in [(0.0, 0.0), (1e-200, 2e-200), (-1e150, 1e150)] {
        let table = format!("lat,lon,{name}\n0,0,{low:e}\n40,90,{high:e}\n");
        let folder = Folder::new().with("data.csv", table);
        folder.run("fit data.csv --lambda 0 --map map.png");
        let (width, pixels) = folder.picture("map.png");
        let centre = 3 * (358 * width + 616);
        assert_ne!(pixels[centre..centre + 3], [255; 3]);
    }
}

#[test]
fn a_closed_pipe_is_no_error() {
    for line in ["fit sites.csv", "tabulate values --dim 3 --angles 0"] {
        let folder = Folder::new();
        let mut command = folder.command(line);
        let (reader, writer) = std::io::pipe().unwrap();
        drop(reader);
        let output = command.stdout(writer).output().unwrap();
        assert!(output.status.success() && output.stderr.is_empty(), "{output:?}");
    }
}
