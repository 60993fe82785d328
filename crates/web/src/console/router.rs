//! The table of the console's routes. A handler can only be reached through the guard it was entered under,
//! and no file that it gives can miss the audit log.

use std::rc::Rc;

use actix_web::http::{Method, StatusCode};
use actix_web::{FromRequest, HttpRequest, HttpResponse, Route, web};
use futures_util::future::LocalBoxFuture;
use tacit_app::accounts::{Account, Actor, Rank, Role, members};
use tacit_app::studies;
use tacit_app::studies::design::catalogue;
use tacit_base::error::{Error, Result};

use super::form::FormState;
use super::unsent::{FormEncoding, UnsentForm};
use super::upload::UploadedFile;
use super::{ROOT, unsent, upload};
use crate::console::request::{Anyone, ConsoleRequest, StudyMember};
use crate::failure::HttpError;
use crate::fields::FormFields;
use crate::{AppState, downloads, fields};

#[derive(Default)]
pub struct ConsoleRouter {
    pub(super) entries: Vec<ConsoleRoute>,
}

pub(super) struct ConsoleRoute {
    pub method: Method,
    /// Below the console's root.
    pub path: String,
    #[cfg(test)]
    pub access: Access,
    #[cfg(test)]
    pub takes_file: bool,
    route: Route,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Access {
    Anyone,
    Rank(Rank),
    Role(Role),
}

/// Routes that share a guard.
pub struct ConsoleRouteGroup<'a, G> {
    table: &'a mut ConsoleRouter,
    guard: G,
}

/// [`Anyone`], a least [`Rank`], or a least [`Role`] in the study that the path names.
pub trait Guard: Copy + 'static {
    /// What the handler learns of whoever was let in.
    type Who: 'static;

    fn access(self) -> Access;

    async fn admit(self, request: &ConsoleRequest<Anyone>) -> Result<GuardOutcome<Self::Who>>;
}

pub enum GuardOutcome<Who> {
    Granted(Box<ConsoleRequest<Who>>),
    SignedOut,
    /// With the reason.
    Forbidden(String),
}

/// Boxed, so that the code around a handler is compiled once for each guard and not for each route.
type ConsoleHandler<Who> = Rc<
    dyn Fn(
        ConsoleRequest<Who>,
        FormState,
        Option<UploadedFile>,
    ) -> LocalBoxFuture<'static, Result<HttpResponse>>,
>;

#[derive(Clone, Copy)]
enum BodyKind {
    None,
    Form,
    File { max_mebibytes: usize },
}

impl ConsoleRouter {
    /// Under a [`Role`], paths go on from `/study/{study}`.
    pub fn open_to<G: Guard>(&mut self, guard: G) -> ConsoleRouteGroup<'_, G> {
        ConsoleRouteGroup { table: self, guard }
    }

    pub(super) fn install(self, config: &mut web::ServiceConfig) {
        for ConsoleRoute { method, path, route, .. } in self.entries {
            config.route(&format!("{ROOT}{path}"), route.method(method));
        }
    }
}

impl<G: Guard> ConsoleRouteGroup<'_, G> {
    pub fn get(
        self,
        path: &str,
        handler: impl AsyncFn(ConsoleRequest<G::Who>) -> Result<HttpResponse> + Copy + 'static,
    ) -> Self {
        self.enter(
            path,
            BodyKind::None,
            Rc::new(move |request, _, _| Box::pin(async move { handler(request).await })),
        )
    }

    pub fn post(
        self,
        path: &str,
        handler: impl AsyncFn(ConsoleRequest<G::Who>, FormState) -> Result<HttpResponse> + Copy + 'static,
    ) -> Self {
        let handler: ConsoleHandler<G::Who> =
            Rc::new(move |request, form, _| Box::pin(async move { handler(request, form).await }));
        self.enter(path, BodyKind::Form, handler)
    }

    /// For a form with `enctype="multipart/form-data"`.
    pub fn upload(
        self,
        path: &str,
        max_mebibytes: usize,
        handler: impl AsyncFn(ConsoleRequest<G::Who>, FormState, Option<UploadedFile>) -> Result<HttpResponse>
        + Copy
        + 'static,
    ) -> Self {
        let handler: ConsoleHandler<G::Who> =
            Rc::new(move |request, form, file| Box::pin(async move { handler(request, form, file).await }));
        self.enter(path, BodyKind::File { max_mebibytes }, handler)
    }

    fn enter(self, path: &str, body: BodyKind, handler: ConsoleHandler<G::Who>) -> Self {
        let guard = self.guard;
        let route = web::route().to(move |server: web::Data<AppState>, http, payload| {
            let handler = Rc::clone(&handler);
            async move {
                let request = ConsoleRequest::begin(server, http).await.map_err(HttpError)?;
                match serve(&request, guard, body, payload, handler).await {
                    Err(error) if error.as_response_error().status_code().is_client_error() => Ok(request
                        .problem(error.as_response_error().status_code(), &error.to_string())
                        .map_err(HttpError)?),
                    other => other,
                }
            }
        });

        let start = if matches!(guard.access(), Access::Role(_)) { "/study/{study}" } else { "" };
        self.table.entries.push(ConsoleRoute {
            method: if matches!(body, BodyKind::None) { Method::GET } else { Method::POST },
            path: format!("{start}{path}"),
            #[cfg(test)]
            access: guard.access(),
            #[cfg(test)]
            takes_file: matches!(body, BodyKind::File { .. }),
            route,
        });
        self
    }
}

