//! However a visit ends, someone whom a site sent is told what to do, and led back.

use tacit_harness::tacit::Tacit;
use tacit_harness::visitor::HtmlPage;

use super::{NO_CHANGES, PilotFixture, write_study};

const PROLIFIC: &str = "entry = 'prolific'\ncompletion_code = 'DONE'";

pub fn from_prolific(pilot: &PilotFixture, person: u32, submission: u32) -> String {
    format!("{}?PROLIFIC_PID={person:024x}&SESSION_ID={submission:024x}", pilot.link())
}

fn way_back(page: &HtmlPage) -> String {
    page.attributes("a[rel=noreferrer]", "href").concat()
}

/// Declined, withdrawn half way, already taken part, not open, closed, and cut off by the closing.
async fn early_endings(pilot: &PilotFixture, link: impl Fn(u32, u32) -> String) -> [HtmlPage; 6] {
    let visitor = &pilot.visitor;
    let declined = visitor.submit(&visitor.get(link(11, 1)).await, &[("consent", "no")]).await;
    let leaving = visitor.get(pilot.start_at(&link(12, 2)).await.url.join("withdraw").unwrap()).await;
    let withdrawn = visitor.submit(&leaving, NO_CHANGES).await;
    let taken = visitor.get(link(12, 3)).await;

    let under_way = pilot.start_at(&link(13, 4)).await;
    pilot.tacit.ok(&["study", "pause", "pilot"]);
    let not_open = visitor.get(link(14, 5)).await;
    pilot.tacit.ok(&["study", "close", "pilot", "--now"]);
    [declined, withdrawn, taken, not_open, visitor.get(link(14, 5)).await, visitor.get(&under_way.url).await]
}

#[tokio::test]
async fn without_codes_every_early_ending_says_to_return_the_submission_and_none_shows_the_consent() {
    let pilot = PilotFixture::new(PROLIFIC).await;
    let endings = early_endings(&pilot, |person, submission| from_prolific(&pilot, person, submission)).await;
    for page in &endings {
        assert_eq!(way_back(page), "https://app.prolific.com/submissions", "{}", page.heading());
        assert!(
            page.says("return your submission") && page.says("Write to the researcher"),
            "{}",
            page.heading()
        );
        assert!(!page.says("You may stop") && !page.body.contains("DONE"), "{}", page.heading());
    }
    assert_eq!(
        endings.each_ref().map(|page| page.says("pay for the time")),
        [false, false, false, false, false, true]
    );
}

#[tokio::test]
async fn with_codes_each_early_ending_hands_in_its_own() {
    let pilot =
        PilotFixture::new(&format!("{PROLIFIC}\nno_consent_code = 'NO'\nturned_away_code = 'AWAY'")).await;
    let endings = early_endings(&pilot, |person, submission| from_prolific(&pilot, person, submission)).await;
    for (page, code) in endings.iter().zip(["NO", "NO", "AWAY", "AWAY", "AWAY", "AWAY"]) {
        assert_eq!(way_back(page), format!("https://app.prolific.com/submissions/complete?cc={code}"));
        assert_eq!((page.texts(".code code"), page.completion_code()), (vec![code.to_owned()], None));
    }
}

#[tokio::test]
async fn any_other_site_gets_its_people_back_with_their_ids() {
    let addresses = "return_url = 'https://crowd.example/done?w={id}&c={code}'\nexit_url = 'https://crowd.example/left?w={id}'";
    let pilot = PilotFixture::new(&format!("entry = 'worker_id'\nquota = 2\n{addresses}")).await;
    let link = |person, _| format!("{}?worker_id=w%26{person}", pilot.link());
    let finished = pilot.finish(pilot.start_at(&link(1, 0)).await, "").await;
    let code = finished.completion_code().unwrap();
    assert_eq!(way_back(&finished), format!("https://crowd.example/done?w=w%261&c={code}"));

    for (page, person) in early_endings(&pilot, link).await.iter().zip([11, 12, 12, 14, 14, 13]) {
        assert_eq!(
            way_back(page),
            format!("https://crowd.example/left?w=w%26{person}"),
            "{}",
            page.heading()
        );
    }
    pilot.tacit.ok(&["study", "resume", "pilot"]);
    let full = pilot.visitor.get(link(15, 0)).await;
    assert_eq!(
        (&*full.heading(), &*way_back(&full)),
        ("This study is full", "https://crowd.example/left?w=w%2615")
    );
}

