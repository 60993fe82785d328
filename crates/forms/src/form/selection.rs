//! A form made of parts of other forms, which are all filled from one template and one source.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use serde::{Deserialize, Serialize};
use tacit_base::id::FormId;
use tacit_items::item_table::SHOWN_FIRST;

use super::{
    Block, DisplayCondition, FORMAT, Form, FormKey, Input, Page, Question, QuestionSubject, Section,
    instructed,
};

/// Forms with their keys, by id.
pub type Originals<'a> = BTreeMap<FormId, (&'a Form, &'a FormKey)>;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Selection {
    format: u32,
    /// In their order within each section. Introductions come with their sections, and are not listed.
    pub pages: Vec<SelectedPage>,
    /// It holds ratings that were given elsewhere, so nobody saw its pages.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub is_imported: bool,
    /// For an expert's excerpt of one form: the places of the sections whose introductions they have had.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub known_sections: Option<Vec<usize>>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct SelectedPage {
    pub form: FormId,
    pub page: usize,
    pub questions: Vec<String>,
}

#[derive(Debug)]
pub struct Spliced {
    pub form: Form,
    pub key: FormKey,
    /// For each question, the form that it came from and its id there.
    pub origins: HashMap<String, (FormId, String)>,
}

/// A section as all the originals have it.
struct MergedSection<'a> {
    section: &'a Section,
    introduction: Option<&'a Page>,
    pages: Vec<(&'a SelectedPage, &'a Page)>,
}

struct Splicer<'a> {
    spliced: Spliced,
    /// New ids and contexts' places, by the form and what it has them as.
    ids: HashMap<(FormId, &'a str), String>,
    contexts: HashMap<(FormId, usize), usize>,
}

impl Selection {
    pub fn new(pages: Vec<SelectedPage>) -> Self {
        Self { format: FORMAT, pages, is_imported: false, known_sections: None }
    }

    pub fn imported(pages: Vec<SelectedPage>) -> Self {
        Self { is_imported: true, ..Self::new(pages) }
    }

    pub fn for_expert(pages: Vec<SelectedPage>, known_sections: Vec<usize>) -> Self {
        Self { known_sections: Some(known_sections), ..Self::new(pages) }
    }

    pub fn forms(&self) -> BTreeSet<FormId> {
        self.pages.iter().map(|page| page.form).collect()
    }

    /// `None` if it is empty, or names what `originals` lack.
    pub fn splice(&self, originals: &Originals<'_>) -> Option<Spliced> {
        let (Form { presentation, .. }, FormKey { source, .. }) = originals.get(&self.pages.first()?.form)?;
        let spliced = Spliced {
            form: Form {
                format: FORMAT,
                presentation: presentation.clone(),
                sections: Vec::new(),
                pages: Vec::new(),
            },
            key: FormKey { source: source.clone(), ..FormKey::default() },
            origins: HashMap::new(),
        };
        let mut splicer = Splicer { spliced, ids: HashMap::new(), contexts: HashMap::new() };
        splicer.spliced.key.scales.extend(originals.values().flat_map(|(_, key)| key.scales.clone()));

        let (checks, pages): (Vec<_>, Vec<_>) =
            self.pages.iter().partition(|page| page.is_instructed_check(originals));
        for part in self.parts(pages, originals)? {
            splicer.add(&part, originals)?;
        }
        // They belong to no section, and are spread over whatever pages there are.
        let mut blocks = Vec::new();
        for selected in checks {
            let &(form, key) = originals.get(&selected.form)?;
            blocks.extend(splicer.blocks(form.pages.get(selected.page)?, selected, key));
        }
        instructed::spread(&mut splicer.spliced.form, blocks);

        for subject in splicer.spliced.key.subjects.values_mut().filter(|_| self.is_imported) {
            subject.tags.remove(SHOWN_FIRST);
        }
        Some(splicer.spliced)
    }

    fn parts<'a>(
        &self,
        pages: Vec<&'a SelectedPage>,
        originals: &Originals<'a>,
    ) -> Option<Vec<MergedSection<'a>>> {
        let lists = originals.values().map(|&(form, _)| form.sections.as_slice()).collect();
        let empty = |section| MergedSection { section, introduction: None, pages: Vec::new() };
        let mut parts: Vec<MergedSection<'a>> = merged(lists).into_iter().map(empty).collect();
        for selected in pages {
            let &(form, _) = originals.get(&selected.form)?;
            let page = form.pages.get(selected.page)?;
            let section = form.sections.get(page.section)?;
            // A template may have two sections that read alike.
            let earlier = form.sections[..page.section].iter().filter(|&other| other == section).count();
            let part = parts.iter_mut().filter(|part| part.section == section).nth(earlier)?;
            let introduces = |other: &&Page| other.section == page.section && other.is_introduction();
            if !self.known_sections.as_ref().is_some_and(|known| known.contains(&page.section)) {
                part.introduction = part.introduction.or_else(|| form.pages.iter().find(introduces));
            }
            part.pages.push((selected, page));
        }
        Some(parts)
    }
}

impl SelectedPage {
    fn is_instructed_check(&self, originals: &Originals<'_>) -> bool {
        let subject = |id| originals.get(&self.form)?.1.subjects.get(id);
        matches!(&self.questions[..], [id] if subject(id).is_some_and(QuestionSubject::is_instructed_check))
    }
}

