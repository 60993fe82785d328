//! Participants in numbers. They read real pages and answer them, at a small part of the server's cost.
//! The serving benchmark includes this file too.

use std::collections::HashMap;
use std::io::{Error, ErrorKind, Result};

use serde_json::Value;
use sqlx::AnyConnection;
use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::net::TcpStream;

type PostedAnswers = Vec<(String, String)>;

/// One browser without JavaScript, in which one person after another takes part.
pub struct Browser {
    host: String,
    link: String,
    stream: Option<TcpStream>,
    /// Of the page on show.
    path: String,
    head: String,
    body: String,
    seed: u64,
    /// The path and the answers of each page that the server has said it saved.
    pub acknowledged: Vec<(String, PostedAnswers)>,
}

impl Browser {
    pub fn new(link: &str, seed: u64) -> Self {
        let (host, link) = link.strip_prefix("http://").unwrap().split_once('/').unwrap();
        let host = host.to_owned();
        let link = format!("/{link}");
        let (path, head, body, acknowledged) = Default::default();
        Self { host, link, stream: None, path, head, body, seed, acknowledged }
    }

    pub fn is_answering(&self) -> bool {
        self.body.contains("data-page>")
    }

    /// From the study's link, by the consent page, to the first page of the form.
    pub async fn enter(&mut self) -> Result<()> {
        self.open(self.link.clone()).await?;
        let (form, _) = self.fill_in();
        self.send(&self.path.clone(), Some(&format!("{form}consent=yes")), 303).await?;
        self.open(self.location()).await
    }

    /// As the page's script would, while it is being filled in.
    pub async fn save_draft(&mut self) -> Result<()> {
        let ((form, _), page) = (self.fill_in(), std::mem::take(&mut self.body));
        self.send(&format!("{}/draft", self.path), Some(&form), 200).await?;
        self.body = page;
        Ok(())
    }

    /// Sends the page, and loads the next.
    pub async fn answer(&mut self) -> Result<()> {
        let ((form, answers), path) = (self.fill_in(), self.path.clone());
        self.send(&path, Some(&form), 303).await?;
        self.acknowledged.push((path, answers));
        self.open(self.location()).await
    }

    /// Seeded, and below `end`.
    pub fn draw(&mut self, end: u64) -> u64 {
        self.seed = self.seed.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1_442_695_040_888_963_407);
        (self.seed >> 33) % end
    }

    /// The encoded form, and the answers in it: any option, the first box of a list, a triplet in a text box.
    fn fill_in(&mut self) -> (String, PostedAnswers) {
        let page = std::mem::take(&mut self.body);
        let mut form = String::new();
        let mut answers = PostedAnswers::new();
        let mut options = 0;

        // The triggers that each chosen option meets, which reveal the follow-ups on its page.
        let mut met = Vec::<&str>::new();
        let mut is_hidden = false;
        for tag in page.split('<').filter(|tag| tag.starts_with(['d', 'i', 't', 'f'])) {
            let field = || (attribute(tag, " name=\"").to_owned(), attribute(tag, " value=\"").to_owned());
            if tag.starts_with("div class=\"block\"") {
                let is_met = |need| met.iter().any(|meets| meets.split(' ').any(|trigger| trigger == need));
                is_hidden = !attribute(tag, " data-needs=\"").split_whitespace().all(is_met);
            } else if is_hidden {
                continue;
            } else if tag.starts_with("fieldset") {
                options = 0;
            } else if tag.starts_with("textarea") {
                answers.push((field().0, format!("(Ann {}, likes, tea)", self.draw(1 << 30))));
            } else if tag.starts_with("input type=\"hidden\"") {
                let (name, value) = field();
                form.extend([&name, "=", &value, "&"]);
            } else if tag.starts_with("input") {
                options += 1;
                if options > 1 {
                    if !tag.starts_with("input type=\"radio\"") || self.draw(options) != 0 {
                        continue;
                    }
                    answers.pop();
                    met.pop();
                }
                answers.push(field());
                met.push(attribute(tag, " data-meets=\""));
            }
        }

        for (name, value) in &answers {
            form.extend([name, "=", &value.replace(' ', "+"), "&"]);
        }
        self.body = page;
        (form, answers)
    }

    async fn open(&mut self, mut path: String) -> Result<()> {
        while self.exchange(&path, None).await? == 303 {
            path = self.location();
        }
        self.path = path;
        self.require(200)
    }

    async fn send(&mut self, path: &str, form: Option<&str>, status: u16) -> Result<()> {
        self.exchange(path, form).await?;
        self.require(status)
    }

    fn require(&self, status: u16) -> Result<()> {
        let refusal = || Error::new(ErrorKind::InvalidData, format!("{}{}", self.head, self.body));
        if self.head[9..12].parse() == Ok(status) { Ok(()) } else { Err(refusal()) }
    }

    fn location(&self) -> String {
        header(&self.head, "location: ").unwrap().to_owned()
    }

    /// Like any browser, it connects again if the server has closed an idle connection.
    async fn exchange(&mut self, path: &str, form: Option<&str>) -> Result<u16> {
        let (method, body) = form.map_or(("GET", ""), |form| ("POST", form));
        let request = format!(
            "{method} {path} HTTP/1.1\r\nHost: {}\r\nContent-Type: application/x-www-form-urlencoded\r\n\
             Content-Length: {}\r\n\r\n{body}",
            self.host,
            body.len()
        );
        let reply = match &mut self.stream {
            Some(stream) => round_trip(stream, &request).await.ok(),
            None => None,
        };
        (self.head, self.body) = match reply {
            Some(reply) => reply,
            None => round_trip(self.stream.insert(TcpStream::connect(&self.host).await?), &request).await?,
        };
        Ok(self.head[9..12].parse().unwrap())
    }
}

