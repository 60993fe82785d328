//! Draws a study's sample from its table: whole contexts, in a seeded random order.
//!
//! Every beginning of the order is a fair sample, so a study can stop anywhere. More judgments only lengthen it.

#[cfg(test)]
mod tests;

use serde::{Deserialize, Serialize};
use tacit_base::error::{Error, Result};
use tacit_base::seeded::Seeded;
use tacit_base::text::words::{counted, grouped};
use tacit_items::item_table::{ItemTable, SYSTEM_TAGS, is_usual_system_tag};
use tacit_stats::{ENOUGH_CLUSTERS, Z_95};

use super::columns::{ItemColumns, JudgedColumns};
use super::population::SamplingFrame;
use super::{MAX_ASKED_ROWS, population};
use crate::adaptive::FEWEST_RATERS;
use crate::definition::{Definition, SampleSettings, WatchedFigures};
use crate::form::Input;
use crate::form::template::Template;
use crate::observations::population::{CodedColumn, Population};

/// Of the rows that are drawn, with all their columns.
const MAX_MEBIBYTES: usize = 32;
/// More gold rows than this would never all be on forms.
const MAX_ROWS_ASIDE: usize = 1000;
/// People's own leanings can widen an interval beyond the worst that the rows can do.
const ROOM_FOR_PEOPLE: f64 = 1.5;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Draw {
    /// The drawn rows in their order, then the gold rows and the row for practice.
    pub table: ItemTable,
    pub rows: Vec<DrawnRow>,
    /// Those that everyone is asked about a row.
    pub measures: Vec<String>,
    /// From the lowest that a figure can be to the highest: 1 for a share.
    pub range: f64,
    pub rows_drawn_from: usize,
    pub warnings: Vec<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct DrawnRow {
    pub id: String,
    /// Its place in the population.
    pub row: usize,
    /// How many contexts were drawn before its own.
    pub turn: usize,
    /// How many people are to judge it. None, if it is only kept from an earlier version.
    pub votes: u32,
}

impl Draw {
    pub fn contexts(&self) -> usize {
        self.rows.last().map_or(0, |row| row.turn + 1)
    }

    /// Without those that are only kept from an earlier version.
    pub fn asked_contexts(&self) -> usize {
        self.rows.iter().rfind(|row| row.votes > 0).map_or(0, |row| row.turn + 1)
    }

    /// If every row gets its votes.
    pub fn judgments(&self) -> usize {
        self.rows.iter().map(|row| row.votes as usize).sum::<usize>() * self.measures.len()
    }

    /// The contexts that an interval of this width takes if models are no help and people are split evenly.
    pub fn most_contexts_for(range: f64, width: f64) -> f64 {
        (Z_95 * range / width).powi(2)
    }
}

/// The same input gives the same draw in every release.
///
/// `range_of_choice` takes a measure and its codes. The study's plan says whether those are a scale.
/// The first `drawn_before` contexts stay in the draw, even if they need no votes now.
pub fn draw(
    definition: &Definition,
    template: &Template,
    table: &ItemTable,
    range_of_choice: &dyn Fn(&str, Vec<String>) -> f64,
    drawn_before: usize,
) -> Result<(Draw, Population)> {
    let settings = definition.sample.as_ref().ok_or_else(|| Error::internal("the study has no [sample]"))?;
    let columns = ItemColumns::find(definition, template, table)?;
    let asked: Vec<&JudgedColumns> = columns.judged.iter().filter(|judged| !judged.is_follow_up).collect();
    let range = range(&asked, settings, range_of_choice)?;

    let mut warnings = Vec::new();
    let mut frame = population::read(&columns, &settings.strata, &mut warnings)?;
    if frame.aside.len() > MAX_ROWS_ASIDE {
        let gold = grouped(frame.aside.len());
        let problem =
            format!("{}: {gold} rows have a gold answer, and a sample takes {MAX_ROWS_ASIDE}.", table.file);
        return Err(Error::invalid(format!("{problem} {}", super::GOLD_ADVICE)));
    }

    check_groups(settings, &frame.population)?;

    let plan =
        DrawPlan { definition, settings, table, frame: &frame, measures: asked.len(), range, drawn_before };
    let rows = plan.take(&in_order(definition.seed, &frame), &mut warnings)?;

    let places = rows.iter().map(|row| frame.places[row.row]).chain(frame.aside.drain(..));
    let draw = Draw {
        table: table.part(places.collect()),
        rows,
        measures: asked.iter().map(|judged| judged.measure.to_owned()).collect(),
        range,
        rows_drawn_from: frame.population.rows(),
        warnings,
    };
    Ok((draw, frame.population))
}

/// The widest of the questions' ranges, in which the wanted width must have room.
fn range(
    asked: &[&JudgedColumns],
    settings: &SampleSettings,
    range_of_choice: &dyn Fn(&str, Vec<String>) -> f64,
) -> Result<f64> {
    let of_one = |judged: &&JudgedColumns| match &judged.input {
        Input::Number { range, .. } => range.max - range.min,
        Input::Choice { options } => {
            range_of_choice(judged.measure, options.iter().map(|option| option.code.clone()).collect())
        }
        _ => 1.0,
    };
    let Some(range) = asked.iter().map(of_one).reduce(f64::max) else {
        let problem = "the form has no closed question about a row, so there is nothing to estimate.";
        return Err(Error::invalid(format!("{problem} Add one, or draw no sample.")));
    };

    match settings.width {
        Some(width) if width >= range => Err(Error::invalid(format!(
            "a `width` of {width} covers all that the estimate could be. Give it as a part of {range}, such as {}.",
            range / 10.0
        ))
        .in_field("width")),
        _ => Ok(range),
    }
}

fn check_groups(settings: &SampleSettings, population: &Population) -> Result<()> {
    let names_systems = |tag: &CodedColumn| {
        (SYSTEM_TAGS.contains(&tag.name.as_str()) || is_usual_system_tag(&tag.name)) && tag.values.len() > 1
    };
    let lacking = match settings.width_of {
        WatchedFigures::Groups if population.tags.is_empty() => "no systems and no tags",
        WatchedFigures::Differences if !population.tags.iter().any(names_systems) => "no column of systems",
        _ => return Ok(()),
    };
    let watched = settings.width_of.as_str();
    let problem = format!(
        "`width_of` is `{watched}`, and the study has {lacking}. Name such a column, or watch the table."
    );
    Err(Error::invalid(problem).in_field("width_of"))
}

/// Each context's rows. With strata, each stratum's contexts are spread evenly over the order.
fn in_order(seed: u64, frame: &SamplingFrame) -> Vec<Vec<usize>> {
    let population = &frame.population;
    let mut contexts = vec![Vec::new(); population.context_count()];
    for (row, &context) in population.contexts.iter().enumerate() {
        contexts[context as usize].push(row);
    }
    // By its ids and not its place, so that sorting the table draws the same rows.
    contexts.sort_by_cached_key(|rows| {
        let id = rows.iter().map(|&row| &population.ids[row]).min().map_or("", String::as_str);
        Seeded::new(seed, &format!("sample {id}")).below(usize::MAX)
    });

    let stratum = |rows: &[usize]| frame.strata.place(rows[0]).map_or(0, |place| place + 1);
    let mut sizes = vec![0.0; frame.strata.values.len() + 1];
    contexts.iter().for_each(|rows| sizes[stratum(rows)] += 1.0);
    // A random start gives the contexts of a tiny stratum the same chance as any other.
    let names = [""].into_iter().chain(frame.strata.values.iter().map(String::as_str));
    let mut taken: Vec<f64> =
        names.map(|name| Seeded::new(seed, &format!("stratum {name}")).unit()).collect();

    let spread = |rows: Vec<usize>| {
        let stratum = stratum(&rows);
        let position = taken[stratum] / sizes[stratum];
        taken[stratum] += 1.0;
        (position, rows)
    };
    let mut placed: Vec<(f64, Vec<usize>)> = contexts.into_iter().map(spread).collect();
    placed.sort_by(|a, b| a.0.total_cmp(&b.0));
    placed.into_iter().map(|(_, rows)| rows).collect()
}

struct DrawPlan<'a> {
    definition: &'a Definition,
    settings: &'a SampleSettings,
    table: &'a ItemTable,
    frame: &'a SamplingFrame,
    /// The judgments that one vote on a row makes.
    measures: usize,
    range: f64,
    drawn_before: usize,
}

