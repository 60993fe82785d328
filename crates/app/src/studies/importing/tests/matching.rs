use super::*;

const BAKES: &str = "(Zoë, bakes, lemon cake)";
const PAYS: &str = "(Mr Okafor, pays, Zoë)";
const RETURNS: &str = "(Mr Okafor, returns, tin)";

/// Each column's measure, or its role if it has no question.
fn measures(report: &SurveyImportReport) -> Vec<&str> {
    report
        .columns
        .iter()
        .map(|column| column.question.as_ref().map_or(column.role, |question| &question.measure))
        .collect()
}

#[track_caller]
fn assert_refused(report: &SurveyImportReport, problem: &str) {
    assert!(!report.stored, "{:?}", report.problems);
    assert!(report.problems.iter().any(|one| one.to_string().contains(problem)), "{:?}", report.problems);
}

#[tokio::test]
async fn a_triplet_is_found_however_it_is_typed() {
    let lab = ImportFixture::new().await;
    for (title, triplet) in [
        ("3) mr okafor IS_NEIGHBOUR_OF zoe", "(Mr Okafor, is neighbour of, Zoë)"),
        ("Is this so? “Mr. Okafor | isNeighbourOf | Zoe\u{308}”", "(Mr Okafor, is neighbour of, Zoë)"),
        ("Given this, (Zoë, bakes, lemon cake)", BAKES),
        ("Judge [power goes out]", "(power, goes out, <none>)"),
        ("(power, goesOut, &lt;none&gt;)2", "(power, goes out, <none>)"),
        ("(Zoë, wants, (Zoë, welcomes, Mr Okafor))", "(Zoë, wants, (Zoë, welcomes, Mr Okafor))"),
    ] {
        let report = lab.import(&google(&[(title, &["b. deducible"])]), "").await;
        let question = report.columns[0].question.as_ref().expect(title);
        assert_eq!((question.measure.as_str(), question.text.as_str()), ("classification", triplet));
    }
}

#[tokio::test]
async fn a_statement_that_only_holds_one_of_ours_matches_nothing() {
    let lab = ImportFixture::new().await;
    for title in [
        "(Zoë, bakes, lemon cake for Mr Okafor)",
        "(Mateo, thinks, (Zoë, bakes, lemon cake))",
        "Aunt Zoë bakes lemon cake",
        "Q7",
    ] {
        let report = lab.import(&google(&[(PAYS, &["Wrong"]), (title, &["Factual"])]), "").await;
        assert_refused(&report, "Column 3");
    }
}

#[tokio::test]
async fn one_triplet_in_two_grids_is_told_apart_by_values_and_then_by_position() {
    let lab = ImportFixture::new().await;
    let report = lab.import(&google(&[(BAKES, &["Event"]), (BAKES, &["Factual"])]), "").await;
    assert_eq!(measures(&report), ["event_state", "classification"]);
    let report = lab.import(&google(&[(BAKES, &["3"]), (BAKES, &["1"])]), "").await;
    assert_eq!(measures(&report), ["classification", "event_state"]);
    assert_refused(&lab.import(&google(&[(BAKES, &["1"])]), "").await, "(classification), q");
    assert_refused(
        &lab.import(&google(&[(BAKES, &["Wrong"]), (BAKES, &["Wrong"])]), "").await,
        "so could another column",
    );
}

#[tokio::test]
async fn follow_ups_in_other_words_go_with_the_question_before_them() {
    let lab = ImportFixture::new().await;
    let file = google(&[
        ("Should (Mr Okafor, pays, Zoë) be discarded?", &["Fully agree", "Disagree"]),
        ("Is the reason good?", &["Somewhat agree", "Fully agree"]),
        ("Comments", &["=fine 🙂", "καλό"]),
        ("What is your name?", &["Ana", "Bo"]),
        ("Age", &["25-34", ""]),
    ]);
    let report = lab.import(&String::from_utf8(file).unwrap().replace("'=", "=").into_bytes(), "").await;
    assert_eq!(measures(&report), ["discard", "reason", "comment", "unmatched", "age"]);
    assert_eq!(lab.answers().await, ["fully", "somewhat", "=fine 🙂", "25-34", "disagree", "καλό"]);
    assert!(
        report.notes.iter().any(|note| note.to_string().contains("1 answer to follow-ups")),
        "{:?}",
        report.notes
    );
}

#[tokio::test]
async fn questions_that_the_survey_left_out_count_as_not_shown() {
    let lab = ImportFixture::new().await;
    let report = lab.import(&google(&[(BAKES, &["Factual"])]), "").await;
    assert_eq!(report.left_out.iter().filter(|question| question.measure == "removal").count(), 5);
    let mut rows = lab.export("class", true, &["included", "status"]).await;
    rows.dedup();
    assert_eq!(rows, ["true not_shown", "true answered", "true not_shown"]);
}

