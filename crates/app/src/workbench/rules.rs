//! Stored rule bases: checked on saving, kept in versions, and tried on a graph before they are adopted.

use std::sync::Arc;

use jiff::Timestamp;
use tacit_base::error::{Error, Result};
use tacit_base::id::{RuleVersionId, WorkbenchId};
use tacit_base::process::background;
use tacit_base::secret;
use tacit_base::text::names;
use tacit_items::curation::{CurationDecision, LogAction, RuleEffect};
use tacit_reasoner::{Contradiction, Rules};
use tacit_store::workbench::rule_bases::{RuleVersion, RuleVersionInfo};
use tacit_store::{Db, Store};

use super::naming::free_name;
use super::{WorkbenchEdit, append, name_of, open};
use crate::accounts::{Actor, Rank};

pub const BUILT_IN: &str = "built-in";
pub const MAX_MEBIBYTES: usize = 2;
pub const MAX_NOTE_CHARS: usize = 200;

/// The built-in rules, or one version of a stored rule base.
#[derive(Clone)]
pub struct RuleBaseVersion {
    pub stored: Option<RuleVersion>,
    pub text: String,
}

/// A text that reads as rules.
pub struct CheckedRules {
    text: String,
    pub rules: Arc<Rules>,
    pub contradictions: Vec<Contradiction>,
}

pub struct RuleBaseEdit<'a> {
    pub name: &'a str,
    /// The latest version that its author knew of: 0 for a new rule base, and `None` for whichever it is.
    pub after: Option<i64>,
    pub note: &'a str,
    pub despite_contradictions: bool,
}

pub enum RuleSaveOutcome {
    New(RuleBaseVersion),
    /// The latest version already has this text.
    Same(RuleBaseVersion),
    /// Someone else has saved this version meanwhile, and nothing was stored.
    Overtaken(RuleBaseVersion),
    /// Nothing was stored.
    Contradictory,
}

impl RuleBaseVersion {
    /// `None` is the built-in one.
    pub async fn with_id(db: &mut Db, id: Option<RuleVersionId>) -> Result<Self> {
        match id {
            None => Ok(Self { stored: None, text: Rules::BUILT_IN.to_owned() }),
            Some(id) => db.rule_version(id).await.map(|(stored, text)| Self { stored: Some(stored), text }),
        }
    }

    /// By `built-in`, `NAME` for its latest version, or `NAME@3`.
    pub async fn find(db: &mut Db, reference: &str) -> Result<Self> {
        if reference == BUILT_IN {
            return Self::with_id(db, None).await;
        }

        let (name, number) =
            reference.split_once('@').map_or((reference, None), |(name, it)| (name, Some(it)));
        let history = db.rule_history(name).await?;
        let Some(latest) = history.first() else {
            let known = db.rule_bases().await?.into_iter().map(|it| it.name).chain([BUILT_IN.to_owned()]);
            let nearest = names::nearest(name, known);
            return Err(Error::not_found(format!("there is no rule base named `{name:.80}`.{nearest}")));
        };

        let found = history.iter().find(|it| number.is_none_or(|number| number.parse() == Ok(it.number)));
        let missing =
            || Error::not_found(format!("the versions of `{name}` run from 1 to {}.", latest.number));
        Self::with_id(db, Some(found.ok_or_else(missing)?.id)).await
    }

    pub fn id(&self) -> Option<RuleVersionId> {
        self.stored.as_ref().map(|stored| stored.id)
    }

    /// What [`RuleBaseVersion::find`] finds it by.
    pub fn reference(&self) -> String {
        self.stored.as_ref().map_or(BUILT_IN.to_owned(), |it| format!("{}@{}", it.name, it.number))
    }

    pub fn label(&self) -> String {
        let label = |it: &RuleVersion| format!("{}, version {}", it.name, it.number);
        self.stored.as_ref().map_or("the built-in rules".to_owned(), label)
    }

    /// The text, unless these are the built-in rules.
    pub(crate) fn own_text(self) -> Option<String> {
        self.stored.map(|_| self.text)
    }

    pub fn file_name(&self) -> String {
        let extension = if self.text.trim_start().starts_with('{') { "json" } else { "toml" };
        format!("{}.{extension}", self.reference().replace('@', "-"))
    }

