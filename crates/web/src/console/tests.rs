//! Every route in the table, tried by those it must refuse.

use actix_web::http::{Method, StatusCode, header};
use actix_web::test::TestRequest;
use actix_web::{App, test, web};
use jiff::Timestamp;
use tacit_app::accounts::credentials::{AccountName, Email, NewAccount, Password};
use tacit_app::accounts::links::LinkPurpose;
use tacit_app::accounts::{Actor, Rank, Role, links};
use tacit_app::server::audit_log;
use tacit_app::studies::demo;
use tacit_base::secret;
use tacit_llm::config::Config;
use tacit_store::Store;

use super::router::{Access, ConsoleRoute};
use super::{ROOT, cookie, table};
use crate::{AppState, routes};

const STUDY: &str = "demo";

/// Someone with a browser.
struct TestClient {
    key: String,
    rank: Option<Rank>,
    role: Option<Role>,
}

impl TestClient {
    async fn invited(store: &Store, rank: Rank, role: Option<Role>) -> Self {
        let (invitee, now) = (secret::letters(8).unwrap(), Timestamp::now());
        let new = NewAccount {
            email: Email::parse(&format!("{invitee}@example.org")).unwrap(),
            name: AccountName::parse(&invitee).unwrap(),
            password: Password::parse("four plain words here").unwrap(),
        };
        let purpose = match role {
            Some(role) => LinkPurpose::Member { invitee, study: STUDY.to_owned(), role },
            None => LinkPurpose::Account { invitee, rank },
        };
        let token = links::make(store, Actor::CommandLine, &purpose, now).await.unwrap();
        Self { key: links::register(store, &token, &new, now).await.unwrap(), rank: Some(rank), role }
    }

    /// How the route must refuse this caller, if it must.
    fn refusal(&self, access: Access) -> Option<StatusCode> {
        match (access, self.rank) {
            (Access::Anyone, _) | (_, Some(Rank::Administrator)) => None,
            (_, None) => Some(StatusCode::SEE_OTHER),
            (Access::Rank(least), Some(rank)) => (rank < least).then_some(StatusCode::FORBIDDEN),
            (Access::Role(_), _) if self.role.is_none() => Some(StatusCode::NOT_FOUND),
            (Access::Role(least), _) => (self.role < Some(least)).then_some(StatusCode::FORBIDDEN),
        }
    }

    fn request(&self, entry: &ConsoleRoute, csrf: Option<&str>) -> TestRequest {
        let steps = entry.path.split('/').map(|step| match step {
            "{study}" => STUDY,
            "{cohort}" => "open",
            _ if step.starts_with('{') => "1",
            _ => step,
        });
        let request = TestRequest::default()
            .method(entry.method.clone())
            .uri(&format!("/lab{ROOT}{}", steps.collect::<Vec<_>>().join("/")))
            .insert_header((header::COOKIE, format!("{}={}", cookie::NAME, self.key)));
        let (name, value) = csrf.map_or(("other", ""), |csrf| ("csrf", csrf));
        if entry.takes_file {
            let body =
                format!("--b\r\nContent-Disposition: form-data; name=\"{name}\"\r\n\r\n{value}\r\n--b--\r\n");
            request.insert_header((header::CONTENT_TYPE, "multipart/form-data; boundary=b")).set_payload(body)
        } else {
            request.set_payload(format!("{name}={value}"))
        }
    }
}

#[test]
fn every_route_refuses_the_signed_out_the_wrong_role_and_a_wrong_token() {
    actix_web::rt::System::new().block_on(async {
        let (store, _scratch) = Store::for_test().await;
        demo::of_examples(&store, Timestamp::now()).await.unwrap();
        let callers = [
            TestClient::invited(&store, Rank::Administrator, None).await,
            TestClient { key: secret::token().unwrap(), rank: None, role: None },
            TestClient::invited(&store, Rank::Researcher, None).await,
            TestClient::invited(&store, Rank::Guest, None).await,
            TestClient::invited(&store, Rank::Guest, Some(Role::Analyst)).await,
            TestClient::invited(&store, Rank::Guest, Some(Role::Organiser)).await,
            TestClient::invited(&store, Rank::Guest, Some(Role::Owner)).await,
        ];
        let server =
            AppState::new(store.clone(), "https://lab.example/lab".parse().unwrap(), Config::default());
        let server = web::Data::new(server.unwrap());
        let app = test::init_service(App::new().configure(routes(&server))).await;
        let log_length =
            async || audit_log::entries(&store, Actor::CommandLine, None, None, 1000).await.unwrap().len();
        let (logged, foreign_token) = (log_length().await, cookie::csrf_token(&secret::token().unwrap()));
        for (entry, caller) in
            table().entries.iter().flat_map(|entry| callers.iter().map(move |it| (entry, it)))
        {
            let own_token = cookie::csrf_token(&caller.key);
            let tries = match caller.refusal(entry.access) {
                Some(status) => vec![(Some(own_token.as_str()), status)],
                None if entry.method == Method::GET => continue,
                None => {
                    vec![(None, StatusCode::FORBIDDEN), (Some(foreign_token.as_str()), StatusCode::FORBIDDEN)]
                }
            };
            for (csrf, status) in tries {
                let response = test::call_service(&app, caller.request(entry, csrf).to_request()).await;
                let place = format!("{} {} by {:?} {:?}", entry.method, entry.path, caller.rank, caller.role);
                assert_eq!(response.status(), status, "{place}");
                let location = response.headers().get(header::LOCATION).map(|to| to.to_str().unwrap());
                assert!(location.is_none_or(|to| to.starts_with("/lab/console/sign-in")), "{place}");
            }
        }
        assert_eq!(log_length().await, logged);
    });
}

/// The test above believes the table. This one makes any addition to the least guarded routes deliberate.
#[test]
fn little_is_open_to_strangers_guests_and_analysts() {
    let paths = |access: Access, method: Method| -> Vec<String> {
        let entries =
            table().entries.into_iter().filter(|entry| entry.access == access && entry.method == method);
        entries.map(|entry| entry.path.replace("/study/{study}", "")).collect()
    };
    for method in [Method::GET, Method::POST] {
        assert_eq!(paths(Access::Anyone, method.clone()), ["/sign-in", "/link/{token}"]);
        let of_guests = paths(Access::Rank(Rank::Guest), method);
        assert!(
            of_guests.iter().all(|path| ["", "/planning"].contains(&&**path) || path.starts_with("/account")),
            "{of_guests:?}"
        );
    }
    assert_eq!(
        paths(Access::Role(Role::Analyst), Method::POST).join(" "),
        "/screening /coding/stop /coding/discard /coding/table /coding/context/{context}"
    );
    let readable = "  /appendix /appendix.html /forms /forms/{form}/{page} /versions /sittings \
        /sittings/{participant} /data /data/report \
        /data/report.zip /data/export /data/release /data/rules /planning /screening /coding /coding/table \
        /coding/context/{context} /members";
    assert_eq!(paths(Access::Role(Role::Analyst), Method::GET).join(" ").trim(), readable.trim());
}
