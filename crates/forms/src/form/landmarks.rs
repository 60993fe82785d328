//! The little of a form that counts of its sittings refer to. A dashboard reads this in place of thousands of forms.

use serde::{Deserialize, Serialize};

use super::{Form, FormKey};

#[derive(Debug, PartialEq, Serialize, Deserialize)]
pub struct FormLandmarks {
    section_titles: Vec<String>,
    pub pages: Vec<PagePlace>,
    /// Each attention check's question and item.
    pub checks: Vec<(String, String)>,
}

/// A page's section, its step, and whether it asks anything. They sort in the order of a form.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct PagePlace(usize, Option<(usize, usize)>, bool);

impl FormLandmarks {
    pub fn new(form: &Form, key: &FormKey) -> Self {
        let checks = key.subjects.iter().filter(|(_, subject)| subject.is_check());
        let places =
            form.pages.iter().map(|page| PagePlace(page.section, page.step, !page.is_introduction()));
        Self {
            section_titles: form.sections.iter().map(|section| section.title.clone()).collect(),
            pages: places.collect(),
            checks: checks.map(|(question, check)| (question.clone(), check.item.clone())).collect(),
        }
    }

    /// A page as an organiser would name it, such as "Event or state? (text 2 of 5)".
    pub fn page_name(&self, number: usize) -> String {
        let Some(&PagePlace(section, step, asks)) = self.pages.get(number) else {
            return "the end".to_owned();
        };
        let title = self.section_titles.get(section).map_or("", String::as_str);
        match step {
            Some((step, steps)) => format!("{title} (text {step} of {steps})"),
            None if asks => title.to_owned(),
            None => format!("{title} (instructions)"),
        }
    }
}