    pub fn rules(&self) -> Result<Arc<Rules>> {
        match self.stored {
            None => Ok(Arc::new(Rules::built_in().clone())),
            Some(_) => Rules::parse(&self.label(), &self.text).map(Arc::new).map_err(Error::invalid),
        }
    }
}

impl CheckedRules {
    fn about(&self, author: &str, note: &str, now: Timestamp) -> RuleVersionInfo {
        RuleVersionInfo {
            saved_at: now,
            author: author.to_owned(),
            note: note.to_owned(),
            relations: self.rules.relations().count(),
            contradictions: self.contradictions.len(),
        }
    }
}

/// The latest version of each stored rule base.
pub async fn list(store: &Store) -> Result<Vec<RuleVersion>> {
    store.read().await?.rule_bases().await
}

/// See [`RuleBaseVersion::find`].
pub async fn named(store: &Store, reference: &str) -> Result<RuleBaseVersion> {
    RuleBaseVersion::find(&mut store.read().await?, reference).await
}

/// Every version of the same rule base, newest first. The built-in rules have none.
pub async fn history(store: &Store, version: &RuleBaseVersion) -> Result<Vec<RuleVersion>> {
    let Some(stored) = &version.stored else { return Ok(Vec::new()) };
    store.read().await?.rule_history(&stored.name).await
}

/// A first version is set against the built-in rules, from which most begin.
pub async fn previous(store: &Store, version: &RuleBaseVersion) -> Result<RuleBaseVersion> {
    match &version.stored {
        Some(stored) if stored.number > 1 => {
            named(store, &format!("{}@{}", stored.name, stored.number - 1)).await
        }
        _ => named(store, BUILT_IN).await,
    }
}

/// `None` is the built-in one.
pub(super) async fn load(db: &mut Db, version: Option<RuleVersionId>) -> Result<Arc<Rules>> {
    RuleBaseVersion::with_id(db, version).await?.rules()
}

/// `place` names the text in errors.
pub async fn check(place: &str, text: &str) -> Result<CheckedRules> {
    if text.len() > MAX_MEBIBYTES << 20 {
        return Err(Error::invalid(format!(
            "{place} is over the limit of {MAX_MEBIBYTES} MiB for stored rules."
        )));
    }

    let place = place.to_owned();
    let text = text.replace("\r\n", "\n");
    background::run(async move || {
        let rules = Rules::parse(&place, &text).map_err(Error::invalid)?;
        Ok(CheckedRules { contradictions: rules.check(), rules: Arc::new(rules), text })
    })
    .await
}

pub async fn save(
    store: &Store,
    actor: Actor<'_>,
    checked: &CheckedRules,
    edit: &RuleBaseEdit<'_>,
    now: Timestamp,
) -> Result<RuleSaveOutcome> {
    actor.require_rank(Rank::Researcher)?;

    let mut db = store.write().await?;
    let outcome = insert_version(&mut db, actor, checked, edit, now).await?;
    if let RuleSaveOutcome::New(version) = &outcome {
        actor.record(&mut db, None, &format!("saved the rules {}", version.label()), now).await?;
        db.commit().await?;
    }
    Ok(outcome)
}

async fn insert_version(
    db: &mut Db,
    actor: Actor<'_>,
    checked: &CheckedRules,
    edit: &RuleBaseEdit<'_>,
    now: Timestamp,
) -> Result<RuleSaveOutcome> {
    let RuleBaseEdit { name, note, .. } = *edit;
    names::check("rule base", name).map_err(Error::invalid)?;
    if name == BUILT_IN {
        return Err(Error::invalid("the built-in rules cannot be changed. Save them under another name."));
    }
    if note.chars().count() > MAX_NOTE_CHARS || note.contains(char::is_control) {
        return Err(Error::invalid(format!("a note is one line of up to {MAX_NOTE_CHARS} characters.")));
    }

    let mut number = 1;
    if let Some(latest) = db.rule_history(name).await?.first() {
        let version = RuleBaseVersion::with_id(db, Some(latest.id)).await?;
        match edit.after {
            _ if version.text == checked.text => return Ok(RuleSaveOutcome::Same(version)),
            Some(0) => {
                return Err(Error::invalid(format!(
                    "a rule base is already called `{name}`. Choose another name."
                )));
            }
            Some(known) if known != latest.number => return Ok(RuleSaveOutcome::Overtaken(version)),
            _ => number += latest.number,
        }
    }
    if !checked.contradictions.is_empty() && !edit.despite_contradictions {
        return Ok(RuleSaveOutcome::Contradictory);
    }

    let about = checked.about(actor.display_name(), note, now);
    match db.insert_rule_version(name, number, &about, &checked.text).await? {
        None => RuleBaseVersion::find(db, name).await.map(RuleSaveOutcome::Overtaken),
        stored => Ok(RuleSaveOutcome::New(RuleBaseVersion { stored, text: checked.text.clone() })),
    }
}

