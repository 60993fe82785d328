//! The stored studies, and how their fieldwork is going.

use std::collections::BTreeMap;

use jiff::Timestamp;
use serde_json::{Value, json};
use tacit_app::accounts::Actor;
use tacit_app::studies::design::catalogue;
use tacit_app::studies::fieldwork::dashboard::{AdaptiveProgress, CohortProgress, Headcount, SampleProgress};
use tacit_app::studies::fieldwork::panel::organising;
use tacit_app::studies::fieldwork::{closing, cohorts, dashboard};
use tacit_base::error::Result;
use tacit_forms::definition::{Cohort, CohortKind};
use tacit_store::Store;
use tacit_store::studies::Study;

use crate::cli::{GlobalArgs, output, panel};

pub async fn list(store: &Store, global: &GlobalArgs) -> Result<()> {
    let studies = catalogue::all(store).await?;
    let about = |study: &Study| {
        let definition = &study.draft.definition;
        json!({ "study": study.name, "state": study.state, "version": study.version, "title": definition.title, "form": definition.form, "runs": definition.runs })
    };

    let row = |study: &Study| {
        let definition = &study.draft.definition;
        vec![
            study.name.clone(),
            study.state.as_str().to_owned(),
            study.version.to_string(),
            definition.form.clone(),
            definition.runs.join(", "),
            definition.title.clone(),
        ]
    };
    global.print(&studies.iter().map(about).collect::<Vec<Value>>(), || match studies.as_slice() {
        [] => "No studies yet. Start one with: tacit study create NAME --run RUN".to_owned(),
        studies => {
            output::table(&["Study", "State", "Version", "Form", "Runs", "Title"], studies.iter().map(row))
        }
    })
}

pub async fn show(store: &Store, global: &GlobalArgs, name: &str) -> Result<()> {
    let study = catalogue::named(store, name).await?;
    let cohorts = dashboard::progress(store, &study, Timestamp::now()).await?;
    let links = links(store, global, &study).await?;
    let mut panels = BTreeMap::new();
    for progress in cohorts.iter().filter(|progress| progress.cohort.panel.is_some()) {
        let name = &progress.cohort.name;
        panels.insert(name, organising::overview(store, Actor::CommandLine, &study, name).await?);
    }

    let grace = closing::grace(store, &study, Timestamp::now()).await?;
    let value = json!({
        "study": name,
        "state": study.state,
        "under_way": grace,
        "version": study.version,
        "links": links,
        "cohorts": cohorts,
        "panels": panels,
    });
    global.print(&value, || {
        let readable = |progress: &CohortProgress| {
            let Cohort { name, panel, .. } = &progress.cohort;
            match panel.zip(panels.get(name)) {
                Some((settings, overview)) => {
                    let kind =
                        if progress.cohort.kind == CohortKind::People { "panel" } else { "simulated panel" };
                    format!(
                        "\nCohort {name}: a {kind}, on which {}\n{}",
                        settings.in_words(),
                        panel::readable(overview)
                    )
                }
                None => cohort(progress, links.get(name)),
            }
        };
        let cohorts: String = cohorts.iter().map(readable).collect();
        let grace = grace.map(|grace| grace.in_words() + "\n").unwrap_or_default();
        format!("{name}: {}, version {}\n{grace}{cohorts}", study.state.as_str(), study.version)
    })
}

/// By cohort, for those that people enter by one shared link.
pub async fn links(store: &Store, global: &GlobalArgs, study: &Study) -> Result<BTreeMap<String, String>> {
    let site = global.site(None)?;
    let mut cohorts = cohorts::list(store, Actor::CommandLine, study).await?;
    cohorts.retain(|cohort| cohort.settings.has_shared_link());
    Ok(cohorts
        .iter()
        .map(|cohort| (cohort.settings.name.clone(), site.cohort_link(&cohort.link, &cohort.settings)))
        .collect())
}

fn cohort(progress: &CohortProgress, link: Option<&String>) -> String {
    let settings = &progress.cohort;
    let about = match (settings.kind, link) {
        (CohortKind::People, Some(link)) => link.as_str(),
        (CohortKind::People, None) => "by invitation",
        _ => "simulated participants",
    };
    let quota = settings.quota.map(|quota| format!(", quota {quota}")).unwrap_or_default();

    let header = [
        "Form",
        "Started",
        "Active",
        "Timed out",
        "Finished",
        "Included",
        "Excluded",
        "Withdrawn",
        "Median minutes",
    ];
    let rows = progress
        .forms
        .iter()
        .map(|form| row(&form.form, &form.headcount))
        .chain([row("all", &progress.total)]);
    let mut text = format!("\nCohort {}{quota}: {about}\n{}", settings.name, output::table(&header, rows));

    if progress.total.returned > 0 {
        text += &format!("Returned on Prolific: {}\n", progress.total.returned);
    }
    text.extend(progress.pay_rate.iter().map(|rate| format!("{}\n", rate.in_words)));
    for (title, figure) in progress.adaptive.iter().flat_map(AdaptiveProgress::figures) {
        text += &format!("{title}: {figure}\n");
    }
    text += &progress.sample.as_ref().map(sample).unwrap_or_default();
    for dropout in &progress.dropouts {
        text += &format!("{} stopped at: {}\n", dropout.people, dropout.page);
    }
    for check in &progress.doubtful_checks {
        text += &format!(
            "Doubtful check {} {}: failed by {} of the {} who passed all others\n",
            check.item, check.statement, check.failed, check.careful
        );
    }
    text
}

fn sample(progress: &SampleProgress) -> String {
    let figures: String =
        progress.figures().iter().map(|(title, figure)| format!("{title}: {figure}\n")).collect();
    let rows = progress.rows();
    let estimates = match rows.is_empty() {
        true => String::new(),
        false => output::table(&["So far", "Estimate", "From people alone"], rows.into_iter().map(Vec::from)),
    };
    format!("{}\n{figures}{estimates}", progress.in_words())
}

fn row(name: &str, headcount: &Headcount) -> Vec<String> {
    let counts = [
        headcount.started,
        headcount.active,
        headcount.timed_out,
        headcount.finished,
        headcount.included,
        headcount.excluded,
        headcount.withdrawn,
    ];
    let minutes = headcount.median_minutes.map(|minutes| format!("{minutes:.1}")).unwrap_or_default();
    [name.to_owned()].into_iter().chain(counts.map(|count| count.to_string())).chain([minutes]).collect()
}
