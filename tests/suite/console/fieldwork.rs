//! Cohorts, sittings, payment and what comes out.

use super::{faults, pilot, shown_link, value};
use crate::participant::rows;

const PROLIFIC_ID: &str = "5f1a2b3c4d5e6f7a8b9c0d1e";

#[tokio::test]
async fn a_prolific_cohort_goes_from_its_settings_to_its_payment_lists() {
    let (pilot, console) = pilot("").await;
    let typed = [
        ("name", "Crowd"),
        ("entry", "prolific"),
        ("quota", "ten"),
        ("bonus", "1,5"),
        ("closes", "2999-01-01"),
    ];
    let refused = console.change("/study/pilot/cohorts/new", &typed).await;
    assert_eq!(refused.attributes(".error-summary a", "href"), ["#quota"]);
    let refused = console.visitor.submit(&refused, &[("quota", "10")]).await;
    assert_eq!(refused.attributes(".error-summary a", "href"), ["#completion_code"]);
    let link = shown_link(&console.visitor.submit(&refused, &[("completion_code", "ABC123")]).await);
    assert!(
        console.change("/study/pilot/cohorts/new", &[("name", "crowd")]).await.says("already called crowd")
    );

    pilot.finish(pilot.start_at(&link.replace("{{%PROLIFIC_PID%}}", PROLIFIC_ID)).await, "").await;
    assert_eq!(console.get("/study/pilot").await.texts(".quota"), ["1 of 10"]);
    let list =
        async |list: &str| console.get(&format!("/study/pilot/cohort/crowd/payments?list={list}")).await.body;
    assert_eq!(list("bonuses").await, format!("{PROLIFIC_ID},1.50\n"));

    let sitting = format!("/study/pilot/sittings/{}", pilot.sittings()[0]["participant"].as_str().unwrap());
    assert!(console.change(&sitting, &[("include", "no")]).await.says("Give a reason"));
    assert!(
        console
            .change(&sitting, &[("include", "no"), ("reason", "A test")])
            .await
            .says("Excluded by organiser")
    );
    assert!(console.get("/study/pilot/sittings?show=included").await.says("No sitting matches"));
    assert_eq!(list("approvals").await, format!("{PROLIFIC_ID}\n"));
    let payment = format!("{sitting}/payment");
    assert_eq!(
        value(&console.post(&payment, &[("approve", "no"), ("bonus", "99999")]).await, "bonus"),
        "99999"
    );
    console.post(&payment, &[("approve", "no"), ("bonus", "")]).await;
    assert_eq!(list("approvals").await, "");
    assert!(console.post("/study/pilot/cohort/crowd/remove", &[]).await.says("has participants"));

    let log = pilot.tacit.ok(&["audit", "--study", "pilot"]);
    assert_eq!(log.matches("downloaded the approvals of the cohort crowd").count(), 2, "{log}");
    assert_eq!(log.matches("withheld approval").count(), 1, "{log}");
    assert!(!log.contains(PROLIFIC_ID));
}

#[tokio::test]
async fn invited_people_get_links_that_follow_the_studys_state() {
    let (pilot, console) = pilot("entry = 'invitation'").await;
    let path = "/study/pilot/cohort/main/invitations";
    assert_eq!(faults(&console.upload(path, &[], "empty.csv", b"").await).len(), 1);
    assert!(
        console
            .upload(path, &[], "class.csv", b"Name;Email\r\nA;a@example.org\r\nB;b@example.org\r\n")
            .await
            .says("2 invited.")
    );
    let links = rows(&console.get(path).await.body);
    assert_eq!(links[1]["id"], "b@example.org");
    for (state, is_open) in [("paused", false), ("closed", false), ("open", true)] {
        console.post("/study/pilot/state", &[("state", state)]).await;
        assert_eq!(pilot.visitor.get(&links[0]["link"]).await.says("You may stop."), is_open, "{state}");
    }
    assert!(console.get("/study/pilot/log").await.says("downloaded the personal links of the cohort main"));
}

