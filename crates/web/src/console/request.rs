//! One request to the console: who makes it, and the ways to answer it.

use actix_web::http::{Method, StatusCode, header};
use actix_web::{HttpRequest, HttpResponse, web};
use jiff::Timestamp;
use serde::Serialize;
use serde_json::{Value, json};
use tacit_app::accounts::sign_ins::SignIn;
use tacit_app::accounts::{Account, Actor, Rank, Role, sign_ins};
use tacit_app::studies::design::catalogue::StudySource;
use tacit_app::studies::design::editing;
use tacit_app::studies::design::editing::DraftChange;
use tacit_base::error::{Error, Result};
use tacit_base::id::SignInId;
use tacit_base::secret;
use tacit_forms::definition::{Draft, SourceKind};
use tacit_store::Store;
use tacit_store::studies::Study;

use super::form::FormState;
use super::remedies::sentence;
use super::{ROOT, cookie};
use crate::fields::{FormFields, encode};
use crate::requester::Requester;
use crate::templates::see_other;
use crate::{AppState, Site};

pub const SIGN_OUT: &str = "/account/sign-out";

/// `Who` is what the route's guard established.
#[derive(Clone)]
pub struct ConsoleRequest<Who = Account> {
    pub who: Who,
    pub now: Timestamp,
    pub server: web::Data<AppState>,
    http: HttpRequest,
    key: String,
    key_is_new: bool,
    sign_in: Option<(SignIn, Account)>,
    study: Option<StudyBar>,
}

pub type StudyRequest = ConsoleRequest<StudyMember>;

#[derive(Clone, Copy)]
pub struct Anyone;

pub struct StudyMember {
    pub account: Account,
    pub study: Study,
    pub role: Role,
}

/// What heads each of a study's pages.
#[derive(Clone, Serialize)]
struct StudyBar {
    name: String,
    title: String,
    state: &'static str,
    version: i64,
    example: bool,
    source: SourceKind,
    role: Role,
    may_organise: bool,
}

impl ConsoleRequest<Anyone> {
    pub(super) async fn begin(server: web::Data<AppState>, http: HttpRequest) -> Result<Self> {
        let now = Timestamp::now();
        let sent = cookie::read(&http);
        let sign_in = match &sent {
            Some(key) => sign_ins::resume(&server.store, key, now).await?,
            None => None,
        };
        let key_is_new = sent.is_none();
        let key = sent.map_or_else(secret::token, Ok)?;
        Ok(Self { who: Anyone, now, server, http, key, key_is_new, sign_in, study: None })
    }

    pub(super) fn by_account(&self, account: Account) -> ConsoleRequest {
        self.by(account, None)
    }

    pub(super) fn by_member(&self, member: StudyMember, source: StudySource) -> StudyRequest {
        let StudyMember { study, role, .. } = &member;
        let bar = StudyBar {
            name: study.name.clone(),
            title: study.draft.definition.title.clone(),
            state: study.state.as_str(),
            version: study.version,
            example: source.is_example,
            source: source.kind,
            role: *role,
            may_organise: *role >= Role::Organiser,
        };
        self.by(member, Some(bar))
    }

    pub(super) fn is_csrf_token(&self, sent: &str) -> bool {
        cookie::is_csrf_token(&self.key, sent)
    }

    /// Signing in leads back to the page that was wanted, or to the one whose form was sent in vain.
    pub(super) fn ask_to_sign_in(&self) -> HttpResponse {
        match self.path_in_console() {
            "" | SIGN_OUT => self.redirect("/sign-in"),
            path if self.http.method() == Method::GET => self.redirect(&format!("/sign-in?next={path}")),
            _ => self.redirect(&format!("/sign-in?ended=yes&next={}", encode(self.earlier_path()))),
        }
    }

    /// The same request, once it has signed in. Its page will carry the new `key`.
    pub(super) async fn signed_in_with(&self, key: String) -> Result<Self> {
        let sign_in = sign_ins::resume(self.store(), &key, self.now).await?;
        Ok(Self { key, key_is_new: true, sign_in, ..self.clone() })
    }

