//! The ways into a study, and back to the service that recruited the participant.

use super::{NO_CHANGES, PilotFixture, rows};

const PID: &str = "5f1a2b3c4d5e6f7a8b9c0d1e";
const SESSION: &str = "66aa77bb88cc99dd00ee11ff";
const PROLIFIC: &str =
    "entry = 'prolific'\ncompletion_code = 'DONE1'\nno_consent_code = 'NOPE1'\nfailed_checks_code = 'FAIL1'";

#[tokio::test]
async fn opening_the_link_or_declining_takes_no_place_and_a_full_study_says_so_at_once() {
    let pilot = PilotFixture::new("quota = 1").await;
    let link = pilot.link();
    let (early, late) = (pilot.visitor.get(&link).await, pilot.visitor.get(&link).await);
    assert!(pilot.visitor.submit(&early, &[("consent", "no")]).await.says("stored nothing about you"));
    assert_eq!(pilot.sittings().len(), 0);

    pilot.visitor.submit(&early, NO_CHANGES).await;
    for page in [pilot.visitor.get(&link).await, pilot.visitor.submit(&late, NO_CHANGES).await] {
        assert_eq!(page.heading(), "This study is full");
        assert!(page.completion_code().is_none());
        assert!(page.texts("form").is_empty());
    }
    assert_eq!(pilot.sittings().len(), 1);
}

#[tokio::test]
async fn consenting_twice_is_one_person_and_two_people_on_one_browser_never_mix() {
    let pilot = PilotFixture::new("").await;
    let consent = pilot.visitor.get(pilot.link()).await;
    let (first, again) =
        tokio::join!(pilot.visitor.submit(&consent, NO_CHANGES), pilot.visitor.submit(&consent, NO_CHANGES));
    assert_eq!(first.url, again.url);
    let second = pilot.start().await;
    assert_ne!(second.url, first.url);
    let (one, two) = tokio::join!(pilot.finish(first, "one"), pilot.finish(second, "two"));
    assert_ne!(one.completion_code(), two.completion_code());
    let mut typed: Vec<_> =
        pilot.export(&[]).into_iter().filter(|row| row["measure"] == "additions").collect();
    typed.dedup_by_key(|row| (row["participant"].clone(), row["answer"].clone()));
    assert_eq!(typed.len(), 2);
}

#[tokio::test]
async fn a_consent_text_that_changed_meanwhile_is_shown_again() {
    let pilot = PilotFixture::new("").await;
    let consent = pilot.visitor.get(pilot.link()).await;
    pilot.tacit.write("pilot.toml", pilot.tacit.read("pilot.toml").replace("**stop**", "leave"));
    pilot.tacit.ok(&["study", "publish", "pilot.toml", "--yes"]);
    let again = pilot.visitor.submit(&consent, NO_CHANGES).await;
    assert!(again.status == 409);
    assert!(again.says("You may leave."));
    assert!(pilot.sittings().is_empty());
    pilot.visitor.submit(&again, NO_CHANGES).await;
    assert_eq!(pilot.sittings()[0]["consent_version"], again.attributes("[name=version]", "value")[0]);
}

#[tokio::test]
async fn prolific_resumes_by_its_session_and_gets_the_right_code_back() {
    let pilot = PilotFixture::new(PROLIFIC).await;
    let link = format!("{}?PROLIFIC_PID={PID}&STUDY_ID=1&SESSION_ID={SESSION}", pilot.link());
    let declined = pilot.visitor.submit(&pilot.visitor.get(&link).await, &[("consent", "no")]).await;
    assert_eq!(
        declined.attributes("a.button", "href"),
        ["https://app.prolific.com/submissions/complete?cc=NOPE1"]
    );
    assert_eq!(declined.completion_code(), None);

    let first = pilot.start_at(&link).await;
    assert_eq!(pilot.visitor.get(&link).await.url, first.url);
    assert!(pilot.start_at(&link.replace(SESSION, PID)).await.says("already started"));
    let done = pilot.finish(first, "").await;
    assert_eq!(
        done.attributes("a.button", "href"),
        ["https://app.prolific.com/submissions/complete?cc=DONE1"]
    );

    pilot.tacit.write("pilot.toml", format!("instructed_checks = 2\n{}", pilot.tacit.read("pilot.toml")));
    pilot.tacit.ok(&["study", "publish", "pilot.toml", "--yes"]);
    let mut careless = pilot.start_at(&link.replace(PID, SESSION)).await;
    while careless.completion_code().is_none() {
        let mut given = super::answers(&careless, "");
        if careless.says("Please choose 1.") {
            given[0].1 = "2".to_owned();
        }
        careless = pilot.visitor.submit(&careless, &given).await;
    }
    assert_eq!(careless.completion_code().unwrap(), "FAIL1");
    assert_eq!(
        pilot.tacit.ok(&["study", "payments", "pilot", "--cohort", "main", "--list", "approvals"]),
        format!("{PID}\n")
    );
}

