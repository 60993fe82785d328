//! Use cases check their actor themselves, whatever front end calls them.

use jiff::Timestamp;
use tacit_base::error::{ErrorKind, Result};
use tacit_items::curation::RelationScope;
use tacit_store::Store;

use super::credentials::{AccountName, Email, NewAccount, Password};
use super::links::LinkPurpose;
use super::{Actor, Rank, Role, api_tokens, links, members, people, sign_ins};
use crate::server::audit_log;
use crate::workbench;
use crate::workbench::annotation::cohort::AnnotatorList;
use crate::workbench::annotation::{cohort, documents, judging};
use crate::workbench::rules::RuleBaseEdit;
use crate::workbench::sources::WorkbenchSource;
use crate::workbench::{annotation, rules, sources, to_run};

const COMMAND: Actor<'static> = Actor::CommandLine;

fn new_account(name: &str) -> NewAccount {
    NewAccount {
        email: Email::parse(&format!("{name}@example.org")).unwrap(),
        name: AccountName::parse(name).unwrap(),
        password: Password::parse("four plain words here").unwrap(),
    }
}

#[track_caller]
fn assert_forbidden<T>(outcome: Result<T>) {
    assert_eq!(outcome.err().map(|error| error.kind()), Some(ErrorKind::Forbidden));
}

#[tokio::test]
async fn use_cases_refuse_an_actor_whose_rank_is_too_low_and_log_nothing() {
    let (store, _scratch) = Store::for_test().await;
    let store = &store;
    let now = Timestamp::now();
    let add = async |name, rank| people::add(store, COMMAND, &new_account(name), rank, now).await.unwrap();
    let ada = add("ada", Rank::Administrator).await;
    let rita = add("rita", Rank::Researcher).await;
    let gus = add("gus", Rank::Guest).await;
    let researcher = Actor::Account(&rita);
    let guest = Actor::Account(&gus);

    let text = || WorkbenchSource::of_file("story.txt", b"Then Ann met Bob.", None).unwrap().value;
    let bench = sources::create(store, COMMAND, text(), None, now).await.unwrap();
    let built_in = rules::named(store, rules::BUILT_IN).await.unwrap();
    let settings = annotation::starter_settings();
    let study = annotation::create(store, COMMAND, "novels", &settings, &built_in, now).await.unwrap();
    let offered = annotation::offer_questionnaire(store, COMMAND, &study, now).await.unwrap();
    let questionnaire = &offered.settings.questionnaire.unwrap();
    members::change_role(store, COMMAND, questionnaire, gus.id, Some(Role::Analyst), now).await.unwrap();
    let log_length = async || audit_log::entries(store, COMMAND, None, None, 100).await.unwrap().len();
    let logged = log_length().await;

    // For administrators.
    assert_forbidden(people::list(store, researcher).await);
    assert_forbidden(people::add(store, researcher, &new_account("eve"), Rank::Guest, now).await);
    assert_forbidden(people::set_rank(store, researcher, &rita, Rank::Administrator, now).await);
    assert_forbidden(people::remove(store, researcher, &gus, now).await);
    assert_forbidden(links::make(store, researcher, &LinkPurpose::reset(&ada), now).await);
    assert_forbidden(sign_ins::end(store, researcher, &ada, |_| true, now).await);
    assert_forbidden(audit_log::entries(store, researcher, None, None, 1).await);

    // For researchers.
    let checked = rules::check("Rules", &built_in.text).await.unwrap();
    let edit = RuleBaseEdit { name: "court", after: None, note: "", despite_contradictions: true };
    assert_forbidden(rules::save(store, guest, &checked, &edit, now).await);
    assert_forbidden(rules::adopt(store, guest, bench.id, &built_in, now).await);
    assert_forbidden(workbench::named(store, guest, "story").await);
    assert_forbidden(sources::create(store, guest, text(), None, now).await);
    assert_forbidden(
        to_run::save(store, guest, std::slice::from_ref(&bench), RelationScope::Everything, None, now).await,
    );
    assert_forbidden(annotation::create(store, guest, "plays", &settings, &built_in, now).await);
    assert_forbidden(judging::export_results(store, guest, &study, now).await);

    // For whoever made the thing.
    assert_forbidden(api_tokens::create(store, Actor::Account(&ada), &rita, "notebook", true, now).await);
    assert_forbidden(workbench::delete(store, researcher, &bench, now).await);
    assert_forbidden(annotation::set_closed(store, researcher, &study, true, now).await);
    assert_forbidden(annotation::delete(store, researcher, &study, now).await);
    assert_forbidden(documents::add(store, researcher, &study, vec![text()], None, now).await);
    assert_forbidden(
        cohort::invite(store, researcher, &study, AnnotatorList::typed("ann".lines()), now).await,
    );
    assert_forbidden(cohort::links(store, researcher, &study, str::to_owned).await);

    // For a higher role in the study.
    assert_forbidden(members::change_role(store, guest, questionnaire, gus.id, Some(Role::Owner), now).await);
    assert_forbidden(audit_log::entries(store, guest, Some(questionnaire), None, 1).await);

    assert_eq!(log_length().await, logged);
}
