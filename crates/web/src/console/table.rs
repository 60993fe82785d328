//! The table of the console's routes. A handler can only be reached through the guard it was entered under,
//! and no file that it gives can miss the audit log.

use std::rc::Rc;

use actix_web::http::{Method, StatusCode};
use actix_web::{FromRequest, HttpRequest, HttpResponse, Route, web};
use futures_util::future::LocalBoxFuture;
use tacit_app::accounts::{Account, Rank, Role, members};
use tacit_app::studies::sources;
use tacit_base::error::{Error, Result};

use super::form::Form;
use super::unsent::{Encoding, Unsent};
use super::upload::File;
use super::{ROOT, studies, unsent, upload};
use crate::console::request::{Anyone, Member, Visit};
use crate::failure::HttpError;
use crate::fields::Fields;
use crate::{Server, downloads, fields};

#[derive(Default)]
pub struct Table {
    pub(super) entries: Vec<Entry>,
}

pub(super) struct Entry {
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
pub struct Guarded<'a, G> {
    table: &'a mut Table,
    guard: G,
}

/// [`Anyone`], a least [`Rank`], or a least [`Role`] in the study that the path names.
pub trait Guard: Copy + 'static {
    /// What the handler learns of whoever was let in.
    type Who: 'static;

    fn access(self) -> Access;

    async fn admit(self, visit: &Visit<Anyone>) -> Result<Admission<Self::Who>>;
}

pub enum Admission<Who> {
    Granted(Box<Visit<Who>>),
    SignedOut,
    /// With the reason.
    Forbidden(String),
}

/// Boxed, so that the code around a handler is compiled once for each guard and not for each route.
type Handler<Who> =
    Rc<dyn Fn(Visit<Who>, Form, Option<File>) -> LocalBoxFuture<'static, Result<HttpResponse>>>;

#[derive(Clone, Copy)]
enum Body {
    None,
    Form,
    File { max_mebibytes: usize },
}

impl Table {
    /// Under a [`Role`], paths go on from `/study/{study}`.
    pub fn open_to<G: Guard>(&mut self, guard: G) -> Guarded<'_, G> {
        Guarded { table: self, guard }
    }

    pub(super) fn install(self, config: &mut web::ServiceConfig) {
        for Entry { method, path, route, .. } in self.entries {
            config.route(&format!("{ROOT}{path}"), route.method(method));
        }
    }
}

impl<G: Guard> Guarded<'_, G> {
    pub fn get(
        self,
        path: &str,
        handler: impl AsyncFn(Visit<G::Who>) -> Result<HttpResponse> + Copy + 'static,
    ) -> Self {
        self.enter(
            path,
            Body::None,
            Rc::new(move |visit, _, _| Box::pin(async move { handler(visit).await })),
        )
    }

    pub fn post(
        self,
        path: &str,
        handler: impl AsyncFn(Visit<G::Who>, Form) -> Result<HttpResponse> + Copy + 'static,
    ) -> Self {
        let handler: Handler<G::Who> =
            Rc::new(move |visit, form, _| Box::pin(async move { handler(visit, form).await }));
        self.enter(path, Body::Form, handler)
    }

    /// For a form with `enctype="multipart/form-data"`.
    pub fn upload(
        self,
        path: &str,
        max_mebibytes: usize,
        handler: impl AsyncFn(Visit<G::Who>, Form, Option<File>) -> Result<HttpResponse> + Copy + 'static,
    ) -> Self {
        let handler: Handler<G::Who> =
            Rc::new(move |visit, form, file| Box::pin(async move { handler(visit, form, file).await }));
        self.enter(path, Body::File { max_mebibytes }, handler)
    }

    fn enter(self, path: &str, body: Body, handler: Handler<G::Who>) -> Self {
        let guard = self.guard;
        let route = web::route().to(move |server: web::Data<Server>, request, payload| {
            let handler = Rc::clone(&handler);
            async move {
                let visit = Visit::begin(server, request).await.map_err(HttpError)?;
                match serve(&visit, guard, body, payload, handler).await {
                    Err(error) if error.as_response_error().status_code().is_client_error() => Ok(visit
                        .problem(error.as_response_error().status_code(), &error.to_string())
                        .map_err(HttpError)?),
                    other => other,
                }
            }
        });
        let start = if matches!(guard.access(), Access::Role(_)) { "/study/{study}" } else { "" };
        self.table.entries.push(Entry {
            method: if matches!(body, Body::None) { Method::GET } else { Method::POST },
            path: format!("{start}{path}"),
            #[cfg(test)]
            access: guard.access(),
            #[cfg(test)]
            takes_file: matches!(body, Body::File { .. }),
            route,
        });
        self
    }
}

