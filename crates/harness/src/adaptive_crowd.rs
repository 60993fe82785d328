//! A simulated study with three labels, sat over HTTP. The benchmark uses it too.
//!
//! Each item has a fixed sequence of twenty votes, and whoever is asked about it gives the next. Fixed forms
//! would collect them all.

use std::collections::BTreeMap;
use std::fmt;
use std::sync::Mutex;

use rand_chacha::ChaCha8Rng;
use rand_chacha::rand_core::{RngCore, SeedableRng};
use scraper::Selector;
use serde_json::{Value, json};

use crate::tacit::Tacit;
use crate::visitor::{HtmlPage, HttpClient, PostedFields};

pub const CAP: usize = 20;
pub(crate) const LABELS: [&str; 3] = ["factual", "deducible", "wrong"];
const ITEMS_PER_CONTEXT: usize = 20;

const FORM: &str = r#"format = 1
language = "en"
scale.truth = [{ code = "factual", label = "F" }, { code = "deducible", label = "D" }, { code = "wrong", label = "W" }]
[[section]]
id = "classification"
title = "Labels"
repeat = "context"
items = "judged"
block = [{ input = "choice", measure = "classification", scale = "truth", rows = "triplet", checks = true, prompt = "?" }]
"#;

pub struct RecordedCrowd {
    votes: Vec<[usize; CAP]>,
    /// By item.
    given: Mutex<Vec<usize>>,
}

/// Adaptive collection against fixed forms.
pub struct AdaptiveOutcome {
    pub judgments: usize,
    pub saved: f64,
    pub untied: usize,
    pub changed: usize,
    ties: usize,
    ties_decided: usize,
}

impl fmt::Display for AdaptiveOutcome {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { judgments, saved, untied, changed, ties, ties_decided } = self;
        write!(
            f,
            "{judgments} judgments, {:.1}% fewer; {changed} of {untied} untied labels changed; ",
            100.0 * saved
        )?;
        write!(f, "{ties_decided} of {ties} ties decided")
    }
}

pub fn unit(lot: &mut ChaCha8Rng) -> f64 {
    f64::from(lot.next_u32()) / 2f64.powi(32)
}

/// The item's true label is its number modulo 3.
pub fn sequences(items: usize, lot: &mut ChaCha8Rng) -> Vec<[usize; CAP]> {
    let sequence = |item: usize| -> [usize; CAP] {
        let right = 0.55 + 0.35 * unit(lot);
        std::array::from_fn(|_| {
            (item + if unit(lot) < right { 0 } else { 1 + lot.next_u32() as usize % 2 }) % 3
        })
    };
    (0..items).map(sequence).collect()
}

fn plurality(votes: &[usize]) -> Option<usize> {
    let count = |label| votes.iter().filter(|&&vote| vote == label).count();
    (0..3).find(|&label| (0..3).all(|other| other == label || count(other) < count(label)))
}

impl RecordedCrowd {
    pub fn publish(tacit: &Tacit, items: usize, items_per_form: usize, seed: u64) -> Self {
        Self::publish_study(tacit, items, &format!("max_votes = {CAP}, items_per_form = {items_per_form}"));
        Self {
            votes: sequences(items, &mut ChaCha8Rng::seed_from_u64(seed)),
            given: Mutex::new(vec![0; items]),
        }
    }

    /// Publishes the study `simulated`, whose cohort `main` has these `adaptive` settings.
    pub fn publish_study(tacit: &Tacit, items: usize, adaptive: &str) {
        let triplet = |item: usize| json!({ "id": item + 1, "triplet": [item.to_string(), "is", "an item"], "status": "explicit" });
        let context = |first: usize| {
            let triplets: Vec<Value> = (first..items).take(ITEMS_PER_CONTEXT).map(triplet).collect();
            let text = format!("Made-up text {first}.");
            json!({ "id": first.to_string(), "text": text, "triplets": triplets, "fabricated": [["check", "is", "false"]] })
        };
        let contexts: Vec<Value> = (0..items).step_by(ITEMS_PER_CONTEXT).map(context).collect();
        let run =
            json!({ "format": 1, "name": "made-up", "model": "none", "example": true, "contexts": contexts });
        tacit.write("run.json", run.to_string());
        tacit.write("form.toml", FORM);
        let study = "format = 1\nname = 'simulated'\ntitle = 'T'\nconsent = 'C'\nruns = ['made-up']\nform = 'form.toml'";
        tacit.write(
            "study.toml",
            format!(
                "{study}\n[[cohort]]\nname = 'main'\nentries_per_hour = 0\nadaptive = {{ {adaptive} }}\n"
            ),
        );
        tacit.ok(&["run", "import", "run.json"]);
        tacit.ok(&["study", "publish", "study.toml", "--yes"]);
    }

