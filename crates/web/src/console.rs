//! The organiser's console. Every route is entered in one [`ConsoleRouter`], which checks the sign-in, the role
//! and the CSRF token before a handler runs. Pages work without JavaScript.

mod account;
mod annotation;
mod coding;
mod cohorts;
mod contexts;
mod cookie;
mod data;
mod design;
mod erasing;
mod form;
mod forms;
mod graphs;
mod items;
mod log;
mod members;
mod overview;
mod paging;
mod people;
mod planning;
mod readiness;
mod remedies;
mod request;
mod router;
mod rules;
mod runs;
mod screening;
mod sign_in;
mod sit;
mod sittings;
mod studies;
mod tasks;
#[cfg(test)]
mod tests;
mod unsent;
mod upload;
mod versions;
mod wording;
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
        sign_in::routes,
        account::routes,
        people::routes,
        log::routes,
        runs::routes,
        studies::routes,
        tasks::routes,
        overview::routes,
        forms::routes,
        versions::routes,
        wording::routes,
        items::routes,
        design::routes,
        cohorts::routes,
        sittings::routes,
        erasing::routes,
        data::routes,
        planning::routes,
        screening::routes,
        coding::routes,
        members::routes,
        rules::routes,
        workbench::routes,
        sit::routes,
        graphs::routes,
        annotation::routes,
    ];
    parts.into_iter().for_each(|routes| routes(&mut table));
    table
}
