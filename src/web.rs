//! The web server. Handlers read a request, call a workflow and render a template; they hold no logic.

mod annotator;
mod console;
mod failure;
mod fields;
mod participant;
mod site;
mod statics;
mod templates;
mod workbench;

use std::net::{SocketAddr, TcpListener};
use std::sync::Arc;

use actix_web::http::header;
use actix_web::middleware::{DefaultHeaders, from_fn};
use actix_web::{App, HttpServer, web};

pub use participant::preview;
pub use site::Site;

use self::statics::Statics;
use self::templates::Templates;
use crate::config::Config;
use crate::error::{Error, Result};
use crate::jobs;
use crate::store::Store;

/// Nothing comes from a third party, and no script or style stands inside a page.
const CONTENT_SECURITY_POLICY: &str = "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self' data:; \
    connect-src 'self'; form-action 'self'; base-uri 'none'; frame-ancestors 'none'";

/// What every handler shares.
pub struct Server {
    store: Store,
    site: Site,
    config: Arc<Config>,
    statics: Statics,
    templates: Templates,
}

/// Binding comes before serving, so that the links can be printed with the real port.
pub fn listen(address: SocketAddr) -> Result<TcpListener> {
    TcpListener::bind(address).map_err(|error| {
        Error::Invalid(format!("cannot listen on {address}: {error}. Choose another --port or --host."))
    })
}

impl Server {
    pub fn new(store: Store, site: Site, config: Config) -> Result<Self> {
        let statics = Statics::new()?;
        let templates = Templates::new(&site, &statics)?;
        Ok(Self { store, site, config: Arc::new(config), statics, templates })
    }

    /// Serves, and works on background jobs, until Ctrl-C or SIGTERM, then finishes the requests under way.
    pub async fn run(self, listener: TcpListener) -> Result<()> {
        let server = web::Data::new(self);
        let shared = server.clone();
        let app =
            move || App::new().wrap(from_fn(failure::render)).wrap(headers()).configure(routes(&shared));
        let serving = HttpServer::new(app).shutdown_timeout(10).listen(listener).map_err(Error::internal)?;
        tokio::select! {
            served = serving.run() => served.map_err(Error::internal)?,
            _ = jobs::work(server.store.clone(), server.config.clone()) => {
                return Err(Error::internal("the background worker stopped"));
            }
        }
        server.store.close().await;
        Ok(())
    }
}

fn routes(server: &web::Data<Server>) -> impl FnOnce(&mut web::ServiceConfig) {
    move |config| {
        let site = web::scope(server.site.prefix())
            .configure(statics::routes)
            .configure(participant::routes)
            .configure(annotator::routes)
            .configure(console::routes);
        config.app_data(server.clone()).service(site).default_service(web::to(failure::not_found));
    }
}

fn headers() -> DefaultHeaders {
    DefaultHeaders::new()
        .add((header::CONTENT_SECURITY_POLICY, CONTENT_SECURITY_POLICY))
        // A sitting's address is its key, so it must not reach the sites that a page links to.
        .add((header::REFERRER_POLICY, "same-origin"))
        .add((header::X_CONTENT_TYPE_OPTIONS, "nosniff"))
        // Back must show what is saved now, and a shared computer must keep nothing.
        .add((header::CACHE_CONTROL, "no-store"))
        .add(("X-Robots-Tag", "noindex"))
}
