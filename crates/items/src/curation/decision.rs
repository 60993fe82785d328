//! What a person can decide. Characters go by any of their names, so that a decision made on a page
//! that is out of date still reaches the right one.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};
use tacit_base::id::RuleVersionId;
use tacit_base::text::words::{counted, listed};
use tacit_reasoner::{Rules, Sex};

use super::document::tidy;
use super::evidence::ClaimWithEvidence;
use super::state::CurationState;
use super::vocabulary::{CurationVocabulary, RelationLink};
use super::{CurationDocument, DecisionError};
use crate::graph::{Claim, Span};

pub const MAX_NAME_CHARS: usize = 200;
/// A summary spells out so many relations, and counts more.
const RELATIONS_SPELLED: usize = 2;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub enum CurationDecision {
    /// Confirms characters and their mentions, or restores rejected ones.
    Accept {
        characters: Vec<String>,
    },
    /// They are not characters. Their relations go with them.
    Reject {
        characters: Vec<String>,
    },
    /// A new character, or another name for `character`, wherever the text has it.
    Add {
        name: String,
        #[serde(default)]
        character: Option<String>,
        #[serde(default)]
        mentions: Vec<Span>,
    },
    /// The old name stays as an alias if the text has it.
    Rename {
        character: String,
        name: String,
        #[serde(default)]
        mentions: Vec<Span>,
    },
    RemoveAlias {
        name: String,
    },
    /// These stretches mention `character`, who is added if new.
    Mark {
        mentions: Vec<Span>,
        character: String,
    },
    Unmark {
        mentions: Vec<Span>,
    },
    Merge {
        characters: Vec<String>,
        into: String,
    },
    /// Turns down a proposal to merge.
    KeepApart {
        characters: Vec<String>,
    },
    /// Gives some of a character's mentions, aliases and relations to `into`, who is added if new.
    Split {
        character: String,
        into: String,
        #[serde(default)]
        mentions: Vec<Span>,
        #[serde(default)]
        aliases: Vec<String>,
        #[serde(default)]
        relations: Vec<Claim>,
        /// A new name for the one who stays.
        #[serde(default)]
        rest: Option<String>,
        /// Of the `relations`. Filled in when the decision is made.
        #[serde(default, skip_serializing_if = "Vec::is_empty")]
        backing: Vec<ClaimWithEvidence>,
    },
    SetSex {
        character: String,
        sex: Option<Sex>,
    },
    /// Applied in the order of its fields. To retract is to take back a confirmation or a rejection.
    Judge {
        #[serde(default)]
        retract: Vec<Claim>,
        #[serde(default)]
        reject: Vec<Claim>,
        #[serde(default)]
        confirm: Vec<Claim>,
        /// The passage that the person cites for what they confirm.
        #[serde(default)]
        evidence: Option<Span>,
        /// Of what is confirmed or rejected. Filled in when the decision is made.
        #[serde(default, skip_serializing_if = "Vec::is_empty")]
        backing: Vec<ClaimWithEvidence>,
    },
    /// `version` is of a stored rule base, or `None` for the built-in one.
    UseRules {
        version: Option<RuleVersionId>,
        label: String,
    },
}

