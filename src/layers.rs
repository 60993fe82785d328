//! Holds the code and `docs/architecture.md` to the layers that `lib.rs` lists.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

/// Each module's layer: how deep it lies, and its name.
fn layers() -> BTreeMap<&'static str, (usize, &'static str)> {
    let (mut layers, mut layer) = (BTreeMap::new(), (0, ""));
    for line in include_str!("lib.rs").lines().take_while(|&line| line != "#[cfg(test)]") {
        if let Some(name) = line.strip_prefix("// ") {
            layer = (layer.0 + 1, name);
        } else if let Some(module) = line.trim_start_matches("pub ").strip_prefix("mod ") {
            layers.insert(module.trim_end_matches(';'), layer);
        }
    }
    layers
}

/// The file of the module at `stem` and those of the modules inside it, but for tests.
fn files(stem: &Path) -> Vec<PathBuf> {
    let name = stem.file_name().unwrap().to_string_lossy();
    if ["tests", "fixture", "fuzz"].iter().any(|ending| name.ends_with(ending)) {
        return Vec::new();
    }
    let inside = fs::read_dir(stem).into_iter().flatten().map(|entry| entry.unwrap().path());
    let inside = inside.filter(|path| path.extension().is_some_and(|extension| extension == "rs"));
    inside.flat_map(|path| files(&path.with_extension(""))).chain([stem.with_extension("rs")]).collect()
}

/// The first name of every path that starts at `crate`, above any tests at the foot of the file.
fn imports(code: &str) -> Vec<&str> {
    let code = code.split("\nmod tests {").next().unwrap();
    let paths = code.split("crate::").skip(1).flat_map(|rest| match rest.strip_prefix('{') {
        Some(group) => group.split(';').next().unwrap().split(',').collect(),
        None => vec![rest],
    });
    paths
        .filter_map(|path| path.trim_start().split(|c: char| !c.is_alphanumeric() && c != '_').next())
        .collect()
}

#[test]
fn imports_are_found_alone_and_in_groups() {
    let code = "use crate::web::Site;\nuse crate::{jobs, llm::Budget};\nmod tests { use crate::cli; }";
    assert_eq!(imports(code), ["web", "jobs", "llm"]);
}

#[test]
fn imports_point_down() {
    let (layers, source) = (layers(), Path::new(env!("CARGO_MANIFEST_DIR")).join("src"));
    assert!(layers["cli"] < layers["store"] && layers["store"] < layers["stats"]);
    let mut upward = Vec::new();
    for (module, layer) in &layers {
        for file in files(&source.join(module)) {
            for name in imports(&fs::read_to_string(&file).unwrap()) {
                if layers.get(name).is_some_and(|other| other < layer) {
                    upward.push(format!("{} uses {name}", file.display()));
                }
            }
        }
    }
    assert!(upward.is_empty(), "{}", upward.join("\n"));
}

#[test]
fn the_manual_has_every_module_in_its_layer() {
    let manual = include_str!("../docs/architecture.md");
    for (module, (_, layer)) in layers() {
        let row = manual.lines().find(|line| line.starts_with(&format!("| {layer} |"))).unwrap();
        assert!(row.contains(&format!("`{module}`")), "{module} is not listed under {layer}");
    }
}
