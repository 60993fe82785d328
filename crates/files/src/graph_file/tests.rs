use proptest::prelude::*;
use tacit_items::graph::{EdgeOrigin, Span};

use super::builder::GraphBuilder;
use super::*;

fn one(file_name: &str, text: &str) -> Graph {
    let mut graphs = read(file_name, text.as_bytes()).unwrap().value;
    assert_eq!(graphs.len(), 1);
    graphs.remove(0)
}

fn facts(graph: &Graph) -> Vec<String> {
    let claims = graph.relations.iter().map(|edge| &edge.claim);
    claims.map(|claim| format!("{}/{}/{}", claim.subject, claim.relation, claim.object)).collect()
}

fn refusal(file_name: &str, text: &str) -> String {
    read(file_name, text.as_bytes()).unwrap_err().to_string()
}

fn example(name: &str) -> Graph {
    let mut builder = GraphBuilder::new("tale");
    builder.graph.context.tags.insert("genre".into(), "fiction".into());
    builder.add_aliases("Zoë", ["Miss Hart", "Zo"]).unwrap();
    builder.edge(["Zoë", "mother", name], EdgeOrigin::Extracted).unwrap().votes = Some(4);
    builder.edge([name, "child", "Zoë"], EdgeOrigin::Inferred).unwrap();
    builder.character("A hermit").unwrap();
    builder.graph
}

#[test]
fn a_table_gives_the_same_facts_however_it_was_saved() {
    for text in [
        "subject,relation,object\nZoë,mother,Bo\n",
        "Who is who\n\nTail;Head;Relationship\r\n Bo ;Zoe\u{308};mother\r\n;;\r\n",
        "{\"source\": \"Zoë\", \"label\": \"mother\", \"target\": \"Bo\"}\n",
        "[{\"subject\": \"Zoë\", \"relation\": \"mother\", \"object\": \"Bo\"}]",
        "subject,relation,object\nZoë,mother,Bo\nZOË,mother,bo\n",
    ] {
        let graph = one("folder/tale.txt", text);
        assert_eq!((&*graph.context.id, facts(&graph)), ("tale", vec!["Zoë/mother/Bo".to_owned()]), "{text}");
    }
}

#[test]
fn a_problem_with_a_fact_is_given_its_line() {
    let text = b"subject,relation,object\nAnn,mother,Bo\n\nCy\nBo,muther,Cy\n";
    let refuse =
        |fact: facts::FactRow| if fact.relation == "mother" { Ok(()) } else { Err("unknown.".to_owned()) };
    assert_eq!(for_each_fact("f.csv", text, refuse).unwrap_err().to_string(), "f.csv, line 5: unknown.");
    assert!(for_each_fact("f.csv", text, |_| Ok(())).unwrap()[0].to_string().ends_with("state no fact: 4."));
    assert!(
        refusal("f.csv", "subject,relation,object\nAnn,mother,\n").contains("line 2: the object is empty")
    );
}

#[test]
fn one_table_holds_many_documents_with_their_genres() {
    let text =
        "story,genre,subject,relation,object\na,news,Ann,friend,Bo\nb,history,Cy,wife,Di\na,,Bo,rival,Ed\n";
    let graphs = read("all.csv", text.as_bytes()).unwrap().value;
    let seen: Vec<_> =
        graphs.iter().map(|graph| (&*graph.context.tags["genre"], graph.relations.len())).collect();
    assert_eq!(seen, [("news", 2), ("history", 1)]);
    assert!(
        refusal("all.csv", &text.replace("a,,", "a,verse,"))
            .contains("line 4: the document's genre was news")
    );
}

