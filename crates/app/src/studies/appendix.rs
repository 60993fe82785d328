//! All that an ethics board or a reviewer asks about a study. It names nobody, and holds no link or code.

mod procedure;

use std::collections::BTreeMap;

use jiff::Timestamp;
use serde::Serialize;
use tacit_base::error::{Error, Result};
use tacit_base::text::words::listed;
use tacit_forms::definition::{Cohort, CohortKind, Definition, Draft, ExtraSection};
use tacit_forms::form::Form;
use tacit_forms::submission::SubmissionStatus;
use tacit_report::analysis;
use tacit_report::analysis::{Metric, Participants};
use tacit_store::studies::Study;
use tacit_store::{Db, Store};

use super::design::drafting;
use super::erasure::erasing;
use super::erasure::erasing::HeldIds;
use super::fieldwork::entry;
use super::fieldwork::pay_rate::PayRate;
use super::fieldwork::payments::Ledger;
use super::results::observing;
use super::versions::publishing;
use crate::accounts::{Actor, Role};

#[derive(Serialize)]
pub struct Appendix {
    pub study: String,
    pub title: String,
    pub approval: String,
    pub contact: String,
    /// The version that it describes, and when that was published. `None` for a draft.
    pub published: Option<(i64, Timestamp)>,
    pub made_at: Timestamp,
    /// Markdown, like the two below.
    pub consent: String,
    pub debrief: String,
    pub retention: String,
    /// The longest form.
    #[serde(skip)]
    pub sample: Form,
    /// Those of its sections that some cohort gets.
    #[serde(skip)]
    pub extras: Vec<ExtraSection>,
    /// The pages are worded as for this cohort, if all are timed as it is.
    #[serde(skip)]
    pub timed_cohort: Option<Cohort>,
    /// Sentences on the forms and their checks.
    pub procedure: Vec<String>,
    /// By the name of each cohort of people, sentences on how they come and what they are paid.
    pub recruitment: Vec<(String, Vec<String>)>,
    pub stored: Vec<&'static str>,
    /// `None` until someone has started.
    pub fieldwork: Option<Fieldwork>,
}

#[derive(Serialize)]
pub struct Fieldwork {
    pub participants: Participants,
    /// By cohort, for those that are paid.
    pub pay: Vec<CohortPay>,
    /// The other consent texts that people agreed to, each with how many did.
    pub earlier_consents: Vec<(String, usize)>,
    pub held: HeldIds,
}

#[derive(Serialize)]
pub struct CohortPay {
    pub cohort: String,
    pub approved: usize,
    /// They finished, and are not approved.
    pub held_back: usize,
    /// What Prolific's export says, as in "4 approved and 1 returned". Empty without one.
    pub on_service: String,
    pub rate: Option<PayRate>,
    pub bonuses_paid: Option<String>,
}

/// Of the version that participants get, or of the draft if none is published or `of_draft`.
pub async fn of_study(
    store: &Store,
    actor: Actor<'_>,
    study: &Study,
    of_draft: bool,
    now: Timestamp,
) -> Result<Appendix> {
    actor.require_role(store, &study.name, Role::Analyst).await?;

    let mut db = store.read().await?;
    let Some(publication) = db.publications(study.id).await?.pop().filter(|_| !of_draft) else {
        drop(db);
        return self::of_draft(store, &study.draft, now).await;
    };
    let entries = db.forms_of_version(study.id, publication.version).await?;
    let longest = entry::longest(&entries).ok_or_else(|| Error::internal("a version has no form"))?;
    let sample = db.form(longest.id).await?;
    let consent = db.consent(study.id, publication.version).await?;
    drop(db);

    // These apply without publishing.
    let Definition { cohorts, retention, .. } = study.draft.definition.clone();
    let definition = Definition { cohorts, retention, ..publication.draft.definition };
    let has_checks = sample.key.subjects.values().any(|it| it.is_check() && !it.is_instructed_check());
    let appendix = Appendix::new(&definition, consent, (sample.form.clone(), entries.len(), has_checks), now);
    Ok(Appendix {
        published: Some((publication.version, publication.published_at)),
        fieldwork: fieldwork(store, study, &appendix.consent, now).await?,
        ..appendix
    })
}