/// The reply's head and body.
async fn round_trip(stream: &mut TcpStream, request: &str) -> Result<(String, String)> {
    stream.write_all(request.as_bytes()).await?;
    let mut reply = Vec::with_capacity(16 << 10);
    while stream.read_buf(&mut reply).await? > 0 {
        let Some(end) = reply.windows(4).position(|four| four == b"\r\n\r\n") else { continue };
        let (head, body) = reply.split_at(end + 4);
        let head = str::from_utf8(head).unwrap();
        if header(head, "content-length: ").unwrap().parse() == Ok(body.len()) {
            return Ok((head.to_owned(), str::from_utf8(body).unwrap().to_owned()));
        }
    }
    Err(ErrorKind::UnexpectedEof.into())
}

fn header<'a>(head: &'a str, start: &str) -> Option<&'a str> {
    head.lines().find_map(|line| line.strip_prefix(start))
}

fn attribute<'a>(tag: &'a str, start: &str) -> &'a str {
    tag.split_once(start).and_then(|(_, rest)| rest.split('"').next()).unwrap_or_default()
}

/// Panics unless every acknowledged page is stored with its answers. Gives the number of answers.
pub async fn verify(database: &mut AnyConnection, browsers: &[Browser]) -> usize {
    let select = sqlx::query_as("SELECT token, sheet FROM sittings JOIN sheets ON sitting_id = id");
    let rows: Vec<(String, String)> = select.fetch_all(database).await.unwrap();
    let sheets: HashMap<String, Value> =
        rows.into_iter().map(|(token, sheet)| (token, serde_json::from_str(&sheet).unwrap())).collect();
    let mut count = 0;
    for (path, answers) in browsers.iter().flat_map(|browser| &browser.acknowledged) {
        let (token, page) = path.strip_prefix("/s/").unwrap().split_once('/').unwrap();
        let pages = sheets[token]["pages"].as_object().unwrap();
        assert!(pages.contains_key(page), "page {page} is lost");
        for (question, answer) in answers {
            // A follow-up that is shown on this page is stored with a later one.
            let stored = pages.values().find_map(|saved| saved["answers"][question].as_str());
            assert_eq!(stored, Some(answer.as_str()), "{question} on page {page}");
        }
        count += answers.len();
    }
    count
}