impl CurationDecision {
    /// As it is stored: names tidy and found in the text, and relations as the rules spell them.
    pub(super) fn completed(
        mut self,
        state: &CurationState,
        document: &CurationDocument,
        rules: &Rules,
    ) -> Result<Self, DecisionError> {
        let cast = &state.cast;
        match &mut self {
            // To give a character the name of another is to say that they are one.
            Self::Add { name, character: Some(character), .. }
                if let Some(owner) = cast.find(name).filter(|&owner| Some(owner) != cast.find(character)) =>
            {
                let name = tidy(name);
                let into = character.clone();
                if !cast.is_alias(&name) {
                    return Ok(Self::Merge { characters: vec![name], into });
                }
                return Ok(Self::Split {
                    character: cast.name(owner).to_owned(),
                    into,
                    mentions: Vec::new(),
                    aliases: vec![name],
                    relations: Vec::new(),
                    rest: None,
                    backing: Vec::new(),
                });
            }
            Self::Add { name, mentions, .. } | Self::Rename { name, mentions, .. } => {
                check_name(name)?;
                *mentions = document.find(name);
            }
            Self::Mark { character, mentions } => {
                check_name(character)?;
                check_spans(mentions.iter(), document)?;
                if mentions.iter().any(|span| span.end - span.start > MAX_NAME_CHARS) {
                    return Err(format!("a mention has at most {MAX_NAME_CHARS} letters. Select less."));
                }
            }
            // A page that has not seen a merge would take out somebody whom it never meant.
            Self::Reject { characters }
                if let Some(alias) = characters.iter().find(|it| cast.is_alias(it)) =>
            {
                let owner = cast.name(cast.require(alias)?);
                return Err(format!(
                    "{} is a name of {owner}. Reject {owner}, or remove that name.",
                    tidy(alias)
                ));
            }
            Self::Unmark { mentions } if mentions.is_empty() => return Err("choose a mention first.".into()),
            Self::Unmark { mentions } => check_spans(mentions.iter(), document)?,
            Self::Split { into, rest, mentions, aliases, relations, backing, .. } => {
                if mentions.is_empty() && aliases.is_empty() && relations.is_empty() && !cast.is_alias(into) {
                    return Err("choose the mentions, names or relations that are the other person's.".into());
                }
                rest.iter_mut().chain([into]).try_for_each(check_name)?;
                check_spans(mentions.iter(), document)?;
                *backing = ClaimWithEvidence::of_moved(relations, state, rules);
            }
            Self::Judge { retract, reject, confirm, evidence, backing } => {
                check_spans(evidence.iter(), document)?;
                if retract.is_empty() && reject.is_empty() && confirm.is_empty() {
                    return Err("choose a relation first.".into());
                }

                let named = confirm.iter().flat_map(|claim| [&claim.subject, &claim.object]);
                if let Some(out) = named.filter_map(|name| cast.find(name)).find(|&it| !cast.is_present(it)) {
                    return Err(format!(
                        "{} was rejected as a character. Accept them first.",
                        cast.name(out)
                    ));
                }

                let mut vocabulary = CurationVocabulary::new(rules);
                let mut link = |claim: &Claim| {
                    let (subject, object) = (cast.require(&claim.subject)?, cast.require(&claim.object)?);
                    Ok::<_, DecisionError>(RelationLink {
                        subject,
                        object,
                        relation: vocabulary.word(&claim.relation.as_str().into()),
                    })
                };
                let corrects = match (&reject[..], &confirm[..]) {
                    ([old, ..], [new]) => Some((link(old)?, link(new)?)),
                    _ => None,
                };
                let inherited =
                    ClaimWithEvidence::of_correction(&[&reject[..], retract].concat(), confirm, state, rules);
                // To correct "brother" to "sister" says nothing against what the other is in return.
                if corrects.is_some_and(|(old, new)| {
                    old.pair() == new.pair()
                        && old.subject == new.subject
                        && vocabulary.is_same_relationship(&old, &new)
                }) {
                    let subject = reject[0].subject.clone();
                    reject.retain(|claim| claim.subject == subject);
                }

                *backing = ClaimWithEvidence::as_proposed(&[&confirm[..], reject].concat(), state, rules);
                backing.extend(inherited);

                // A relation that the rules lack can still be turned down, if a reading proposed it.
                for (claims, may_be_stated) in [(confirm, false), (reject, true), (retract, true)] {
                    for claim in claims {
                        match rules.find(&claim.relation) {
                            Ok(relation) => claim.relation = rules.name(relation).to_owned(),
                            Err(_) if may_be_stated && state.has_word(&claim.relation) => {}
                            Err(unknown) => return Err(unknown.to_string()),
                        }
                    }
                }
            }
            Self::Accept { characters }
            | Self::Reject { characters }
            | Self::Merge { characters, .. }
            | Self::KeepApart { characters }
                if characters.is_empty() =>
            {
                return Err("choose a character first.".into());
            }
            _ => {}
        }
        Ok(self)
    }

