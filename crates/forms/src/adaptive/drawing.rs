//! Draws one participant's form from the published ones.

use std::collections::{BTreeMap, HashMap, HashSet};

use tacit_base::id::FormId;
use tacit_base::seeded::Seeded;

use super::rounds;
use super::rounds::{PageRound, WantedItems};
use super::tally::{ItemKey, ItemTally, SPARE_TURNS, UNWEIGHED_TURN};
use crate::form::{Form, FormKey, Originals, QuestionSubject, SelectedPage, Selection};

/// Items that are spread over many texts take longer. A form ends early rather than pass its time by more.
const MAX_OVERRUN: f64 = 1.25;
/// Settled rows that are asked again, so that a form's only check does not stand alone in its grid.
const COVER_ROWS: usize = 2;

/// How long a drawn form should be.
#[derive(Clone, Copy, Debug)]
pub struct FormLength {
    pub items: usize,
    /// By the rule of thumb, without extras.
    pub seconds: f64,
}

/// The items to ask about one context, and the form to take them from.
struct ContextItems {
    form: FormId,
    items: Vec<ItemKey>,
}

/// A published form, and what is wanted of it.
struct FormExcerpt<'a> {
    key: &'a FormKey,
    rounds: Vec<PageRound<'a>>,
    /// By item: its question, and its context's place in the form.
    questions: HashMap<ItemKey, (&'a str, Option<usize>)>,
    wanted: WantedItems<'a>,
}

impl FormLength {
    /// That of `items` items at the pace of this form, or with `None` its own. `None` if it asks about no item.
    pub fn estimate(form: &Form, key: &FormKey, items: Option<u32>) -> Option<Self> {
        let own = rounds::items(form, key).count();
        let seconds = form.estimated_seconds(&[]);
        let Some(items) = items.filter(|_| own > 0) else {
            return (own > 0).then_some(Self { items: own, seconds });
        };
        let pages = form.pages.iter().filter(|page| page.step.is_none()).cloned().collect();
        let fixed =
            Form { pages, sections: form.sections.clone(), presentation: form.presentation.clone(), ..*form };
        let fixed = fixed.estimated_seconds(&[]);
        Some(Self {
            items: items as usize,
            seconds: fixed + (seconds - fixed) * f64::from(items) / own as f64,
        })
    }
}

/// `waiting` are items of one source in turn, with their turns. Gives the selection and its estimated seconds.
pub fn draw(
    waiting: &[(i64, ItemTally)],
    originals: &Originals<'_>,
    length: FormLength,
    lot: &mut Seeded,
) -> Option<(Selection, f64)> {
    let mut shares = shares(waiting, length.items);
    loop {
        let selection = select(&shares, originals, lot)?;
        let seconds = selection.splice(originals)?.form.estimated_seconds(&[]);
        let fitting = shares.len() as f64 * MAX_OVERRUN * length.seconds / seconds;
        if shares.len() == 1 || seconds <= MAX_OVERRUN * length.seconds {
            return Some((selection, seconds));
        }
        shares.truncate((fitting as usize).clamp(1, shares.len() - 1));
    }
}

/// Context after context, the items that are sure to be needed; then, if there is room, those that may be.
fn shares(waiting: &[(i64, ItemTally)], length: usize) -> Vec<ContextItems> {
    let mut ranks = HashMap::new();
    let rank = |(turn, item): &'_ (i64, ItemTally)| {
        let next = ranks.len();
        (*turn >= SPARE_TURNS, *ranks.entry(item.context).or_insert(next))
    };
    let askable = waiting.iter().filter(|(turn, _)| *turn < UNWEIGHED_TURN);
    let mut ranked: Vec<_> = askable.clone().map(rank).zip(askable).collect();
    ranked.sort_by_key(|(order, _)| *order);
    let mut shares = BTreeMap::new();
    for ((_, rank), (_, item)) in ranked.into_iter().take(length) {
        // Forms that show the same item differently, as with its sides swapped, take turns.
        let form = item.forms[item.load() as usize % item.forms.len()];
        let share = shares.entry((rank, item.forms[0])).or_insert(ContextItems { form, items: Vec::new() });
        share.items.push(item.key);
    }
    shares.into_values().collect()
}

