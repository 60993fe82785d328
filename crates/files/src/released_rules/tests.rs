use proptest::prelude::*;

use super::*;

const LOGIC: &str = r#"{
    "gender": {"uncle of x": "M", "niece of x": "F", "elder of x": "U", "pal of x": "U"},
    "exclusive": {"uncle of x": "N", "elder of x": "Y", "pal of x": "perhaps"},
    "inversion": {"uncle of x": ["niece of x", "pal of x"], "niece of x": ["elder of x"], "pal of x": ["pal of x"],
        "kin": ["kin"], "pal of x": ["pal of x"]}
}"#;
const HIERARCHY: &str = r#"{"equivalent relations": {"Elder of x": ["uncle of x"]}}"#;
const COMPOSITION: &str = ",pal of x,uncle of x,niece of x,elder of x\npal of x,pal of x,N,,elder of x/pal of x\n\
    uncle of x,N,niece of x,N,N\nniece of x,N,N,N,N\nelder of x,N,N,N,N\n";
const CONFLICT: &str = ",uncle of x,niece of x,elder of x,pal of x\nuncle of x,,N,N,Y\nniece of x,,,Y,?\nelder of x,,,,\npal of x,,,,\n";
const ANTISYMMETRIC: &str = ",pal of x,elder of x,niece of x,uncle of x\npal of x,Y,Y,Y,Y\nelder of x,,N,Y,Y\nniece of x,,,Y,Y\nuncle of x,,,,Y\n";

fn imported(texts: [&str; 5]) -> Result<RuleImport> {
    let file = |(part, text): (RuleFileKind, &str)| RuleFile {
        part,
        name: part.stem().to_owned(),
        bytes: text.into(),
    };
    import(
        &RuleFileKind::ALL
            .into_iter()
            .zip(texts)
            .filter(|(_, text)| !text.is_empty())
            .map(file)
            .collect::<Vec<_>>(),
    )
}

fn all() -> RuleImport {
    imported([LOGIC, HIERARCHY, COMPOSITION, CONFLICT, ANTISYMMETRIC]).unwrap()
}

#[test]
fn each_file_gives_its_kind_of_rule() {
    let listing = all().listing;
    assert_eq!(
        (listing.symmetric, listing.exclusive),
        (vec!["pal of x".to_owned()], vec!["elder of x".to_owned()])
    );
    assert_eq!(listing.inverse, [["niece of x", "elder of x"]]);
    assert_eq!(listing.subtype, [["uncle of x", "elder of x"]]);
    assert_eq!(listing.compose, [["pal of x"; 3], ["uncle of x", "uncle of x", "niece of x"]]);
    assert_eq!(listing.incompatible, [["elder of x", "uncle of x"], ["niece of x", "uncle of x"]]);
    assert_eq!(listing.asymmetric, [["elder of x"; 2]]);
}

#[test]
fn every_planted_fault_is_listed_with_its_place() {
    let faults = all().faults;
    let of =
        |kind| Vec::from_iter(faults.iter().filter(|fault| fault.kind == kind).map(|fault| &*fault.place));
    let inversion = "relation_logic, \"inversion\"";
    assert_eq!(of(RuleFaultKind::Contradiction), ["uncle of x"]);
    assert_eq!(
        [of(RuleFaultKind::Disputed), of(RuleFaultKind::Sex)],
        [["uncle of x + uncle of x = niece of x"]; 2]
    );
    assert_eq!(
        [of(RuleFaultKind::UnreturnedInverse), of(RuleFaultKind::Repeated), of(RuleFaultKind::UnknownName)],
        [[inversion]; 3]
    );
    assert_eq!(of(RuleFaultKind::Alternatives), [inversion, "relation_logic_composition, line 2"]);
    assert_eq!(of(RuleFaultKind::Missing), [inversion, "relation_logic_conflict"]);
    assert_eq!(
        of(RuleFaultKind::Unreadable),
        ["relation_logic, \"exclusive\"", "relation_logic_conflict, line 3"]
    );
    assert_eq!(of(RuleFaultKind::Spelling), ["equivalent_relation, \"equivalent relations\""]);
}

#[test]
fn a_table_saved_by_a_spreadsheet_gives_the_same_rules() {
    let saved = format!(
        "\u{feff}Compositions\r\n\r\nfirst{}",
        COMPOSITION.replace(',', ";").replace('\n', "\r\n\r\n")
    );
    assert_eq!(imported([LOGIC, "", &saved, "", ""]).unwrap().listing.compose, all().listing.compose);
}

#[test]
fn the_rows_names_may_stand_in_any_column_but_must_be_there() {
    let read = |table| imported([LOGIC, "", "", "", table]).map(|import| import.listing.asymmetric);
    assert_eq!(read("pal of x,elder of x,\nY,N,elder of x\n").unwrap(), [["elder of x"; 2]]);
    assert!(read("pal of x,elder of x\nY,N\n").unwrap_err().to_string().contains("line 1: no row below"));
}

#[test]
fn files_of_another_kind_are_refused_by_name() {
    let refusal = |texts| imported(texts).err().unwrap().to_string();
    assert!(refusal(["", HIERARCHY, "", "", ""]).contains("no relation_logic.json"));
    assert!(refusal([HIERARCHY, "", "", "", ""]).contains("missing field `gender`"));
    assert!(refusal([LOGIC, "", "a,b\n1,2\n", "", ""]).contains("relation_logic_composition has no header"));
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 32, ..tacit_test_support::property_config() })]
    #[test]
    fn whatever_is_imported_can_be_read_back(table in "((,|,|pal of x|Uncle of x|N|Y|/|\"){0,9}\n){1,5}") {
        let table = format!(",pal of x,uncle of x\n{table}");
        if let Ok(import) = imported([LOGIC, HIERARCHY, &table, &table, &table]) {
            let rules = Rules::parse("rules.json", &serde_json::to_string(&import.listing).unwrap());
            prop_assert_eq!(rules.unwrap().relations().count(), 4);
        }
    }
}
