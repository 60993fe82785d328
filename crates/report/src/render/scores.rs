//! The report of `tacit score`.

mod corpus;
mod systems;

use std::path::Path;

use tacit_base::error::Result;
use tacit_base::text::words::{counted, grouped};

use super::sections::{FilledSection, tidied};
use super::table::{ColumnStyle, ReportTable, TableBuilder};
use super::{Report, folder, terminal};
use crate::analysis::{Metric, NumberFormat};
use crate::scoring::{Evaluation, MatchCriterion, RANDOM_GRAPHS, SystemScores};

pub fn summary(evaluation: &Evaluation) -> String {
    let mut tables =
        vec![systems::characters(evaluation), systems::relations(evaluation), corpus::statistics(evaluation)];
    if evaluation.systems.is_empty() {
        tables.push(corpus::small_worlds(evaluation));
    }
    with_report(evaluation, &[], Vec::new(), |report| terminal::brief(report, &tables))
}

/// `notes` say how the files were read.
pub fn write(evaluation: &Evaluation, notes: &[String], dir: &Path) -> Result<()> {
    let sections =
        tidied(systems::sections(evaluation).into_iter().chain(corpus::sections(evaluation)).collect());
    folder::write(&with_report(evaluation, notes, sections, |report| folder::files(report, evaluation))?, dir)
}

fn with_report<T>(
    evaluation: &Evaluation,
    notes: &[String],
    sections: Vec<FilledSection>,
    then: impl Fn(&Report) -> T,
) -> T {
    let opening = if evaluation.systems.is_empty() { "The graphs of" } else { "Scores against" };
    then(&Report {
        kind: "Character graphs",
        title: &format!("{opening} {}", evaluation.gold),
        stamp: evaluation.example.then_some("Example graphs: not real results"),
        findings: &findings(evaluation),
        warnings: &evaluation.warnings,
        notes,
        methods: &methods(evaluation),
        is_empty: false,
        overview: None,
        sections,
    })
}

fn findings(evaluation: &Evaluation) -> Vec<String> {
    let documents = &evaluation.documents;
    let gold = format!(
        "The gold has {}, with {} and {}.",
        counted(documents.len(), "document"),
        counted(documents.iter().map(|document| document.characters).sum(), "character"),
        counted(documents.iter().map(|document| document.relations).sum(), "relation"),
    );

    let of_system = |system: &SystemScores| {
        let f1 = |part| {
            let f1 = system.overall.get(part).estimates.value(Metric::F1);
            f1.map_or("not defined".to_owned(), |f1| NumberFormat::Percent.show(f1))
        };
        format!(
            "The F1 of {} is {} for characters and {} for relations, or {} allowing for hierarchy.",
            system.name,
            f1(None),
            f1(Some(MatchCriterion::Strict)),
            f1(Some(MatchCriterion::Hierarchy))
        )
    };
    [gold].into_iter().chain(evaluation.systems.iter().map(of_system)).collect()
}

fn methods(evaluation: &Evaluation) -> String {
    let resamples = evaluation.settings.resamples;
    let seed = evaluation.settings.seed;
    let mut sentences = Vec::new();
    for system in evaluation.systems.iter().filter(|system| !system.model_use.is_empty()) {
        let used = system.model_use.after_name();
        sentences.extend(
            system
                .model
                .iter()
                .map(|model| format!("The graphs of “{}” came from {model}{used}.", system.name)),
        );
    }
    if !evaluation.systems.is_empty() {
        sentences.push(format!(
            "A predicted character matched the gold one who alone had one of its names, ignoring case, accents and \
             punctuation; each gold character was credited once. Relations were directed. {MATCHINGS} Counts were \
             pooled over documents (micro-averaged)."
        ));
        if resamples > 0 && evaluation.documents.len() > 1 {
            sentences.push(format!(
                "Intervals are 95% percentile intervals from {} resamples of documents (seed {seed}).",
                grouped(resamples)
            ));
        }
    }

    sentences.push(SMALL_WORLD.to_owned());
    sentences.extend(
        [Metric::SmallWorld, Metric::SmallWorldSimulated].map(|index| small_world_method(evaluation, index)),
    );
    sentences.join(" ")
}

const MATCHINGS: &str = "A relation matches strictly if the other graph has the same one from the same person to \
    the same person; by hierarchy if it has that, or a wider or narrower one; and is entailed if it follows from \
    the other graph by the strict rules.";

const SMALL_WORLD: &str = "The small-world index (Neal 2017) is (L − Ll)/(Lr − Ll) × (C − Cr)/(Cl − Cr), where L is \
    the mean path length and C the mean clustering of the gold graph's largest connected part, taken as undirected, \
    l marks a ring lattice and r a random graph.";

fn small_world_method(evaluation: &Evaluation, index: Metric) -> String {
    match index {
        Metric::SmallWorld => {
            "By formula, with n characters, m linked pairs and k = 2m/n: Cr = k/n, Lr = ln n / ln k, \
                               Cl = 3(k − 2)/(4(k − 1)) and Ll = n/(2k)."
                .to_owned()
        }
        _ => format!(
            "Simulated, the references are measured on a ring lattice and {RANDOM_GRAPHS} random graphs with as many \
             characters and linked pairs (seed {}).",
            evaluation.settings.seed
        ),
    }
}

/// A table begun with the columns that say whose row it is.
fn by_system<'a, R>(
    name: &str,
    title: &str,
    rows: impl IntoIterator<Item = (&'a SystemScores, R)>,
) -> TableBuilder<(&'a SystemScores, R)> {
    ReportTable::builder(name, title, rows)
        .text("System", ColumnStyle::Group, |(system, _)| system.name.clone())
}

fn part_title(part: Option<MatchCriterion>) -> &'static str {
    match part {
        None => "Characters",
        Some(MatchCriterion::Strict) => "Strict",
        Some(MatchCriterion::Hierarchy) => "Hierarchy",
        Some(MatchCriterion::Entailed) => "Entailed",
    }
}