#[test]
fn the_authors_files_list_subjects_under_their_object() {
    let graph = one("s.json", r#"{"Al": [["Bea", "wife of x, rival of x"]], "Cy": []}"#);
    assert_eq!(facts(&graph), ["Bea/wife of x/Al", "Bea/rival of x/Al"]);
    assert_eq!(graph.characters.len(), 3);
    assert!(refusal("s.json", r#"{"Al": [["Bea"]]}"#).contains("under \"Al\""));
}

#[test]
fn json_may_be_brief_and_name_a_character_by_an_alias() {
    let text = r#"{"genre": "news", "characters": [{"name": "Ann", "aliases": ["Nan"]}, "Bo"],
                   "relations": [["Nan", "mother", "Bo"], ["Cy", "friend", "Bo"]]}"#;
    let WithNotes { value, notes } = read("s.json", text.as_bytes()).unwrap();
    assert_eq!(facts(&value[0]), ["Ann/mother/Bo", "Cy/friend/Bo"]);
    assert_eq!(value[0].context.tags["genre"], "news");
    assert!(notes[0].to_string().ends_with("were added: \"Cy\"."), "{notes:?}");
}

#[test]
fn faulty_json_and_xml_are_refused_with_the_place() {
    for (text, expected) in [
        (r#"{"format": 2, "relations": []}"#, "newer Tacit"),
        (r#"{"relations": [{"subject": "Ann"}]}"#, "entry 1 of \"relations\": missing field"),
        (r#"{"characters": ["Ann", "ann"]}"#, "two characters are named"),
        ("{\"relations\": [\n", "line 2"),
        ("<graphml><graph>\n<edge source='a' target='b'/></graph></graphml>", "line 2: the edge has no"),
        ("<html/>", "not GraphML"),
        (&"<a b='/>'><!-- </a> -->".repeat(100_000), "nested"),
    ] {
        assert!(refusal("g", text).contains(expected), "{}", refusal("g", text));
    }
}

fn written(graph: &Graph, format: GraphFormat) -> Vec<u8> {
    match format {
        GraphFormat::Json => to_json(graph, &WorkbenchAttachment::default()).unwrap(),
        GraphFormat::Graphml => to_graphml(graph, &WorkbenchAttachment::default()).into_bytes(),
        _ => csv([graph]).unwrap(),
    }
}

#[test]
fn csv_quotes_the_evidence_and_lets_no_formula_run() {
    let mut graph = example("=1+1");
    graph.context.text = "Zoë had a son.".into();
    graph.relations[0].evidence.push(Span { start: 4, end: 13 });
    let written = String::from_utf8(written(&graph, GraphFormat::Csv)).unwrap();
    assert!(
        written.contains("Zoë,mother,'=1+1,extracted,4,had a son,,,Miss Hart; Zo,,tale,fiction"),
        "{written}"
    );
}

#[test]
fn graphml_leaves_out_what_is_not_held_and_what_xml_cannot_hold() {
    let mut graph = example("B\u{1}o <&\">");
    graph.relations[1].origin = EdgeOrigin::Rejected;
    let written = String::from_utf8(written(&graph, GraphFormat::Graphml)).unwrap();
    assert_eq!(facts(&one("g", &written)), ["Zoë/mother/B o <&\">"]);
}

proptest! {
    #![proptest_config(tacit_test_support::property_config())]
    #[test]
    fn what_is_written_is_read_back(name in "[=@<\"a-cé李][ ]?[,;&\"'>a-c😀]{1,8}") {
        let graph = example(&name);
        for format in [GraphFormat::Json, GraphFormat::Csv, GraphFormat::Graphml] {
            let read = read("other-name", &written(&graph, format)).unwrap();
            prop_assert_eq!(&read.value[..], std::slice::from_ref(&graph), "{:?}", format);
        }
    }
}

#[test]
fn a_name_with_other_spaces_is_the_same_character() {
    let json = r#"{"characters": [{"name": "Al\u00a0Roe"}], "relations": [{"subject": "Al Roe", "relation": "friend", "object": "Bo"}]}"#;
    assert_eq!(super::read("tale.json", json.as_bytes()).unwrap().value[0].characters.len(), 2);
}

#[test]
fn names_that_differ_only_in_what_xml_cannot_hold_are_one_character() {
    let table = "subject,relation,object\nDi,wife,Bo\n\u{ffff}Di,friend,Bo\u{1}\n";
    assert_eq!(super::read("a.csv", table.as_bytes()).unwrap().value[0].characters.len(), 2);
}
