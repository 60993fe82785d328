//! How far annotators agree, as sums for each document, so that documents can be resampled.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Add;

use tacit_stats::{Estimate, Statistic, Undefined};

use super::{AnnotatorGraph, Pool, PooledRelation, Stance};

/// Of what two annotators gave between them, how much the other has too. Their ratio is F1.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct AnnotatorOverlap {
    pub shared: usize,
    pub given: usize,
}

/// What Krippendorff's nominal alpha needs of one document.
#[derive(Clone, Debug, Default)]
pub struct Coincidences {
    disagreement: f64,
    /// The votes for each label, on units with two or more. The empty label is "none".
    votes: BTreeMap<String, usize>,
}

/// Pairwise F1, over all the pairs of all the documents.
pub struct F1(pub Vec<AnnotatorOverlap>);

/// Alpha over all the units of all the documents.
pub struct Alpha<'a> {
    documents: &'a [Coincidences],
    columns: BTreeMap<&'a str, usize>,
}

/// Annotators' graphs go by their places in the pool.
impl Pool<'_> {
    pub(crate) fn shared_characters(&self, a: usize, b: usize) -> AnnotatorOverlap {
        let holders = self
            .roles
            .iter()
            .map(|pooled| [a, b].iter().filter(|&&it| pooled.is_in(&self.works[it])).count());
        holders
            .map(|given| AnnotatorOverlap { shared: if given == 2 { 2 } else { 0 }, given })
            .fold(AnnotatorOverlap::default(), Add::add)
    }

    pub(crate) fn shared_relations(&self, a: usize, b: usize) -> AnnotatorOverlap {
        let stances = self
            .ties
            .iter()
            .flat_map(|relation| [(a, b), (b, a)].map(|it| (relation.stances[it.0], relation.stances[it.1])));
        let stated = stances.filter(|&(own, _)| own == Stance::Stated);
        stated
            .map(|(_, other)| AnnotatorOverlap { shared: other.holds().into(), given: 1 })
            .fold(AnnotatorOverlap::default(), Add::add)
    }

    /// A unit is a letter of the text, labelled with the character that it is marked as.
    pub(crate) fn mention_coincidences(
        &self,
        among: &[usize],
        document: &str,
        letters: usize,
    ) -> Coincidences {
        let mut marked: BTreeMap<usize, Vec<String>> = BTreeMap::new();
        for pooled in &self.roles {
            for (member, annotated) in &pooled.members {
                let is_theirs = |&work: &usize| Some(self.works[work].annotator) == member.annotator;
                let (Some(place), Some(annotated)) = (among.iter().position(is_theirs), annotated) else {
                    continue;
                };
                for letter in annotated.mentions.iter().flat_map(|span| span.start..span.end) {
                    let labels = marked.entry(letter).or_insert_with(|| vec![String::new(); among.len()]);
                    labels[place] = format!("{document} {}", pooled.id);
                }
            }
        }

        let mut sums = Coincidences::default();
        sums.add_blanks(letters.saturating_sub(marked.len()), among.len());
        marked.into_values().for_each(|labels| sums.add(labels));
        sums
    }

    /// A unit is two characters, labelled by each annotator who has both with all that they hold of them.
    pub(crate) fn relation_coincidences(&self, among: &[usize]) -> Coincidences {
        let mut by_pair: BTreeMap<_, Vec<&PooledRelation>> = BTreeMap::new();
        for relation in self
            .ties
            .iter()
            .filter(|relation| among.iter().any(|&work| relation.stances[work] == Stance::Stated))
        {
            by_pair.entry(relation.pair()).or_default().push(relation);
        }

        let works: Vec<&AnnotatorGraph> = among.iter().map(|&work| &self.works[work]).collect();
        let has: Vec<Vec<bool>> =
            self.roles.iter().map(|pooled| works.iter().map(|it| pooled.is_in(it)).collect()).collect();

        let mut sums = Coincidences::default();
        for (a, b) in (0..has.len()).flat_map(|a| (a + 1..has.len()).map(move |b| (a, b))) {
            let raters = (0..among.len()).filter(|&place| has[a][place] && has[b][place]);
            match by_pair.get(&(a as u32, b as u32)) {
                Some(relations) => {
                    sums.add(self.labels(relations, &raters.map(|place| among[place]).collect::<Vec<_>>()))
                }
                None => sums.add_blanks(1, raters.count()),
            }
        }
        sums
    }

    /// Either of the two can be taken first. Taking the one whose labels sort first keeps alpha from
    /// depending on the order of the characters.
    fn labels(&self, relations: &[&PooledRelation], works: &[usize]) -> Vec<String> {
        let [one, other] = [false, true].map(|is_turned| {
            let mut labels: Vec<String> =
                works.iter().map(|&work| self.label(relations, work, is_turned)).collect();
            labels.sort_unstable();
            labels
        });
        one.min(other)
    }

    /// With all that is implied, so that "parent" one way and "child" the other are one label.
    fn label(&self, relations: &[&PooledRelation], work: usize, is_turned: bool) -> String {
        let mut held = BTreeSet::new();
        for PooledRelation { fact, .. } in relations.iter().filter(|relation| relation.stances[work].holds())
        {
            let is_forward = (fact.subject < fact.object) != is_turned;
            for relation in self.rules.relations() {
                if self.rules.implies(fact.relation, relation) {
                    held.insert((relation, is_forward));
                }
                if self.rules.implies_back(fact.relation, relation) {
                    held.insert((relation, !is_forward));
                }
            }
        }

        let parts = held
            .into_iter()
            .map(|(it, is_forward)| [self.rules.name(it), if is_forward { ">" } else { "<" }]);
        parts.flatten().collect()
    }
}