    /// Answers a form from one of the console's own pages, on which nothing was done.
    pub(super) fn refusal_of_own_form(&self, template: &str, view: impl Serialize) -> Result<HttpResponse> {
        let response = self.render(StatusCode::FORBIDDEN, template, view, &FormState::default(), None)?;
        if self.key_is_new { cookie::set(response, self.site(), &self.key) } else { Ok(response) }
    }

    /// Within the console, of the page that the request came from. Empty if that is unknown.
    fn earlier_path(&self) -> &str {
        let address = self.http.headers().get(header::REFERER).and_then(|value| value.to_str().ok());
        let path = address.and_then(|address| address.split('?').next()?.split_once(&self.site().path(ROOT)));
        path.map_or("", |(_, path)| path)
    }
}

impl ConsoleRequest {
    pub fn actor(&self) -> Actor<'_> {
        Actor::Account(&self.who)
    }

    /// For a use case that runs in the background.
    pub fn requester(&self) -> Requester {
        self.requester_as(&self.who)
    }
}

impl StudyRequest {
    pub fn actor(&self) -> Actor<'_> {
        Actor::Account(&self.who.account)
    }

    /// For a use case that runs in the background.
    pub fn requester(&self) -> Requester {
        self.requester_as(&self.who.account)
    }

    pub fn study(&self) -> &Study {
        &self.who.study
    }

    /// What kind of thing the study asks about.
    pub fn source(&self) -> SourceKind {
        self.study.as_ref().map(|bar| bar.source).unwrap_or_default()
    }

    /// Whether recruitment ids, sitting links and payments may be shown.
    pub fn may_organise(&self) -> bool {
        self.who.role >= Role::Organiser
    }

    /// The same request, for leading away from the study.
    pub fn outside(&self) -> ConsoleRequest {
        self.by(self.who.account.clone(), None)
    }

    /// Changes the draft unless `form` has a fault, and says whether it did. A refusal is a fault of the form.
    pub async fn edit_draft(
        &self,
        form: &mut FormState,
        about: DraftChange<'_>,
        change: impl FnOnce(&mut Draft) -> Result<()>,
    ) -> Result<bool> {
        let mut edited = self.study().draft.clone();
        if !form.is_valid() || form.accept("", change(&mut edited))?.is_none() {
            return Ok(false);
        }

        let saved = editing::put(self.store(), self.actor(), self.study(), about, edited, self.now).await;
        Ok(form.accept("", saved)?.is_some())
    }
}

impl<Who> ConsoleRequest<Who> {
    pub fn store(&self) -> &Store {
        &self.server.store
    }

    pub fn site(&self) -> &Site {
        &self.server.site
    }

    pub fn http(&self) -> &HttpRequest {
        &self.http
    }

    pub fn signed_in(&self) -> Option<&Account> {
        self.sign_in.as_ref().map(|(_, account)| account)
    }

    pub fn sign_in_id(&self) -> Option<SignInId> {
        self.sign_in.as_ref().map(|(sign_in, _)| sign_in.id)
    }

    /// Whether the page's script asked, to bring its live part up to date.
    pub fn is_refresh(&self) -> bool {
        self.http.headers().contains_key("x-refresh")
    }

    /// What stood for `{name}` in the route's path.
    pub fn part(&self, name: &str) -> &str {
        self.http.match_info().get(name).unwrap_or_default()
    }

    pub fn number<T: std::str::FromStr>(&self, name: &str) -> Result<T> {
        self.part(name).parse().map_err(|_| Error::not_found(format!("there is no such {name}.")))
    }

    pub fn query(&self) -> Result<FormState> {
        Ok(FormFields::parse(self.http.query_string().as_bytes())?.into())
    }

    /// Renders `templates/console/TEMPLATE.html`, which sees `view` as `page`.
    pub async fn page(&self, template: &str, view: impl Serialize) -> Result<HttpResponse> {
        self.form_page(template, view, &FormState::default()).await
    }

