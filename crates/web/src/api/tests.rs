//! The table of routes against its description. `tests/suite/api.rs` tries the routes themselves.

use std::collections::BTreeSet;

use super::{description, table};

#[test]
fn the_description_has_every_route_and_no_other() {
    let served: BTreeSet<String> =
        table().entries.iter().map(|entry| format!("{} {}", entry.method, entry.path)).collect();
    let description = description().unwrap();
    let described = description["paths"].as_object().unwrap().iter().flat_map(|(path, operations)| {
        let methods = operations.as_object().unwrap().keys().filter(|key| *key != "parameters");
        methods.map(move |method| format!("{} {path}", method.to_uppercase()))
    });
    assert_eq!(served, described.collect());
}
