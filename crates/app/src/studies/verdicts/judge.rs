//! A judge at a published table: what it is asked about a row, and what its replies then mean.

use std::collections::HashMap;

use serde_json::json;
use tacit_base::digest;
use tacit_base::error::{Error, Result};
use tacit_base::process::background;
use tacit_base::text::spelling;
use tacit_base::text::spelling::verdicts;
use tacit_base::text::words::first_few;
use tacit_forms::compose;
use tacit_forms::compose::{Criterion, PairSides};
use tacit_forms::definition::{Draft, TableChoice};
use tacit_forms::form::template::Template;
use tacit_forms::form::{Input, label_set};
use tacit_forms::judge::{JudgeRecipe, Verdict};
use tacit_items::item_table::{ItemTable, TIE};
use tacit_llm::{ChatReply, FinishReason, Message, MessageRole};
use tacit_store::Store;

use super::prompt::Prompt;
use super::reading::VerdictFinder;
use crate::studies::design::{drafting, uploads};

const MAX_WORDS: usize = 1000;
/// A longer reply is a failure, which bounds the work of reading it.
const MAX_REPLY_BYTES: usize = 256 << 10;
/// With fewer, there is nothing to correlate a score with.
const FEWEST_STEPS: usize = 3;
/// 128 bits.
const DIGEST_CHARS: usize = 32;

/// The rows that a judge is to be asked about.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Scope {
    Rated,
    WholeTable,
}

pub struct JudgedTable {
    pub draft: Draft,
    pub table: ItemTable,
    /// By row.
    pub ids: Vec<String>,
    template: Template,
}

pub struct Judge<'a> {
    table: &'a ItemTable,
    pub criterion: Criterion<'a>,
    sides: Option<PairSides<'a>>,
    system: Option<Prompt>,
    prompt: Prompt,
    finder: VerdictFinder,
    /// By the key of a judge's word.
    words: HashMap<String, String>,
    own_scale: bool,
    /// Of the answers that people choose from.
    scale_digest: String,
}

/// The same for two versions of a study if a judge's labels for the one are its labels for the other.
pub fn table_digest(Draft { definition, table, template, .. }: &Draft) -> String {
    let choice = definition.table.clone().map(|choice| TableChoice {
        file: String::new(),
        question: String::new(),
        ..choice
    });
    let form = (&definition.form, &definition.language, template);
    digest::sha256_hex(&json!([table, choice, form, definition.drop]).to_string())
}

impl JudgedTable {
    /// For [`Scope::Rated`], all the rows that people may be asked about.
    pub async fn load(store: &Store, draft: Draft, scope: Scope) -> Result<Self> {
        let store = store.clone();
        // A large table takes seconds, in which a job must still renew its lease.
        background::run(async move || {
            let table = match scope {
                Scope::Rated => uploads::load_table(&store, &draft).await?.table,
                Scope::WholeTable => uploads::load_whole_table(&store, &draft).await?.table,
            };
            let template = drafting::template(&draft)?;
            let (ids, _) = compose::identities(&draft.definition, &template, &table)?;
            Ok(Self { draft, table, ids, template })
        })
        .await
    }

    pub fn rows_by_id(&self) -> HashMap<&str, usize> {
        self.ids.iter().map(String::as_str).zip(0..).collect()
    }

    pub fn criteria(&self) -> Result<Vec<String>> {
        Criterion::names(&self.draft.definition, &self.template, &self.table)
    }

    /// The `name` may be empty if there is only one.
    pub fn criterion(&self, name: &str) -> Result<Criterion<'_>> {
        Criterion::find(&self.draft.definition, &self.template, &self.table, name)
    }
}