    /// As [`ConsoleRequest::page`], with the fields filled from `form` and its faults listed.
    pub async fn form_page(
        &self,
        template: &str,
        view: impl Serialize,
        form: &FormState,
    ) -> Result<HttpResponse> {
        let status = if form.is_valid() { StatusCode::OK } else { StatusCode::UNPROCESSABLE_ENTITY };
        // A page that refreshes itself in another tab must not swallow the message.
        let shows_flash = !self.is_refresh();
        let flashing =
            self.sign_in.as_ref().map(|(sign_in, _)| sign_in).filter(|it| shows_flash && it.flash.is_some());
        if let Some(sign_in) = flashing {
            sign_ins::set_flash(self.store(), sign_in, None).await?;
        }
        self.render(status, template, view, form, flashing.and_then(|sign_in| sign_in.flash.as_deref()))
    }

    pub fn problem(&self, status: StatusCode, message: &str) -> Result<HttpResponse> {
        let title = match status {
            StatusCode::NOT_FOUND => "Not found",
            StatusCode::FORBIDDEN => "Not allowed",
            _ => "That did not work",
        };
        self.render(
            status,
            "problem",
            json!({ "title": title, "message": sentence(message) }),
            &FormState::default(),
            None,
        )
    }

    /// `path` goes on from the study's address, or outside a study from the console's.
    pub fn redirect(&self, path: &str) -> HttpResponse {
        see_other(&format!("{}{path}", self.home()))
    }

    /// Redirects to a page that opens with `message`.
    pub async fn flash(&self, message: &str, path: &str) -> Result<HttpResponse> {
        if let Some((sign_in, _)) = &self.sign_in {
            sign_ins::set_flash(self.store(), sign_in, Some(message)).await?;
        }
        Ok(self.redirect(path))
    }

    pub fn home(&self) -> String {
        let study = self.study.as_ref().map(|study| format!("/study/{}", study.name)).unwrap_or_default();
        self.site().path(ROOT) + &study
    }

    /// The name of the study that the guard let the request into.
    pub(super) fn study_name(&self) -> Option<&str> {
        self.study.as_ref().map(|study| study.name.as_str())
    }

    fn requester_as(&self, account: &Account) -> Requester {
        Requester { store: self.store().clone(), account: account.clone(), token: None, now: self.now }
    }

    fn by<Other>(&self, who: Other, study: Option<StudyBar>) -> ConsoleRequest<Other> {
        ConsoleRequest {
            who,
            now: self.now,
            server: self.server.clone(),
            http: self.http.clone(),
            key: self.key.clone(),
            key_is_new: self.key_is_new,
            sign_in: self.sign_in.clone(),
            study,
        }
    }

    pub(super) fn path_in_console(&self) -> &str {
        self.http.path().strip_prefix(&self.site().path(ROOT)).unwrap_or_default()
    }

    fn render(
        &self,
        status: StatusCode,
        template: &str,
        view: impl Serialize,
        form: &FormState,
        flash: Option<&str>,
    ) -> Result<HttpResponse> {
        #[derive(Serialize)]
        struct ConsolePage<'a, View> {
            #[serde(flatten)]
            frame: Value,
            form: &'a FormState,
            page: View,
        }

        let steps: Vec<&str> = self.path_in_console().split('/').collect();
        let rank = self.signed_in().map(|account| account.rank);
        let frame = json!({
            "console": self.site().path(ROOT),
            "here": self.home(),
            "section": steps.get(1).unwrap_or(&""),
            "tab": steps.get(3).unwrap_or(&""),
            "account": self.signed_in(),
            "may_research": rank >= Some(Rank::Researcher),
            "may_administer": rank >= Some(Rank::Administrator),
            "study": self.study,
            "csrf": cookie::csrf_token(&self.key),
            "flash": flash,
        });

        let framed = ConsolePage { frame, form, page: view };
        let response = self.server.templates.page(status, &format!("console/{template}.html"), &framed)?;
        // A refused post from another site comes without the cookie, and must not replace it.
        let needs_cookie = self.key_is_new && self.http.method() == Method::GET;
        if needs_cookie { cookie::set(response, self.site(), &self.key) } else { Ok(response) }
    }
}
