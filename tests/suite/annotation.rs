//! Stored rule bases, and annotation studies from the first upload to the last table.

mod adjudicating;
mod organising;
mod rules;
mod working;

use serde_json::{Value, json};
use tacit_harness::server::TestServer;
use tacit_harness::tacit::Tacit;
use tacit_harness::visitor::{HtmlPage, HttpClient};

pub const STORY: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/examples/story.json");
const NO_FIELDS: &[(&str, &str)] = &[];

/// The study `tales`: the example story, for one assisted and one manual annotator.
pub struct AnnotationFixture {
    pub server: TestServer,
    pub tacit: Tacit,
    pub assisted: TestAnnotator,
    pub manual: TestAnnotator,
}

pub struct TestAnnotator {
    pub pseudonym: String,
    pub link: String,
}

/// An annotator's open task.
struct OpenTask(String);

impl AnnotationFixture {
    pub async fn new() -> Self {
        let tacit = Tacit::new().await;
        tacit.ok(&["annotation", "create", "tales"]);
        tacit.ok(&["annotation", "add", "tales", STORY]);
        let server = TestServer::start(&tacit, &["serve"]);
        let ids = ["--id", "first@example.org", "--id", "second@example.org", "--public-url", server.url()];
        let links = tacit.json(&[&["annotation", "invite", "tales"], &ids[..]].concat());
        assert_eq!(tacit.json(&["annotation", "assign", "tales"]), json!({ "tasks": 2, "unfilled": 0 }));
        let status = tacit.json(&["annotation", "status", "tales"]);
        let [assisted, manual] = ["assisted", "manual"].map(|condition| {
            let place = usize::from(status["documents"][0]["tasks"][1]["condition"] == condition);
            let [pseudonym, link] =
                ["annotator", "link"].map(|key| links[place][key].as_str().unwrap().to_owned());
            TestAnnotator { pseudonym, link }
        });
        Self { server, tacit, assisted, manual }
    }

    /// Both have that Martin is Ada's father, each in their own words, and that Tobias is Eleanor's.
    /// The assisted one alone has Jory and two more relations, of which one is wrong.
    pub async fn handed_in() -> Self {
        let tales = Self::new().await;
        let task = tales.assisted.begin().await;
        let people = ["Tobias Wren", "Eleanor Quill", "Martin Quill", "Ada", "Captain Harrow", "Jory Pask"];
        task.decide(json!({ "kind": "accept", "characters": people })).await;
        task.confirm(&["Martin Quill/father/Ada", "Tobias Wren/father/Eleanor Quill"]).await;
        task.confirm(&["Captain Harrow/father/Ada", "Eleanor Quill/employer/Jory Pask"]).await;
        task.hand_in().await;
        let task = tales.manual.begin().await;
        task.add(&["Tobias Wren", "Eleanor", "Martin", "Ada", "Harrow"]).await;
        task.confirm(&["Ada/daughter/Martin", "Tobias Wren/father/Eleanor"]).await;
        task.hand_in().await;
        tales
    }

    /// `words` are parted by `|`, and the study's name goes after the first.
    fn json(&self, words: &str) -> Value {
        let mut words: Vec<&str> = words.split('|').collect();
        words.insert(1, "tales");
        self.tacit.json(&[&["annotation"], &words[..]].concat())
    }
}

impl TestAnnotator {
    async fn home(&self) -> HtmlPage {
        HttpClient::new().get(&self.link).await
    }

    async fn begin(&self) -> OpenTask {
        let list = HttpClient::new().submit(&self.home().await, NO_FIELDS).await;
        let address = list.url.join(&list.attributes("ol a.button", "href")[0]).unwrap();
        assert_eq!(HttpClient::new().get(&address).await.status, 200);
        OpenTask(address.into())
    }
}

impl OpenTask {
    async fn call(&self, call: Value) -> HtmlPage {
        HttpClient::new().post(&self.0, &[("call".to_owned(), call.to_string())]).await
    }

    async fn try_to(&self, decision: Value) -> HtmlPage {
        let key = format!("{:.60}", decision.to_string().chars().rev().collect::<String>());
        self.call(json!({ "call": "edit", "key": key, "action": { "decide": decision } })).await
    }

    async fn decide(&self, decision: Value) -> String {
        let page = self.try_to(decision).await;
        assert_eq!(page.status, 200, "{}", page.body);
        page.body
    }

    async fn add(&self, names: &[&str]) {
        for name in names {
            self.decide(json!({ "kind": "add", "name": name })).await;
        }
    }

    async fn confirm(&self, relations: &[&str]) -> String {
        let claims: Vec<Value> = relations.iter().map(|relation| claim(relation)).collect();
        self.decide(json!({ "kind": "judge", "confirm": claims })).await
    }

    async fn review(&self) -> HtmlPage {
        HttpClient::new().get(format!("{}/hand-in", self.0)).await
    }

    async fn hand_in(&self) -> HtmlPage {
        HttpClient::new().submit(&self.review().await, NO_FIELDS).await
    }
}

/// From "Ann/mother/Bo".
fn claim(relation: &str) -> Value {
    let parts: Vec<&str> = relation.split('/').collect();
    json!({ "subject": parts[0], "relation": parts[1], "object": parts[2] })
}

fn faults(page: &HtmlPage) -> String {
    page.texts(".error-summary li").concat()
}
