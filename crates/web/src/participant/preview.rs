//! A form as participants would see it, with every follow-up shown and nothing saved.

use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::OnceLock;

use serde::Serialize;
use tacit_app::studies::appendix::Appendix;
use tacit_base::error::{Error, Result};
use tacit_forms::definition::ExtraSection;
use tacit_forms::form::{Form, Route, Sheet};
use tacit_forms::observations::Standing;

use super::frame::PageLayout;
use super::joining::ConsentView;
use super::view::{FieldValues, PageView};
use crate::statics::StaticFiles;
use crate::templates::Templates;
use crate::{Site, TEMPLATES};

const EVERY_EXTRA: [ExtraSection; 2] = [ExtraSection::Practice, ExtraSection::Demographics];
const STYLE_SHEETS: [&str; 3] = ["static/base.css", "static/participant.css", "static/texts.css"];

#[derive(Serialize)]
struct WholeForm<'a> {
    style: String,
    consent: ConsentView,
    pages: Vec<PageView<'a>>,
}

/// The consent page and then every page, in one file that needs no server.
pub fn whole_form(consent: &str, form: &Form) -> Result<String> {
    let frame = frame(form)?;
    let view = WholeForm::new(&frame, consent, (form, &EVERY_EXTRA), &STYLE_SHEETS)?;
    without_server("participant/whole_form.html", &frame.around(view))
}

/// The appendix for an ethics board, likewise.
pub fn appendix(appendix: &Appendix) -> Result<String> {
    #[derive(Serialize)]
    struct AppendixView<'a> {
        appendix: &'a Appendix,
        /// With how many people each is given for.
        reasons: BTreeMap<&'a str, usize>,
        #[serde(flatten)]
        form: WholeForm<'a>,
    }
    let mut reasons = BTreeMap::new();
    for exception in appendix.fieldwork.iter().flat_map(|it| &it.participants.exceptions) {
        if let Standing::ExcludedByOrganiser { reason } = &exception.standing {
            *reasons.entry(reason.as_str()).or_default() += 1;
        }
    }

    let presentation = &appendix.sample.presentation;
    let frame = match &appendix.timed_cohort {
        Some(cohort) => PageLayout::for_cohort(presentation, cohort)?,
        None => PageLayout::new(presentation)?,
    };
    let style_sheets = [&STYLE_SHEETS[..], &["static/appendix.css"]].concat();
    let form =
        WholeForm::new(&frame, &appendix.consent, (&appendix.sample, &appendix.extras), &style_sheets)?;
    without_server("participant/appendix.html", &frame.around(AppendixView { appendix, reasons, form }))
}

impl<'a> WholeForm<'a> {
    fn new(
        frame: &PageLayout<'a>,
        consent: &str,
        (form, extras): (&'a Form, &[ExtraSection]),
        style_sheets: &[&str],
    ) -> Result<Self> {
        let sheet = Sheet::default();
        let route = Route::new(form, &sheet, extras);
        let mut screens = form.screens();
        screens.retain(|screen| route.includes(form.pages[screen.start].section));
        Ok(Self {
            style: style_sheets.iter().map(|path| TEMPLATES.text(path)).collect::<Result<_>>()?,
            consent: ConsentView::new(frame, consent, form, form.estimated_minutes(&[])),
            pages: screens.iter().map(|screen| page(frame, form, screen)).collect::<Result<_>>()?,
        })
    }
}

fn without_server(template: &str, view: &impl Serialize) -> Result<String> {
    // Parsing the templates takes far longer than a form does.
    static PARSED: OnceLock<Templates> = OnceLock::new();
    if let Some(templates) = PARSED.get() {
        return templates.html(template, view);
    }
    let site: Site = "http://localhost".parse().map_err(Error::internal)?;
    let templates = Templates::new(&site, &StaticFiles::new()?)?;
    PARSED.get_or_init(|| templates).html(template, view)
}

/// Where the links of a preview that is served a page at a time lead.
#[derive(Serialize)]
pub struct PreviewLinks {
    pub previous: Option<String>,
    pub next: Option<String>,
    /// Out of the preview.
    pub exit: String,
}

/// One page of the form, or with `None` the consent page.
pub fn one_page(
    templates: &Templates,
    consent: &str,
    form: &Form,
    number: Option<usize>,
    steps: PreviewLinks,
) -> Result<String> {
    #[derive(Serialize)]
    struct OnePage<'a> {
        consent: Option<ConsentView>,
        shown: Option<PageView<'a>>,
        steps: PreviewLinks,
    }
    let frame = frame(form)?;
    let consent =
        number.is_none().then(|| ConsentView::new(&frame, consent, form, form.estimated_minutes(&[])));
    let screen = number.map(|number| number..number + 1);
    let shown = screen.map(|screen| page(&frame, form, &screen)).transpose()?;
    templates.html("participant/preview.html", &frame.around(OnePage { consent, shown, steps }))
}

fn frame(form: &Form) -> Result<PageLayout<'_>> {
    let mut frame = PageLayout::new(&form.presentation)?;
    frame.preview = true;
    Ok(frame)
}

fn page<'a>(frame: &PageLayout<'a>, form: &'a Form, screen: &Range<usize>) -> Result<PageView<'a>> {
    let blocks: Vec<_> = form.pages_in(screen).iter().flat_map(|page| &page.blocks).collect();
    let sheet = Sheet::default();
    PageView::new(
        frame,
        form,
        &Route::new(form, &sheet, &EVERY_EXTRA),
        screen,
        &blocks,
        FieldValues::default(),
    )
}
