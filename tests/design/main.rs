//! The shape of the crate: its layers, and the traits of its public types.

mod layers;
mod traits;

use std::fs;
use std::path::Path;

/// The library's code under `path`, by file, without comments and unit tests.
fn code(path: &str) -> Vec<(String, String)> {
    let full = Path::new(env!("CARGO_MANIFEST_DIR")).join(path);
    if full.is_dir() {
        let names = fs::read_dir(full).unwrap().map(|entry| entry.unwrap().file_name());
        let names = names.filter(|name| name != "tests.rs" && name != "suite.rs");
        return names.flat_map(|name| code(&format!("{path}/{}", name.display()))).collect();
    } else if !path.ends_with(".rs") {
        return Vec::new();
    }
    let text = fs::read_to_string(full).unwrap();
    let lines = text.lines().take_while(|&line| line != "mod tests {");
    let lines = lines.map(|line| line.split_once("//").map_or(line, |(code, _)| code));
    vec![(path.to_owned(), Vec::from_iter(lines).join("\n"))]
}

fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split(|c: char| !c.is_alphanumeric() && c != '_').filter(|word| !word.is_empty())
}
