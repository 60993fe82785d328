//! Reading and checking rule bases.

use crate::Rules;

fn toml(top: &str, relations: &str) -> Result<Rules, String> {
    Rules::parse("rules.toml", &format!("format = 1\n{top}\n[relations.family]\n{relations}"))
        .map_err(|error| error.to_string())
}

fn blamed(rules: &Rules) -> Vec<String> {
    rules.check().into_iter().map(|contradiction| contradiction.rule).collect()
}

#[test]
fn the_built_in_rules_do_not_contradict_themselves() {
    assert_eq!(Rules::built_in().check(), []);
}

#[test]
fn a_name_is_found_however_it_is_written() {
    let rules = Rules::built_in();
    for (name, spellings) in [
        (
            "father-in-law",
            &["Father in Law", "father_in_law_of", "FATHER-IN-LAW OF X", "is the father-in-law of"][..],
        ),
        ("step-mother", &["stepmother", "step_mother_of_x"]),
        ("fiancée", &["fiancée of x", "fiancee"]),
        ("killed by", &["killed by x", "Killed_By"]),
    ] {
        for spelling in spellings {
            assert_eq!(rules.find(spelling).map(|found| rules.name(found)), Ok(name));
        }
    }
    let unknown = rules.find("grandmohter of x").unwrap_err().to_string();
    assert_eq!(unknown, "there is no relation `grandmohter of x`. Did you mean `grandmother`?");
}

#[test]
fn a_listing_keeps_its_names_as_written() {
    let rules = Rules::parse("r.json", r#"{"relations": ["Father_of", "father of"]}"#).unwrap();
    assert_ne!(rules.find("Father_of").unwrap(), rules.find("father of").unwrap());
    assert!(rules.find("father").is_err());
}

#[test]
fn a_faulty_file_is_refused_with_its_place() {
    let parent = "parent = {}";
    for (read, expected) in [
        (toml("strict = [\"parent + parnet = parent\"]", parent), "line 2"),
        (toml("strict = [\"parent, parent\"]", parent), "write the rule like"),
        (toml("impossible = [[\"parent\"]]", parent), "exactly two"),
        (toml("", "parent = {}\n\"Parent of\" = {}"), "line 5"),
        (toml("", "parent = { invers = \"child\" }"), "invers"),
    ] {
        let error = read.unwrap_err();
        assert!(error.contains("rules.toml"), "{error}");
        assert!(error.contains(expected), "{error}");
    }
    let json = |text| Rules::parse("r.json", text).unwrap_err().to_string();
    assert!(json(r#"{"relations": ["a"], "subtype": [["a", "b"]]}"#).contains("rule 1 of `subtype`"));
    assert!(json(r#"{"relations": ["a"], "symetric": []}"#).contains("symetric"));
}

#[test]
fn a_relation_that_conflicts_with_its_own_closure_is_found() {
    let listing = r#"{"relations": ["host", "guest", "friend"], "symmetric": ["friend"],
        "inverse": [["host", "guest"]], "asymmetric": [["host", "guest"]]}"#;
    assert_eq!(blamed(&Rules::parse("r.json", listing).unwrap()), ["host"]);
}

#[test]
fn a_composition_that_contradicts_its_premises_miscounts_or_guesses_a_sex_is_found() {
    let relations = r#"
        parent = { male = "father", inverse = "child", generation = 1, is = ["ancestor"] }
        child = { generation = -1 }
        grandparent = { male = "grandfather", generation = 2 }
        ancestor = { one_way = "always" }
        descendant = { inverse = "ancestor" }"#;
    let with = |rule: &str| {
        blamed(
            &toml(&format!("strict = [\"ancestor + ancestor = ancestor\", \"{rule}\"]"), relations).unwrap(),
        )
    };
    assert_eq!(with("father + parent = grandfather"), [""; 0]);
    for rule in
        ["parent + parent = descendant", "parent + child = grandparent", "parent + father = grandfather"]
    {
        assert!(with(rule).contains(&rule.to_owned()), "{rule}");
    }
}

#[test]
fn the_manuals_example_is_a_sound_rule_base() {
    let manual = include_str!("../../../../docs/reference/rules.md");
    let example = manual.split("```toml\n").nth(1).and_then(|rest| rest.split("```").next()).unwrap();
    assert_eq!(Rules::parse("rules.md", example).unwrap().check(), []);
}
