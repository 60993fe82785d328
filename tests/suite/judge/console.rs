//! The console's pages of judges, without JavaScript.

use tacit_harness::console_client::ConsoleClient;
use tacit_harness::server::TestServer;

use super::{RATED, ROWS, model, rated};

const HOME: &str = "/study/sums/judges";

#[tokio::test]
async fn an_organiser_previews_runs_compares_and_labels_and_no_double_click_counts_twice() {
    let model = model().await;
    let tacit = rated(&model).await;
    tacit.write("tacit-data/tacit.toml", "format = 1\n[[models]]\nmodel = 'openai:mock'");
    let server = TestServer::start(&tacit, &["serve"]);
    let console = ConsoleClient::set_up(&server).await;
    let add = async |prompt, action| {
        console
            .post(&format!("{HOME}/new"), &[("model", "openai:mock"), ("prompt", prompt), ("do", action)])
            .await
    };

    assert_eq!(add("{{gold}}", "run").await.status, 422);
    let preview = add("Careless {{text}}", "preview").await;
    assert!(preview.says("Careless Number ") && preview.says("about 40 calls"));
    assert!(model.requests().is_empty());
    add("Careless {{text}}", "run").await;
    add("Careless {{text}}", "run").await;
    assert_eq!(console.at_rest(HOME).await.texts("tbody th"), ["v1", "old (column)"]);
    assert_eq!(model.requests().len(), RATED);
    assert!(console.get(&format!("{HOME}/new?from=v1")).await.says("Careless {{text}}"));

    let compared = console.get(&format!("{HOME}/review?earlier=old&later=v1")).await;
    assert!(compared.texts(".reviewed .prompt")[0].starts_with("<b>Saw"));
    let ticket = compared.attributes("[name=ticket]", "value").remove(0);
    for _ in 0..2 {
        let fields = [("earlier", "old"), ("later", "v1"), ("ticket", &ticket)];
        let hidden = console.post(&format!("{HOME}/review"), &fields).await;
        assert!(hidden.says("used once, for 1 version") && hidden.texts(".reviewed").is_empty());
    }

    assert!(console.get(&format!("{HOME}/v1/run?rows=all")).await.says("about 8 calls"));
    console.post(&format!("{HOME}/v1/run"), &[("rows", "all"), ("max_calls", "90")]).await;
    assert!(console.at_rest(HOME).await.says("Download its labels"));
    assert_eq!(console.get(&format!("{HOME}/v1/run")).await.attributes("[name=max_calls]", "value"), ["90"]);
    assert_eq!(console.get(&format!("{HOME}/v1/labels")).await.body.lines().count(), ROWS + 1);
    let emptied = console.post(&format!("{HOME}/v1/delete"), &[]).await;
    assert!(emptied.says("no judge of yours") && emptied.says("used 2 times"));
}
