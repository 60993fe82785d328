//! The JSON API, as a notebook meets it.

pub mod client;
mod drafts;

use std::time::Duration;

use serde_json::{Value, json};
use tacit_harness::console_client::{ADMINISTRATOR, ConsoleClient, PASSWORD};
use tacit_harness::server::TestServer;
use tacit_harness::tacit::Tacit;
use tacit_harness::visitor::HttpClient;

use self::client::Client;
use crate::participant::{PilotFixture, rows};
use crate::pipeline::mock::ModelServer;

async fn client(tacit: &Tacit, server: &TestServer, email: &str, options: &[&str]) -> Client {
    Client::new(server.url(), &tacit.ok(&[&["token", "create", email], options].concat())).await
}

async fn at_rest(api: &Client, run: &str) -> Value {
    for _ in 0..1200 {
        let run = api.get(&format!("/runs/{run}")).await;
        if !["waiting", "running", "stopping"].contains(&run["stage"].as_str().unwrap()) {
            return run;
        }
        tokio::time::sleep(Duration::from_millis(100)).await;
    }
    panic!("the run never stopped");
}

#[tokio::test]
async fn a_script_goes_from_texts_to_a_report() {
    let model = ModelServer::start().await;
    let tacit = model.tacit(2).await;
    tacit.write("tacit.toml", "format = 1\n[[models]]\nlabel = 'Mock'\nmodel = 'openai:mock'\n");
    let server = TestServer::start(&tacit, &["serve", "--config", "tacit.toml"]);
    ConsoleClient::set_up(&server).await;
    let api = client(&tacit, &server, ADMINISTRATOR, &["notebook"]).await;
    assert_eq!(api.get("/models").await[0]["model"], "openai:mock");

    let sentences = tacit.read("kites.txt");
    let [first, second] = sentences.lines().collect::<Vec<_>>()[..] else { panic!() };
    let texts = json!([first, { "text": second, "dataset": "outdoors" }, first]);
    let new = json!({ "kind": "iie", "model": "openai:mock", "name": "kites", "texts": texts, "estimate_only": true });
    let run = api.ok("POST /runs", &new).await;
    assert_eq!((&run["contexts"], run["notes"].as_array().unwrap().len()), (&json!(2), 1), "{run}");
    assert!(run["estimate"]["calls"].as_u64() > Some(2));
    assert!(model.requests().is_empty());
    api.ok("POST /runs/kites/resume", json!({ "budget": { "calls": 2 } })).await;
    let run = at_rest(&api, "kites").await;
    assert_eq!((&run["finished"], &run["used"]["calls"]), (&json!(false), &json!(2)));
    api.refused("GET /runs/kites/results", "", 400, "kites").await;
    api.ok("POST /runs/kites/resume", json!({ "budget": { "calls": 1000 } })).await;
    assert_eq!(at_rest(&api, "kites").await["stage"], "finished");
    assert_eq!(api.ok("POST /runs", &new).await["stage"], "finished");
    api.refused("POST /runs/kites/cancel", "", 400, "already finished").await;
    assert_eq!(api.get("/runs").await.as_array().unwrap().len(), 1);
    let exported: Value = serde_json::from_str(&tacit.ok(&["run", "export", "kites"])).unwrap();
    assert_eq!(api.get("/runs/kites/results").await, exported);

    let study = json!({ "name": "pilot", "runs": ["kites"], "consent": "You may stop.", "cohort": [] });
    assert_eq!(api.ok("POST /studies", study).await["state"], "draft");
    let study = api.ok("PATCH /studies/pilot", json!({ "title": "Kites", "contexts_per_form": null })).await;
    assert_eq!(
        (&study["title"], &study["definition"]["consent"]),
        (&json!("Kites"), &json!("You may stop."))
    );
    assert_eq!(api.get("/studies/pilot/review").await["checks"].as_array().unwrap().len(), 2);
    assert_eq!(api.ok("POST /studies/pilot/publish", "").await["version"], 1);
    let cohort = api.ok("POST /studies/pilot/cohorts", json!({ "name": "main", "quota": 5 })).await;

    let pilot = PilotFixture { tacit, server, visitor: HttpClient::new() };
    pilot.finish(pilot.start_at(cohort["link"].as_str().unwrap()).await, "").await;
    assert_eq!(api.get("/studies/pilot/progress").await[0]["total"]["included"], 1);
    assert_eq!(api.get("/studies/pilot/cohorts/main/payments").await[0]["approved"], true);
    assert_eq!(api.ok("PUT /studies/pilot/state", json!({ "state": "closed" })).await["state"], "closed");
    let answers = api.send("GET /studies/pilot/answers?cohorts=main", "").await.text().await.unwrap();
    assert_eq!(rows(&answers), pilot.export(&[]));
    let wide = api.send("GET /studies/pilot/answers?wide=True", "").await.text().await.unwrap();
    assert_eq!(rows(&wide), pilot.export(&["--wide"]));
    assert_eq!(api.get("/studies/pilot/report").await, pilot.tacit.json(&["report", "pilot"]));
    assert!(api.send("GET /studies/pilot/report.zip", "").await.bytes().await.unwrap().starts_with(b"PK"));
    assert!(pilot.tacit.ok(&["audit"]).contains("published version 1, with the API token notebook"));
}

