//! The values that options such as `--format` take, with their help.

use clap::builder::{PossibleValue, PossibleValuesParser, TypedValueParser};
use tacit_app::accounts::{Rank, Role};
use tacit_app::studies::fieldwork::payments::lists::PaymentList;
use tacit_app::studies::importing::NumberMeaning;
use tacit_app::workbench::model::SuggestionTarget;
use tacit_files::graph_file::GraphFormat;
use tacit_files::tabular::write::TableFormat;
use tacit_items::adjudication::assignment::Conditions;
use tacit_items::curation::RelationScope;

/// A type from a crate that knows no command line.
pub trait Choice: Copy + Send + Sync + 'static {
    /// Each value, how it is typed, and its help.
    const ALL: &[(Self, &str, &str)];

    /// In any letter case.
    fn named(name: &str) -> Option<Self> {
        let found = Self::ALL.iter().find(|(_, typed, _)| typed.eq_ignore_ascii_case(name));
        found.map(|&(value, _, _)| value)
    }

    /// For an argument's `value_parser`.
    fn parser() -> impl TypedValueParser<Value = Self> {
        let values = Self::ALL.iter().map(|&(_, typed, help)| PossibleValue::new(typed).help(help));
        PossibleValuesParser::new(values).try_map(|name| Self::named(&name).ok_or("no such value"))
    }
}

impl Choice for SuggestionTarget {
    const ALL: &[(Self, &str, &str)] = &[
        (Self::Relations, "relations", "Relations among the characters that the workbench has"),
        (Self::Everything, "everything", "Characters too"),
    ];
}

impl Choice for PaymentList {
    const ALL: &[(Self, &str, &str)] = &[
        (Self::Approvals, "approvals", "One id a line"),
        (Self::Bonuses, "bonuses", "`id,amount` for each who is still owed some. It records nothing"),
        (Self::Actions, "actions", "A CSV of those about whom something must be done, and by when"),
        (Self::All, "all", "A CSV of everyone who started, with their code, time and standing"),
    ];
}

impl Choice for NumberMeaning {
    const ALL: &[(Self, &str, &str)] = &[
        (Self::Labels, "labels", "A number is the option that shows it"),
        (Self::Positions, "positions", "1 is the first option, whatever it shows"),
    ];
}

impl Choice for GraphFormat {
    const ALL: &[(Self, &str, &str)] = &[
        (Self::Json, "json", "Everything, with the text, mentions and evidence"),
        (Self::Csv, "csv", "A row for each relation, with its origin"),
        (Self::Graphml, "graphml", "A network, for Gephi, Cytoscape and NetworkX"),
        (Self::Svg, "svg", "A drawing"),
        (Self::Png, "png", "The drawing, in pixels"),
        (Self::Pdf, "pdf", "The drawing, for a paper"),
    ];
}

impl Choice for TableFormat {
    const ALL: &[(Self, &str, &str)] = &[
        (
            Self::Csv,
            "csv",
            "Comma-separated UTF-8. Text that a spreadsheet would run as a formula gets a leading apostrophe",
        ),
        (Self::Xlsx, "xlsx", "An Excel workbook, with text exactly as typed"),
        (Self::JsonLines, "jsonl", "A JSON object on each line, with text exactly as typed"),
    ];
}

impl Choice for RelationScope {
    const ALL: &[(Self, &str, &str)] = &[
        (Self::Everything, "everything", "With the proposals on which nobody has decided"),
        (Self::Confirmed, "confirmed", "What a person confirmed, and what strictly follows from it"),
    ];
}

impl Choice for Conditions {
    const ALL: &[(Self, &str, &str)] = &[
        (Self::Both, "both", "Half of the tasks in each"),
        (Self::Assisted, "assisted", "With a model's proposals and the reasoner"),
        (Self::Manual, "manual", "With neither"),
    ];
}

impl Choice for Rank {
    const ALL: &[(Self, &str, &str)] = &[
        (Self::Guest, "guest", "Works only in the studies they were invited to"),
        (Self::Researcher, "researcher", "Also sees and starts runs, and creates studies"),
        (Self::Administrator, "administrator", "Also manages accounts, and acts as an owner of every study"),
    ];
}

impl Choice for Role {
    const ALL: &[(Self, &str, &str)] = &[
        (Self::Analyst, "analyst", "Reads answers and reports, and sees no recruitment ids"),
        (Self::Organiser, "organiser", "Also edits and publishes, runs cohorts and pays participants"),
        (Self::Owner, "owner", "Also decides who the members are"),
    ];
}
