//! Published forms. They never change, so each is read and parsed once.

use std::collections::HashMap;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use super::{Db, from_json, to_json};
use crate::compose::ComposedForm;
use crate::error::Result;
use crate::form::{Form, Key, Subject};

/// A bound on memory; a study seldom has more than a few dozen forms.
const MAX_CACHED: usize = 512;

#[derive(Debug)]
pub struct PublishedForm {
    pub name: String,
    pub version: i64,
    pub form: Form,
    pub key: Key,
}

/// A form without its content.
#[derive(Clone, Debug)]
pub struct FormEntry {
    pub id: i64,
    pub name: String,
    pub version: i64,
    pub estimated_seconds: f64,
}

#[derive(Clone, Default)]
pub(super) struct Cache(Arc<Mutex<HashMap<i64, Arc<PublishedForm>>>>);

impl Db {
    pub async fn insert_form(&mut self, study: i64, version: i64, composed: &ComposedForm) -> Result<()> {
        let insert = "INSERT INTO forms (study_id, version, name, estimated_seconds, form, answer_key)
            VALUES ($1, $2, $3, $4, $5, $6)";
        sqlx::query(insert)
            .bind(study)
            .bind(version)
            .bind(&composed.name)
            .bind(composed.form.estimated_seconds(&[]))
            .bind(to_json(&composed.form)?)
            .bind(to_json(&composed.key)?)
            .execute(self.connection())
            .await?;
        Ok(())
    }

    /// The forms of every version of the study, oldest first.
    pub async fn forms(&mut self, study: i64) -> Result<Vec<FormEntry>> {
        let select = "SELECT id, name, version, estimated_seconds FROM forms WHERE study_id = $1 ORDER BY id";
        let rows: Vec<(i64, String, i64, f64)> =
            sqlx::query_as(select).bind(study).fetch_all(self.connection()).await?;
        let entry =
            |(id, name, version, estimated_seconds)| FormEntry { id, name, version, estimated_seconds };
        Ok(rows.into_iter().map(entry).collect())
    }

    /// Not for a form inserted by a transaction still open: after a rollback its id could be used again.
    pub async fn form(&mut self, id: i64) -> Result<Arc<PublishedForm>> {
        if let Some(form) = self.forms.lock().get(&id) {
            return Ok(Arc::clone(form));
        }
        let select = sqlx::query_as("SELECT name, version, form, answer_key FROM forms WHERE id = $1");
        let (name, version, form, key): (String, i64, String, String) =
            select.bind(id).fetch_one(self.connection()).await?;
        let form = Arc::new(PublishedForm { name, version, form: from_json(&form)?, key: from_json(&key)? });
        let mut cached = self.forms.lock();
        if cached.len() >= MAX_CACHED {
            cached.clear();
        }
        cached.insert(id, Arc::clone(&form));
        Ok(form)
    }
}

impl PublishedForm {
    /// Each question's id and subject, in the form's order.
    pub fn subjects(&self) -> impl Iterator<Item = (&String, &Subject)> {
        self.form.questions().filter_map(|question| self.key.subjects.get_key_value(&question.id))
    }
}

impl Cache {
    fn lock(&self) -> MutexGuard<'_, HashMap<i64, Arc<PublishedForm>>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
