use proptest::prelude::*;
use tacit_test_support::property_config;

use super::*;

fn survey(text: &str) -> Survey {
    read("responses.csv", text.as_bytes(), None).unwrap().value
}

fn titles(survey: &Survey) -> Vec<&str> {
    survey.columns.iter().map(|column| column.title.as_str()).collect()
}

fn moments(cells: &[&str]) -> Vec<String> {
    let moment =
        |time: Option<Time>| time.and_then(|time| time.at).map_or("?".to_owned(), |at| at.to_string());
    time::read(cells.iter().copied(), &zone::Zone::Unstated, None).into_iter().map(moment).collect()
}

#[test]
fn microsoft_and_google_are_known_in_any_language() {
    let french = survey("ID;Heure de début;Heure de fin;Q\n7;02/03/2025 10:00:00;02/03/2025 10:04:10;a\n");
    let response = &french.responses[0];
    assert_eq!(
        (french.tool, response.id.as_deref(), response.seconds),
        (SurveyTool::MicrosoftForms, Some("7"), Some(250))
    );
    let spanish = survey("Respuestas\n\nMarca temporal,Q,R\n20/03/2025 10:00:00,a,b\n");
    assert_eq!((spanish.tool, titles(&spanish)), (SurveyTool::GoogleForms, vec!["Q", "R"]));
}

#[test]
fn qualtrics_keeps_only_questions_and_tells_what_became_of_each_row() {
    let read = survey(
        "EndDate,Status,IPAddress,Finished,ResponseId,LocationLatitude,Q1_1,Q1_DO_1,Q2_Browser\n\
         End Date,Response Type,IP Address,Finished,Response ID,Location Latitude,Grid - Row,Order,Browser\n\
         \"{\"\"ImportId\"\":\"\"endDate\"\"}\",,,,,,,,\n\
         ,Survey Preview,,True,R_1,,a,,\n,8,,1,R_2,,a,,\n,IP Address,,FALSE,R_3,,-99,,\n,0,203.0.113.7,1,R_4,51.5,a,2,Firefox\n",
    );
    assert_eq!(read.columns, [SurveyColumn { number: 7, name: "Q1_1".into(), title: "Grid - Row".into() }]);
    let rows: Vec<_> = read.responses.iter().map(|response| (response.state, &response.cells[0])).collect();
    assert_eq!(
        rows,
        [
            (ResponseState::Preview, "a"),
            (ResponseState::Spam, "a"),
            (ResponseState::Unfinished, ""),
            (ResponseState::Submitted, "a")
        ]
    );
}

#[test]
fn older_qualtrics_files_have_two_header_rows() {
    for header in [
        "V1,V8,V9,Q1_1\nResponseID,StartDate,EndDate,Grid-Row",
        "\u{feff}ResponseID,StartDate,EndDate,Q1_1\nResponseID,StartDate,EndDate,Grid-Row",
    ] {
        let read = survey(&format!("{header}\nR_1,2016-04-08 12:04:00,2016-04-08 12:09:00,2\n"));
        assert_eq!(
            (titles(&read), read.responses.len(), read.responses[0].seconds),
            (vec!["Grid-Row"], 1, Some(300))
        );
    }
}

#[test]
fn mechanical_turk_options_are_joined_into_their_field() {
    let read = survey(
        "AssignmentId,WorkerId,Answer.a.yes,Answer.a.no,Answer.note,Answer.taskAnswers,Approve\n\
         A1,W1,false,true,{}\nA2,W2,TRUE,FALSE,hm,\"[{\"\"b\"\":{\"\"x\"\":true,\"\"y\"\":false,\"\"z\"\":true}}]\"\n",
    );
    assert_eq!(titles(&read), ["WorkerId", "a", "note", "b"]);
    assert_eq!(read.responses[0].cells, Cells::from_iter(["W1", "no", "", ""]));
    assert_eq!(read.responses[1].cells, Cells::from_iter(["W2", "yes", "hm", "x|z"]));
}

#[test]
fn a_file_that_cannot_be_read_says_why() {
    for (text, refusal) in [
        ("item,rater\n1,a\n", "are not those of Microsoft Forms"),
        ("Timestamp,Q\n", "there are no responses"),
        ("AssignmentId,Answer.taskAnswers\nA1,[{\n", "line 2: Answer.taskAnswers is not"),
        (&format!("Timestamp,Q\n{}", "x,y\n".repeat(MAX_RESPONSES + 1)), "50000 responses"),
    ] {
        let error = read("responses.csv", text.as_bytes(), None).unwrap_err().to_string();
        assert!(error.contains(refusal), "{error}");
    }
}