impl AnnotatorOverlap {
    pub fn f1(self) -> Estimate {
        F1(vec![self]).estimate()
    }
}

impl Add for AnnotatorOverlap {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self { shared: self.shared + other.shared, given: self.given + other.given }
    }
}

impl Coincidences {
    pub(super) fn add(&mut self, labels: Vec<String>) {
        if labels.len() >= 2 {
            let differing = labels.iter().flat_map(|a| labels.iter().filter(move |&b| a != b)).count();
            self.disagreement += differing as f64 / (labels.len() - 1) as f64;
            labels.into_iter().for_each(|label| *self.votes.entry(label).or_default() += 1);
        }
    }

    /// Units that every rater left blank, which are most.
    fn add_blanks(&mut self, units: usize, raters: usize) {
        if raters >= 2 && units > 0 {
            *self.votes.entry(String::new()).or_default() += units * raters;
        }
    }
}

impl Statistic for F1 {
    fn items(&self) -> usize {
        self.0.len()
    }

    fn width(&self) -> usize {
        2
    }

    fn add(&self, document: usize, sums: &mut [f64]) {
        sums[0] += self.0[document].shared as f64;
        sums[1] += self.0[document].given as f64;
    }

    fn value(&self, sums: &[f64]) -> Estimate {
        if sums[1] > 0.0 { Ok(sums[0] / sums[1]) } else { Err(Undefined::NoData) }
    }
}

impl<'a> Alpha<'a> {
    pub fn new(documents: &'a [Coincidences]) -> Self {
        let mut columns = BTreeMap::new();
        for label in documents.iter().flat_map(|document| document.votes.keys()) {
            let next = columns.len() + 1;
            columns.entry(label.as_str()).or_insert(next);
        }
        Self { documents, columns }
    }
}

impl Statistic for Alpha<'_> {
    fn items(&self) -> usize {
        self.documents.len()
    }

    /// The disagreement, then each label's votes.
    fn width(&self) -> usize {
        1 + self.columns.len()
    }

    fn add(&self, document: usize, sums: &mut [f64]) {
        sums[0] += self.documents[document].disagreement;
        for (label, &votes) in &self.documents[document].votes {
            sums[self.columns[label.as_str()]] += votes as f64;
        }
    }

    fn value(&self, sums: &[f64]) -> Estimate {
        let votes: f64 = sums[1..].iter().sum();
        let expected: f64 = sums[1..].iter().map(|total| total * (votes - total)).sum();
        if votes == 0.0 {
            return Err(Undefined::NoItemRatedTwice);
        }
        if expected == 0.0 {
            return Err(Undefined::OneLabel);
        }
        Ok(1.0 - (votes - 1.0) * sums[0] / expected)
    }
}
