//! Answers are checked, kept, and never lost or doubled.

use tacit_harness::server::TestServer;
use tacit_harness::tacit::Tacit;
use tacit_harness::visitor::{HtmlPage, PostedFields};

use super::{NO_CHANGES, PilotFixture, answers, write_study};

const GRID: &str = ".grid";
const DISCARD: &str = "input[value=disagree]";

fn filled(page: &HtmlPage) -> PostedFields {
    let mut fields = page.fields();
    fields.retain(|(name, _)| name.starts_with('q'));
    fields.sort();
    fields
}

fn first_question(page: &HtmlPage) -> String {
    page.attributes("fieldset input", "name").remove(0)
}

#[tokio::test]
async fn reloading_or_reopening_shows_the_answers_of_every_kind_of_input() {
    let pilot = PilotFixture::new("").await;
    let mut page = pilot.start().await;
    let own_link = page.url.join(".").unwrap().as_str().trim_end_matches('/').to_owned();
    while !page.says("Finish") {
        let mut given = answers(&page, "\n Zoë, likes, <b>tea</b> 🍵\nand more");
        let next = pilot.visitor.submit(&page, &given).await;
        let again = pilot.visitor.get(&page.url).await;
        given.sort();
        if again.says("can no longer be changed") {
            assert_eq!(again.attributes("fieldset[disabled] input[checked]", "name").len(), given.len());
        } else {
            assert_eq!(filled(&again), given);
        }
        assert_eq!(pilot.visitor.get(&own_link).await.url, next.url);
        page = next;
    }
}

#[tokio::test]
async fn going_back_keeps_a_half_filled_page() {
    let pilot = PilotFixture::new("").await;
    let grid = pilot.go_to(pilot.start().await, GRID, "").await;
    let question = first_question(&grid);
    let before = pilot.visitor.submit(&grid, &[(question.as_str(), "deducible"), ("go", "back")]).await;
    let again = pilot.visitor.submit(&before, NO_CHANGES).await;
    assert_eq!(filled(&again), [(question, "deducible".to_owned())]);
    assert_eq!(pilot.export(&[]).len(), 0);
}

#[tokio::test]
async fn a_double_click_advances_one_page_and_a_stale_tab_overwrites_nothing() {
    let pilot = PilotFixture::new("").await;
    let grid = pilot.go_to(pilot.start().await, GRID, "").await;
    let given = answers(&grid, "");
    let (one, two) = tokio::join!(pilot.visitor.submit(&grid, &given), pilot.visitor.submit(&grid, &given));
    assert!(one.redirected);
    assert!(one.url == two.url);
    assert!(one.says("Text 2 of 2"));

    let mut other = given.clone();
    other[0].1 = "factual".to_owned();
    let stale = pilot.visitor.submit(&grid, &other).await;
    assert!(stale.status == 409);
    assert!(stale.says("another tab"));
    assert!(pilot.export(&[]).iter().all(|row| row["answer"] == "wrong"));

    // Their own input is still there, and sending it again is a deliberate change.
    assert_eq!(pilot.visitor.submit(&stale, NO_CHANGES).await.url, one.url);
    assert_eq!(pilot.export(&[]).iter().filter(|row| row["answer"] == "factual").count(), 1);
}

#[tokio::test]
async fn a_gap_a_made_up_value_or_a_made_up_row_is_refused_with_the_answers_kept() {
    let pilot = PilotFixture::new("").await;
    let grid = pilot.go_to(pilot.start().await, GRID, "").await;
    let good = answers(&grid, "");
    let (first, rest) = good.split_first().unwrap();
    let with = |name: &str, value: &str| [rest, &[(name.to_owned(), value.to_owned())]].concat();
    for bad in
        [rest.to_vec(), with(&first.0, "Banana"), [with("q999", "wrong"), vec![first.clone()]].concat()]
    {
        let refused = pilot.visitor.submit(&grid, &bad).await;
        assert_eq!(refused.status, 422);
        assert!(rest.iter().all(|answer| refused.fields().contains(answer)));
        assert_eq!(refused.texts(".error-summary li").len(), 1);
    }
    let refused = pilot.visitor.submit(&grid, rest).await;
    assert_eq!(refused.attributes(".error-summary a", "href"), [format!("#{}", first.0)]);

    let skipping = pilot.visitor.post(grid.url.join("30").unwrap(), &[("revision".into(), "0".into())]).await;
    assert_eq!(skipping.url, grid.url);
    assert_eq!(pilot.export(&[]).len(), 0);
}

#[tokio::test]
async fn a_follow_up_that_is_then_hidden_reaches_no_export() {
    let pilot = PilotFixture::new("").await;
    let discard = pilot.go_to(pilot.start().await, DISCARD, "").await;
    pilot.visitor.submit(&discard, &answers(&discard, "fair enough")).await;
    let measures = |options| {
        let rows = pilot
            .export(options)
            .into_iter()
            .filter(|row| !["classification", "attention"].contains(&row["measure"].as_str()));
        rows.map(|row| format!("{} {}", row["measure"], row["status"])).collect::<Vec<_>>()
    };
    assert_eq!(
        measures(&[]),
        ["discard answered", "reason answered", "correction answered", "comment answered"]
    );

    let discard = pilot.visitor.get(&discard.url).await;
    pilot.visitor.submit(&discard, &[(first_question(&discard), "disagree")]).await;
    assert_eq!(measures(&[]), ["discard answered", "comment answered"]);
    assert!(
        measures(&["--unanswered"])
            .join(",")
            .contains("discard answered,reason not_shown,correction not_shown")
    );
}