impl<'a> Judge<'a> {
    /// Refuses a recipe that does not fit the table.
    pub fn new(judged: &'a JudgedTable, name: &str, recipe: &JudgeRecipe) -> Result<Self> {
        let (table, criterion) = (&judged.table, judged.criterion(&recipe.criterion)?);
        if criterion.has_model(name) {
            let fault = format!("a column of the table is called `{name}` too. Give the judge another name.");
            return Err(Error::invalid(fault).in_field("name"));
        }
        let parse = |field: &str, text: &str| {
            let prompt = Prompt::parse(text, table).map_err(|fault| Error::invalid(fault).in_field(field))?;
            let Some(gold) = prompt.columns().find(|&column| criterion.is_gold(column)) else {
                return Ok(prompt);
            };
            let fault = format!(
                "`{}` holds the right answers, so a judge must not be shown it.",
                table.columns[gold]
            );
            Err(Error::invalid(fault).in_field(field))
        };

        let judge = Self {
            table,
            sides: criterion.sides(&judged.template),
            system: (!recipe.system.is_empty()).then(|| parse("system", &recipe.system)).transpose()?,
            prompt: parse("prompt", &recipe.prompt)?,
            finder: VerdictFinder::new(&recipe.reading.place)?,
            words: recipe
                .reading
                .words
                .iter()
                .map(|(word, label)| (spelling::key(word), label.clone()))
                .collect(),
            own_scale: recipe.reading.own_scale,
            scale_digest: digest::sha256_hex(&json!(criterion.input()).to_string()),
            criterion,
        };
        judge.check_columns(recipe).map_err(|fault| Error::invalid(fault).in_field("prompt"))?;
        judge.check_reading()?;
        Ok(judge)
    }

    /// Its verdicts are numbers that need not be among people's labels.
    pub fn gives_scores(&self) -> bool {
        self.own_scale || matches!(self.criterion.input(), Input::Number { .. })
    }

    /// What a verdict is stored under. It changes with the cells that the judge sees, and with the study's labels.
    pub fn digest(&self, row: usize) -> String {
        let cells =
            |is_swapped| Vec::from_iter(self.columns().map(|column| self.cell(row, column, is_swapped)));
        let given = json!([self.scale_digest, Vec::from_iter(self.orders().map(cells))]);
        format!("{:.DIGEST_CHARS$}", digest::sha256_hex(&given.to_string()))
    }

    /// The messages of each call: one, or for a pair also one with the answers the other way round.
    pub fn questions(&self, row: usize) -> Vec<Vec<Message>> {
        let messages = |is_swapped| {
            let system = self.system.iter().map(|prompt| (MessageRole::System, prompt));
            let message = |(role, prompt): (MessageRole, &Prompt)| Message {
                role,
                content: prompt.render(|column| self.cell(row, column, is_swapped)),
            };
            system.chain([(MessageRole::User, &self.prompt)]).map(message).collect()
        };
        self.orders().map(messages).collect()
    }

    /// Of the `replies` to [`Self::questions`]. A pair whose orders differ is a tie, or without one a failure.
    pub fn verdict(&self, replies: &[ChatReply]) -> Verdict {
        let answer = |place: usize| self.read(replies.get(place)?);
        let Some(PairSides { codes: [a, b], has_tie, .. }) = self.sides else {
            return Verdict { answer: answer(0), is_same_in_both_orders: None };
        };
        let (Some(first), Some(swapped)) = (answer(0), answer(1)) else { return Verdict::default() };
        let second =
            [(a, b), (b, a)].into_iter().find(|(own, _)| *own == swapped).map_or(&*swapped, |it| it.1);
        let is_same = first == second;
        let answer = if is_same { Some(first) } else { has_tie.then(|| TIE.to_owned()) };
        Verdict { answer, is_same_in_both_orders: Some(is_same) }
    }

    fn read(&self, reply: &ChatReply) -> Option<String> {
        let is_whole = reply.finish == FinishReason::Complete && reply.answer().len() <= MAX_REPLY_BYTES;
        let said = self.finder.find(is_whole.then(|| reply.answer())?)?;
        self.answer(&self.in_studys_words(&said))
    }

