//! A browser without JavaScript, and unless given one, without cookies.

use reqwest::header::{COOKIE, HeaderMap, LOCATION, ORIGIN, SET_COOKIE};
use reqwest::{Certificate, Client, RequestBuilder, Url, redirect};
use scraper::{ElementRef, Html, Selector};

pub type PostedFields = Vec<(String, String)>;

#[derive(Clone)]
pub struct HttpClient {
    pub client: Client,
    /// Sent with every request, if there is one. No response changes it: see [`HtmlPage::cookies`].
    pub cookie: Option<String>,
}

/// Where a request ended, after any redirects.
#[derive(Clone, Debug)]
pub struct HtmlPage {
    pub status: u16,
    pub url: Url,
    pub headers: HeaderMap,
    pub body: String,
    pub redirected: bool,
    /// Each `name=value` set on the way.
    pub cookies: Vec<String>,
}

impl HttpClient {
    pub fn new() -> Self {
        Self::trusting([])
    }

    /// Over HTTPS it accepts these alone.
    pub fn trusting(certificates: impl IntoIterator<Item = Certificate>) -> Self {
        #[allow(deprecated, reason = "the provider that Tacit itself uses")]
        rustls::crypto::ring::default_provider().install_default().ok();
        // No connection is kept, since some tests restart the server.
        let client = Client::builder()
            .pool_max_idle_per_host(0)
            .no_proxy()
            .tls_certs_only(certificates)
            .redirect(redirect::Policy::none());
        Self { client: client.build().unwrap(), cookie: None }
    }

    pub async fn get(&self, url: impl AsRef<str>) -> HtmlPage {
        self.send(self.client.get(url.as_ref())).await
    }

    pub async fn post(&self, url: impl AsRef<str>, fields: &[(String, String)]) -> HtmlPage {
        let origin = Url::parse(url.as_ref()).unwrap().origin().ascii_serialization();
        self.send(self.client.post(url.as_ref()).header(ORIGIN, origin).form(fields)).await
    }

    /// Sends the page's first form as it stands, with `changes` made.
    pub async fn submit(&self, page: &HtmlPage, changes: &[(impl AsRef<str>, impl AsRef<str>)]) -> HtmlPage {
        self.post(page.action(), &page.fields_with(changes)).await
    }

    pub async fn send(&self, mut request: RequestBuilder) -> HtmlPage {
        let mut redirected = false;
        let mut cookies = Vec::<String>::new();
        loop {
            if let Some(cookie) = cookies.last().or(self.cookie.as_ref()).filter(|_| self.cookie.is_some()) {
                request = request.header(COOKIE, cookie);
            }
            let response = request.send().await.unwrap();
            let status = response.status().as_u16();
            let url = response.url().clone();
            let headers = response.headers().clone();
            let set = headers
                .get_all(SET_COOKIE)
                .iter()
                .filter_map(|cookie| cookie.to_str().ok()?.split(';').next());
            cookies.extend(set.map(str::to_owned));
            let Some(location) = headers.get(LOCATION) else {
                return HtmlPage {
                    status,
                    url,
                    headers,
                    body: response.text().await.unwrap(),
                    redirected,
                    cookies,
                };
            };
            let next = url.join(location.to_str().unwrap()).unwrap();
            assert_eq!(next.origin(), url.origin(), "a redirect leaves the server");
            (request, redirected) = (self.client.get(next), true);
        }
    }
}

impl HtmlPage {
    /// `read` of each element that matches `selector`.
    pub fn each<T>(&self, selector: &str, read: impl FnMut(ElementRef<'_>) -> T) -> Vec<T> {
        Html::parse_document(&self.body).select(&Selector::parse(selector).unwrap()).map(read).collect()
    }

    pub fn texts(&self, selector: &str) -> Vec<String> {
        self.each(selector, |element| {
            element.text().collect::<String>().split_whitespace().collect::<Vec<_>>().join(" ")
        })
    }

    pub fn attributes(&self, selector: &str, name: &str) -> Vec<String> {
        self.each(selector, |element| element.attr(name).unwrap_or_default().to_owned())
    }

    pub fn heading(&self) -> String {
        self.texts("h1").concat()
    }

    pub fn says(&self, words: &str) -> bool {
        self.texts("body").concat().contains(words)
    }

    pub fn action(&self) -> Url {
        let actions = self.attributes("form[method=post]", "action");
        self.url.join(actions.first().unwrap_or_else(|| panic!("no form on: {}", self.heading()))).unwrap()
    }

    /// What a browser would send from the first form, by its first button.
    pub fn fields(&self) -> PostedFields {
        let controls = Selector::parse("input[name], textarea[name], select[name], button").unwrap();
        let chosen = Selector::parse("option[selected]").unwrap();
        let forms = self.each("form[method=post]", |form| {
            let mut fields = PostedFields::new();
            let mut pressed = false;
            for control in form.select(&controls) {
                let value = match (control.value().name(), control.attr("type")) {
                    ("button", _) if std::mem::replace(&mut pressed, true) => continue,
                    (_, Some("radio" | "checkbox")) if control.attr("checked").is_none() => continue,
                    ("textarea", _) => control.text().collect(),
                    ("select", _) => {
                        control.select(&chosen).filter_map(|option| option.attr("value")).collect()
                    }
                    _ => control.attr("value").unwrap_or_default().to_owned(),
                };
                fields.extend(control.attr("name").map(|name| (name.to_owned(), value)));
            }
            fields
        });
        forms.into_iter().next().unwrap_or_default()
    }

    pub fn fields_with(&self, changes: &[(impl AsRef<str>, impl AsRef<str>)]) -> PostedFields {
        let mut fields = self.fields();
        fields.retain(|(name, _)| changes.iter().all(|(changed, _)| changed.as_ref() != name));
        fields.extend(
            changes.iter().map(|(name, value)| (name.as_ref().to_owned(), value.as_ref().to_owned())),
        );
        fields
    }

    /// The secret in a sitting's address.
    pub fn token(&self) -> String {
        self.url.path_segments().unwrap().skip_while(|part| *part != "s").nth(1).unwrap().to_owned()
    }

    pub fn completion_code(&self) -> Option<String> {
        self.attributes("[data-completion-code]", "data-completion-code").pop()
    }
}
