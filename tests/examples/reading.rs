//! Tables as people save them give the clean file's result, or a message with the cause.

use crate::run::{FEATURES, Folder, SITES, TARGETS, assert_close};

/// Rewrites each line, given whether it is the header.
fn each_line(table: &str, edit: impl Fn(&str, bool) -> String) -> String {
    table.lines().enumerate().map(|(index, line)| edit(line, index == 0) + "\n").collect()
}

fn assert_reads_as(clean: &str, saved: impl AsRef<[u8]>) {
    println!("{}", String::from_utf8_lossy(saved.as_ref()));
    let folder = Folder::new().with("clean.csv", clean).with("saved.csv", saved);
    assert_close(&folder.predictions("fit saved.csv --lambda 0 --at clean.csv"), &TARGETS, 1e-10);
    assert_close(&folder.predictions("fit clean.csv --lambda 0 --at saved.csv"), &TARGETS, 1e-10);
}

#[test]
fn the_way_a_table_is_saved_does_not_matter() {
    for clean in [SITES, FEATURES] {
        let separated = ["\t", ";", "|", ", ", "   "].map(|mark| clean.replace(',', mark));
        let ended =
            ["\r\n", "\r", "\n\n", "\n  \n", ",\n", "\n,,\n"].map(|end| clean.replace('\n', end));
        let above =
            ["\u{feff}", "# ", "Survey, May\n\n", "Source,ship\nRows,4\n", "sep=,\n", "Values,,\n"];
        let other = [
            clean.trim_end().to_owned(),
            clean.to_uppercase(),
            clean.replace('-', "−"),
            clean.replace("1.25", "+125E-2"),
            clean.replace(',', ";").replace('.', ","),
            each_line(clean, |line, _| {
                format!("\"{}\"", line.replace(',', "\",\"").replace('.', ","))
            }),
            each_line(clean, |line, header| format!("{},{line}", if header { "" } else { "7" })),
        ];
        let titled = above.map(|lines| format!("{lines}{clean}"));
        for saved in separated.iter().chain(&ended).chain(&titled).chain(&other) {
            assert_reads_as(clean, saved);
        }
        let utf16 = format!("\u{feff}{clean}");
        assert_reads_as(clean, utf16.encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<_>>());
    }
}

#[test]
fn latitude_and_longitude_are_found_in_any_order_spelling_and_company() {
    let remark = |header| if header { "remark" } else { "\"calm; 2 boats,\nno ice\"" };
    for saved in [
        SITES.replace("lat,lon", "Latitude (°N),longitude_deg"),
        each_line(SITES, |line, _| line.rsplit(',').collect::<Vec<_>>().join(",")),
        each_line(SITES, |line, header| format!("{0},{line},{0}", remark(header))),
    ] {
        assert_reads_as(SITES, saved);
    }
}

#[test]
fn column_names_may_be_numbers() {
    let numbered = FEATURES.replace("a,b,c", "0,1,2");
    assert_reads_as(&numbered, &numbered);
}

#[test]
fn what_is_wrong_or_ambiguous_is_named() {
    let refuses =
        |table: &str, cause| Folder::new().with("t.csv", table).refuses("fit t.csv", cause);
    for cell in ["NaN", "inf", "1e999", "n/a", "", "#DIV/0!", "ca. 3", "(5.5)", "5.5-"] {
        for end in ["\n", "\r\n", "\r"] {
            let table =
                format!("Title\n{}", SITES.replace("\n-30", "\n\n-30").replace("-5.5", cell));
            refuses(&table.replace('\n', end), "t.csv, line 5, column 3 (\"value\")");
        }
    }
    for (table, cause) in [
        ("", "is empty"),
        ("lat,lon,value\n", "no data rows"),
        ("a,b,y\n", "no data rows"),
        ("id,lat,lon,y\nA,1,2,3\nB,4,5,6\nTotal,5,7,9\n", "line 4: \"Total\" looks like a summary"),
        ("1,2,3\n4,5,6\n", "no header"),
        ("lat,lon\n1,2\n", "no target"),
        ("lat,x,value\n1,2,3\n", "no column \"lon\""),
        ("lat_rad,lon_rad,value\n1,2,3\n", "in degrees"),
        ("lat,Latitude,lon,y\n1,2,3,4\n", "mean the same"),
        ("lat,lon,y\n1,2,3\n200,-90,1\n", "line 3: latitude 200.0 is outside [-90, 90]; are"),
        ("a,b,y\n1,2,3\n0,0,1\n", "line 3: every coordinate is 0"),
        ("a,b,y\ncm,cm,kg\n1,2,3\n", "holds units"),
        ("a,b,y\nNA,NA,NA\n1,2,3\n", "line 2, column 1"),
        ("lat,lon,y\n1,2,3\n4,5\n", "line 3: the header has 3 columns, but this line has 2"),
        ("lat,lon,y\n1,2,3\n4,5,6,5\n", "this line has 4"),
        ("lat,lon,y,note\n1,2,3,\"calm\n4,5,6,wind\n", "line 2: a quotation mark is not closed"),
        ("lat,lon,y\n1.5,2,\"1,234\"\n", "could mean 1.234 or 1234"),
        ("lat;lon;y\n1,5;2;1.234\n", "could mean 1.234 or 1234"),
        ("lat;lon;y\n1,5;2;1.234,5\n", "thousands separators"),
    ] {
        refuses(table, cause);
    }
}