    fn in_studys_words(&self, said: &str) -> String {
        let translated = |text: &str| {
            let word = verdicts::label_in(text, &|key| self.words.contains_key(key));
            word.and_then(|word| self.words.get(&word)).map_or(text, String::as_str).to_owned()
        };
        match self.criterion.input() {
            _ if self.words.is_empty() || said.trim().is_empty() => said.to_owned(),
            Input::Several { .. } => label_set::of(label_set::split(said).iter().map(|it| translated(it))),
            _ => translated(said),
        }
    }

    fn answer(&self, said: &str) -> Option<String> {
        if !self.gives_scores() {
            return self.criterion.answer(said);
        }
        let score = spelling::value(&verdicts::label_in(said, &|key| spelling::value(key).is_some())?)?;
        match self.criterion.input() {
            Input::Number { range, .. } if !self.own_scale && !(range.min..=range.max).contains(&score) => {
                None
            }
            _ => Some(score.to_string()),
        }
    }

    fn check_columns(&self, recipe: &JudgeRecipe) -> Result<(), String> {
        let names = &self.table.columns;
        let is_used = |column: usize| self.columns().any(|used| used == column);
        let missed = (0..names.len()).filter(|&column| self.criterion.is_shown(column) && !is_used(column));
        let missed = Vec::from_iter(missed.map(|column| &names[column]));
        let in_single_braces = |name: &&&String| {
            [&recipe.system, &recipe.prompt].iter().any(|text| text.contains(&format!("{{{name}}}")))
        };

        if let Some(name) = missed.iter().find(in_single_braces) {
            return Err(format!(
                "`{{{name}}}` would be sent as it is. For the row's cell, write `{{{{{name}}}}}`."
            ));
        }
        if recipe.prompt.trim().is_empty() || self.columns().next().is_none() {
            let example = missed.last().map_or("text", |name| name.as_str());
            return Err(format!(
                "the prompt shows nothing of a row. Write `{{{{{example}}}}}` where that cell belongs."
            ));
        }
        match self.sides.iter().flat_map(|sides| sides.columns[0]).find(|&column| !is_used(column)) {
            Some(side) => {
                Err(format!("a judge of pairs must see both answers. Add `{{{{{}}}}}`.", names[side]))
            }
            None => Ok(()),
        }
    }

    fn check_reading(&self) -> Result<()> {
        let refuse = |field: &str, fault: String| Err(Error::invalid(fault).in_field(field));
        let input = self.criterion.input();
        let are_steps = |codes: Vec<String>| {
            codes.len() >= FEWEST_STEPS && codes.iter().all(|code| spelling::value(code).is_some())
        };
        if self.own_scale && !matches!(input, Input::Number { .. }) && !input.codes().is_some_and(are_steps) {
            return refuse(
                "own_scale",
                "a judge can have a scale of its own only if people give numbers.".into(),
            );
        }
        if self.words.len() > MAX_WORDS {
            return refuse("words", format!("a judge can have up to {MAX_WORDS} words of its own."));
        }
        let Some(label) = self.words.values().filter(|label| self.answer(label).is_none()).min() else {
            return Ok(());
        };
        let remedy = match input.scale().filter(|_| !self.gives_scores()) {
            Some(codes) => format!("Choose from: {}.", first_few(codes)),
            None => "Give a number on the scale.".to_owned(),
        };
        refuse("words", format!("`{label:.80}` is no answer that people can give. {remedy}"))
    }

    fn columns(&self) -> impl Iterator<Item = usize> {
        self.system.iter().chain([&self.prompt]).flat_map(Prompt::columns)
    }

    /// For each call, whether the answers trade places.
    fn orders(&self) -> impl Iterator<Item = bool> + use<> {
        [false].into_iter().chain(self.sides.is_some().then_some(true))
    }

    fn cell(&self, row: usize, column: usize, is_swapped: bool) -> &'a str {
        let pairs = self.sides.iter().filter(|_| is_swapped).flat_map(|sides| &sides.columns);
        let partner = pairs.flat_map(|&[a, b]| [(a, b), (b, a)]).find(|&(own, _)| own == column);
        &self.table.rows[row].cells[partner.map_or(column, |(_, other)| other)]
    }
}
