//! Merging the graphs of one document into gold.

use actix_web::HttpResponse;
use serde_json::{Value, json};
use tacit_app::workbench::annotation::judging;
use tacit_app::workbench::annotation::judging::{
    AdjudicationSheet, PageVersion, RulingOutcome, RulingRequest,
};
use tacit_base::error::Result;
use tacit_base::text::words::counted;
use tacit_items::adjudication::PoolVerdict;

use super::AnnotationRequest;
use crate::console::form::FormState;

/// Starts the name of an item's field. Only a changed choice has a value, so that a page leaves alone
/// what another adjudicator has decided since it was loaded.
const ITEM: &str = "item-";

pub async fn show(open: AnnotationRequest) -> Result<HttpResponse> {
    page(&open, &FormState::default()).await
}

pub async fn text(open: AnnotationRequest) -> Result<HttpResponse> {
    let document = open.document().await?;
    let text = open.visit.store().read().await?.annotation_graph(document.id).await?.context.text;
    open.page("text", json!({ "document": document, "text": text }), &FormState::default()).await
}

pub async fn rule(open: AnnotationRequest, mut form: FormState) -> Result<HttpResponse> {
    let (visit, document) = (&open.visit, open.document().await?);
    let chosen = form.starting_with(ITEM).filter(|(_, choice)| !choice.is_empty());
    let mut wishes: Vec<RulingRequest> = chosen
        .map(|(item, choice)| RulingRequest::Decide { item: item.to_owned(), accept: choice == "accept" })
        .collect();
    let text = |field| form.text(field).to_owned();
    let (field, more) = match form.text("wish") {
        "majority" => ("", Some(RulingRequest::FollowMajority)),
        "rest" => ("", Some(RulingRequest::AcceptRest)),
        "character" => ("character", Some(RulingRequest::AddCharacter { name: text("character") })),
        "relation" => {
            let (subject, relation, object) = (text("subject"), text("relation"), text("object"));
            ("relation", Some(RulingRequest::AddRelation { subject, relation, object }))
        }
        "rematch" => {
            ("member", Some(RulingRequest::Rematch { member: text("member"), to: form.optional("to") }))
        }
        _ => ("", None),
    };
    wishes.extend(more);
    let seen =
        form.text("rulings").parse().ok().map(|rulings| PageVersion { rulings, digest: text("digest") });

    let ruled =
        judging::rule(visit.store(), &open.study, &document, (wishes, seen), &visit.who.name, visit.now)
            .await;
    let made = match form.accept(field, ruled)? {
        Some(RulingOutcome::Made(made)) => counted(made, "decision"),
        Some(RulingOutcome::Overtaken(why)) => {
            form.refuse(
                "",
                &format!("{why} Nothing was saved. Your choices are kept below: check them, and save again."),
            );
            // The page now shows how things stand, so saving again is meant.
            return page(&open, &form.with("rulings", "").with("digest", "")).await;
        }
        None => return page(&open, &form).await,
    };
    let action = format!("made {made} on \"{}\"", document.name);
    open.done(&action, &format!("Saved {made}."), &format!("/document/{}", document.id)).await
}

async fn page(open: &AnnotationRequest, form: &FormState) -> Result<HttpResponse> {
    let (document, progress) = (open.document().await?, open.progress().await?);
    let sheet = judging::sheet(open.visit.store(), &open.study, &document).await?;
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
    open.page("adjudication", view, form).await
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