    pub(super) fn summary(&self, document: &CurationDocument, rules: &Rules) -> String {
        let quoted = |mentions: &[Span]| match mentions {
            [only] => format!("“{}”", document.words(*only)),
            _ => counted(mentions.len(), "mention"),
        };
        match self {
            Self::Accept { characters } => format!("Accepted {}", listed(characters)),
            Self::Reject { characters } => format!("Rejected {}", listed(characters)),
            Self::Add { name, character: None, mentions } => {
                format!("Added {name}, with {}", counted(mentions.len(), "mention"))
            }
            Self::Add { name, character: Some(character), .. } => {
                format!("Added {name} as a name of {character}")
            }
            Self::Rename { character, name, .. } => format!("Renamed {character} to {name}"),
            Self::RemoveAlias { name } => format!("Removed the name {name}"),
            Self::Mark { mentions, character } => format!("Marked {} as {character}", quoted(mentions)),
            Self::Unmark { mentions } => format!("Unmarked {}", quoted(mentions)),
            Self::Merge { characters, into } => format!("Merged {} into {into}", listed(characters)),
            Self::KeepApart { characters } => format!("Kept {} apart", listed(characters)),
            Self::Split { character, into, .. } => format!("Split {into} from {character}"),
            Self::SetSex { character, sex: Some(Sex::Female) } => format!("Noted that {character} is female"),
            Self::SetSex { character, sex: Some(Sex::Male) } => format!("Noted that {character} is male"),
            Self::SetSex { character, sex: None } => format!("Left the sex of {character} unstated"),
            Self::Judge { retract, reject, confirm, .. } => {
                let parts = [("Confirmed", confirm), ("Rejected", reject), ("Retracted", retract)];
                let parts = parts.iter().filter(|(_, claims)| !claims.is_empty());
                parts.map(|(verb, claims)| judged(verb, claims, rules)).collect::<Vec<_>>().join(". ")
            }
            Self::UseRules { label, .. } => format!("Changed the rules to {label}"),
        }
    }
}

fn judged(verb: &str, claims: &[Claim], rules: &Rules) -> String {
    // A relation and its inverse are one.
    let mut pairs = BTreeSet::new();
    let claims: Vec<&Claim> = claims
        .iter()
        .filter(|it| pairs.insert([(&it.subject).min(&it.object), (&it.subject).max(&it.object)]))
        .collect();

    if claims.len() > RELATIONS_SPELLED {
        return format!("{verb} relations of {}", counted(claims.len(), "pair"));
    }
    let sentences = claims.iter().map(|Claim { subject, relation, object }| match rules.find(relation) {
        Ok(relation) => rules.sentence(subject, relation, object),
        Err(_) => format!("{subject} is {relation} of {object}"),
    });
    format!("{verb} that {}", listed(sentences))
}

fn check_name(name: &mut String) -> Result<(), DecisionError> {
    *name = tidy(name);
    match name.chars().count() {
        0 => Err("enter a name.".into()),
        1..=MAX_NAME_CHARS => Ok(()),
        _ => Err(format!("a name has at most {MAX_NAME_CHARS} letters. Shorten it.")),
    }
}

fn check_spans<'a>(
    mut spans: impl Iterator<Item = &'a Span>,
    document: &CurationDocument,
) -> Result<(), DecisionError> {
    match spans.find(|&&span| !document.contains(span)) {
        Some(Span { start, end }) => Err(format!("the text has no stretch from {start} to {end}.")),
        None => Ok(()),
    }
}