/// The guard comes first, so that no more is read of a stranger's upload than of any form.
async fn serve<G: Guard>(
    request: &ConsoleRequest<Anyone>,
    guard: G,
    body: BodyKind,
    payload: web::Payload,
    handler: ConsoleHandler<G::Who>,
) -> actix_web::Result<HttpResponse> {
    let admitted = match guard.admit(request).await.map_err(HttpError)? {
        GuardOutcome::Granted(admitted) => *admitted,
        GuardOutcome::SignedOut => {
            return Ok(keep_for_sign_in(request, body, payload).await.map_err(HttpError)?);
        }
        GuardOutcome::Forbidden(reason) => {
            return Ok(request.problem(StatusCode::FORBIDDEN, &reason).map_err(HttpError)?);
        }
    };

    let (mut fields, file) = body.read(request.http(), payload).await?;
    let has_token = fields.take("csrf").is_some_and(|sent| request.is_csrf_token(&sent));
    let form = FormState::from(fields);
    if !matches!(body, BodyKind::None) && !has_token {
        let unsent = match guard.access() {
            Access::Anyone => UnsentForm::carried_by(&form),
            _ => UnsentForm::capture(request, &form, body.encoding(file.as_ref())),
        };
        if let Some(unsent) = unsent.filter(|_| unsent::is_from_own_page(request)) {
            return Ok(unsent.page(request).map_err(HttpError)?);
        }
        let reason = "That page was out of date, so nothing was changed. Go back, reload it and try again. \
            The console needs cookies.";
        return Ok(request.problem(StatusCode::FORBIDDEN, reason).map_err(HttpError)?);
    }

    let study = admitted.study_name().map(str::to_owned);
    let response = handler(admitted, form, file).await.map_err(HttpError)?;
    log_download(request, study.as_deref(), &response).await.map_err(HttpError)?;
    Ok(response)
}

async fn log_download(
    request: &ConsoleRequest<Anyone>,
    study: Option<&str>,
    response: &HttpResponse,
) -> Result<()> {
    let Some(file) = downloads::name_to_log(response) else { return Ok(()) };
    let account = request.signed_in().ok_or_else(|| Error::internal("a download by nobody"))?;
    studies::results::downloads::record(request.store(), Actor::Account(account), study, &file, request.now)
        .await
}

/// Asks to sign in, without losing what was typed.
async fn keep_for_sign_in(
    request: &ConsoleRequest<Anyone>,
    body: BodyKind,
    payload: web::Payload,
) -> Result<HttpResponse> {
    let body = match body {
        BodyKind::File { .. } => BodyKind::File { max_mebibytes: fields::MAX_MEBIBYTES },
        other => other,
    };
    if unsent::is_from_own_page(request)
        && let Ok((mut fields, file)) = body.read(request.http(), payload).await
    {
        fields.take("csrf");
        if let Some(unsent) = UnsentForm::capture(request, &fields.into(), body.encoding(file.as_ref())) {
            return unsent.page(request);
        }
    }
    Ok(request.ask_to_sign_in())
}

impl BodyKind {
    fn encoding(self, file: Option<&UploadedFile>) -> FormEncoding {
        match (self, file) {
            (Self::File { .. }, Some(_)) => FormEncoding::MultipartWithFile,
            (Self::File { .. }, None) => FormEncoding::Multipart,
            _ => FormEncoding::Plain,
        }
    }

    async fn read(
        self,
        http: &HttpRequest,
        payload: web::Payload,
    ) -> actix_web::Result<(FormFields, Option<UploadedFile>)> {
        match self {
            Self::None => Ok((FormFields::default(), None)),
            Self::Form => Ok((FormFields::from_request(http, &mut payload.into_inner()).await?, None)),
            Self::File { max_mebibytes } => upload::read(http, payload, max_mebibytes).await,
        }
    }
}

impl Guard for Anyone {
    type Who = Self;

    fn access(self) -> Access {
        Access::Anyone
    }

    async fn admit(self, request: &ConsoleRequest<Anyone>) -> Result<GuardOutcome<Self>> {
        Ok(GuardOutcome::Granted(request.clone().into()))
    }
}

impl Guard for Rank {
    type Who = Account;

    fn access(self) -> Access {
        Access::Rank(self)
    }

    async fn admit(self, request: &ConsoleRequest<Anyone>) -> Result<GuardOutcome<Account>> {
        let Some(account) = request.signed_in() else { return Ok(GuardOutcome::SignedOut) };
        Ok(match account.rank.require_at_least(self) {
            Ok(()) => GuardOutcome::Granted(request.by_account(account.clone()).into()),
            Err(reason) => GuardOutcome::Forbidden(reason),
        })
    }
}

impl Guard for Role {
    type Who = StudyMember;

    fn access(self) -> Access {
        Access::Role(self)
    }

    /// To an outsider, a study that exists looks like one that does not.
    async fn admit(self, request: &ConsoleRequest<Anyone>) -> Result<GuardOutcome<StudyMember>> {
        let Some(account) = request.signed_in() else { return Ok(GuardOutcome::SignedOut) };
        let unknown = || Error::not_found("You are not a member of any study at this address.");
        let found = members::study(request.store(), account, request.part("study")).await?;
        let (study, role) = found.ok_or_else(unknown)?;
        if let Err(reason) = role.require_at_least(self) {
            return Ok(GuardOutcome::Forbidden(reason));
        }

        let source = catalogue::source(request.store(), &study).await?;
        let member = StudyMember { account: account.clone(), study, role };
        Ok(GuardOutcome::Granted(request.by_member(member, source).into()))
    }
}