/// The version that has the rules which came with a graph, or `None` if they are the built-in ones. Rules
/// that are not stored yet become a new rule base, called after the `workbench`.
pub(super) async fn find_or_store(
    db: &mut Db,
    checked: &CheckedRules,
    workbench: &str,
    author: &str,
    now: Timestamp,
) -> Result<Option<RuleVersionId>> {
    if checked.text == Rules::BUILT_IN {
        return Ok(None);
    }
    if let Some(id) = db.rule_version_with_text(&checked.text).await? {
        return Ok(Some(id));
    }

    let taken: Vec<String> = db.rule_bases().await?.into_iter().map(|it| it.name).collect();
    let name = free_name(&format!("{workbench:.30} rules"), &taken);
    let about = checked.about(author, &format!("Came with the graph of the workbench {workbench}"), now);
    let stored = db.insert_rule_version(&name, 1, &about, &checked.text).await?;
    let taken_meanwhile = || Error::invalid("someone else stored rules at the same moment. Try again.");
    stored.map(|it| Some(it.id)).ok_or_else(taken_meanwhile)
}

/// Saves an earlier version's text as the latest, so that the history loses nothing. `after` is as in a [`RuleBaseEdit`].
pub async fn restore(
    store: &Store,
    actor: Actor<'_>,
    earlier: &RuleBaseVersion,
    after: Option<i64>,
    now: Timestamp,
) -> Result<RuleBaseVersion> {
    actor.require_rank(Rank::Researcher)?;
    let stored =
        earlier.stored.as_ref().ok_or_else(|| Error::invalid("the built-in rules have no history."))?;

    let checked = check(&earlier.label(), &earlier.text).await?;
    let note = format!("Returned to version {}", stored.number);
    let edit = RuleBaseEdit { name: &stored.name, after, note: &note, despite_contradictions: true };

    let mut db = store.write().await?;
    let outcome = insert_version(&mut db, actor, &checked, &edit, now).await?;
    let (RuleSaveOutcome::New(latest) | RuleSaveOutcome::Same(latest)) = outcome else {
        return Err(Error::invalid(
            "someone has saved a newer version meanwhile, so nothing was changed. Look at theirs first.",
        ));
    };
    actor.record(&mut db, None, &format!("returned the rules to {}", earlier.label()), now).await?;
    db.commit().await?;
    Ok(latest)
}

pub async fn in_use(store: &Store, workbench: WorkbenchId) -> Result<RuleBaseVersion> {
    let id = open(store, workbench).await?.curation.rules();
    RuleBaseVersion::with_id(&mut store.read().await?, id).await
}

/// What would change in the workbench's graph under `rules`.
pub async fn effect(store: &Store, workbench: WorkbenchId, rules: Arc<Rules>) -> Result<RuleEffect> {
    open(store, workbench).await?.compute(move |it| it.curation.effect(&it.rules, &rules)).await
}

/// It is a decision like any other, and can be undone in the workbench.
pub async fn adopt(
    store: &Store,
    actor: Actor<'_>,
    workbench: WorkbenchId,
    version: &RuleBaseVersion,
    now: Timestamp,
) -> Result<()> {
    actor.require_rank(Rank::Researcher)?;
    let is_new = in_use(store, workbench).await?.id() != version.id();

    let mut db = store.write().await?;
    let workbench = db.lock_workbench(workbench).await?;
    if is_new {
        let decision = CurationDecision::UseRules { version: version.id(), label: version.label() };
        let edit = WorkbenchEdit {
            key: &secret::token()?,
            action: LogAction::Decide(decision),
            author: actor.account().map(|account| account.name.as_str()),
        };
        append(&mut db, &workbench, edit, now).await?;
    }

    let action = format!("gave the workbench {} {}", name_of(&workbench), version.label());
    actor.record(&mut db, None, &action, now).await?;
    db.commit().await
}
