//! Someone who is signed in to the console.

use reqwest::header::CONTENT_TYPE;

use crate::server::TestServer;
use crate::visitor::{HtmlPage, HttpClient, PostedFields};

pub const ADMINISTRATOR: &str = "admin@example.org";
pub const PASSWORD: &str = "four plain words here";

/// Its paths go on from the console's address, and its posts carry the CSRF token.
#[derive(Clone)]
pub struct ConsoleClient {
    pub visitor: HttpClient,
    pub console: String,
    csrf: String,
}

impl ConsoleClient {
    /// The administrator, by the set-up link of a server that has no account.
    pub async fn set_up(server: &TestServer) -> Self {
        Self::register(server, server.announced["set_up_link"].as_str().unwrap(), ADMINISTRATOR).await
    }

    /// A new account, by a one-time link.
    pub async fn register(server: &TestServer, link: &str, email: &str) -> Self {
        Self::arrive(
            server,
            submit_in_new_browser(link, &[("name", "Test"), ("email", email), ("password", PASSWORD)]).await,
        )
        .await
    }

    pub async fn sign_in(server: &TestServer, email: &str) -> Self {
        Self::arrive(server, try_password(server, email, PASSWORD).await).await
    }

    /// Whoever was signed in on the way to `landing`.
    pub async fn arrive(server: &TestServer, landing: HtmlPage) -> Self {
        assert!(landing.redirected, "not let in: {:?}", landing.texts("main"));
        let visitor = HttpClient { cookie: landing.cookies.last().cloned(), ..HttpClient::new() };
        let console = format!("{}/console", server.url());
        let csrf =
            visitor.get(format!("{console}/account")).await.attributes("[name=csrf]", "value").remove(0);
        Self { visitor, console, csrf }
    }

    pub async fn get(&self, path: &str) -> HtmlPage {
        self.visitor.get(format!("{}{path}", self.console)).await
    }

    /// The page, once nothing on it is at work.
    pub async fn at_rest(&self, path: &str) -> HtmlPage {
        loop {
            let page = self.get(path).await;
            if page.texts("[data-live]").is_empty() {
                return page;
            }
            tokio::time::sleep(std::time::Duration::from_millis(100)).await;
        }
    }

    pub async fn post(&self, path: &str, fields: &[(&str, &str)]) -> HtmlPage {
        self.visitor.post(format!("{}{path}", self.console), &self.signed(fields)).await
    }

    /// Sends the first form of the page at `path`, with `changes` made.
    pub async fn change(&self, path: &str, changes: &[(&str, &str)]) -> HtmlPage {
        self.visitor.submit(&self.get(path).await, changes).await
    }

    /// Sends `content` in the field `file`.
    pub async fn upload(
        &self,
        path: &str,
        fields: &[(&str, &str)],
        file_name: &str,
        content: &[u8],
    ) -> HtmlPage {
        const START: &str = "--boundary\r\nContent-Disposition: form-data; name=";
        let texts = self
            .signed(fields)
            .into_iter()
            .map(|(name, text)| format!("{START}\"{name}\"\r\n\r\n{text}\r\n"));
        let head = format!("{}{START}\"file\"; filename=\"{file_name}\"\r\n\r\n", texts.collect::<String>());
        let body = [head.as_bytes(), content, b"\r\n--boundary--\r\n"].concat();
        let request = self.visitor.client.post(format!("{}{path}", self.console)).body(body);
        self.visitor.send(request.header(CONTENT_TYPE, "multipart/form-data; boundary=boundary")).await
    }

    fn signed(&self, fields: &[(&str, &str)]) -> PostedFields {
        let csrf = [("csrf", self.csrf.as_str())];
        fields.iter().chain(&csrf).map(|&(name, value)| (name.to_owned(), value.to_owned())).collect()
    }
}

pub async fn try_password(server: &TestServer, email: &str, password: &str) -> HtmlPage {
    submit_in_new_browser(
        &format!("{}/console/sign-in", server.url()),
        &[("email", email), ("password", password)],
    )
    .await
}

/// Fills in the form at `url` in a new browser.
pub async fn submit_in_new_browser(url: &str, fields: &[(&str, &str)]) -> HtmlPage {
    let page = HttpClient::new().get(url).await;
    HttpClient { cookie: page.cookies.last().cloned(), ..HttpClient::new() }.submit(&page, fields).await
}
