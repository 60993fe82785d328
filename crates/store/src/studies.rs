//! Studies and their publications.

pub mod codes;
pub mod cohorts;
pub(crate) mod form_cache;
pub mod forms;
pub mod item_tables;
pub mod judges;
pub mod model_sittings;
pub mod packed_form;
pub mod probes;
pub mod samples;

use jiff::Timestamp;
use sqlx::any::AnyRow;
use tacit_base::error::{Error, Result};
use tacit_base::id::StudyId;
use tacit_base::text::names;
use tacit_forms::definition::{Draft, StudyState};

use crate::database::columns::Columns;
use crate::database::query::{Execute, Fetch};
use crate::{Db, from_json, searchable, time, to_json};

#[derive(Clone, Debug)]
pub struct Study {
    pub id: StudyId,
    pub name: String,
    pub state: StudyState,
    pub draft: Draft,
    /// The current publication; 0 before the first.
    pub version: i64,
    pub created_at: Timestamp,
    /// Until when those who had started may go on, once it is closed.
    pub answers_until: Option<Timestamp>,
}

#[derive(Clone, Debug)]
pub struct Publication {
    pub version: i64,
    pub digest: String,
    pub draft: Draft,
    pub published_at: Timestamp,
}

impl Db {
    /// Oldest first.
    pub async fn studies(&mut self) -> Result<Vec<Study>> {
        let rows = sqlx::query("SELECT * FROM studies ORDER BY id").all(self).await?;
        rows.iter().map(study).collect()
    }

    pub async fn study_with_id(&mut self, id: StudyId) -> Result<Study> {
        let row = sqlx::query("SELECT * FROM studies WHERE id = $1").bind(id.0).optional(self).await?;
        study(&row.ok_or_else(|| Error::not_found("the study was deleted."))?)
    }

    pub async fn find_study(&mut self, name: &str) -> Result<Option<Study>> {
        let select = sqlx::query("SELECT * FROM studies WHERE name = $1").bind(searchable(name));
        select.optional(self).await?.as_ref().map(study).transpose()
    }

    pub async fn study(&mut self, name: &str) -> Result<Study> {
        if let Some(study) = self.find_study(name).await? {
            return Ok(study);
        }
        let remedy = match self.studies().await?.as_slice() {
            [] => " Publish one with `tacit study publish FILE`.".to_owned(),
            studies => names::nearest(name, studies.iter().map(|study| &study.name)),
        };
        Err(Error::not_found(format!("no study is called `{name}`.{remedy}")))
    }

    /// Makes other writers to the study wait for this transaction, and gives its state and version.
    pub async fn lock_study(&mut self, study: StudyId) -> Result<(StudyState, i64)> {
        let lock =
            sqlx::query_as("UPDATE studies SET version = version WHERE id = $1 RETURNING state, version");
        let (text, version): (String, i64) = lock.bind(study.0).one(self).await?;
        Ok((state(&text)?, version))
    }

    /// The new study's id, or `None` if the name is taken.
    pub async fn insert_study(&mut self, draft: &Draft, now: Timestamp) -> Result<Option<StudyId>> {
        let insert = "INSERT INTO studies (name, state, draft, created_at) VALUES ($1, $2, $3, $4)
            ON CONFLICT (name) DO NOTHING RETURNING id";
        let query = sqlx::query_scalar(insert).bind(&draft.definition.name).bind(StudyState::Draft.as_str());
        Ok(query.bind(to_json(draft)?).bind(now.as_millisecond()).optional(self).await?.map(StudyId))
    }

    pub async fn set_draft(&mut self, study: StudyId, draft: &Draft) -> Result<()> {
        let update = sqlx::query("UPDATE studies SET draft = $1 WHERE id = $2");
        update.bind(to_json(draft)?).bind(study.0).run(self).await?;
        Ok(())
    }

    pub async fn set_state(
        &mut self,
        study: StudyId,
        state: StudyState,
        answers_until: Option<Timestamp>,
    ) -> Result<()> {
        let update = sqlx::query("UPDATE studies SET state = $1, answers_until = $2 WHERE id = $3");
        let until = answers_until.map(Timestamp::as_millisecond);
        update.bind(state.as_str()).bind(until).bind(study.0).run(self).await.map(drop)
    }

    /// Stores the publication and makes it the current one. `consent` is all that its participants agree to.
    pub async fn insert_publication(
        &mut self,
        study: StudyId,
        publication: &Publication,
        consent: &str,
    ) -> Result<()> {
        let insert =
            "INSERT INTO publications (study_id, version, digest, consent, draft, published_at, debrief)
            VALUES ($1, $2, $3, $4, $5, $6, $7)";
        sqlx::query(insert)
            .bind(study.0)
            .bind(publication.version)
            .bind(&publication.digest)
            .bind(to_json(&consent)?)
            .bind(to_json(&publication.draft)?)
            .bind(publication.published_at.as_millisecond())
            .bind(to_json(&publication.draft.definition.debrief.trim())?)
            .run(self)
            .await?;
        let update = sqlx::query("UPDATE studies SET version = $1 WHERE id = $2");
        update.bind(publication.version).bind(study.0).run(self).await?;
        Ok(())
    }

    /// Oldest first.
    pub async fn publications(&mut self, study: StudyId) -> Result<Vec<Publication>> {
        let select = "SELECT version, digest, draft, published_at FROM publications WHERE study_id = $1 ORDER BY version";
        let rows: Vec<(i64, String, String, i64)> = sqlx::query_as(select).bind(study.0).all(self).await?;
        let publication = |(version, digest, draft, at): (i64, String, String, i64)| {
            Ok(Publication { version, digest, draft: from_json(&draft)?, published_at: time(at)? })
        };
        rows.into_iter().map(publication).collect()
    }

    /// The consent text of one publication.
    pub async fn consent(&mut self, study: StudyId, version: i64) -> Result<String> {
        let select =
            sqlx::query_scalar("SELECT consent FROM publications WHERE study_id = $1 AND version = $2");
        let consent: String = select.bind(study.0).bind(version).one(self).await?;
        from_json(&consent)
    }

    /// Likewise, its debrief. Empty if it has none.
    pub async fn debrief(&mut self, study: StudyId, version: i64) -> Result<String> {
        let select =
            sqlx::query_scalar("SELECT debrief FROM publications WHERE study_id = $1 AND version = $2");
        let debrief: String = select.bind(study.0).bind(version).one(self).await?;
        from_json(&debrief)
    }
}

fn study(row: &AnyRow) -> Result<Study> {
    Ok(Study {
        id: row.read("id")?,
        name: row.read("name")?,
        state: state(&row.read::<String>("state")?)?,
        draft: row.json("draft")?,
        version: row.read("version")?,
        created_at: row.read("created_at")?,
        answers_until: row.read("answers_until")?,
    })
}

pub(super) fn state(text: &str) -> Result<StudyState> {
    StudyState::parse(text).ok_or_else(|| Error::internal(format!("a study has the unknown state `{text}`")))
}
