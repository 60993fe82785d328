//! Finds which of a study's items each rated item is.

use std::collections::{HashMap, HashSet};

use tacit_base::error::Result;
use tacit_base::text::words::{first_few, one_line, quoted};
use tacit_files::tabular::ratings::{RatingsLayout, has_made_up_ids, loose_id};

use super::RatingsImportRequest;
use super::texts::RowTexts;

pub struct MatchedItems<'a> {
    /// For each rated item, the study's id for it, if the study asks about it.
    pub items: Vec<Option<&'a str>>,
    /// What of the ratings was matched with what of the study.
    pub by: [String; 2],
}

/// Something that tells the study's items apart.
struct ItemIndex<'a> {
    name: String,
    /// `None` for what several rows share.
    items: HashMap<String, Option<&'a str>>,
}

/// An item's text is surer than its id, since tools number their tasks afresh.
pub fn matched<'a>(
    request: &RatingsImportRequest,
    study: &RowTexts,
    asked: &HashSet<&'a str>,
) -> Result<MatchedItems<'a>> {
    let ratings = request.ratings;
    let frame = &request.ratings.frame;
    let own = if ratings.roles.item.is_empty() {
        "the items' names".to_owned()
    } else {
        frame.names(ratings.roles.item.clone())
    };
    let names = || (own.clone(), ratings.items.iter().collect::<Vec<_>>());
    let (texts, others) = of_table(study, asked);

    let mut tries = Vec::new();
    for column in frame.columns.iter().filter(|_| ratings.roles.layout != RatingsLayout::RatersInRows) {
        let cells = || {
            (quoted(&column.name), ratings.row_of_item.iter().map(|&row| column.cell(row as usize)).collect())
        };
        tries.extend(texts.iter().map(|index| index.matched(cells())));
    }

    let has_most = |matched: &MatchedItems| matched.items.iter().flatten().count() * 2 > ratings.items.len();
    tries.retain(has_most);
    if !has_made_up_ids(ratings) {
        let ids = ItemIndex::new("the study's ids".to_owned(), asked.iter().map(|&id| (id, Some(id))));
        let is_named_alike = |index: &&ItemIndex| index.name == format!("the study's {own}");
        let by_name = [&ids]
            .into_iter()
            .chain(others.iter().filter(is_named_alike))
            .map(|index| index.matched(names()));
        let agrees = |it: &MatchedItems| {
            tries.iter().all(|text| text.items.iter().zip(&it.items).all(|(a, b)| a.is_none() || a == b))
        };
        let by_name: Vec<MatchedItems> = by_name.filter(agrees).collect();
        tries.splice(..0, by_name);
    }

    let is_one_to_one = |matched: &MatchedItems| {
        let mut seen = HashSet::new();
        matched.items.iter().flatten().all(|id| seen.insert(id)) && !seen.is_empty()
    };
    let best = tries
        .into_iter()
        .filter(is_one_to_one)
        .rev()
        .max_by_key(|matched| matched.items.iter().flatten().count());
    let best = best.ok_or_else(|| {
        let mut ids: Vec<&str> = asked.iter().copied().collect();
        ids.sort_unstable();
        frame.error(format!(
            "the items {} are not the study's, which are {}. Give the table a column with the study's ids or texts.",
            first_few(ratings.items.iter().map(quoted)),
            first_few(ids.into_iter().map(quoted))
        ))
    })?;
    study.refuse_others(ratings, &best.items, request.options)?;
    Ok(best)
}

/// The columns of the study's table, if it has one: those that participants see, and the others.
fn of_table<'a>(study: &RowTexts, asked: &HashSet<&'a str>) -> (Vec<ItemIndex<'a>>, Vec<ItemIndex<'a>>) {
    let RowTexts { table, ids, shown, .. } = study;
    let index = |at: usize| {
        let items = table.cells(at).zip(ids).map(|(cell, id)| (cell, asked.get(id.as_str()).copied()));
        ItemIndex::new(format!("the study's {}", quoted(&table.columns[at])), items)
    };
    let (texts, others): (Vec<usize>, Vec<usize>) =
        (0..table.columns.len()).partition(|at| shown.contains(at));
    (texts.into_iter().map(index).collect(), others.into_iter().map(index).collect())
}

impl<'a> ItemIndex<'a> {
    fn new<'c>(name: String, cells: impl Iterator<Item = (&'c str, Option<&'a str>)>) -> Self {
        let mut items = HashMap::new();
        let mut twins = HashMap::new();
        for (cell, id) in cells.filter(|(cell, _)| !cell.is_empty()) {
            let cell = one_line(cell);
            twins.entry(loose_id(&cell)).and_modify(|shared| *shared = None).or_insert(id);
            items.entry(cell).and_modify(|shared| *shared = None).or_insert(id);
        }
        twins.extend(items);
        Self { name, items: twins }
    }

    fn matched(&self, (name, cells): (String, Vec<&str>)) -> MatchedItems<'a> {
        let find = |cell: &str| {
            let cell = one_line(cell);
            *self.items.get(&cell).or_else(|| self.items.get(&loose_id(&cell)))?
        };
        MatchedItems { items: cells.into_iter().map(find).collect(), by: [name, self.name.clone()] }
    }
}
