//! The questions that one column could hold, going by its own title and values.

use std::collections::BTreeSet;

use tacit_files::survey::SurveyColumn;

use super::cells;
use super::targets::{ColumnTarget, ColumnTargets, TargetKind, stem};
use super::words::{NormalisedText, Phrase, PhraseMatch};

/// A title that has only a question's prompt may have this many other words, such as "Selected Choice".
const SPARE_WORDS: usize = 2;

/// What speaks for a match, the weakest first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum MatchEvidence {
    /// A word or two, which is not enough without the column before it.
    Hint,
    Prompt,
    /// The statement that is asked about.
    Statement,
    Name,
}

pub struct Candidates {
    /// The best of the targets, which are all equally good.
    pub targets: Vec<usize>,
    pub evidence: MatchEvidence,
    /// Whether the values ruled out a question that the title allows.
    pub narrowed: bool,
}

/// A column, as far as it speaks of one form.
pub struct ColumnFeatures<'a> {
    targets: &'a ColumnTargets<'a>,
    title: NormalisedText,
    mentions: Vec<PhraseMatch>,
    names: Vec<Phrase>,
    statements: Vec<Phrase>,
    prompts: Vec<Phrase>,
    contexts: Vec<Phrase>,
    /// The title's other words.
    rest: Vec<usize>,
    values: &'a BTreeSet<&'a str>,
}

impl<'a> ColumnFeatures<'a> {
    pub fn new(column: &SurveyColumn, values: &'a BTreeSet<&'a str>, targets: &'a ColumnTargets<'a>) -> Self {
        let title = NormalisedText::new(&column.title);
        let found = targets.phrases.find(&title);
        let is_statement = |phrase| targets.all.iter().any(|target| target.cues.own.contains(&phrase));
        let counts =
            |mention: &&PhraseMatch| !is_statement(mention.phrase) || title.sets_off(mention, &found);
        let mentions: Vec<PhraseMatch> = found.iter().filter(counts).cloned().collect();

        let those = |is: &dyn Fn(&ColumnTarget, Phrase) -> bool| -> Vec<Phrase> {
            let phrases = mentions.iter().map(|mention| mention.phrase);
            phrases.filter(|&phrase| targets.all.iter().any(|target| is(target, phrase))).collect()
        };

        let named = targets.phrases.find(&NormalisedText::new(&column.name));
        Self {
            names: named.iter().chain(&mentions).map(|mention| mention.phrase).collect(),
            statements: those(&|target, phrase| target.cues.own.contains(&phrase)),
            prompts: those(&|target, phrase| target.cues.prompt == phrase),
            contexts: those(&|target, phrase| target.cues.context == Some(phrase) && !is_statement(phrase)),
            rest: title.outside(&mentions),
            targets,
            title,
            mentions,
            values,
        }
    }

    pub fn candidates(&self) -> Candidates {
        let all = || self.targets.all.iter().enumerate();
        if let Some((named, _)) = all().find(|(_, target)| self.names.contains(&target.cues.name)) {
            return Candidates { targets: vec![named], evidence: MatchEvidence::Name, narrowed: false };
        }
        let ranked: Vec<_> = all().filter_map(|(index, target)| Some((self.rank(target)?, index))).collect();
        let best = ranked.iter().map(|&(rank, _)| rank).max().unwrap_or((0, MatchEvidence::Hint, 0));
        Candidates {
            targets: ranked.iter().filter(|(rank, _)| *rank == best).map(|&(_, index)| index).collect(),
            evidence: best.1,
            narrowed: ranked.iter().any(|(rank, _)| rank.0 < best.0 && rank.1 == best.1),
        }
    }

    /// Whether leaving the column out would probably lose answers.
    pub fn look_like_answers(&self) -> bool {
        let speaks_of_form = !self.mentions.is_empty() || self.title.hold_a_triplet(&self.rest);
        let is_triplet = |value: &&str| {
            let words = NormalisedText::new(value);
            words.hold_a_triplet(&words.outside(&[]))
        };
        !self.values.is_empty()
            && (speaks_of_form || self.hold_options() || self.values.iter().any(is_triplet))
    }

    /// Whether every value is an answer to `target`.
    pub fn could_answer(&self, target: &ColumnTarget) -> bool {
        !self.values.is_empty()
            && self.values.iter().all(|value| cells::suggests(self.targets, target, value))
    }

    /// Whether the title has B before A, unless it calls them so.
    pub fn swap_sides(&self, target: &ColumnTarget) -> bool {
        let mention =
            |side: usize| self.mentions.iter().find(|mention| mention.phrase == target.cues.own[side]);
        let (Some(a), Some(b)) = (mention(0), mention(1)) else { return false };
        let label =
            |mention: &PhraseMatch| mention.words.start.checked_sub(1).map(|index| self.title.word(index));
        let [own_a, own_b] = [0, 1].map(|side| super::words::letters(&target.block.show[side].label));
        match (label(a), label(b)) {
            (Some(a), Some(b)) if a == own_a && b == own_b => false,
            (Some(a), Some(b)) if a == own_b && b == own_a => true,
            _ => b.words.start < a.words.start,
        }
    }