/// The guard comes first, so that no more is read of a stranger's upload than of any form.
async fn serve<G: Guard>(
    visit: &Visit<Anyone>,
    guard: G,
    body: Body,
    payload: web::Payload,
    handler: Handler<G::Who>,
) -> actix_web::Result<HttpResponse> {
    let admitted = match guard.admit(visit).await.map_err(HttpError)? {
        Admission::Granted(admitted) => *admitted,
        Admission::SignedOut => {
            return Ok(keep_for_sign_in(visit, body, payload).await.map_err(HttpError)?);
        }
        Admission::Forbidden(reason) => {
            return Ok(visit.problem(StatusCode::FORBIDDEN, &reason).map_err(HttpError)?);
        }
    };
    let (mut fields, file) = body.read(visit.request(), payload).await?;
    let has_token = fields.take("csrf").is_some_and(|sent| visit.is_csrf_token(&sent));
    let form = Form::from(fields);
    if !matches!(body, Body::None) && !has_token {
        let unsent = match guard.access() {
            Access::Anyone => Unsent::carried_by(&form),
            _ => Unsent::of(visit, &form, body.encoding(file.as_ref())),
        };
        if let Some(unsent) = unsent.filter(|_| unsent::is_from_own_page(visit)) {
            return Ok(unsent.page(visit).map_err(HttpError)?);
        }
        let reason = "That page was out of date, so nothing was changed. Go back, reload it and try again. \
            The console needs cookies.";
        return Ok(visit.problem(StatusCode::FORBIDDEN, reason).map_err(HttpError)?);
    }
    let witness = admitted.witness();
    let response = handler(admitted, form, file).await.map_err(HttpError)?;
    if let Some(action) = downloads::audit_action(&response) {
        witness.audit(&action).await.map_err(HttpError)?;
    }
    Ok(response)
}

/// Asks to sign in, without losing what was typed.
async fn keep_for_sign_in(visit: &Visit<Anyone>, body: Body, payload: web::Payload) -> Result<HttpResponse> {
    let body = match body {
        Body::File { .. } => Body::File { max_mebibytes: fields::MAX_MEBIBYTES },
        other => other,
    };
    if unsent::is_from_own_page(visit)
        && let Ok((mut fields, file)) = body.read(visit.request(), payload).await
    {
        fields.take("csrf");
        if let Some(unsent) = Unsent::of(visit, &fields.into(), body.encoding(file.as_ref())) {
            return unsent.page(visit);
        }
    }
    Ok(visit.ask_to_sign_in())
}

impl Body {
    fn encoding(self, file: Option<&File>) -> Encoding {
        match (self, file) {
            (Self::File { .. }, Some(_)) => Encoding::MultipartWithFile,
            (Self::File { .. }, None) => Encoding::Multipart,
            _ => Encoding::Plain,
        }
    }

    async fn read(
        self,
        request: &HttpRequest,
        payload: web::Payload,
    ) -> actix_web::Result<(Fields, Option<File>)> {
        match self {
            Self::None => Ok((Fields::default(), None)),
            Self::Form => Ok((Fields::from_request(request, &mut payload.into_inner()).await?, None)),
            Self::File { max_mebibytes } => upload::read(request, payload, max_mebibytes).await,
        }
    }
}

impl Guard for Anyone {
    type Who = Self;

    fn access(self) -> Access {
        Access::Anyone
    }

    async fn admit(self, visit: &Visit<Anyone>) -> Result<Admission<Self>> {
        Ok(Admission::Granted(visit.clone().into()))
    }
}

impl Guard for Rank {
    type Who = Account;

    fn access(self) -> Access {
        Access::Rank(self)
    }

    async fn admit(self, visit: &Visit<Anyone>) -> Result<Admission<Account>> {
        let Some(account) = visit.signed_in() else { return Ok(Admission::SignedOut) };
        Ok(match account.rank.must_reach(self) {
            Ok(()) => Admission::Granted(visit.by_account(account.clone()).into()),
            Err(reason) => Admission::Forbidden(reason),
        })
    }
}

impl Guard for Role {
    type Who = Member;

    fn access(self) -> Access {
        Access::Role(self)
    }

    /// To an outsider, a study that exists looks like one that does not.
    async fn admit(self, visit: &Visit<Anyone>) -> Result<Admission<Member>> {
        let Some(account) = visit.signed_in() else { return Ok(Admission::SignedOut) };
        let unknown = || Error::NotFound("You are not a member of any study at this address.".to_owned());
        let found = members::study(visit.store(), account, visit.part("study")).await?;
        let (study, role) = found.ok_or_else(unknown)?;
        if let Err(reason) = role.must_reach(self) {
            return Ok(Admission::Forbidden(reason));
        }
        let runs = visit.store().read().await?.runs().await?;
        let (example, source) =
            (studies::is_example(&study, &runs), sources::kind_among(&study.draft.definition, &runs));
        let member = Member { account: account.clone(), study, role };
        Ok(Admission::Granted(visit.by_member(member, example, source).into()))
    }
}
