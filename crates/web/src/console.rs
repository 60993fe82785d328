//! The organiser's console. Every route is entered in one [`ConsoleRouter`], which checks the sign-in, the role
//! and the CSRF token before a handler runs. Pages work without JavaScript.

mod accounts;
mod cookie;
mod erasing;
mod form;
mod paging;
mod rating_files;
mod remedies;
mod report_page;
mod request;
mod router;
mod runs;
mod studies;
mod table_reading;
#[cfg(test)]
mod tests;
mod unsent;
mod upload;
mod workbench;

use actix_web::web;

use self::router::ConsoleRouter;
use crate::AppState;
use crate::site::CONSOLE_ROOT as ROOT;
use crate::templates::see_other;

pub fn routes(config: &mut web::ServiceConfig) {
    let home = |server: web::Data<AppState>| async move { see_other(&server.site.path(ROOT)) };
    for path in ["", "/", "/console/"] {
        config.route(path, web::get().to(home));
    }
    table().install(config);
}

fn table() -> ConsoleRouter {
    let mut table = ConsoleRouter::default();
    let parts = [
        accounts::sign_in::routes,
        accounts::account::routes,
        accounts::people::routes,
        accounts::log::routes,
        runs::routes,
        studies::routes,
        rating_files::routes,
        studies::tasks::routes,
        studies::overview::routes,
        studies::appendix::routes,
        studies::forms::routes,
        studies::versions::routes,
        studies::wording::routes,
        studies::items::routes,
        studies::design::routes,
        studies::cohorts::routes,
        studies::sittings::routes,
        erasing::routes,
        studies::data::routes,
        studies::planning::routes,
        studies::screening::routes,
        studies::coding::routes,
        studies::members::routes,
        workbench::rules::routes,
        workbench::routes,
        studies::sit::routes,
        studies::judges::routes,
        runs::graphs::routes,
        workbench::annotation::routes,
    ];
    parts.into_iter().for_each(|routes| routes(&mut table));
    table
}