#[tokio::test]
async fn a_rejected_statement_takes_one_page_on_which_only_the_revealed_questions_are_required() {
    let pilot = PilotFixture::new("").await;
    let first = pilot.go_to(pilot.start().await, DISCARD, "").await;
    assert_eq!(first.texts(".block:not([data-needs]) .prompt").len(), 1);
    assert_eq!(first.texts(".block .exhibit .eyebrow")[..2], ["Rejected", "Reason"]);

    let refused = pilot.visitor.submit(&first, &[(first_question(&first), "fully")]).await;
    assert_eq!(refused.texts(".error-summary li").len(), 1);
    assert!(refused.texts(".error-summary li")[0].contains("the program's reason"));

    let second = pilot.visitor.submit(&first, &answers(&first, "")).await;
    assert!(second.says("Text 2 of 2"));
    assert_eq!(pilot.visitor.submit(&second, &[("go", "back")]).await.url, first.url);
    let after = pilot.visitor.submit(&second, &[(first_question(&second), "disagree")]).await;
    assert_eq!(after.heading(), "Event or state?");
}

#[tokio::test]
async fn the_code_comes_after_the_commit_survives_a_crash_and_ends_all_changes() {
    let pilot = PilotFixture::new("").await;
    let port = pilot.server.port().to_owned();
    let mut last = pilot.start().await;
    let done = loop {
        match pilot.visitor.submit(&last, &answers(&last, "(a, b, c)")).await {
            next if next.completion_code().is_some() => break next,
            next => last = next,
        }
    };
    let PilotFixture { tacit, server, visitor } = pilot;
    drop(server);
    let pilot =
        PilotFixture { server: TestServer::start(&tacit, &["serve", "--port", &port]), tacit, visitor };
    let before = pilot.export(&[]);
    assert!(before.iter().all(|row| row["included"] == "true"));
    for page in
        [pilot.visitor.submit(&last, &answers(&last, "changed")).await, pilot.visitor.get(&last.url).await]
    {
        assert_eq!(page.completion_code(), done.completion_code());
    }
    assert_eq!(pilot.export(&[]), before);
}

#[tokio::test]
async fn an_attention_check_is_like_any_other_row_in_the_source() {
    let pilot = PilotFixture::new("").await;
    let grid = pilot.go_to(pilot.start().await, GRID, "").await;
    let mut rows = grid.each("fieldset.row", |row| {
        let html = row.html();
        let (opening, rest) = html.split_once("<legend>").unwrap();
        format!("{opening}{}", rest.split_once("</legend>").unwrap().1)
            .replace(|c: char| c.is_ascii_digit(), "")
    });
    rows.dedup();
    assert_eq!(rows.len(), 1);
    let numbers: Vec<u32> =
        grid.attributes("input[value=wrong]", "name").iter().map(|id| id[1..].parse().unwrap()).collect();
    assert!(numbers.windows(2).all(|pair| pair[1] == pair[0] + 1));
    assert!(!grid.body.contains("attention"));
    assert!(!grid.body.contains("example-a"));
}

#[tokio::test]
async fn practice_gives_feedback_and_demographics_come_last_for_cohorts_that_ask() {
    let pilot = PilotFixture::new("practice = true\ndemographics = true").await;
    let practice = pilot.start().await;
    assert!(practice.says("Part 1 of 7"));
    let feedback = pilot.visitor.submit(&practice, &answers(&practice, "")).await;
    assert!(feedback.says("We would call it deducible"));
    assert!(!feedback.says("Yes, it is"));
    pilot.finish(feedback, "").await;
    let last = pilot.export(&[]).pop().unwrap();
    assert_eq!([&last["measure"], &last["source"], &last["included"]], ["first_language", "", "true"]);
}

#[tokio::test]
async fn a_forms_own_file_replaces_the_wording() {
    let tacit = Tacit::new().await;
    write_study(&tacit, "");
    let template = include_str!("../../../forms/iie.toml").replace("language = \"en\"", "language = \"de\"");
    tacit.write(
        "de.toml",
        format!(
            "{template}\n[wording]\nconsent_yes = 'Ich stimme zu'\npart = 'Teil {{number}} von {{count}}'"
        ),
    );
    tacit.write("pilot.toml", format!("form = 'de.toml'\n{}", tacit.read("pilot.toml")));
    let pilot = PilotFixture::publish(tacit);
    assert!(pilot.visitor.get(pilot.link()).await.says("Ich stimme zu"));
    pilot.tacit.write("elsewhere/again.toml", pilot.tacit.ok(&["study", "show", "pilot"]));
    assert_eq!(
        pilot.tacit.json(&["study", "publish", "elsewhere/again.toml", "--yes"])["new_version"],
        false
    );
    let first = pilot.start().await;
    assert!(first.says("Teil 1 von 5"));
    assert!(first.attributes("html", "lang") == ["de"]);
}
