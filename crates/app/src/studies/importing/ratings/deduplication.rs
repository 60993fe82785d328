//! Tells which of a table's ratings the study has already, under whatever version they came.

use std::collections::{BTreeMap, HashMap};
use std::sync::Arc;

use tacit_base::digest;
use tacit_base::error::ambiguity::TableSetting;
use tacit_base::error::{Error, Result};
use tacit_base::id::FormId;
use tacit_base::text::words::{counted, quoted};
use tacit_forms::form::Route;
use tacit_forms::sitting::Sitting;
use tacit_store::Db;
use tacit_store::fieldwork::imports::ImportedResponse;
use tacit_store::studies::Study;

use super::questions::{QuestionLocation, StudyQuestions};
use super::{RatingsImportReport, RatingsImportRequest, TOOL};

/// By the item's index in the study's lineage. Raters who gave the same answer share it.
pub type StoredAnswers = BTreeMap<usize, Arc<StoredAnswer>>;

pub struct StoredAnswer {
    /// The published form and its question.
    pub origin: (FormId, String),
    /// As that form has it, and as the latest version does.
    pub code: String,
    pub latest_code: String,
}

pub struct ImportedRater<'a> {
    pub name: Option<&'a str>,
    /// What a rater with a name is known again by.
    pub id: Option<String>,
    pub source: &'a str,
    pub answers: StoredAnswers,
    /// The sitting that they have in the cohort already.
    pub sitting: Option<Sitting>,
}

impl StoredAnswer {
    pub fn at(
        place: &QuestionLocation,
        code: &str,
        questions: &StudyQuestions,
    ) -> Option<(usize, Arc<Self>)> {
        Self::from_stored((place.form, &place.question), code, questions)
    }

    fn from_stored(
        (form, question): (FormId, &str),
        code: &str,
        questions: &StudyQuestions,
    ) -> Option<(usize, Arc<Self>)> {
        let meaning = questions.lineage.meaning(form, question)?;
        let origin = (form, question.to_owned());
        let latest_code = meaning.code(code).into_owned();
        Some((meaning.index, Arc::new(Self { origin, code: code.to_owned(), latest_code })))
    }
}

pub fn fingerprint(answers: &StoredAnswers) -> String {
    digest::sha256_hex(
        &answers.iter().map(|(item, it)| format!("{item} {}\n", it.latest_code)).collect::<String>(),
    )
}

pub struct RatingDeduplicator<'a> {
    pub db: &'a mut Db,
    pub study: &'a Study,
    pub questions: &'a StudyQuestions,
    pub request: &'a RatingsImportRequest<'a>,
    pub report: &'a mut RatingsImportReport,
}