#[tokio::test]
async fn someone_who_is_asked_to_wait_is_also_shown_the_way_back() {
    let pilot = PilotFixture::new(&format!("{PROLIFIC}\nentries_per_hour = 1")).await;
    pilot.start_at(&from_prolific(&pilot, 1, 1)).await;
    let waiting = pilot.start_at(&from_prolific(&pilot, 2, 2)).await;
    assert_eq!((waiting.status, &*way_back(&waiting)), (429, "https://app.prolific.com/submissions"));
}

#[tokio::test]
async fn connect_gets_its_redirect_only_from_those_who_finish() {
    let redirect = "https://connect.cloudresearch.com/participant/project/ABC/complete";
    let pilot = PilotFixture::new(&format!("entry = 'connect'\nquota = 1\nreturn_url = '{redirect}'")).await;
    let link = |person: u32, work: u32| {
        format!("{}?participantId={person:032X}&assignmentId={work:08}-aa&projectId=p", pilot.link())
    };
    let first = pilot.start_at(&link(1, 9)).await;
    assert_eq!(pilot.visitor.get(link(1, 9)).await.url, first.url);

    let finished = pilot.go_to(first, "a[rel=noreferrer]", "").await;
    assert_eq!((&*way_back(&finished), finished.completion_code()), (redirect, None));
    for page in early_endings(&pilot, link).await {
        assert_eq!(way_back(&page), "https://connect.cloudresearch.com/", "{}", page.heading());
    }
}

#[tokio::test]
async fn someone_on_the_last_page_when_the_study_closes_is_told_and_gets_their_code() {
    let pilot = PilotFixture::new(PROLIFIC).await;
    let under_way = pilot.start_at(&from_prolific(&pilot, 1, 1)).await;
    assert!(
        pilot.tacit.ok(&["study", "close", "pilot"]).contains("1 participant under way can finish until")
    );

    assert!(pilot.visitor.get(&under_way.url).await.says("You have 59 min left to finish"));
    assert_eq!(pilot.visitor.get(from_prolific(&pilot, 2, 2)).await.heading(), "This study has closed");
    assert_eq!(pilot.finish(under_way, "").await.completion_code().unwrap(), "DONE");
    pilot.tacit.ok(&["study", "purge-ids", "pilot", "--yes"]);
}

#[tokio::test]
async fn only_those_whose_time_is_their_own_are_invited_to_come_back() {
    for (settings, is_invited) in [(PROLIFIC, false), ("entry = 'worker_id'", false), ("", true)] {
        let pilot = PilotFixture::new(settings).await;
        let link = from_prolific(&pilot, 1, 1) + "&worker_id=w1";
        let consent = pilot.visitor.get(&link).await;
        assert!(consent.says("without ChatGPT"));
        assert_eq!(
            [&consent, &pilot.start_at(&link).await].map(|page| page.says("come back")),
            [is_invited; 2]
        );
    }
}

#[tokio::test]
async fn a_study_that_promises_pay_needs_a_contact_and_states_its_pay_approval_and_debrief() {
    let tacit = Tacit::new().await;
    write_study(&tacit, &format!("{PROLIFIC}\npay = 1.5\ncurrency = 'GBP'"));
    assert!(tacit.fails(&["study", "publish", "pilot.toml", "--yes"]).contains("needs a `contact`"));

    let stated = "contact = 'lab@uni.example'\napproval = 'Board <7>'\ndebrief = 'We study **models**.'\n";
    tacit.write("pilot.toml", stated.to_owned() + &tacit.read("pilot.toml"));
    let pilot = PilotFixture::publish(tacit);
    let consent = pilot.visitor.get(from_prolific(&pilot, 1, 1)).await;
    assert!(consent.says("The pay is 1.50 GBP.") && consent.says("Ethics approval: Board <7>"));
    assert!(!consent.says("We study"));

    let finished = pilot.finish(pilot.visitor.submit(&consent, NO_CHANGES).await, "").await;
    assert_eq!(finished.texts(".debrief strong"), ["models"]);
    pilot.tacit.write("pilot.toml", pilot.tacit.read("pilot.toml").replace("**models**", "nothing"));
    assert_eq!(pilot.tacit.json(&["study", "publish", "pilot.toml", "--yes"])["version"], 2);
}
