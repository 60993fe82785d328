//! A headless Chromium of the test's own.

use std::io::{BufRead, BufReader};
use std::process::{Child, Command, Stdio};
use std::time::Duration;

use fantoccini::{Client, ClientBuilder, Locator};
use hyper_util::client::legacy::connect::HttpConnector;
use serde_json::{Value, json};

pub const PHONE: u32 = 360;
pub const DESKTOP: u32 = 1200;
const AXE: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/node_modules/axe-core/axe.min.js");

pub struct Chromium {
    pub page: Client,
    driver: Child,
    driver_address: String,
    session: String,
}

impl Chromium {
    pub async fn start(width: u32) -> Self {
        Self::with_preferences(width, json!({})).await
    }

    /// Pages run no script of their own. Those of a test still run.
    pub async fn without_scripts(width: u32) -> Self {
        Self::with_preferences(width, json!({ "profile.managed_default_content_settings.javascript": 2 }))
            .await
    }

    async fn with_preferences(width: u32, preferences: Value) -> Self {
        let driver = Command::new("chromedriver").arg("--port=0").stdout(Stdio::piped()).spawn();
        let mut driver = driver.expect("chromedriver is on the PATH");
        let mut lines = BufReader::new(driver.stdout.take().unwrap()).lines().map_while(Result::ok);
        let port = lines.find_map(|line| {
            Some(line.split_once("successfully on port ")?.1.trim_end_matches('.').to_owned())
        });
        std::thread::spawn(move || lines.count());
        let driver_address = format!("127.0.0.1:{}", port.unwrap());
        // The sandbox cannot start as root, which CI is; the only pages opened are our own.
        let flags = "--headless --no-sandbox --disable-gpu --disable-quic --disable-dev-shm-usage --no-first-run \
            --disable-background-networking --disable-component-update --disable-sync";
        let options = json!({
            "args": flags.split_whitespace().collect::<Vec<_>>(),
            "prefs": preferences,
            "mobileEmulation": { "deviceMetrics": { "width": width, "height": 740, "mobile": false, "touch": false } },
        });
        let mut builder = ClientBuilder::new(HttpConnector::new());
        builder.capabilities([("goog:chromeOptions".to_owned(), options)].into_iter().collect());
        let page = builder.connect(&format!("http://{driver_address}")).await.unwrap();
        let session = page.session_id().await.unwrap().unwrap();
        Self { page, driver, driver_address, session }
    }

    pub async fn open(&self, url: &str) {
        self.page.goto(url).await.unwrap();
    }

    pub async fn eval(&self, expression: &str) -> Value {
        self.page.execute(&format!("return {expression}"), Vec::new()).await.unwrap()
    }

    /// Waits until the JavaScript `expression` is true.
    pub async fn until(&self, expression: &str) {
        for _ in 0..600 {
            if self
                .page
                .execute(&format!("return !!({expression})"), Vec::new())
                .await
                .is_ok_and(|value| value == true)
            {
                return;
            }
            tokio::time::sleep(Duration::from_millis(50)).await;
        }
        panic!("never true: {expression}\non: {}", self.eval("document.body.innerText").await);
    }

    pub async fn until_it_says(&self, words: &str) {
        self.until(&format!("document.body.innerText.includes({})", json!(words))).await;
    }

    pub async fn click(&self, selector: &str) {
        self.eval(&format!(
            "document.querySelector({})?.scrollIntoView({{ block: 'center' }})",
            json!(selector)
        ))
        .await;
        self.page.find(Locator::Css(selector)).await.unwrap().click().await.unwrap();
    }

    /// Its second click comes once the JavaScript `between` is true, on whatever is under the pointer by then.
    pub async fn double_click(&self, selector: &str, between: &str) {
        let centre = "((it) => (it.scrollIntoView({ block: 'center' }),
            ((box) => [box.x + box.width / 2, box.y + box.height / 2])(it.getBoundingClientRect())))";
        let at = self.eval(&format!("{centre}(document.querySelector({}))", json!(selector))).await;
        // WebDriver's own clicks are counted by the clock.
        let address = format!("http://{}/session/{}/goog/cdp/execute", self.driver_address, self.session);
        let client = tacit_harness::visitor::HttpClient::new().client;
        for count in [1, 2] {
            for kind in ["mousePressed", "mouseReleased"] {
                let params =
                    json!({ "type": kind, "x": at[0], "y": at[1], "button": "left", "clickCount": count });
                let command = json!({ "cmd": "Input.dispatchMouseEvent", "params": params });
                client
                    .post(&address)
                    .body(command.to_string())
                    .send()
                    .await
                    .unwrap()
                    .error_for_status()
                    .unwrap();
            }
            self.until(between).await;
        }
    }

    /// Clicks, and waits for the next page.
    pub async fn follow(&self, selector: &str) {
        self.leave_by(self.click(selector)).await;
    }

    /// Does `action`, and waits for the page that it leads to.
    pub async fn leave_by(&self, action: impl Future) {
        self.eval("window.left = true").await;
        action.await;
        self.until("!window.left && document.readyState === 'complete'").await;
    }

    pub async fn type_into(&self, selector: &str, text: &str) {
        self.page.find(Locator::Css(selector)).await.unwrap().send_keys(text).await.unwrap();
    }

    /// Axe finds no fault, and nothing sticks out sideways.
    pub async fn assert_accessible(&self) {
        let axe = std::fs::read_to_string(AXE).expect("`npm install` has installed axe");
        let run = "const done = arguments[0];
            axe.run({ rules: { 'target-size': { enabled: true } } }).then(({ violations }) =>
                done(violations.map((fault) => `${fault.id}: ${fault.nodes[0].html}`)));";
        let faults = self.page.execute_async(&format!("{axe}\n{run}"), Vec::new()).await.unwrap();
        let title = self.eval("document.title").await;
        assert_eq!(faults, json!([]), "on {title}");
        assert_eq!(
            self.eval("document.documentElement.scrollWidth <= innerWidth").await,
            true,
            "{title} is too wide"
        );
    }
}

impl Drop for Chromium {
    /// Ending the session ends the browser, which would outlive its driver. A failed test must do so too.
    fn drop(&mut self) {
        use std::io::{Read, Write};
        if let Ok(mut driver) = std::net::TcpStream::connect(&self.driver_address) {
            write!(
                driver,
                "DELETE /session/{} HTTP/1.1\r\nHost: {}\r\n\r\n",
                self.session, self.driver_address
            )
            .ok();
            driver.read_exact(&mut [0]).ok();
        }
        self.driver.kill().ok();
        self.driver.wait().ok();
    }
}
