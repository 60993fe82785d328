//! An estimate beforehand, a budget, and usage afterwards.

use super::{MOCK, RunsFixture, figure};
use crate::pipeline::mock::ModelServer;

const TEXTS: (&str, &str) = ("texts", "Zoë dropped a kite.\nZoë dropped two.");

#[tokio::test]
async fn a_run_is_estimated_first_stops_at_its_budget_and_goes_on_without_one() {
    let model = ModelServer::start().await;
    let lab = RunsFixture::new(model.tacit(0).await).await;
    let page = lab.paste(&[MOCK, TEXTS, ("name", "a"), ("estimate", "yes"), ("max_calls", "5")]).await;
    assert_eq!(page.texts(".estimate dt"), ["Calls", "Tokens in", "Tokens out", "Cost"]);
    assert!(page.says("has not started"));
    assert!(model.requests().is_empty());
    assert_eq!(page.attributes("#max_calls", "value"), ["5"]);

    let page = lab.console.post("/run/a/budget", &[("max_calls", "lots")]).await;
    assert!(page.status == 422 && page.says("Enter a whole number") && model.requests().is_empty());
    lab.console.post("/run/a/budget", &[("max_calls", "7")]).await;
    let page = lab.at_stage("/run/a", "At its budget").await;
    assert!(
        page.says("The budget of 7 calls allows no further call. Raise it below."),
        "{:?}",
        page.texts("main")
    );
    assert_eq!([figure(&page, "Tokens in"), figure(&page, "Cost")], ["700", "0.84"]);

    lab.console.post("/run/a/budget", &[("max_calls", "")]).await;
    lab.at_stage("/run/a", "Finished").await;
    let calls = model.requests().len();
    lab.paste(&[MOCK, TEXTS, ("name", "b")]).await;
    assert!(
        lab.at_stage("/run/b", "Finished").await.says(&format!("The cache answered {calls} of the calls"))
    );
    lab.paste(&[MOCK, TEXTS, ("name", "c"), ("fresh", "yes")]).await;
    lab.at_stage("/run/c", "Finished").await;
    assert_eq!(model.requests().len(), 2 * calls);
}
