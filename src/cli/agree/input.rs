//! From the files and options of `tacit agree` to a table that can be analysed.

use std::collections::HashSet;

use tacit_base::error::{Error, Result};
use tacit_base::text::words::{first_few, listed};
use tacit_files::tabular::WithNotes;
use tacit_files::tabular::ratings::{
    LabelSet, ParsedRatings, RatingsLayout, RatingsOptions, RatingsWithJudges,
};
use tacit_forms::plan::{Measure, MeasureKind};
use tacit_report::analysis::table::{ModelLabels, PanelItems, RatingsTable, Scale};
use tacit_stats::{Label, Vote};

use super::Arguments;
use crate::cli::layout::read_compared;
use crate::cli::remedies;

/// Enough for a scale from 0 to 100. Ordinal alpha keeps a sum for each pair of levels.
const MAX_LEVELS: usize = 101;

pub fn read(arguments: &Arguments) -> Result<RatingsTable> {
    let mut options =
        RatingsOptions { gold: arguments.gold_column.clone(), ..arguments.judges.options(&arguments.layout) };
    options.kept.extend(arguments.levels.iter().cloned());
    let WithNotes { value: RatingsWithJudges { ratings: mut table, used_by_raters, models, gold }, notes } =
        read_compared(&arguments.ratings, &arguments.against, arguments.gold.as_ref(), &options)?;
    let mut names = HashSet::new();
    if let Some(name) = models.iter().map(|model| &model.name).find(|&name| !names.insert(name)) {
        return Err(Error::invalid(format!(
            "two --against files are called \"{name}\". A model is named by its file, so rename one."
        )));
    }
    if arguments.first_four && table.roles.layout == RatingsLayout::Counts {
        return Err(Error::invalid(
            "--first-four needs the order of the votes, which a table of counts lacks.",
        ));
    }

    let order = match &arguments.levels[..] {
        [] => natural_order(&table.labels),
        levels => declared_order(&mut table.labels, levels)?,
    };
    let mut places: Vec<Label> = vec![0; order.len()];
    order.iter().zip(0..).for_each(|(&label, place)| places[label as usize] = place);
    let placed =
        |labels: Vec<Option<u32>>| labels.into_iter().map(|label| Some(places[label? as usize])).collect();

    let votes = table.item.iter().zip(&table.rater).zip(&table.label);
    let votes = votes.map(|((&item, &rater), &label)| (item, Vote { rater, label: places[label as usize] }));
    let models = models.into_iter().map(|model| ModelLabels {
        name: model.name,
        labels: placed(model.labels),
        failed: model.failed,
    });

    let file_names =
        arguments.ratings.iter().map(|path| path.file_name().unwrap_or_default().to_string_lossy().into());
    drop(std::mem::take(&mut table.frame));
    Ok(RatingsTable {
        title: first_few(file_names),
        scale: Scale {
            measure: measure(arguments, &table.labels)?,
            codes: order.iter().map(|&label| table.labels.name(label).to_owned()).collect(),
            options: used_by_raters.max(arguments.levels.len()),
        },
        ratings: tacit_stats::Ratings::new(table.items.len(), order.len(), votes),
        raters: table.raters.iter().map(str::to_owned).collect(),
        items: items(&table, models.collect()),
        gold: gold.map(|gold| placed(gold.labels)),
        adaptive: table.adaptive,
        reading: table.reading,
        notes: remedies::all_worded(&notes),
    })
}

/// Clusters are numbered by name, so that sorting the table moves no interval.
fn items(table: &ParsedRatings, models: Vec<ModelLabels>) -> PanelItems {
    let units = if table.cluster_of_item.is_some() { &table.clusters } else { &table.items };
    let mut sorted: Vec<(&str, usize)> = units.iter().zip(0..).collect();
    sorted.sort_unstable();
    let mut ranks = vec![0; sorted.len()];
    sorted.iter().zip(0..).for_each(|(&(_, unit), rank)| ranks[unit] = rank);
    let (clusters, contexts) = match &table.cluster_of_item {
        Some(own) => (own.iter().map(|&unit| ranks[unit as usize]).collect(), &sorted[..]),
        None => (ranks, &[][..]),
    };
    PanelItems {
        ids: table.items.iter().map(str::to_owned).collect(),
        texts: Vec::new(),
        clusters,
        contexts: contexts.iter().map(|&(name, _)| name.to_owned()).collect(),
        tags: Default::default(),
        models,
    }
}

/// It has no title, being the only one.
fn measure(arguments: &Arguments, labels: &LabelSet) -> Result<Measure> {
    let known = |typed: &String| {
        labels.find(typed).map(|label| labels.name(label).to_owned()).ok_or_else(|| {
            let known = quoted(labels.iter());
            Error::invalid(format!(
                "--strict-label \"{typed}\" is not a label in these files. They have {known}."
            ))
        })
    };
    Ok(Measure {
        title: String::new(),
        consensus: arguments.consensus.into(),
        ordered: !arguments.levels.is_empty(),
        strict_label: arguments.strict_label.as_ref().map(known).transpose()?,
        ..Measure::standard("label", MeasureKind::Choice)
    })
}

/// Numbers by value, then words by alphabet, so that the order of the rows changes nothing.
fn natural_order(labels: &LabelSet) -> Vec<u32> {
    let number = |label| labels.name(label).parse().unwrap_or(f64::INFINITY);
    let word = |label| labels.name(label).to_lowercase();
    let mut order: Vec<u32> = (0..labels.len() as u32).collect();
    order.sort_by(|&a, &b| f64::total_cmp(&number(a), &number(b)).then_with(|| word(a).cmp(&word(b))));
    order
}

fn declared_order(labels: &mut LabelSet, levels: &[String]) -> Result<Vec<u32>> {
    if !(2..=MAX_LEVELS).contains(&levels.len()) || levels.iter().any(|level| level.trim().is_empty()) {
        return Err(Error::invalid(format!(
            "--levels takes 2 to {MAX_LEVELS} labels with commas between: low,mid,high."
        )));
    }

    let mut order = Vec::new();
    for level in levels {
        let label = labels.intern(level)?;
        if order.contains(&label) {
            return Err(Error::invalid(format!(
                "--levels has \"{}\" twice. Name each level once.",
                level.trim()
            )));
        }
        order.push(label);
    }

    if order.len() < labels.len() {
        let missing = quoted(
            (0..).zip(labels.iter()).filter(|(label, _)| !order.contains(label)).map(|(_, name)| name),
        );
        return Err(Error::invalid(format!(
            "--levels lacks {missing}. List every label in the files, in order."
        )));
    }
    Ok(order)
}

fn quoted<'a>(labels: impl Iterator<Item = &'a str>) -> String {
    listed(labels.map(|label| format!("\"{label}\"")))
}