    pub fn name_a_statement(&self) -> bool {
        !self.statements.is_empty()
    }

    /// How well the values fit, the evidence, and how many words are shared; `None` if it cannot be the target.
    fn rank(&self, target: &ColumnTarget) -> Option<(usize, MatchEvidence, usize)> {
        let evidence = self.evidence(target)?;
        let has_prompt = !self.prompts.is_empty();
        let shared = self.shared_words(target);
        if target.kind == TargetKind::Text {
            let fits = has_prompt || (shared > 0 && !self.hold_options());
            return fits.then_some((1, evidence, shared));
        }

        let fitting: Vec<&str> = self
            .values
            .iter()
            .copied()
            .filter(|value| cells::suggests(self.targets, target, value))
            .collect();
        let lists_rows =
            target.kind == TargetKind::List && fitting.iter().any(|value| !cells::means_none(target, value));
        let is_possible = match (target.kind, evidence) {
            _ if has_prompt || lists_rows => true,
            (TargetKind::Tick, _) => !fitting.is_empty() || shared > 0,
            (_, MatchEvidence::Statement) => true,
            (TargetKind::List, _) => !fitting.is_empty() || (shared > 0 && self.values.is_empty()),
            (_, MatchEvidence::Hint) => shared > 0 && (!fitting.is_empty() || self.values.is_empty()),
            _ => !fitting.is_empty(),
        };

        let evidence = if lists_rows { MatchEvidence::Statement } else { evidence };
        is_possible.then_some((2 * fitting.len(), evidence, shared))
    }

    /// `None` if the title speaks of something else.
    fn evidence(&self, target: &ColumnTarget) -> Option<MatchEvidence> {
        let cues = &target.cues;
        let agrees = self.statements.iter().all(|one| cues.own.contains(one) || cues.inherited.contains(one))
            && (self.prompts.is_empty() || self.prompts.contains(&cues.prompt))
            && self.contexts.iter().all(|&context| cues.context == Some(context));
        let has_all = cues.own.iter().all(|own| self.statements.contains(own));
        let is_follow_up = target.block.condition.is_some();
        let quotes_form = !self.prompts.is_empty() || !self.contexts.is_empty();

        if !agrees {
            None
        } else if !self.statements.is_empty() {
            (has_all || is_follow_up).then_some(MatchEvidence::Statement)
        } else if target.is_row() || self.title.hold_a_triplet(&self.rest) && target.kind != TargetKind::Text
        {
            None
        } else if has_all || is_follow_up {
            Some(if quotes_form { MatchEvidence::Prompt } else { MatchEvidence::Hint })
        } else {
            // Any more words may be a statement that the form does not have.
            let spare =
                self.rest_words().filter(|word| word.len() > 1 && !word.starts_with(char::is_numeric));
            (quotes_form && spare.count() <= SPARE_WORDS).then_some(MatchEvidence::Prompt)
        }
    }

    fn rest_words(&self) -> impl Iterator<Item = &str> {
        self.rest.iter().map(|&index| self.title.word(index))
    }

    /// The measure's name counts double. For free text, only words that no closed question has count.
    fn shared_words(&self, target: &ColumnTarget) -> usize {
        let is_closed_word = |stem: &String| {
            self.targets
                .all
                .iter()
                .any(|other| other.kind != TargetKind::Text && other.cues.stems.contains(stem))
        };
        let stems: BTreeSet<String> = self.rest_words().filter_map(stem).collect();
        let in_prompt = stems.iter().filter(|stem| target.cues.stems.contains(stem));
        let in_prompt =
            in_prompt.filter(|stem| target.kind != TargetKind::Text || !is_closed_word(stem)).count();
        let has = |part: &str| {
            self.rest_words().any(|word| word == part) || stem(part).is_some_and(|stem| stems.contains(&stem))
        };
        in_prompt + 2 * usize::from(target.measure.split('_').all(has))
    }

    /// Whether the values are options of the form's main questions, or small numbers that may stand for them.
    fn hold_options(&self) -> bool {
        let mut main = self.targets.all.iter().filter(|target| target.subject.context.is_some());
        let is_number = |value: &&str| {
            value.split(',').all(|part| cells::number(part).is_some_and(|number| number <= 12))
        };
        let suggest = |target: &ColumnTarget| {
            !matches!(target.kind, TargetKind::Tick | TargetKind::NoTick)
                && std::ptr::eq(target.question, &target.block.questions[0])
                && self.values.iter().any(|value| {
                    cells::suggests(self.targets, target, value) && !cells::means_none(target, value)
                })
        };
        !self.values.is_empty() && (self.values.iter().all(is_number) || main.any(suggest))
    }
}