fn select(shares: &[ContextItems], originals: &Originals<'_>, lot: &mut Seeded) -> Option<Selection> {
    let home = shares.first()?.form;
    let mut cuttings = BTreeMap::new();
    for share in shares {
        let &(form, key) = originals.get(&share.form)?;
        cuttings
            .entry(share.form)
            .or_insert_with(|| FormExcerpt::new(share.form, form, key))
            .want(&share.items);
    }
    add_own_checks(&mut cuttings, lot);
    if !cuttings.values().any(FormExcerpt::has_check) {
        cuttings.get_mut(&home)?.cover_a_check();
    }
    let general = cuttings.get(&home)?.rounds.iter().filter(|round| round.is_general());
    let general = general.flat_map(|round| round.select(&WantedItems::default()));
    Some(Selection::new(general.chain(cuttings.values().flat_map(FormExcerpt::selected)).collect()))
}

/// Of the contexts that are checks in themselves, adds as many to the item as the published forms have.
fn add_own_checks(cuttings: &mut BTreeMap<FormId, FormExcerpt<'_>>, lot: &mut Seeded) {
    let mut checks = Vec::new();
    for (&form, cutting) in &*cuttings {
        checks.extend(cutting.own_checks().into_iter().map(|(place, item)| (form, place, item)));
    }
    let wanted: usize = cuttings.values().map(|cutting| cutting.wanted.questions.len()).sum();
    let items: usize = cuttings.values().map(|cutting| cutting.questions.len()).sum();
    let count = (checks.len() * wanted).div_ceil(items.max(1));
    lot.shuffle(&mut checks);
    // Several forms may have the same one.
    let mut seen = HashSet::new();
    checks.retain(|&(_, _, item)| seen.insert(item));
    for (form, place, _) in checks.into_iter().take(count) {
        cuttings.entry(form).and_modify(|cutting| cutting.wanted.checks.extend([place]));
    }
}

impl<'a> FormExcerpt<'a> {
    fn new(id: FormId, form: &'a Form, key: &'a FormKey) -> Self {
        let questions = rounds::items(form, key)
            .map(|(id, subject)| (ItemKey::from_subject(subject), (id, subject.context)));
        Self {
            key,
            rounds: PageRound::all(id, form, key),
            questions: questions.collect(),
            wanted: WantedItems::default(),
        }
    }

    fn want(&mut self, items: &[ItemKey]) {
        for &(question, context) in items.iter().filter_map(|item| self.questions.get(item)) {
            self.wanted.questions.insert(question);
            self.wanted.contexts.extend(context);
        }
    }

    /// The contexts that have a check and no item: their places, and a check of each.
    fn own_checks(&self) -> BTreeMap<usize, ItemKey> {
        let checks = self.key.subjects.values().filter(|subject| subject.is_check());
        let has_no_item =
            |place: &usize| self.questions.values().all(|&(_, context)| context != Some(*place));
        checks
            .filter_map(|check| Some((check.context.filter(has_no_item)?, ItemKey::from_subject(check))))
            .collect()
    }

    fn has_check(&self) -> bool {
        let is_check = |id: &String| self.key.subjects.get(id).is_some_and(QuestionSubject::is_check);
        self.selected().iter().flat_map(|page| &page.questions).any(is_check)
    }

    /// Asks a little of a grid that has a check, about a text that is being read anyway if there is one.
    fn cover_a_check(&mut self) {
        let checked = self.rounds.iter().filter(|round| round.items_beside_checks().next().is_some());
        let is_read =
            |round: &PageRound<'_>| self.wanted.contexts.iter().any(|&context| round.is_about(context));
        let cover =
            checked.min_by_key(|round| !is_read(round)).into_iter().flat_map(PageRound::items_beside_checks);
        let cover: Vec<ItemKey> =
            cover.take(COVER_ROWS).map(|(_, subject)| ItemKey::from_subject(subject)).collect();
        self.want(&cover);
    }

    fn selected(&self) -> Vec<SelectedPage> {
        let asked = self.rounds.iter().filter(|round| round.is_in(&self.wanted));
        asked.flat_map(|round| round.select(&self.wanted)).collect()
    }
}