#[test]
fn one_moment_reads_alike_in_every_format() {
    let cells = [
        "2025-03-20 13:30:00",
        "2025-03-20T13:30:00.000Z",
        "2025/03/20 7:00:00 PM GMT+5:30",
        "3/20/25 1:30 p.m.",
        "20.03.2025 13:30",
        "Thu Mar 20 06:30:00 PDT 2025",
        "20 March 2025 12:30 -0100",
        "45736.5625",
        "2025/03/20 3:30:00 PM EET",
        "2025/03/20 3:30:00 nachm. OEZ",
        "2025/03/20 10:30:00 午後 JST",
        "2025/03/20 9:30:00 AM UTC−4",
        "2025-03-21 00:00:00 acdt",
        "2025-03-20 15:30 Europe/Athens",
        "2025-03-20 08:30 Etc/GMT+5",
        "Thu Mar 20 2025 15:30:00 GMT+0200 (EET)",
        "20.03.2025 13:30 Uhr",
        "2025/03/20 3:30:00 μ.μ. EET",
        "2025/03/20 9:30:00 π.μ. GMT-4",
        "2025/03/20 4:30:00 ÖS GMT+3",
        "2025/03/20 2:30:00 em CET",
        "Sa 20.03.2025 12:30 GMT-1",
    ];
    assert_eq!(moments(&cells), ["2025-03-20T13:30:00Z"; 22]);
}

#[test]
fn an_unknown_word_after_the_clock_is_not_taken_for_the_morning() {
    let read = read("t.csv", "Timestamp,Q\n2025/03/20 2:30:00 odp. CET,a\n".as_bytes(), None).unwrap();
    assert_eq!(read.value.responses[0].ended.as_ref().unwrap().at, None);
    assert!(
        read.notes
            .iter()
            .map(ToString::to_string)
            .collect::<Vec<_>>()
            .concat()
            .contains("before or after noon")
    );
}

#[test]
fn a_zone_that_is_not_understood_is_never_taken_for_utc() {
    let google = |zone| format!("Timestamp,Q\n2025/03/20 7:00:00 PM {zone},a\n");
    let qualtrics = "EndDate,ResponseId,Q\n\"{\"\"ImportId\"\":\"\"endDate\"\",\"\"timeZone\"\":\"\"Asia/Nowhere\"\"}\",,\n\
        2025-03-20 19:00:00,R_1,a\n";
    let files = ["IST", "BST", "West Africa Time", "GMT+99:99", "Asia/Nowhere"].map(google);
    for file in files.iter().map(String::as_str).chain([qualtrics]) {
        let refusal = read("responses.csv", file.as_bytes(), None).unwrap_err();
        assert_eq!(refusal.remedies(), [Remedy::NameTimeZone], "{refusal}");
        let given = read("responses.csv", file.as_bytes(), parse_time_zone("+05:30").ok().as_ref()).unwrap();
        let ended = given.value.responses[0].ended.as_ref().unwrap();
        assert_eq!(ended.at.unwrap().to_string(), "2025-03-20T13:30:00Z", "{file}");
    }
}

#[test]
fn stamps_are_one_moment_only_if_a_zone_or_a_format_explains_the_difference() {
    let sent = "2025 2 3 23:05:10";
    for same in ["2025 3 3 04:35:10", "2025 2 3 23:05:00", "2025 2 3 23:05:11"] {
        assert!(could_be_one_moment(sent, same), "{same}");
    }
    for other in ["2025 2 3 23:20:41", "2025 3 9 23:05:10", "2024 2 3 23:05:10", "2025 2 3 23:06:10"] {
        assert!(!could_be_one_moment(sent, other), "{other}");
    }
}

#[test]
fn the_order_of_day_and_month_is_never_guessed() {
    assert_eq!(moments(&["02/03/2025 12:10 AM"]), ["?"]);
    assert_eq!(moments(&["02/03/2025 12:10 AM", "13/03/2025 9:00"])[0], "2025-03-02T00:10:00Z");
}

#[test]
fn a_duration_reads_alike_however_a_spreadsheet_writes_it() {
    assert_eq!(["1300", "1,300", "1.300", "1\u{202f}300", "1300.0", "1.3E+03"].map(seconds), [Some(1300); 6]);
    assert_eq!(["", "NaN", "-5", "n/a"].map(seconds), [None; 4]);
}

proptest! {
    #![proptest_config(property_config())]
    #[test]
    fn no_text_makes_a_time_panic(cell in "[0-9]{0,11}[/. -][0-9é]{0,4}[/. -][0-9]{0,5} [0-9]{0,3}:[0-9:.]{0,6}[ pmgt+:0-9é-]{0,14}") {
        prop_assert_eq!(moments(&[&cell]).len(), 1);
    }
}
