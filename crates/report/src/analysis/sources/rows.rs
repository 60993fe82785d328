//! The systems behind the rows of a study's table.

use std::collections::{BTreeMap, HashMap};

use tacit_base::text::spelling;
use tacit_files::tabular::Interner;
use tacit_forms::observations::Observations;
use tacit_items::item_table::{LENGTH_TAGS, SYSTEM_TAGS, is_usual_system_tag};

use crate::analysis::Systems;
use crate::analysis::agreement::panel::{AnalysisSettings, Panel};
use crate::analysis::systems::{Makers, Outputs};

type Tags = BTreeMap<String, String>;

/// What a comparison's two sides are called if no column names their systems.
const SIDES: [&str; 2] = ["Answer A", "Answer B"];

/// `None` unless the panel has votes on a table's rows, which are scores or say which of two answers is better.
pub fn systems(observations: &Observations, panel: &Panel, settings: AnalysisSettings) -> Option<Systems> {
    if !observations.is_of_table() || panel.ratings.all_votes().is_empty() {
        return None;
    }
    let own = observations.items.iter().filter(|item| item.measure == panel.scale.measure.name);
    let by_id: HashMap<&String, &Tags> = own.map(|item| (&item.id, &item.tags)).collect();
    let rows: Vec<&Tags> = panel.items.ids.iter().map(|id| by_id[id]).collect();

    let (mut keys, mut systems) = (Interner::default(), Vec::new());
    let mut number = |name: &str| {
        let number = keys.intern(&spelling::key(name));
        systems.extend((number as usize == systems.len()).then(|| name.to_owned()));
        number
    };
    let length = |row: &Tags, side: usize| row.get(LENGTH_TAGS[side])?.parse::<f64>().ok();

    let (makers, mut lengths): (Makers, Vec<Option<f64>>) = if panel.scale.has_scores() {
        let makers = rows.iter().map(|row| maker(row).map(&mut number)).collect();
        (Makers::One(makers), rows.iter().map(|row| length(row, 0)).collect())
    } else {
        let are_named = rows.iter().any(|row| row.contains_key(SYSTEM_TAGS[1]));
        let pair = |row: &&Tags| {
            let named = || Some([row.get(SYSTEM_TAGS[1])?.as_str(), row.get(SYSTEM_TAGS[2])?]);
            Some(if are_named { named()? } else { SIDES }.map(&mut number))
        };
        let lengths = rows.iter().map(|row| Some(length(row, 1)? - length(row, 2)?)).collect();
        (Makers::Pair(rows.iter().map(pair).collect()), lengths)
    };

    if lengths.iter().all(Option::is_none) {
        lengths.clear();
    }
    Systems::of_panel(panel, &Outputs { systems, makers, lengths }, settings)
}

fn maker(row: &Tags) -> Option<&str> {
    row.get(SYSTEM_TAGS[0])
        .or_else(|| row.iter().find(|(tag, _)| is_usual_system_tag(tag)).map(|(_, name)| name))
        .map(String::as_str)
}