#[tokio::test]
async fn cohorts_are_changed_key_by_key_and_faults_name_their_place() {
    let pilot = PilotFixture::new("quota = 5\nexclude_after = 2").await;
    ConsoleClient::set_up(&pilot.server).await;
    let api = client(&pilot.tacit, &pilot.server, ADMINISTRATOR, &["script"]).await;
    let main = "/studies/pilot/cohorts/main";
    let changes = json!({ "quota": null, "entry": "invitation", "closes": "2999-01-31" });
    let cohort = api.ok(&format!("PATCH {main}"), changes).await;
    let settings = &cohort["settings"];
    assert_eq!(json!([cohort["link"], settings["quota"], settings["exclude_after"]]), json!([null, null, 2]));
    let invited =
        api.ok(&format!("POST {main}/invitations"), json!({ "ids": ["007", "zoë@example.org"] })).await;
    assert_eq!(invited["added"], 2);
    assert_eq!(api.get(&format!("{main}/invitations")).await[0]["id"], "007");

    let change = format!("PATCH {main}");
    api.refused(&change, json!({ "quota": "many" }), 400, "`quota`: invalid type").await;
    api.refused(&change, json!({ "quote": 3 }), 400, "unknown field `quote`").await;
    api.refused(&change, json!({ "quota": 0 }), 400, "`quota` is 0").await;
    api.refused(&change, "{\"quota\": 3", 400, "line 1 column 11").await;
    api.refused(&change, "[".repeat(100_000), 400, "not JSON").await;
    api.refused(&format!("DELETE {main}"), "", 400, "has participants or invitations").await;
    api.refused("POST /studies/pilot/cohorts", json!({ "name": "main" }), 400, "already called").await;
    api.refused("GET /studies/pilot/cohorts/mian", "", 404, "main").await;
    api.refused("GET /studies/pilot/answers?format=sav", "", 400, "csv").await;
    api.refused("PATCH /studies/pilot", json!({ "files": { "form": "format = 1\n[" } }), 400, "line 2").await;
    api.refused("POST /studies", json!({ "name": "new", "runs": ["example-a"] }), 400, "consent").await;
    api.refused("PUT /studies/pilot/state", json!({ "state": "draft" }), 400, "`paused`").await;
    assert_eq!(api.get(main).await, cohort);

    api.ok("POST /studies/pilot/cohorts", json!({ "name": "spare" })).await;
    api.ok("DELETE /studies/pilot/cohorts/spare", "").await;
    assert_eq!(api.get("/studies/pilot/cohorts").await, json!([cohort]));
    for (request, status) in [("GET /nothing", 404), ("DELETE /studies", 405)] {
        let response = api.send(request, "").await;
        assert_eq!(response.status(), status);
        assert!(response.json::<Value>().await.unwrap()["error"].is_string());
    }
}

#[tokio::test]
async fn a_token_may_do_what_its_account_may_until_it_is_revoked() {
    let pilot = PilotFixture::new("completion_code = 'SECRET'").await;
    let (tacit, server, guest) = (&pilot.tacit, &pilot.server, "guest@example.org");
    let console = ConsoleClient::set_up(server).await;
    let link = tacit.json(&["account", "invite", "guest", "--rank", "guest"]);
    let guests_desk = ConsoleClient::register(server, link["link"].as_str().unwrap(), guest).await;
    let of_guest = client(tacit, server, guest, &["mine"]).await;
    let made = console.post("/account/tokens", &[("token_name", "reader"), ("read_only", "yes")]).await;
    let reader = Client::new(server.url(), &made.attributes("#token", "value")[0]).await;
    let stranger = Client::new(server.url(), "tacit_unknown").await;
    assert!(!console.get("/account").await.body.contains(&reader.token));

    let mut requests = Vec::new();
    for (path, operations) in reader.description["paths"].as_object().unwrap() {
        let path = path.replace("{study}", "pilot").replace("{cohort}", "main").replace("{run}", "example-a");
        let methods = operations.as_object().unwrap().keys().filter(|key| *key != "parameters");
        requests.extend(methods.map(|method| format!("{} {path}", method.to_uppercase())));
    }
    let allowed = async |client: &Client, refusals: &[u16]| {
        let mut allowed = Vec::new();
        for request in &requests {
            if !refusals.contains(&client.send(request, "").await.status().as_u16()) {
                allowed.push(request.replace("/studies/pilot", "…"));
            }
        }
        allowed
    };
    assert_eq!(allowed(&stranger, &[401]).await, [""; 0]);
    assert_eq!(allowed(&of_guest, &[403, 404]).await, ["GET /account", "GET /studies"]);
    let of_reader = allowed(&reader, &[403]).await;
    assert!(of_reader.iter().all(|request| request.starts_with("GET")));
    assert!(of_reader.len() > 10);
    tacit.ok(&["account", "grant", guest, "pilot", "analyst"]);
    assert_eq!(
        allowed(&of_guest, &[403]).await.join(", "),
        "GET /account, GET /studies, GET …, GET …/answers, GET …/changes, GET …/progress, GET …/report, \
         GET …/report.zip"
    );
    for path in ["/studies/pilot", "/studies/pilot/progress"] {
        assert!(!of_guest.get(path).await.to_string().contains("SECRET"));
    }
    tacit.ok(&["account", "grant", guest, "pilot", "organiser"]);
    of_guest.refused("PATCH /studies/pilot", json!({ "runs": ["other"] }), 403, "researchers").await;

    let by_cookie = console.visitor.get(format!("{}/account", reader.root)).await;
    assert_eq!(by_cookie.status, 401);
    assert_eq!(reader.get("/account").await["token"]["read_only"], true);
    console.post("/account/tokens/reader/revoke", &[]).await;
    reader.refused("GET /account", "", 401, "revoked").await;
    guests_desk
        .post("/account/password", &[("current", PASSWORD), ("password", "five other plain words")])
        .await;
    of_guest.refused("GET /account", "", 401, "revoked").await;
    assert_eq!(tacit.json(&["token", "list", guest]), json!([]));
}
