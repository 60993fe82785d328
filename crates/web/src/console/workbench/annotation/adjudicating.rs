//! Merging the graphs of one document into gold.

use actix_web::HttpResponse;
use serde_json::{Value, json};
use tacit_app::workbench::annotation::judging::{
    AdjudicationSheet, PageVersion, RulingOutcome, RulingRequest,
};
use tacit_app::workbench::annotation::{documents, judging};
use tacit_base::error::Result;
use tacit_base::text::words::counted;
use tacit_items::adjudication::PoolVerdict;

use super::AnnotationRequest;
use crate::console::form::FormState;
use crate::console::request::ConsoleRequest;

/// Starts the name of an item's field. Only a changed choice has a value, so that a page leaves alone
/// what another adjudicator has decided since it was loaded.
const ITEM: &str = "item-";

pub async fn show(request: ConsoleRequest) -> Result<HttpResponse> {
    page(&AnnotationRequest::load(&request).await?, &FormState::default()).await
}

pub async fn text(request: ConsoleRequest) -> Result<HttpResponse> {
    let current = AnnotationRequest::load(&request).await?;
    let document = current.document().await?;
    let text = documents::text(current.store, &document).await?;
    current.page("text", json!({ "document": document, "text": text }), &FormState::default()).await
}

pub async fn rule(request: ConsoleRequest, mut form: FormState) -> Result<HttpResponse> {
    let current = AnnotationRequest::load(&request).await?;
    let AnnotationRequest { store, actor, ref study, .. } = current;
    let document = current.document().await?;

    let (field, requests) = read_requests(&form);
    let digest = form.text("digest").to_owned();
    let seen = form.text("rulings").parse().ok().map(|rulings| PageVersion { rulings, digest });
    let ruled = judging::rule(store, actor, study, &document, &requests, seen.as_ref(), request.now).await;

    match form.accept(field, ruled)? {
        Some(RulingOutcome::Made(made)) => {
            let news = format!("Saved {}.", counted(made, "decision"));
            current.flash(&news, &format!("/document/{}", document.id)).await
        }
        Some(RulingOutcome::Overtaken(why)) => {
            form.refuse(
                "",
                &format!("{why} Nothing was saved. Your choices are kept below: check them, and save again."),
            );
            // The page now shows how things stand, so saving again is meant.
            page(&current, &form.with("rulings", "").with("digest", "")).await
        }
        None => page(&current, &form).await,
    }
}

/// The changed choices and then what the pressed button asks for, with the field to blame for a refusal.
fn read_requests(form: &FormState) -> (&'static str, Vec<RulingRequest>) {
    let chosen = form.starting_with(ITEM).filter(|(_, choice)| !choice.is_empty());
    let decisions = chosen
        .map(|(item, choice)| RulingRequest::Decide { item: item.to_owned(), accept: choice == "accept" });

    let text = |field| form.text(field).to_owned();
    let (field, pressed) = match form.text("wish") {
        "majority" => ("", Some(RulingRequest::FollowMajority)),
        "rest" => ("", Some(RulingRequest::AcceptRest)),
        "character" => ("character", Some(RulingRequest::AddCharacter { name: text("character") })),
        "relation" => {
            let added = RulingRequest::AddRelation {
                subject: text("subject"),
                relation: text("relation"),
                object: text("object"),
            };
            ("relation", Some(added))
        }
        "rematch" => {
            ("member", Some(RulingRequest::Rematch { member: text("member"), to: form.optional("to") }))
        }
        _ => ("", None),
    };
    (field, decisions.chain(pressed).collect())
}

async fn page(current: &AnnotationRequest<'_>, form: &FormState) -> Result<HttpResponse> {
    let document = current.document().await?;
    let progress = current.progress().await?;
    let sheet = judging::sheet(current.store, current.actor, &current.study, &document).await?;

    let mut from_here = progress.documents.iter().skip_while(|it| it.id != document.id);
    let awaited = from_here.next().map(|own| own.tasks.len() - own.finished);
    let next = from_here.find(|it| it.finished > 0).map(|it| it.id);

    let option = |name: &String| [name.clone(), name.clone()];
    let names: Vec<_> = sheet.characters.iter().map(|character| option(&character.label)).collect();
    let view = json!({
        "counts": counts(&sheet),
        "members": sheet.members.iter().map(option).collect::<Vec<_>>(),
        "targets": ([&[[String::new(), "Nobody else".to_owned()]], &*names].concat()),
        "names": names,
        "id": document.id,
        "document": document,
        "awaited": awaited,
        "next": next,
        "vocabulary": sheet.vocabulary,
        "sheet": sheet,
    });
    current.page("adjudication", view, form).await
}

/// What is settled stands in folds, by its verdict.
fn counts(sheet: &AdjudicationSheet) -> Value {
    let group = |title: &str, verdicts: &[PoolVerdict]| {
        let items = sheet.characters.iter().chain(&sheet.relations);
        json!({ "title": title, "verdicts": verdicts, "count": items.filter(|it| verdicts.contains(&it.verdict)).count() })
    };
    let groups = [
        group("Agreed by all", &[PoolVerdict::Agreed]),
        group("Accepted", &[PoolVerdict::Accepted]),
        group("Rejected", &[PoolVerdict::Rejected, PoolVerdict::Moot]),
    ];
    let open = sheet.characters.iter().filter(|character| character.verdict == PoolVerdict::Open);
    json!({ "open_characters": open.count(), "groups": groups })
}
