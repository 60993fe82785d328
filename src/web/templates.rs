//! Turning a view into a response.

use actix_web::HttpResponse;
use actix_web::http::{StatusCode, header};
use serde::Serialize;
use tera::{Context, Kwargs, State, Tera};

use super::statics::Statics;
use super::{Site, fields};
use crate::assets;
use crate::error::{Error, Result};

/// The report is a file of its own, with its own templates.
const NOT_PAGES: &str = "report/";

pub struct Templates(Tera);

impl Templates {
    /// Every template can use `base`, the site's path prefix, and `statics`, the path of its static files.
    pub fn new(site: &Site, statics: &Statics) -> Result<Self> {
        let mut pages = assets::TEMPLATES.texts("")?;
        pages.retain(|(path, _)| path.ends_with(".html") && !path.starts_with(NOT_PAGES));
        let mut tera = Tera::new();
        tera.register_filter("in_query", |text: &str, _: Kwargs, _: &State| fields::encode(text));
        tera.add_raw_templates(pages).map_err(Error::internal)?;
        tera.global_context().insert("base", site.prefix());
        tera.global_context().insert("statics", &site.path(&format!("/static/{}", statics.version)));
        Ok(Self(tera))
    }

    pub fn html(&self, template: &str, view: &impl Serialize) -> Result<String> {
        let context = Context::from_serialize(view).map_err(Error::internal)?;
        self.0.render(template, &context).map_err(Error::internal)
    }

    pub fn page(&self, status: StatusCode, template: &str, view: &impl Serialize) -> Result<HttpResponse> {
        Ok(HttpResponse::build(status)
            .content_type("text/html; charset=utf-8")
            .body(self.html(template, view)?))
    }
}

pub fn see_other(location: &str) -> HttpResponse {
    HttpResponse::SeeOther().insert_header((header::LOCATION, location)).finish()
}

/// Safe HTML from an organiser's Markdown. Images are dropped, since they would come from a third party.
/// Stimuli are never Markdown.
pub fn markdown(text: &str) -> String {
    use pulldown_cmark::{Event, HeadingLevel, Parser, Tag, TagEnd};
    let events = Parser::new(text).map(|event| match event {
        Event::Html(text) | Event::InlineHtml(text) => Event::Text(text),
        // The page has its own first heading.
        Event::Start(Tag::Heading { .. }) => Event::Start(Tag::Heading {
            level: HeadingLevel::H2,
            id: None,
            classes: Vec::new(),
            attrs: Vec::new(),
        }),
        Event::End(TagEnd::Heading(_)) => Event::End(TagEnd::Heading(HeadingLevel::H2)),
        other => other,
    });
    let mut html = String::new();
    pulldown_cmark::html::push_html(&mut html, events);
    // Parsing HTML again is slow, and only an address can still do harm.
    let has_address = html.contains("<a ") || html.contains("<img ");
    if has_address { ammonia::Builder::default().rm_tags(["img"]).clean(&html).to_string() } else { html }
}

#[cfg(test)]
mod tests {
    use super::markdown;

    #[test]
    fn an_organisers_text_keeps_its_emphasis_and_loses_what_could_run_or_track() {
        assert_eq!(
            markdown("**Yes** <script>x()</script>"),
            "<p><strong>Yes</strong> &lt;script&gt;x()&lt;/script&gt;</p>\n"
        );
        let html =
            markdown("[ethics](https://uni.example) [x](javascript:alert(1)) ![](https://ads.example/p.gif)");
        assert!(html.contains("href=\"https://uni.example\""), "{html}");
        assert!(!html.contains("javascript") && !html.contains("ads.example"), "{html}");
    }
}