#[tokio::test]
async fn swapped_events_wait_for_the_organiser() {
    let lab = ImportFixture::new().await;
    let title = format!("Which is first? A: {RETURNS} B: {BAKES}");
    let file = google(&[(&title, &["A happens first", "There is no clear order"])]);
    assert_refused(&lab.import(&file, "").await, "the other way round");
    assert_refused(
        &lab.import(&google(&[(&format!("{RETURNS} or {BAKES}"), &["a_first"])]), "").await,
        "the other way round",
    );
    lab.import(&file, "[[column]]\nnumber = 2\nswapped = true").await;
    assert_eq!(lab.answers().await, ["b_first", "unrelated"]);
    let named = google(&[(&format!("B: {RETURNS} A: {BAKES}"), &["a_first"])]);
    assert!(ImportFixture::new().await.import(&named, "").await.stored);
}

#[tokio::test]
async fn a_value_off_the_scale_stops_everything_until_it_is_corrected() {
    let lab = ImportFixture::new().await;
    let file = google(&[(PAYS, &["Wrong", "Not factual", "2", "Unsure"])]);
    let report = lab.import(&file, "").await;
    assert_eq!(report.unknown_values.len(), 3);
    assert_refused(&report, "\"Not factual\" in line 3, column 2");
    lab.import(&file, "[values.classification]\n'NOT FACTUAL' = 'wrong'\n2 = 'deducible'\nunsure = ''").await;
    assert_eq!(lab.answers().await, ["wrong", "wrong", "deducible"]);
}

#[tokio::test]
async fn numbers_count_through_the_options_only_if_all_fit() {
    let lab = ImportFixture::new().await;
    let title = format!("How does each statement relate to the text? - {PAYS}");
    assert_refused(&lab.import(&google(&[(&title, &["2", "4"])]), "").await, "\"2\"");
    let file = google(&[(&title, &["1", "3"])]);
    assert_refused(&lab.import(&file, "[values.classification]\n1 = 'wrong'").await, "\"3\"");
    assert!(lab.import(&file, "").await.notes.iter().any(|note| note.to_string().contains("1 = factual")));
    assert_eq!(lab.answers().await, ["factual", "wrong"]);
}

#[tokio::test]
async fn a_checklist_is_searched_for_its_rows_and_holds_nothing_else() {
    let lab = ImportFixture::new().await;
    let both = "Zoë, bakes, lemon cake, Zoë, wants, Zoë, welcomes, Mr Okafor";
    let file = google(&[
        ("Remove any", &[both, "None", "", "(Zoë, bakes, lemon cake);the tin one;"]),
        (PAYS, &["Wrong"; 4]),
    ]);
    let report = lab.import(&file, "").await;
    assert_refused(&report, "is not a list of the rows");
    let row =
        report.map.lines().find(|line| line.starts_with("#   ") && line.contains("returns, tin")).unwrap();
    let map = report.map.replace(
        "# \"the tin one\" = \"?\"",
        &format!("'the tin one' = '{}'", row.split_whitespace().nth(1).unwrap()),
    );
    lab.import(&file, &map).await;
    let rows = lab.export("class", false, &["answer", "item_text"]).await;
    let removed: Vec<&str> = rows.iter().filter_map(|row| row.strip_prefix("remove ")).collect();
    assert_eq!(removed, [BAKES, "(Zoë, wants, (Zoë, welcomes, Mr Okafor))", BAKES, RETURNS]);
    assert_eq!(rows.iter().filter(|row| row.starts_with("keep")).count(), 4 * 7 - 4);
}

#[tokio::test]
async fn a_faulty_map_is_refused_with_its_line() {
    let lab = ImportFixture::new().await;
    let file = google(&[(PAYS, &["Wrong"]), (PAYS, &["Disagree"])]);
    for (map, refusal) in [
        ("[[column]]\nnumber = 2\nquestion = 'q999'", "line 4: the form has no question \"q999\""),
        ("[[column]]\ntitle = 'Mr Okafor pays Zoë'", "line 2: the columns 2, 3 have this title"),
        ("[[column]]\ntitle = 'Gone'", "line 2: the file has no column \"Gone\""),
        (
            "[[column]]\nnumber = 2\nquestion = 'q4'\n[[column]]\nnumber = 3\nquestion = 'Q4'",
            "line 5: column 2 already",
        ),
        ("[values.discard]\nNo = 'wrong'", "line 3: \"wrong\" is no answer to this question"),
        ("[values.clasification]", "Did you mean `classification`?"),
        ("form = 'example-b-1@1'", "the map is for the form `example-b-1@1`"),
    ] {
        let error = lab.try_import("class", Some(FORM), &file, map).await.unwrap_err().to_string();
        assert!(error.contains(refusal), "{error}");
    }
}

#[tokio::test]
async fn a_file_that_fits_two_forms_or_none_names_them() {
    let lab = ImportFixture::new().await;
    let refusal = async |title| {
        lab.try_import("class", None, &google(&[(title, &["Factual"])]), "").await.unwrap_err().to_string()
    };
    assert!(refusal(BAKES).await.ends_with("equally. Choose one: example-a-1, example-b-1."));
    assert!(refusal("Question 1").await.starts_with("no column names a statement"));
}