impl DrawPlan<'_> {
    /// The first of the `contexts`, for as long as the judgments last and the wanted width could need them.
    fn take(&self, contexts: &[Vec<usize>], warnings: &mut Vec<String>) -> Result<Vec<DrawnRow>> {
        let mut votes_left = self.settings.judgments.map_or(usize::MAX, |it| it as usize / self.measures);
        let mut bytes_left = MAX_MEBIBYTES << 20;
        let mut repeats = RepeatedContexts::new(self.definition.seed, self.settings.repeated_share);
        let mut drawn: Vec<DrawnRow> = Vec::new();

        let most = self.most_contexts();
        for (turn, rows) in contexts.iter().enumerate() {
            let mut votes =
                if repeats.includes(turn) { self.repeated_votes(rows.len(), votes_left, turn) } else { 1 };
            match votes_left.checked_sub(rows.len() * votes as usize).filter(|_| turn < most) {
                Some(left) => votes_left = left,
                None if turn < self.drawn_before => (votes, votes_left) = (0, 0),
                None => break,
            }

            let cells = rows.iter().flat_map(|&row| &self.table.rows[self.frame.places[row]].cells);
            let has_room = drawn.len() + rows.len() + self.frame.aside.len() <= MAX_ASKED_ROWS;
            match bytes_left.checked_sub(cells.map(String::len).sum()) {
                Some(left) if has_room => bytes_left = left,
                _ => {
                    warnings.push(format!(
                        "The sample ends at {}, as a study asks about at most {} rows and {MAX_MEBIBYTES} MiB. It \
                         may stop short of its `judgments` or its `width`.",
                        counted(drawn.len(), "row"),
                        grouped(MAX_ASKED_ROWS)
                    ));
                    break;
                }
            }
            let id = |row: usize| self.frame.population.ids[row].clone();
            drawn.extend(rows.iter().map(|&row| DrawnRow { id: id(row), row, turn, votes }));
        }

        let taken = drawn.last().map_or(0, |row| row.turn + 1);
        if taken < contexts.len().min(ENOUGH_CLUSTERS) {
            let problem = format!(
                "the sample has room for {} of the table's {}, as each is drawn with all its rows.",
                counted(taken, "context"),
                grouped(contexts.len())
            );
            let remedy = "Allow more `judgments`, or draw the rows one by one with `rows_apart`.";
            if taken < 2 {
                return Err(Error::invalid(format!("{problem} {remedy}")).in_field("judgments"));
            }
            warnings.push(format!("The estimate will be rough: {problem} {remedy}"));
        }
        Ok(drawn)
    }

    fn most_contexts(&self) -> usize {
        match self.settings.width {
            Some(width) if self.settings.width_of == WatchedFigures::Table => {
                let most = ROOM_FOR_PEOPLE * Draw::most_contexts_for(self.range, width);
                let for_people = FEWEST_RATERS * self.definition.contexts_per_form;
                (most.ceil() as usize).max(2 * ENOUGH_CLUSTERS).max(for_people)
            }
            _ => usize::MAX,
        }
    }

    /// Near the end a context gets one vote, or the last people would be paid for a form of a few rows.
    fn repeated_votes(&self, rows: usize, votes_left: usize, turn: usize) -> u32 {
        let votes = self.settings.repeated_votes as usize;
        let forms_after = if turn < ENOUGH_CLUSTERS { 0 } else { votes - 1 };
        let needed = rows * votes + forms_after * self.definition.contexts_per_form;
        if needed <= votes_left { self.settings.repeated_votes } else { 1 }
    }
}

/// One context at random from each stretch of the order, so that any beginning has its share of them.
struct RepeatedContexts {
    lot: Seeded,
    share: f64,
    chosen: f64,
    next: f64,
}

impl RepeatedContexts {
    fn new(seed: u64, share: f64) -> Self {
        let mut lot = Seeded::new(seed, "repeated contexts");
        Self { next: lot.unit() / share, lot, share, chosen: 0.0 }
    }

    /// To be asked of each turn in order.
    fn includes(&mut self, turn: usize) -> bool {
        let is_chosen = self.next < (turn + 1) as f64;
        if is_chosen {
            self.chosen += 1.0;
            self.next = (self.chosen + self.lot.unit()) / self.share;
        }
        is_chosen
    }
}