#[tokio::test]
async fn a_sona_code_earns_credit_but_does_not_reopen_a_sitting() {
    let credit = "https://lab.example/webstudy_credit.aspx?experiment_id=7&credit_token=ab&survey_code=";
    let pilot = PilotFixture::new(&format!("entry = 'sona'\ncredit_url = '{credit}XXXX'")).await;
    let link = format!("{}?survey_code=4821", pilot.link());
    let first = pilot.start_at(&link).await;
    let guess = pilot.start_at(&link).await;
    assert!(guess.says("already started"));
    assert!(!guess.body.contains("/s/"));
    let done = pilot.finish(first, "").await;
    assert_eq!(done.attributes("a.button", "href"), [format!("{credit}4821")]);
    pilot.tacit.ok(&["sitting", "withhold", "pilot", pilot.sittings()[0]["participant"].as_str().unwrap()]);
    let held = pilot.visitor.get(&done.url).await;
    assert!(held.says("before you get your credit"));
    assert_eq!(held.attributes("a.button", "href"), ["https://lab.example/"]);
}

#[tokio::test]
async fn a_missing_id_is_asked_for() {
    let pilot = PilotFixture::new("entry = 'worker_id'").await;
    let refused = pilot.start().await;
    assert!(refused.status == 422);
    assert!(refused.says("Your worker ID"));
    assert!(pilot.visitor.submit(&refused, &[("id", " A2XYZ ")]).await.says("Part 1 of 5"));
    // The next person on the same page is someone else.
    pilot.visitor.submit(&refused, &[("id", "B7")]).await;
    assert_eq!(
        pilot.sittings().iter().map(|sitting| &sitting["recruitment_id"]).collect::<Vec<_>>(),
        ["A2XYZ", "B7"]
    );
}

#[tokio::test]
async fn an_invitation_is_one_persons_link_however_often_they_are_invited() {
    let pilot = PilotFixture::new("entry = 'invitation'").await;
    let invite = |people: &str| {
        pilot.tacit.write("people.csv", people);
        rows(&pilot.tacit.ok(&["study", "invite", "pilot", "people.csv", "--cohort", "main"]))
    };
    let first = invite("Group;Email\nA;ana@lab.example\n");
    let both = invite("ANA@lab.example\nbo@lab.example\n");
    assert!(both.len() == 2);
    assert!(both[0] == first[0]);
    let page = pilot.start_at(&both[0]["link"]).await;
    assert_eq!(pilot.visitor.get(&both[0]["link"]).await.url, page.url);
    assert_eq!(pilot.sittings()[0]["recruitment_id"], "ana@lab.example");
}

#[tokio::test]
async fn a_broken_link_gets_a_page_that_says_so() {
    let pilot = PilotFixture::new("").await;
    for path in ["/join/nothing", "/s/nothing", "/s/%00/3", "/elsewhere"] {
        let page = pilot.visitor.get(format!("{}{path}", pilot.server.url())).await;
        assert!(page.status == 404, "{path}: {}", page.body);
        assert!(page.says("Check that you have"), "{path}: {}", page.body);
    }
}

#[tokio::test]
async fn a_full_study_still_lets_a_worker_back_to_their_own_place() {
    let pilot = PilotFixture::new("entry = 'worker_id'\nquota = 1").await;
    let consent = pilot.visitor.get(pilot.link()).await;
    let own = pilot.visitor.submit(&consent, &[("id", "W1")]).await;
    let full = pilot.visitor.get(pilot.link()).await;
    let again = pilot.visitor.get(full.url.join(&full.attributes("a.button", "href")[0]).unwrap()).await;
    let key = consent.attributes("[name=entry_key]", "value").remove(0);
    assert_eq!(pilot.visitor.submit(&again, &[("id", "W1"), ("entry_key", &key)]).await.url, own.url);
    assert_eq!(pilot.visitor.submit(&again, &[("id", "W2")]).await.heading(), "This study is full");
}
