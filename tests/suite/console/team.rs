//! Roles in a study, and what an analyst never sees.

use std::collections::BTreeSet;
use std::io::{Cursor, Read};

use tacit_harness::console_client::{ADMINISTRATOR, ConsoleClient};
use tacit_harness::visitor::HttpClient;

use super::{invitation, pilot};
use crate::participant::NO_CHANGES;

const WORKER: &str = "W0RKER77";

/// The text of a page or a download; of a zip or a workbook, that of every file in it.
async fn unpacked(console: &ConsoleClient, path: &str) -> String {
    let request = console.visitor.client.get(format!("{}{path}", console.console));
    let response = request.header("cookie", console.visitor.cookie.as_ref().unwrap()).send().await.unwrap();
    assert_eq!(response.status(), 200, "{path}");
    let mut bytes = response.bytes().await.unwrap().to_vec();
    if let Ok(mut archive) = zip::ZipArchive::new(Cursor::new(bytes.clone())) {
        for index in 0..archive.len() {
            archive.by_index(index).unwrap().read_to_end(&mut bytes).unwrap();
        }
    }
    String::from_utf8_lossy(&bytes).into_owned()
}

#[tokio::test]
async fn an_analyst_finds_no_recruitment_id_code_or_link_on_any_page_or_download() {
    let (pilot, owner) = pilot("entry = 'worker_id'\ncompletion_code = 'C0DE77'\nbonus = 7.77").await;
    let first = pilot.start_at(&format!("{}?worker_id={WORKER}", pilot.link())).await;
    let sitting_key = first.url.path_segments().unwrap().nth(1).unwrap().to_owned();
    pilot.finish(first, "a remark").await;
    let analyst =
        ConsoleClient::register(&pilot.server, &invitation(&owner, "analyst").await, "b@example.org").await;
    let sitting = format!("/study/pilot/sittings/{}", pilot.sittings()[0]["participant"].as_str().unwrap());
    let owners_view = unpacked(&owner, &sitting).await;
    assert!([WORKER, &sitting_key, "7.77"].iter().all(|secret| owners_view.contains(secret)));

    let downloads = [
        "report",
        "export?format=csv",
        "export?format=xlsx&shape=wide",
        "export?format=jsonl",
        "release?format=csv",
    ];
    let mut waiting: Vec<String> = downloads.map(|download| format!("/study/pilot/data/{download}")).into();
    waiting.push(String::new());
    let (mut seen, join_link) = (BTreeSet::new(), pilot.link());
    while let Some(path) = waiting.pop() {
        if !seen.insert(path.clone()) {
            continue;
        }
        let text = unpacked(&analyst, &path).await;
        for secret in [WORKER, &sitting_key, "C0DE77", "bonus 7.77", join_link.rsplit('/').next().unwrap()] {
            assert!(!text.contains(secret), "{secret} in {path}");
        }
        let links = text.split("href=\"/console").skip(1).filter_map(|rest| rest.split('"').next());
        waiting.extend(links.map(|link| link.replace("&amp;", "&")));
    }
    assert!(seen.contains(&sitting), "{seen:?}");
    assert!(seen.iter().any(|path| path.contains("report.zip")), "{seen:?}");
    let search = format!("/study/pilot/sittings?find={WORKER}");
    assert!(analyst.get(&search).await.says("No sitting matches"));
    assert!(owner.get(&search).await.says("1 sitting"));
}

#[tokio::test]
async fn an_invitation_works_once_for_a_new_or_an_old_account_and_can_be_cancelled() {
    let (pilot, owner) = pilot("").await;
    let link = invitation(&owner, "analyst").await;
    let member = ConsoleClient::register(&pilot.server, &link, "b@example.org").await;
    assert_eq!(HttpClient::new().get(&link).await.status, 404);
    assert_eq!(member.get("/study/pilot/cohorts").await.status, 403);
    for role in ["organiser", "analyst"] {
        let page = member.visitor.get(invitation(&owner, role).await).await;
        assert!(member.visitor.submit(&page, NO_CHANGES).await.says("You have joined"));
        assert_eq!(member.get("/study/pilot/cohorts").await.status, 200);
    }
    assert_eq!(member.post("/study/pilot/duplicate", &[("name", "mine")]).await.status, 403);

    let link = invitation(&owner, "owner").await;
    let cancel = format!("members/invitations/{}/cancel", pilot.tacit.json(&["account", "links"])[0]["id"]);
    owner.post("/study/pilot/duplicate", &[("name", "other")]).await;
    assert_eq!(owner.post(&format!("/study/other/{cancel}"), &[]).await.status, 404);
    owner.post(&format!("/study/pilot/{cancel}"), &[]).await;
    assert_eq!(HttpClient::new().get(&link).await.status, 404);
    assert_eq!(member.get("").await.texts(".cards li").len(), 1);
    assert_eq!(member.get("/study/other").await.status, 404);
}

#[tokio::test]
async fn a_study_keeps_an_owner_and_one_who_leaves_keeps_no_way_back() {
    let (pilot, administrator) = pilot("").await;
    let owner =
        ConsoleClient::register(&pilot.server, &invitation(&administrator, "owner").await, "b@example.org")
            .await;
    let spare = invitation(&owner, "owner").await;
    for change in [("role", "analyst"), ("remove", "yes")] {
        assert!(owner.change("/study/pilot/members", &[change]).await.says("is the only owner"));
    }
    assert!(pilot.tacit.fails(&["account", "remove", "b@example.org"]).contains("only owner of `pilot`"));
    assert_eq!(
        owner.post("/study/pilot/members", &[("account", "1"), ("role", "analyst")]).await.status,
        404
    );

    let own_id = super::value(&owner.get("/study/pilot/members").await, "account");
    pilot.tacit.ok(&["account", "grant", ADMINISTRATOR, "pilot", "owner"]);
    assert!(
        owner
            .post("/study/pilot/members", &[("account", &own_id), ("remove", "yes")])
            .await
            .says("You have left")
    );
    assert_eq!(owner.get("/study/pilot").await.status, 404);
    assert_eq!(HttpClient::new().get(&spare).await.status, 404);
}

#[tokio::test]
async fn an_invitation_gives_the_least_unless_more_is_chosen() {
    let (pilot, console) = pilot("").await;
    assert_eq!(
        console.get("/study/pilot/members").await.attributes("[name=invited_as][checked]", "value"),
        ["analyst"]
    );
    assert_eq!(console.get("/people").await.attributes("[name=rank][checked]", "value"), ["guest"]);
    pilot.tacit.ok(&["account", "invite", "Ada"]);
    pilot.tacit.ok(&["account", "invite", "Grace", "--study", "pilot"]);
    let people = console.get("/people").await;
    assert!(people.says("Ada, as guest"));
    assert!(people.says("Grace, as analyst of pilot"));
}
