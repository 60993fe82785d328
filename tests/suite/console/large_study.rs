//! A study whose forms take too long to make for every page.

use serde_json::{Value, json};
use tacit_harness::console_client::ConsoleClient;
use tacit_harness::server::TestServer;
use tacit_harness::tacit::Tacit;

const CONTEXTS: usize = 260;

#[tokio::test]
async fn its_pages_follow_each_edit_and_publication() {
    let tacit = Tacit::new().await;
    let mut run: Value = serde_json::from_str(include_str!("../../../examples/example-a.json")).unwrap();
    let mut context = run["contexts"][0].clone();
    let numbered = (0..CONTEXTS).map(|number| {
        context["id"] = json!(number.to_string());
        context.clone()
    });
    run["contexts"] = numbered.collect();
    tacit.write("run.json", run.to_string());
    tacit.ok(&["run", "import", "run.json"]);
    tacit.ok(&["study", "create", "s", "--run", "example-a"]);
    tacit.ok(&["study", "publish", "s.toml", "--yes"]);
    // It adds a cohort, which changes no form.
    tacit.ok(&["simulate", "s", "--participants", "3"]);

    let server = TestServer::start(&tacit, &["serve"]);
    let console = ConsoleClient::set_up(&server).await;
    let is_unpublished = async || console.get("/study/s").await.says("Unpublished changes");
    let consent = async || console.get("/study/s/forms/example-a-52/0").await.heading();
    assert!(console.get("/study/s").await.says("more forms. tacit study status lists them all"));
    assert!(!is_unpublished().await);
    assert_ne!(consent().await, "Another title");

    console.change("/study/s/wording", &[("title", "Another title")]).await;
    assert!(is_unpublished().await, "before the forms are made");
    assert_eq!(consent().await, "Another title");
    assert!(is_unpublished().await, "once they are");

    console.change("/study/s/publish", &[("reviewed", "yes")]).await;
    assert!(!is_unpublished().await);
    assert!(console.get("/study/s/publish").await.says("participants get version 2"));
}
