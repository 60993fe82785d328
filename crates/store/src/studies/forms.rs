//! Published forms, and those drawn from them for one sitting.

use std::collections::hash_map::Entry;
use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::sync::Arc;

use tacit_base::error::{Error, Result};
use tacit_base::id::{FormId, StudyId};
use tacit_base::secret;
use tacit_forms::form::{Form, FormKey, FormLandmarks, Originals, QuestionSubject, Selection, Spliced};
use tacit_forms::lineage::{Lineage, QuestionMeaning};

use super::packed_form::PackedForm;
use crate::database::query::{Execute, Fetch};
use crate::{Db, from_json, to_json};

/// What a drawn form is called, by whom it is for. An expert's keeps the name of the form that it is cut from.
pub(crate) const DRAWN: &str = "adaptive";
const IMPORTED: &str = "imported";

#[derive(Debug)]
pub struct PublishedForm {
    pub name: String,
    pub version: i64,
    pub form: Form,
    pub key: FormKey,
    /// For each question of a drawn form, the published form that it came from and its id there.
    pub origins: HashMap<String, (FormId, String)>,
}

/// A form without its content.
#[derive(Clone, Debug)]
pub struct FormEntry {
    pub id: FormId,
    pub name: String,
    pub version: i64,
    pub estimated_seconds: f64,
}

impl Db {
    pub async fn insert_form(&mut self, study: StudyId, version: i64, packed: &PackedForm) -> Result<()> {
        let (form, key) = packed.json()?;
        let insert = "INSERT INTO forms (study_id, version, name, estimated_seconds, form, answer_key)
            VALUES ($1, $2, $3, $4, $5, $6) RETURNING id";
        let id: i64 = sqlx::query_scalar(insert)
            .bind(study.0)
            .bind(version)
            .bind(&packed.outline.name)
            .bind(packed.estimated_seconds)
            .bind(form)
            .bind(key)
            .one(self)
            .await?;
        let insert = sqlx::query("INSERT INTO form_landmarks (form_id, landmarks) VALUES ($1, $2)");
        insert.bind(id).bind(&packed.landmarks).run(self).await.map(drop)
    }

    pub async fn insert_drawn_form(
        &mut self,
        study: StudyId,
        version: i64,
        selection: &Selection,
        seconds: f64,
    ) -> Result<FormId> {
        let insert = "INSERT INTO forms (study_id, version, name, estimated_seconds, form, answer_key, drawn)
            VALUES ($1, $2, $3, $4, $5, '', 1) RETURNING id";
        let query =
            sqlx::query_scalar(insert).bind(study.0).bind(version).bind(secret::token()?).bind(seconds);
        query.bind(to_json(selection)?).one(self).await.map(FormId)
    }

    pub async fn delete_unused_drawn_forms(&mut self, study: StudyId) -> Result<()> {
        let delete = "DELETE FROM forms WHERE study_id = $1 AND drawn = 1
            AND NOT EXISTS (SELECT 1 FROM sittings WHERE form_id = forms.id)";
        sqlx::query(delete).bind(study.0).run(self).await?;
        Ok(())
    }

    /// The published forms of every version of the study, oldest first.
    pub async fn forms(&mut self, study: StudyId) -> Result<Vec<FormEntry>> {
        let select = "SELECT id, name, version, estimated_seconds FROM forms WHERE study_id = $1 AND drawn = 0 ORDER BY id";
        let rows: Vec<(i64, String, i64, f64)> = sqlx::query_as(select).bind(study.0).all(self).await?;
        let entry = |(id, name, version, estimated_seconds)| FormEntry {
            id: FormId(id),
            name,
            version,
            estimated_seconds,
        };
        Ok(rows.into_iter().map(entry).collect())
    }

    /// Those of one version, which must not be published by a transaction still open.
    pub async fn forms_of_version(&mut self, study: StudyId, version: i64) -> Result<Arc<Vec<FormEntry>>> {
        if let Some(forms) = self.forms.lists.get((study, version)) {
            return Ok(forms);
        }
        let mut forms = self.forms(study).await?;
        forms.retain(|form| form.version == version);
        Ok(match forms.len() {
            0 => Arc::default(),
            count => self.forms.lists.put((study, version), forms, count),
        })
    }

