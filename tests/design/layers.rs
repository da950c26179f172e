//! Modules depend one way, and each dependency stays where it belongs.

use crate::{code, words};

/// A module uses only those before it.
const ORDER: [&str; 17] = [
    "error",
    "memory",
    "parallel",
    "values",
    "linalg",
    "sphere",
    "expansion",
    "harmonics",
    "neighbours",
    "gram",
    "product",
    "kernel",
    "features",
    "solve",
    "cubature",
    "store",
    "theory",
];

fn module_of(file: &str) -> &str {
    words(file).nth(1).unwrap()
}

#[test]
fn a_module_uses_only_those_before_it() {
    let mut uses = 0;
    for (file, text) in code("src").iter().filter(|pair| pair.0 != "src/lib.rs") {
        let place = ORDER.iter().position(|&module| module == module_of(file));
        let allowed = &ORDER[..=place.unwrap_or_else(|| panic!("{file} has no place"))];
        // A name from the crate's root would hide its module, so that fails too.
        for path in text.split("crate::").skip(1) {
            let heads = match path.strip_prefix('{') {
                Some(list) => list.split_once('}').unwrap().0.split(',').collect(),
                None => vec![path],
            };
            for head in heads.into_iter().filter_map(|path| words(path).next()) {
                assert!(allowed.contains(&head), "{file} uses crate::{head}");
                uses += 1;
            }
        }
    }
    assert!(uses > 100, "only {uses} uses were found");
}

#[test]
fn private_dependencies_stay_in_their_modules() {
    let homes = [
        ("linalg", &["faer", "ndarray_linalg"][..]),
        ("memory", &["libc", "sysinfo"]),
        ("store", &["crc32fast", "safetensors", "serde_json", "tempfile"]),
    ];
    for (file, text) in code("src") {
        for (_, crates) in homes.iter().filter(|home| home.0 != module_of(&file)) {
            assert_eq!(words(&text).find(|word| crates.contains(word)), None, "in {file}");
        }
    }
}
