//! The web server. Handlers read a request, call a workflow and render a template; they hold no logic.

mod failure;
mod fields;
mod participant;
mod site;
mod statics;
mod templates;

use std::net::{SocketAddr, TcpListener};

use actix_web::http::header;
use actix_web::middleware::DefaultHeaders;
use actix_web::{App, HttpServer, web};

pub use participant::preview;
pub use site::Site;

use self::statics::Statics;
use self::templates::Templates;
use crate::error::{Error, Result};
use crate::store::Store;

/// Nothing comes from a third party, and no script or style stands inside a page.
const CONTENT_SECURITY_POLICY: &str = "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self' data:; \
    connect-src 'self'; form-action 'self'; base-uri 'none'; frame-ancestors 'none'";

/// What every handler shares.
pub struct Server {
    store: Store,
    site: Site,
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
    pub fn new(store: Store, site: Site) -> Result<Self> {
        let statics = Statics::new()?;
        let templates = Templates::new(&site, &statics)?;
        Ok(Self { store, site, statics, templates })
    }

    /// Serves until Ctrl-C or SIGTERM, then finishes the requests under way.
    pub async fn run(self, listener: TcpListener) -> Result<()> {
        let server = web::Data::new(self);
        let shared = server.clone();
        let app = move || {
            let routes =
                web::scope(shared.site.prefix()).configure(statics::routes).configure(participant::routes);
            App::new()
                .app_data(shared.clone())
                .wrap(actix_web::middleware::from_fn(failure::render))
                .wrap(headers())
                .service(routes)
                .default_service(web::to(failure::not_found))
        };
        let serving = HttpServer::new(app).shutdown_timeout(10).listen(listener).map_err(Error::internal)?;
        serving.run().await.map_err(Error::internal)?;
        server.store.close().await;
        Ok(())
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