#[tokio::test]
async fn a_simulated_cohort_is_labelled_paged_and_reported_only_when_chosen() {
    let (_pilot, console) = pilot("").await;
    console.change("/study/pilot/cohorts/new", &[("name", "rehearsal"), ("simulated", "yes")]).await;
    assert!(
        console.change("/study/pilot/cohort/rehearsal", &[("count", "51")]).await.says("rehearsal Simulated")
    );
    let last = console.get("/study/pilot/sittings?cohort=rehearsal&page=2").await;
    assert!(last.says("51 to 51 of 51"));
    assert!(last.texts("tbody .tag").contains(&"Simulated".to_owned()));
    let report = console.get("/study/pilot/data/report?cohort-rehearsal=yes").await;
    assert!(report.says("51 simulated participants"));
    assert!(report.says("Back to the study"));
    assert!(
        report.headers["content-security-policy"]
            .to_str()
            .unwrap()
            .starts_with("default-src 'none'; style-src 'nonce-")
    );
    let of_people = console.get("/study/pilot/data/report").await;
    assert!(of_people.says("Nobody has taken part yet"), "{:?}", of_people.texts("#summary, .console main"));
}

#[tokio::test]
async fn a_check_that_careful_people_fail_is_pointed_out_with_a_way_to_edit_it() {
    let (pilot, console) = pilot("").await;
    let misleading = [("check-1", "(Zoë, has, a neighbour)"), ("answer-1", "factual")];
    console.change("/study/pilot/items/example-a/1", &misleading).await;
    console.change("/study/pilot/publish", &[("reviewed", "yes")]).await;
    for _ in 0..3 {
        pilot.finish(pilot.start().await, "").await;
    }
    let dashboard = console.get("/study/pilot").await;
    assert!(
        dashboard.says("3 of the 3 people who passed all their other checks failed (Zoë, has, a neighbour)")
    );
    let edit = dashboard.url.join(&dashboard.attributes(".cohort .warning a", "href")[0]).unwrap();
    assert_eq!(console.visitor.get(edit).await.heading(), "example-a/1");
}

#[tokio::test]
async fn free_text_is_screened_on_a_page() {
    let (pilot, console) = pilot("").await;
    pilot.finish(pilot.start().await, "Write to someone@example.org").await;
    pilot.finish(pilot.start().await, "A fair call").await;
    let page = console.get("/study/pilot/screening").await;
    let first = page.attributes("[value=redact]", "name").remove(0);
    let text = format!("{first}-text");
    let refused = console.visitor.submit(&page, &[(&first, "redact"), (&text, "")]).await;
    assert_eq!(faults(&refused), ["Enter the text to release."]);
    console.visitor.submit(&refused, &[(text.as_str(), "Write to me"), ("rest", "yes")]).await;

    let texts = pilot.tacit.json(&["screen", "pilot", "--all"]);
    let screened = texts.as_array().unwrap().iter().filter(|text| !text["verdict"].is_null());
    let (released, others): (Vec<_>, Vec<_>) = screened.partition(|text| text["verdict"] == "release");
    assert!(!released.is_empty());
    assert!(released.iter().all(|text| text["text"] == "A fair call"));
    assert!(others.len() == 1);
    assert!(others[0]["verdict"]["redact"] == "Write to me");
}

#[tokio::test]
async fn markup_in_titles_ids_reasons_and_answers_stays_text() {
    const MARKUP: &str = "\"'></textarea></title><img src=x>";
    let (pilot, console) = pilot("entry = 'worker_id'").await;
    console
        .change("/study/pilot/wording", &[("title", MARKUP), ("consent", MARKUP), ("contact", MARKUP)])
        .await;
    console.change("/study/pilot/items/example-a/1", &[("check-0", "(Zoë, is, <img src=x>)")]).await;
    let review = console.get("/study/pilot/publish").await;
    console.visitor.submit(&review, &[("reviewed", "yes")]).await;
    let link = reqwest::Url::parse_with_params(&pilot.link(), [("worker_id", MARKUP)]).unwrap();
    pilot.finish(pilot.start_at(link.as_str()).await, MARKUP).await;
    let sitting = format!("/sittings/{}", pilot.sittings()[0]["participant"].as_str().unwrap());
    console.change(&format!("/study/pilot{sitting}"), &[("include", "yes"), ("reason", MARKUP)]).await;
    let invitation = console
        .post("/study/pilot/members/invitations", &[("invitee", MARKUP), ("invited_as", "analyst")])
        .await;

    let mut pages =
        vec![pilot.visitor.get(shown_link(&invitation)).await, invitation, review, console.get("").await];
    for path in [
        "",
        "/wording",
        "/items/example-a/1",
        "/sittings",
        &sitting,
        "/screening",
        "/data/report",
        "/members",
        "/log",
    ] {
        pages.push(console.get(&format!("/study/pilot{path}")).await);
    }
    for page in pages {
        assert!(page.status == 200, "{}", page.url);
        assert!(page.says(MARKUP), "{}", page.url);
        assert!(page.texts("img").is_empty(), "{}", page.url);
    }
}
