//! Someone who is signed in to the console.

use reqwest::header::CONTENT_TYPE;

use crate::server::Server;
use crate::visitor::{Fields, Page, Visitor};

pub const ADMINISTRATOR: &str = "admin@example.org";
pub const PASSWORD: &str = "four plain words here";

/// Its paths go on from the console's address, and its posts carry the CSRF token.
#[derive(Clone)]
pub struct Desk {
    pub visitor: Visitor,
    pub console: String,
    csrf: String,
}

impl Desk {
    /// The administrator, by the set-up link of a server that has no account.
    pub async fn set_up(server: &Server) -> Self {
        Self::register(server, server.announced["set_up_link"].as_str().unwrap(), ADMINISTRATOR).await
    }

    /// A new account, by a one-time link.
    pub async fn register(server: &Server, link: &str, email: &str) -> Self {
        Self::arrive(server, knock(link, &[("name", "Test"), ("email", email), ("password", PASSWORD)]).await)
            .await
    }

    pub async fn sign_in(server: &Server, email: &str) -> Self {
        Self::arrive(server, try_password(server, email, PASSWORD).await).await
    }

    /// Whoever was signed in on the way to `landing`.
    pub async fn arrive(server: &Server, landing: Page) -> Self {
        assert!(landing.redirected, "not let in: {:?}", landing.texts("main"));
        let visitor = Visitor { cookie: landing.cookies.last().cloned(), ..Visitor::new() };
        let console = format!("{}/console", server.url());
        let csrf =
            visitor.get(format!("{console}/account")).await.attributes("[name=csrf]", "value").remove(0);
        Self { visitor, console, csrf }
    }

    pub async fn get(&self, path: &str) -> Page {
        self.visitor.get(format!("{}{path}", self.console)).await
    }

    pub async fn post(&self, path: &str, fields: &[(&str, &str)]) -> Page {
        self.visitor.post(format!("{}{path}", self.console), &self.signed(fields)).await
    }

    /// Sends the first form of the page at `path`, with `changes` made.
    pub async fn change(&self, path: &str, changes: &[(&str, &str)]) -> Page {
        self.visitor.submit(&self.get(path).await, changes).await
    }

    /// Sends `content` in the field `file`.
    pub async fn upload(&self, path: &str, fields: &[(&str, &str)], file_name: &str, content: &[u8]) -> Page {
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

    fn signed(&self, fields: &[(&str, &str)]) -> Fields {
        let csrf = [("csrf", self.csrf.as_str())];
        fields.iter().chain(&csrf).map(|&(name, value)| (name.to_owned(), value.to_owned())).collect()
    }
}

pub async fn try_password(server: &Server, email: &str, password: &str) -> Page {
    knock(&format!("{}/console/sign-in", server.url()), &[("email", email), ("password", password)]).await
}

/// Fills in the form at `url` in a new browser.
pub async fn knock(url: &str, fields: &[(&str, &str)]) -> Page {
    let page = Visitor::new().get(url).await;
    Visitor { cookie: page.cookies.last().cloned(), ..Visitor::new() }.submit(&page, fields).await
}