impl RatingDeduplicator<'_> {
    /// The raters who have something new, each with all the answers that their sitting is to hold.
    pub async fn additions<'r>(&mut self, raters: Vec<ImportedRater<'r>>) -> Result<Vec<ImportedRater<'r>>> {
        let mut known: HashMap<Option<String>, Vec<ImportedResponse>> = HashMap::new();
        for earlier in self.db.imported(self.study.id, TOOL).await? {
            known.entry(earlier.trace.response_id.clone()).or_default().push(earlier);
        }
        if self.request.ratings.is_anonymous() {
            return self.anonymous(raters, &known.remove(&None).unwrap_or_default()).await;
        }
        let mut additions = Vec::new();
        for rater in raters {
            let earlier = known.get(&rater.id).map_or(&[][..], Vec::as_slice);
            additions.extend(self.named(rater, earlier).await?);
        }
        Ok(additions)
    }

    async fn named<'r>(
        &mut self,
        mut rater: ImportedRater<'r>,
        earlier: &[ImportedResponse],
    ) -> Result<Option<ImportedRater<'r>>> {
        let whole = fingerprint(&rater.answers);
        let mut kept = StoredAnswers::new();
        let (here, elsewhere): (Vec<&ImportedResponse>, Vec<_>) =
            earlier.iter().partition(|it| it.cohort == self.request.cohort);
        for known in here.into_iter().chain(elsewhere) {
            let is_here = known.cohort == self.request.cohort;
            if known.withdrawn {
                if is_here || known.trace.fingerprint == whole {
                    self.report.ratings.withdrawn += rater.answers.len();
                    return Ok(None);
                }
                continue;
            }

            let (sitting, source, stored) = self.stored(known).await?;
            let is_equal = |(item, answer): (&usize, &Arc<StoredAnswer>)| {
                Some(stored.get(item)?.latest_code == answer.latest_code)
            };
            let shared: Vec<bool> = rater.answers.iter().filter_map(is_equal).collect();
            let equal = shared.iter().filter(|&&is_equal| is_equal).count();

            // In another cohort, one name may be another person, or the same one in a second round.
            let is_again = is_here
                || (equal > 0 && equal == shared.len() && {
                    let name = quoted(rater.name.unwrap_or_default());
                    let problem = format!(
                        "{name} has the same {} in the cohort `{}`.",
                        counted(equal, "rating"),
                        known.cohort
                    );
                    self.is_repeat(equal == rater.answers.len(), &problem)?
                });
            if is_again {
                self.report.ratings.known += equal;
                self.report.ratings.changed += shared.len() - equal;
                rater.answers.retain(|item, _| !stored.contains_key(item));
            }
            if is_here && source == rater.source {
                (rater.sitting, kept) = (Some(sitting), stored);
            }
        }

        self.report.ratings.new += rater.answers.len();
        let responses = &mut self.report.responses;
        *match (rater.answers.is_empty(), &rater.sitting) {
            (true, _) => &mut responses.known,
            (false, Some(_)) => &mut responses.extended,
            (false, None) => &mut responses.new,
        } += 1;

        if rater.answers.is_empty() {
            return Ok(None);
        }
        rater.answers.extend(kept);
        Ok(Some(rater))
    }

    /// Votes with no rater are known only by how many an item has of each label.
    async fn anonymous<'r>(
        &mut self,
        votes: Vec<ImportedRater<'r>>,
        earlier: &[ImportedResponse],
    ) -> Result<Vec<ImportedRater<'r>>> {
        let mut stored: HashMap<usize, Vec<String>> = HashMap::new();
        for known in earlier.iter().filter(|known| !known.withdrawn) {
            for (item, answer) in self.stored(known).await?.2 {
                stored.entry(item).or_default().push(answer.latest_code.clone());
            }
        }

        let each = || votes.iter().flat_map(|vote| &vote.answers);
        let on_known_items = each().filter(|(item, _)| stored.contains_key(item)).count();
        let mut take = |(item, answer): (&usize, &Arc<StoredAnswer>)| {
            let codes = stored.get_mut(item)?;
            Some(codes.swap_remove(codes.iter().position(|code| *code == answer.latest_code)?))
        };
        let mut is_known: Vec<bool> = each().map(|vote| take(vote).is_some()).collect();
        let is_whole = !is_known.contains(&false) && each().all(|(item, _)| stored[item].is_empty());

        let problem = format!(
            "no rater is named, and {} of items that have such votes already.",
            if on_known_items == 1 {
                "1 vote is".to_owned()
            } else {
                format!("{} are", counted(on_known_items, "vote"))
            }
        );
        if is_known.contains(&true) && !self.is_repeat(is_whole, &problem)? {
            is_known.fill(false);
        }

        let fresh: Vec<ImportedRater> =
            votes.into_iter().zip(&is_known).filter(|(_, known)| !**known).map(|(it, _)| it).collect();
        let new = fresh.len();
        let known = is_known.len() - fresh.len();
        (self.report.ratings.new, self.report.ratings.known) = (new, known);
        (self.report.responses.new, self.report.responses.known) = (new, known);
        Ok(fresh)
    }

    /// Whether ratings like stored ones are those again. Unless the user has said, they are only if `all_are_alike`.
    fn is_repeat(&self, all_are_alike: bool, problem: &str) -> Result<bool> {
        match self.request.options.overlap.as_deref() {
            Some(said) => Ok(said == "same"),
            None if all_are_alike => Ok(true),
            None => {
                let ambiguity = self.request.ratings.frame.ambiguity(problem);
                let ambiguity =
                    ambiguity.or("the table repeats those, and adds others", TableSetting::Overlap, ["same"]);
                Err(Error::from(ambiguity.or("all its ratings are new", TableSetting::Overlap, ["new"])))
            }
        }
    }

    /// A sitting, its source and its answers.
    async fn stored(&mut self, known: &ImportedResponse) -> Result<(Sitting, String, StoredAnswers)> {
        let (sitting, sheet) = self.db.sitting_by_pseudonym(self.study.id, &known.pseudonym).await?;
        if sitting.withdrawn_at.is_some() {
            return Err(Error::invalid("a rater has just withdrawn. Import again."));
        }

        let drawn = self.db.form(sitting.form).await?;
        let route = Route::new(&drawn.form, &sheet, &sitting.extras);
        let answers = drawn.key.read(&route).filter_map(|it| {
            StoredAnswer::from_stored(
                drawn.origin(sitting.form, it.question),
                it.answer.given()?,
                self.questions,
            )
        });
        let answers = answers.collect();
        Ok((sitting, drawn.key.source.name.clone(), answers))
    }
}