/// For a board, which decides before anyone takes part.
pub async fn of_draft(store: &Store, draft: &Draft, now: Timestamp) -> Result<Appendix> {
    let composition = publishing::compose(store, draft).await?;
    let count = composition.forms.len();
    let longest = composition.forms.iter().max_by(|a, b| a.estimated_seconds.total_cmp(&b.estimated_seconds));
    let longest =
        longest.ok_or_else(|| Error::invalid("the study has no form. Give it something to ask about."))?;
    let longest = longest.unpack()?.form;
    let has_checks = !composition.checks.is_empty();
    Ok(Appendix::new(&draft.definition, composition.consent, (longest, count, has_checks), now))
}

impl Appendix {
    fn new(
        definition: &Definition,
        consent: String,
        (sample, forms, has_checks): (Form, usize, bool),
        now: Timestamp,
    ) -> Self {
        let people = || definition.cohorts.iter().filter(|cohort| cohort.kind == CohortKind::People);
        Self {
            study: definition.name.clone(),
            title: definition.title.clone(),
            approval: definition.approval.trim().to_owned(),
            contact: definition.contact.trim().to_owned(),
            published: None,
            made_at: now,
            consent,
            debrief: definition.debrief.trim().to_owned(),
            retention: definition.retention.trim().to_owned(),
            procedure: procedure::of_forms(definition, &sample, forms, has_checks),
            recruitment: people()
                .map(|cohort| {
                    (cohort.name.clone(), procedure::of_cohort(definition, cohort, &sample, has_checks))
                })
                .collect(),
            stored: procedure::stored(definition, people()),
            extras: people().flat_map(Cohort::extras).collect(),
            timed_cohort: people().next().filter(|_| people().all(|it| it.entry.is_timed())).cloned(),
            sample,
            fieldwork: None,
        }
    }
}

async fn fieldwork(store: &Store, study: &Study, consent: &str, now: Timestamp) -> Result<Option<Fieldwork>> {
    let observations = observing::observe(store, study, &[]).await?;
    if observations.raters.is_empty() {
        return Ok(None);
    }
    let participants = analysis::participants(&observations, &drafting::plan(&study.draft)?);

    let mut db = store.read().await?;
    let mut pay = Vec::new();
    let mut agreed: BTreeMap<String, usize> = BTreeMap::new();
    for cohort in db.cohorts(study.id).await?.iter().filter(|it| it.settings.kind == CohortKind::People) {
        for sitting in db.first_sittings(cohort.id).await? {
            *agreed.entry(sitting.consent_version).or_default() += 1;
        }
        let ledger = Ledger::load(&mut db, cohort, now).await?;
        let settings = &cohort.settings;
        if ledger.payments.is_empty() || !(settings.is_paid() || ledger.bonuses_paid() > 0.0) {
            continue;
        }
        let counts = participants.cohorts.iter().find(|counts| counts.cohort == settings.name);
        let finished = ledger.payments.iter().filter(|payment| payment.completion_code.is_some());
        pay.push(CohortPay {
            cohort: settings.name.clone(),
            approved: ledger.payments.iter().filter(|payment| payment.approved).count(),
            held_back: finished.filter(|payment| !payment.approved).count(),
            on_service: statuses(&ledger),
            rate: counts.and_then(|it| {
                PayRate::measured(settings, it.estimates.value(Metric::MedianMinutes), it.included)
            }),
            bonuses_paid: (settings.bonus.is_some() || !ledger.rounds.is_empty())
                .then(|| settings.money(ledger.bonuses_paid())),
        });
    }

    agreed.remove(&entry::consent_version(consent));
    let earlier_consents = texts_agreed_to(&mut db, study, agreed).await?;
    let held = erasing::count_ids(&mut db, study.id).await?;
    Ok(Some(Fieldwork { participants, pay, earlier_consents, held }))
}

fn statuses(ledger: &Ledger) -> String {
    let count =
        |status| ledger.payments.iter().filter(|payment| payment.service_status == Some(status)).count();
    let found = SubmissionStatus::ALL.into_iter().filter(|&status| count(status) > 0);
    listed(found.map(|status| format!("{} {}", count(status), status.in_words())))
}

/// `agreed` has how many people agreed to each digest.
async fn texts_agreed_to(
    db: &mut Db,
    study: &Study,
    mut agreed: BTreeMap<String, usize>,
) -> Result<Vec<(String, usize)>> {
    let mut texts = Vec::new();
    for version in 1..study.version {
        let text = db.consent(study.id, version).await?;
        texts.extend(agreed.remove(&entry::consent_version(&text)).map(|people| (text, people)));
    }
    Ok(texts)
}