    /// Of the item with this id in an export.
    pub(crate) fn number(id: &str) -> usize {
        id.rsplit('t').next().unwrap().parse::<usize>().unwrap() - 1
    }

    /// The cohort's link on the server at `url`.
    pub fn link(tacit: &Tacit, url: &str) -> String {
        let status = tacit.json(&["study", "status", "simulated"]);
        format!("{url}/join/{}", status["links"]["main"].as_str().unwrap().rsplit('/').next().unwrap())
    }

    /// The first page of a new sitting, or the page that turns the visitor away.
    pub async fn enter(visitor: &HttpClient, link: &str) -> Result<HtmlPage, HtmlPage> {
        let mut page = visitor.get(link).await;
        if !page.texts("form[method=post]").is_empty() {
            page = visitor.submit(&page, &PostedFields::new()).await;
        }
        assert!(page.status < 500, "{}", page.body);
        if page.url.path().starts_with("/s/") { Ok(page) } else { Err(page) }
    }

    /// Gives how many items the form had.
    pub async fn finish(&self, visitor: &HttpClient, page: HtmlPage) -> usize {
        Self::finish_with(visitor, page, |item| self.vote(item)).await
    }

    pub(crate) async fn finish_with(
        visitor: &HttpClient,
        mut page: HtmlPage,
        mut vote: impl FnMut(usize) -> &'static str,
    ) -> usize {
        let [subject, input] = [".term", "input"].map(|selector| Selector::parse(selector).unwrap());
        let mut items = 0;
        while page.completion_code().is_none() {
            let answers = page.each("fieldset.row", |row| {
                let item =
                    row.select(&subject).next().unwrap().text().collect::<String>().parse::<usize>().ok();
                items += usize::from(item.is_some());
                let name = row.select(&input).next().unwrap().attr("name").unwrap().to_owned();
                (name, item.map_or("wrong", &mut vote))
            });
            page = visitor.submit(&page, &answers).await;
            assert_eq!(page.status, 200, "{}", page.body);
        }
        items
    }

    /// Panics if an item is asked more often than the cap.
    fn vote(&self, item: usize) -> &'static str {
        let given = &mut self.given.lock().unwrap()[item];
        *given += 1;
        LABELS[self.votes[item][*given - 1]]
    }

    /// From the study's export, which must hold just the votes that were given.
    pub fn outcome(&self, tacit: &Tacit) -> AdaptiveOutcome {
        let mut collected = vec![Vec::new(); self.votes.len()];
        let export = tacit.ok(&["export", "simulated"]);
        for row in csv::Reader::from_reader(export.as_bytes()).deserialize::<BTreeMap<String, String>>() {
            let row = row.unwrap();
            if row["measure"] == "classification" {
                let item = Self::number(&row["item"]);
                collected[item].push(LABELS.iter().position(|&label| label == row["answer"]).unwrap());
            }
        }

        assert_eq!(collected.iter().map(Vec::len).collect::<Vec<_>>(), *self.given.lock().unwrap());
        let labels =
            || self.votes.iter().zip(&collected).map(|(all, some)| (plurality(all), plurality(some)));
        let judgments: usize = collected.iter().map(Vec::len).sum();
        AdaptiveOutcome {
            judgments,
            saved: 1.0 - judgments as f64 / (CAP * self.votes.len()) as f64,
            untied: labels().filter(|(fixed, _)| fixed.is_some()).count(),
            changed: labels().filter(|(fixed, adaptive)| fixed.is_some() && fixed != adaptive).count(),
            ties: labels().filter(|(fixed, _)| fixed.is_none()).count(),
            ties_decided: labels().filter(|(fixed, adaptive)| fixed.is_none() && adaptive.is_some()).count(),
        }
    }
}
