//! What people made of proposed rules: which they agree on, how far they agree, and the rule base that results.

use std::collections::{BTreeMap, BTreeSet};

use serde::Serialize;
use serde_json::json;
use tacit_base::error::{Error, Result};
use tacit_base::text::words::{counted, grouped};
use tacit_forms::definition::{NO, ProposedRule, YES};
use tacit_forms::observations::Observations;
use tacit_forms::plan::AgreementThreshold;
use tacit_reasoner::{Listing, Rules};
use tacit_stats::{CohenKappa, Pairs};

use crate::analysis::agreement::panel::AnalysisSettings;
use crate::analysis::estimates::BootstrapBatch;
use crate::analysis::{Estimates, Metric};

/// With more people than this, pairs are too many to read, and Fleiss' kappa says the same.
pub const MAX_PAIRED: usize = 10;

#[derive(Clone, Debug, Serialize)]
pub struct RuleLabels {
    pub certainty: AgreementThreshold,
    /// Those that an included participant labelled.
    pub rules: Vec<LabelledRule>,
    pub pairs: Vec<LabellerPair>,
}

#[derive(Clone, Debug, Serialize)]
pub struct LabelledRule {
    #[serde(flatten)]
    pub rule: ProposedRule,
    pub given: String,
    pub statement: String,
    pub yes: usize,
    pub no: usize,
    pub label: RuleLabel,
    /// Whether the rule base that the study was made from holds it.
    pub in_source: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum RuleLabel {
    Yes,
    No,
    Unsure,
}

/// Two people, over all the rules that both labelled.
#[derive(Clone, Debug, Serialize)]
pub struct LabellerPair {
    pub participants: [String; 2],
    pub shared: usize,
    pub differing: usize,
    #[serde(flatten)]
    pub estimates: Estimates,
}

/// One rule's votes by rater, true for yes.
type RuleVotes = BTreeMap<u32, bool>;

impl RuleLabel {
    fn from_votes(certainty: AgreementThreshold, yes: usize, no: usize) -> Self {
        let is_sure =
            yes + no >= certainty.votes && yes.max(no) as f64 / (yes + no) as f64 >= certainty.agreement;
        match (is_sure, yes > no) {
            (false, _) => Self::Unsure,
            (true, true) => Self::Yes,
            (true, false) => Self::No,
        }
    }
}

impl RuleLabels {
    /// `None` if no rule has a vote that counts.
    pub fn compute(
        observations: &Observations,
        certainty: AgreementThreshold,
        settings: AnalysisSettings,
    ) -> Option<Self> {
        let proposed: Vec<_> =
            observations.items.iter().map(|item| ProposedRule::from_tags(&item.tags)).collect();

        let mut votes: BTreeMap<usize, RuleVotes> = BTreeMap::new();
        for rating in observations.ratings.iter().filter(|rating| observations.includes(rating.rater)) {
            let index = rating.item as usize;
            let answer = &*rating.value;
            let is_asked = |rule: &ProposedRule| rule.kind.measure() == observations.items[index].measure;
            if proposed[index].as_ref().is_some_and(is_asked) && [YES, NO].contains(&answer) {
                votes.entry(index).or_default().insert(rating.rater, answer == YES);
            }
        }

        let labelled = votes.iter().filter_map(|(&index, votes)| {
            let item = &observations.items[index];
            let yes = votes.values().filter(|&&yes| yes).count();
            Some(LabelledRule {
                rule: proposed[index].clone()?,
                given: observations.context_text(item).to_owned(),
                statement: item.text.clone(),
                yes,
                no: votes.len() - yes,
                label: RuleLabel::from_votes(certainty, yes, votes.len() - yes),
                in_source: item.model_answer.as_deref() == Some(YES),
            })
        });

        let mut rules: Vec<LabelledRule> = labelled.collect();
        if rules.is_empty() {
            return None;
        }
        rules.sort_by_key(|it| it.rule.kind);
        Some(Self { certainty, rules, pairs: pairs(observations, &votes, settings) })
    }

    pub fn labelled(&self, label: RuleLabel) -> impl Iterator<Item = &LabelledRule> {
        self.rules.iter().filter(move |rule| rule.label == label)
    }

    pub(crate) fn findings(&self) -> Vec<String> {
        let count = |label| grouped(self.labelled(label).count());
        let mut findings = vec![format!(
            "Of {}, people accept {} and refuse {}, which leaves {} unsure. {}",
            counted(self.rules.len(), "proposed rule"),
            count(RuleLabel::Yes),
            count(RuleLabel::No),
            count(RuleLabel::Unsure),
            self.certainty.in_words()
        )];
        if let [pair] = &self.pairs[..] {
            let kappa = pair.estimates.show(Metric::CohenKappa);
            findings.extend(
                kappa.map(|kappa| format!("Cohen's κ between the two who labelled them is {kappa}.")),
            );
        }
        findings
    }

    /// The accepted rules. The unsure ones, and any way in which the accepted ones contradict each other, are
    /// in its notes. `notice` says so if the answers are not people's.
    pub fn rule_base(&self, study: &str, notice: Option<&str>) -> Result<Listing> {
        let relations: BTreeSet<&String> = self.rules.iter().flat_map(|it| &it.rule.relations).collect();
        let mut listing =
            Listing { relations: relations.into_iter().cloned().collect(), ..Listing::default() };
        self.labelled(RuleLabel::Yes).for_each(|it| it.rule.add_to(&mut listing));
        let contradictions = Rules::from_listing(&listing).map_err(Error::invalid)?.check();
        listing.notes = json!({
            "study": study,
            "notice": notice,
            "method": self.certainty.in_words(),
            "accepted": self.labelled(RuleLabel::Yes).count(),
            "refused": self.labelled(RuleLabel::No).count(),
            "unsure": self.labelled(RuleLabel::Unsure).collect::<Vec<_>>(),
            "contradictions": contradictions,
        });
        Ok(listing)
    }
}

fn pairs(
    observations: &Observations,
    votes: &BTreeMap<usize, RuleVotes>,
    settings: AnalysisSettings,
) -> Vec<LabellerPair> {
    let raters: BTreeSet<u32> = votes.values().flat_map(|votes| votes.keys().copied()).collect();
    if raters.len() > MAX_PAIRED {
        return Vec::new();
    }

    let clusters: Vec<u32> =
        votes.keys().map(|&item| observations.items[item].context.unwrap_or(0) as u32).collect();
    let labels = |rater: u32| -> Vec<_> {
        votes.values().map(|votes| votes.get(&rater).map(|&yes| yes.into())).collect()
    };

    let pair = |(a, b): (u32, u32)| {
        let pairs = Pairs::new(2, &labels(a), &labels(b));
        let mut batch = BootstrapBatch::default();
        batch.add(Metric::CohenKappa, CohenKappa(&pairs));
        let both = || pairs.as_slice().iter().flatten();
        LabellerPair {
            participants: [a, b].map(|rater| observations.raters[rater as usize].pseudonym.clone()),
            shared: both().count(),
            differing: both().filter(|(a, b)| a != b).count(),
            estimates: batch.estimate(settings.bootstrap(&clusters)),
        }
    };

    let all = raters.iter().flat_map(|&a| raters.range(a + 1..).map(move |&b| (a, b)));
    all.map(pair).filter(|pair| pair.shared > 0).collect()
}
