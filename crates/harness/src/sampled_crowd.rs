//! A sampled study, sat over HTTP by people who give votes that were recorded beforehand. The benchmark uses it too.

use std::collections::HashMap;
use std::sync::Mutex;

use futures_util::future::join_all;
use rand_chacha::ChaCha8Rng;
use rand_chacha::rand_core::{RngCore, SeedableRng};
use scraper::Selector;

use crate::adaptive_crowd::{RecordedCrowd, unit};
use crate::tacit::Tacit;
use crate::visitor::{HtmlPage, HttpClient};

/// In each row's text, before its place.
const MARK: &str = "Row #";

#[derive(Clone)]
pub struct RecordedRow {
    pub cluster: usize,
    /// One for each model.
    pub labels: Vec<String>,
    pub votes: Vec<String>,
}

pub struct SampledCrowd<'a> {
    rows: &'a [RecordedRow],
    seed: u64,
    /// By row, how many of its votes are given.
    given: Mutex<HashMap<usize, usize>>,
}

/// Three rows in ten are `yes`. A person is right 19 times in 20, and each of two models 9 times in 10.
pub fn made_up_rows(count: usize, seed: u64) -> Vec<RecordedRow> {
    let mut lot = ChaCha8Rng::seed_from_u64(seed);
    let row = |cluster| {
        let is_yes = unit(&mut lot) < 0.3;
        let mut say = |right: f64| if (unit(&mut lot) < right) == is_yes { "yes" } else { "no" }.to_owned();
        RecordedRow { cluster, labels: vec![say(0.9), say(0.9)], votes: (0..4).map(|_| say(0.95)).collect() }
    };
    (0..count).map(row).collect()
}

/// With the columns `id`, `text`, `cluster`, and `judge_0` and so on.
pub fn table(rows: &[RecordedRow]) -> String {
    let judges: Vec<String> = (0..rows[0].labels.len()).map(|model| format!("judge_{model}")).collect();
    let line = |(place, row): (usize, &RecordedRow)| {
        format!("r{place},{MARK}{place}.,c{},{}\n", row.cluster, row.labels.join(","))
    };
    format!("id,text,cluster,{}\n{}", judges.join(","), rows.iter().enumerate().map(line).collect::<String>())
}

/// The link of a study's cohort on the server at `url`.
pub fn link(tacit: &Tacit, study: &str, cohort: &str, url: &str) -> String {
    let status = tacit.json(&["study", "status", study]);
    format!("{url}/join/{}", status["links"][cohort].as_str().unwrap().rsplit('/').next().unwrap())
}

impl<'a> SampledCrowd<'a> {
    pub fn new(rows: &'a [RecordedRow], seed: u64) -> Self {
        Self { rows, seed, given: Mutex::default() }
    }

    /// Sends one person to each of the `links` at once, again and again. Gives the page that turned the last away.
    pub async fn work_through(&self, visitor: &HttpClient, links: &[String]) -> HtmlPage {
        loop {
            let mut entered = join_all(links.iter().map(|link| RecordedCrowd::enter(visitor, link))).await;
            if entered.iter().all(Result::is_err) {
                return entered.remove(0).unwrap_err();
            }
            join_all(entered.into_iter().flatten().map(|page| self.finish(visitor, page))).await;
        }
    }

    pub async fn finish(&self, visitor: &HttpClient, mut page: HtmlPage) {
        let input = Selector::parse("input[type=radio]").unwrap();
        while page.completion_code().is_none() {
            let texts = page.texts("main").concat();
            let rows = texts.split(MARK).skip(1).map(|rest| rest.split('.').next().unwrap().parse().unwrap());
            let names =
                page.each("fieldset", |set| Some(set.select(&input).next()?.attr("name")?.to_owned()));
            let answers: Vec<_> = names.into_iter().flatten().zip(rows.map(|row| self.vote(row))).collect();
            page = visitor.submit(&page, &answers).await;
            assert_eq!(page.status, 200, "{}", page.body);
        }
    }

    /// By row, the votes that were given.
    pub fn given(&self) -> HashMap<usize, usize> {
        self.given.lock().unwrap().clone()
    }

    /// A row's votes are given in turn, from one that is drawn by lot.
    fn vote(&self, row: usize) -> &str {
        let mut given = self.given.lock().unwrap();
        let count = given.entry(row).or_default();
        *count += 1;
        let first = ChaCha8Rng::seed_from_u64(self.seed << 32 | row as u64).next_u32() as usize;
        let votes = &self.rows[row].votes;
        &votes[(first + *count) % votes.len()]
    }
}
