//! Participants' pages. They work without JavaScript and without cookies: a sitting's address is its key.

mod arrival;
mod error_pages;
mod frame;
mod joining;
mod leaving;
mod notice;
pub mod preview;
mod questions;
mod recent_languages;
mod retry;
mod turning_away;
mod view;

use actix_web::web;
pub use error_pages::translate_errors;
pub use recent_languages::RecentLanguages;
pub use retry::with_retry;

pub fn routes(config: &mut web::ServiceConfig) {
    // They are tried in turn, so the busiest come first.
    for resource in [
        web::resource("/s/{token}/{page:[0-9]{1,6}}").get(questions::show).post(questions::submit),
        web::resource("/s/{token}/{page:[0-9]{1,6}}/draft").post(questions::keep_draft),
        web::resource("/join/{link}").get(joining::consent).post(joining::enter),
        web::resource("/join/{link}/declined").get(turning_away::declined),
        web::resource("/s/{token}").get(leaving::resume_or_end).post(leaving::go_on),
        web::resource("/s/{token}/withdraw").get(leaving::confirm_withdrawal).post(leaving::withdraw),
    ] {
        config.service(with_retry(resource));
    }
}