    /// Of the study's published forms with these `ids`.
    pub async fn form_landmarks(
        &mut self,
        study: StudyId,
        ids: BTreeSet<FormId>,
    ) -> Result<HashMap<FormId, Arc<FormLandmarks>>> {
        let mut found: HashMap<_, _> =
            ids.iter().filter_map(|&id| Some((id, self.forms.landmarks.get(id)?))).collect();
        if found.len() == ids.len() {
            return Ok(found);
        }

        let select = "SELECT form_id, landmarks FROM form_landmarks JOIN forms ON forms.id = form_id
            WHERE study_id = $1 AND drawn = 0";
        let stored: HashMap<i64, String> =
            sqlx::query_as(select).bind(study.0).all(self).await?.into_iter().collect();
        for id in ids {
            let Entry::Vacant(entry) = found.entry(id) else { continue };
            let landmarks = match stored.get(&id.0) {
                Some(stored) => from_json(stored)?,
                None => self.published_form(id).await?.landmarks(),
            };
            entry.insert(self.forms.landmarks.put(id, landmarks, 1));
        }
        Ok(found)
    }

    /// Not for a form published by a transaction still open: after a rollback its id could be used again.
    pub async fn form(&mut self, id: FormId) -> Result<Arc<PublishedForm>> {
        if let Some(form) = self.forms.published.get(id).or_else(|| self.forms.drawn.get(id)) {
            return Ok(form);
        }
        let select = sqlx::query_as("SELECT form, version FROM forms WHERE id = $1 AND drawn = 1").bind(id.0);
        let drawn: Option<(String, i64)> = select.optional(self).await?;
        let Some((selection, version)) = drawn else { return self.published_form(id).await };
        let form = self.splice(from_json(&selection)?, version).await?;
        // This very transaction may have drawn it.
        Ok(if self.is_writing { Arc::new(form) } else { self.forms.drawn.put(id, form, 1) })
    }

    pub async fn published_forms(
        &mut self,
        ids: BTreeSet<FormId>,
    ) -> Result<BTreeMap<FormId, Arc<PublishedForm>>> {
        let mut forms = BTreeMap::new();
        for id in ids {
            forms.insert(id, self.published_form(id).await?);
        }
        Ok(forms)
    }

    async fn published_form(&mut self, id: FormId) -> Result<Arc<PublishedForm>> {
        if let Some(form) = self.forms.published.get(id) {
            return Ok(form);
        }
        let select = sqlx::query_as("SELECT name, version, form, answer_key FROM forms WHERE id = $1");
        let (name, version, form, key): (String, i64, String, String) = select.bind(id.0).one(self).await?;
        let bytes = form.len() + key.len();
        let (form, key) = (from_json(&form)?, from_json(&key)?);
        let form = PublishedForm { name, version, form, key, origins: HashMap::new() };
        Ok(self.forms.published.put(id, form, bytes))
    }

    async fn splice(&mut self, selection: Selection, version: i64) -> Result<PublishedForm> {
        let published = self.published_forms(selection.forms()).await?;
        let Spliced { form, key, origins } = (selection.splice(&originals(&published)))
            .ok_or_else(|| Error::internal("a drawn form does not fit the published ones"))?;
        let name = match published.values().next() {
            _ if selection.is_imported => IMPORTED,
            Some(only) if selection.known_sections.is_some() => &only.name,
            _ => DRAWN,
        };
        Ok(PublishedForm { name: name.to_owned(), version, form, key, origins })
    }
}

pub fn originals(forms: &BTreeMap<FormId, Arc<PublishedForm>>) -> Originals<'_> {
    forms.iter().map(|(&id, published)| (id, (&published.form, &published.key))).collect()
}

impl PublishedForm {
    /// The published form and question behind a question of this form, whose id is `own`.
    pub fn origin<'a>(&'a self, own: FormId, question: &'a str) -> (FormId, &'a str) {
        self.origins.get(question).map_or((own, question), |(form, question)| (*form, question))
    }

    /// What a question of this form, whose id is `own`, now stands for.
    pub fn meaning<'a>(
        &self,
        own: FormId,
        question: &str,
        lineage: &'a Lineage,
    ) -> Option<QuestionMeaning<'a>> {
        let (form, question) = self.origin(own, question);
        lineage.meaning(form, question)
    }

    /// Whether none of the things that it has people judge still counts. Its id is `own`.
    pub fn is_set_aside(&self, own: FormId, lineage: &Lineage) -> bool {
        let has_items = !self.key.contexts.is_empty();
        let is_judged =
            |subject: &QuestionSubject| !subject.is_on_check() && subject.context.is_some() == has_items;
        let judged = self.key.subjects.iter().filter(|(_, subject)| is_judged(subject));
        !judged.filter_map(|(id, _)| self.meaning(own, id, lineage)).any(|meaning| meaning.is_counted())
    }

    pub fn landmarks(&self) -> FormLandmarks {
        FormLandmarks::new(&self.form, &self.key)
    }

    /// Each question's id and subject, in the form's order.
    pub fn subjects(&self) -> impl Iterator<Item = (&String, &QuestionSubject)> {
        self.form.questions().filter_map(|question| self.key.subjects.get_key_value(&question.id))
    }
}
