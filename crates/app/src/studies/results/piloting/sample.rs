//! What a study of a table tells the plan of a sample: its table, its forms, and its votes so far.

use std::collections::HashSet;

use tacit_base::error::{Error, Result};
use tacit_base::text::names;
use tacit_forms::definition::SampleSettings;
use tacit_forms::observations::ObservedSample;
use tacit_forms::observations::population::Population;
use tacit_forms::plan::AnalysisPlan;
use tacit_report::analysis;
use tacit_report::sizing::ParticipantEffort;
use tacit_report::sizing::sample::{SampleBasis, TableShape};
use tacit_store::Store;
use tacit_store::studies::Study;

use super::PilotSelection;
use crate::studies::design::{drafting, sampling};
use crate::studies::results::observing;
use crate::studies::verdicts;
use crate::studies::versions::publishing;

/// A study that draws no sample is taken as the pilot of one from its own table.
pub async fn sample_basis(store: &Store, study: &Study, choice: &PilotSelection) -> Result<SampleBasis> {
    let mut draft = study.draft.clone();
    let settings = draft.definition.sample.get_or_insert_with(SampleSettings::default).clone();
    let drawn = sampling::draw(store, &draft).await?.zip(sampling::population(store, &draft).await?);
    let Some((draw, mut population)) = drawn else {
        return Err(Error::invalid(
            "a sample is drawn from a table, and this study has none. Work from assumptions.",
        ));
    };

    verdicts::add_judge_columns(&mut store.read().await?, study.id, &mut population).await?;

    let measure = choice.measure.as_ref().or(draw.measures.first()).cloned().unwrap_or_default();
    if !draw.measures.contains(&measure) {
        let nearest = names::nearest(&measure, draw.measures.iter().map(String::as_str));
        return Err(Error::invalid(format!("`{measure}` is no closed question about every row.{nearest}")));
    }
    let mut basis = SampleBasis {
        subject: format!("{}, {measure}", study.name),
        settings: settings.clone(),
        table: Some(shape(&population, &measure)),
        range: (draw.range != 1.0).then_some(draw.range),
        measures: Some(draw.measures.len()),
        effort: longest_form(&publishing::compose(store, &study.draft).await?, &measure)?,
        ..SampleBasis::default()
    };
    if study.version == 0 {
        return Ok(basis);
    }

    let mut observations = observing::observe(store, study, &choice.cohorts).await?;
    observations.sample = Some(ObservedSample { settings, population, has_imports: false });
    let results =
        analysis::analyse(&observations, &AnalysisPlan { resamples: 0, ..drafting::plan(&study.draft)? });
    let assessments = Vec::from_iter(results.assessments.iter().filter(|it| it.measure().name == measure));
    let observed = super::effort(&observations, &assessments);
    if observed.items.is_some() && observed.minutes.is_some() {
        basis.effort = observed;
    }
    basis.notice = results.stamp();
    basis.estimates = results.sample.and_then(|it| it.measures.into_iter().find(|it| it.measure == measure));
    Ok(basis)
}

fn shape(population: &Population, measure: &str) -> TableShape {
    let mut sizes = vec![0.0; population.context_count()];
    population.contexts.iter().for_each(|&context| sizes[context as usize] += 1.0);
    TableShape {
        rows: population.rows(),
        contexts: sizes.len(),
        rows_beside: sizes.iter().map(|size| size * size).sum::<f64>() / population.rows().max(1) as f64,
        has_models: population.models.iter().any(|model| model.measure == measure),
    }
}

fn longest_form(composition: &publishing::Composition, measure: &str) -> Result<ParticipantEffort> {
    let mut longest = None;
    for packed in &composition.forms {
        let key = packed.unpack()?.key;
        let asked = key.subjects.values().filter(|it| it.measure == measure && it.context.is_some());
        let rows = asked.map(|subject| &subject.item).collect::<HashSet<_>>().len();
        longest = longest.max((rows > 0).then_some((rows, packed.outline.minutes)));
    }
    Ok(ParticipantEffort {
        items: longest.map(|(rows, _)| rows as f64),
        minutes: longest.map(|(_, minutes)| minutes.into()),
        excluded: None,
    })
}