/// One order that agrees with every list. A form lacks the sections for which it had no items.
fn merged(mut lists: Vec<&[Section]>) -> Vec<&Section> {
    let mut order = Vec::new();
    loop {
        lists.retain(|list| !list.is_empty());
        let heads = || lists.iter().map(|&list| &list[0]);
        let waits = |head: &Section| lists.iter().any(|list| list[0] != *head && list.contains(head));
        let Some(next) = heads().find(|head| !waits(head)).or_else(|| heads().next()) else { return order };
        order.push(next);
        for list in lists.iter_mut().filter(|list| list[0] == *next) {
            *list = &list[1..];
        }
    }
}

/// Moves the rows of one thinned grid into the one before, if neither has a text or more on its page and they fit.
fn join_grids(first: &mut [Page], second: &mut [Page], room: usize) -> bool {
    fn grid(round: &mut [Page]) -> Option<&mut Block> {
        let [Page { context: None, blocks, .. }] = round else { return None };
        let [block] = blocks.as_mut_slice() else { return None };
        let has_rows = block.questions.first()?.row.is_some();
        (has_rows && block.show.is_empty() && matches!(block.input, Input::Choice { .. })).then_some(block)
    }
    let (Some(first), Some(second)) = (grid(first), grid(second)) else { return false };
    let fits = (&first.prompt, &first.input) == (&second.prompt, &second.input)
        && first.questions.len() + second.questions.len() <= room;
    if fits {
        first.questions.append(&mut second.questions);
    }
    fits
}

impl<'a> Splicer<'a> {
    fn add(&mut self, part: &MergedSection<'a>, originals: &Originals<'a>) -> Option<()> {
        if part.pages.is_empty() {
            if part.section.closes {
                self.close_so_far();
            }
            return Some(());
        }

        let section = self.spliced.form.sections.len();
        self.spliced.form.sections.push(part.section.clone());
        self.spliced.form.pages.extend(part.introduction.map(|page| Page { section, ..page.clone() }));
        let mut rounds = Vec::<Vec<Page>>::new();
        let mut room = 0;
        for pages in part.pages.chunk_by(|(a, of_a), (b, of_b)| (a.form, of_a.step) == (b.form, of_b.step)) {
            let mut round = Vec::new();
            for &(selected, page) in pages {
                let &(_, key) = originals.get(&selected.form)?;
                let blocks = self.blocks(page, selected, key);
                round.push(Page { section, context: page.context.clone(), step: page.step, blocks });
                room = page.blocks.iter().map(|block| block.questions.len()).fold(room, usize::max);
            }
            round.retain(|page| !page.is_introduction());
            if !round.is_empty() && !rounds.last_mut().is_some_and(|last| join_grids(last, &mut round, room))
            {
                rounds.push(round);
            }
        }

        let steps = rounds.len();
        for (step, round) in (1..).zip(rounds) {
            let numbered = |page: Page| Page { step: page.step.map(|_| (step, steps)), ..page };
            self.spliced.form.pages.extend(round.into_iter().map(numbered));
        }
        Some(())
    }

    /// A section that closes also closes all before it, and must do so even when it is left out.
    fn close_so_far(&mut self) {
        for section in self.spliced.form.sections.iter_mut().rev() {
            section.closes = true;
            if section.extra.is_none() {
                break;
            }
        }
    }

    /// An item is shown with the first question about it, so the next takes that over if the first is left out.
    fn blocks(&mut self, page: &'a Page, selected: &SelectedPage, key: &FormKey) -> Vec<Block> {
        let item = |block: &Block| Some(&key.subjects.get(&block.questions.first()?.id)?.item);
        let mut blocks = Vec::new();
        for about_one in page.blocks.chunk_by(|a, b| item(a).is_some() && item(a) == item(b)) {
            let mut kept: Vec<_> =
                about_one.iter().filter_map(|block| self.block(block, selected, key)).collect();
            if let Some(first) = kept.first_mut() {
                let lost = about_one[0].show.iter().filter(|exhibit| !first.show.contains(exhibit));
                first.show = lost.chain(&first.show).cloned().collect();
            }
            blocks.extend(kept);
        }
        blocks
    }

    /// `None` if nothing of it is selected, or what it follows up is not.
    fn block(&mut self, block: &'a Block, selected: &SelectedPage, key: &FormKey) -> Option<Block> {
        let condition = match &block.condition {
            Some(DisplayCondition { question, any_of }) => {
                let question = self.ids.get(&(selected.form, question.as_str()))?.clone();
                Some(DisplayCondition { question, any_of: any_of.clone() })
            }
            None => None,
        };
        let kept = block.questions.iter().filter(|question| selected.questions.contains(&question.id));
        let questions: Vec<_> = kept.filter_map(|question| self.ask(question, selected.form, key)).collect();
        (questions.is_empty() == block.questions.is_empty()).then(|| Block {
            condition,
            questions,
            ..block.clone()
        })
    }

    /// Ids are given afresh, so that a gap in them marks no check.
    fn ask(&mut self, question: &'a Question, form: FormId, original: &FormKey) -> Option<Question> {
        let subject = original.subjects.get(&question.id)?;
        let key = &mut self.spliced.key;
        let context = subject.context.zip(original.context_of(subject)).map(|(place, context)| {
            *self.contexts.entry((form, place)).or_insert_with(|| {
                key.contexts.push(context.clone());
                key.contexts.len() - 1
            })
        });
        let id = format!("q{}", key.subjects.len() + 1);
        key.subjects.insert(id.clone(), QuestionSubject { context, ..subject.clone() });
        self.ids.insert((form, &question.id), id.clone());
        self.spliced.origins.insert(id.clone(), (form, question.id.clone()));
        Some(Question { id, ..question.clone() })
    }
}
