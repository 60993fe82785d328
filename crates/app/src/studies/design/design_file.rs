//! The files that come built in, and that a study may replace with its own.

use tacit_base::digest;
use tacit_base::error::Result;
use tacit_forms::definition::Draft;

use super::{drafting, sources};

#[derive(Clone, Copy)]
pub enum DesignFile {
    Template,
    Plan,
    Rules,
}

impl DesignFile {
    pub fn noun(self) -> &'static str {
        match self {
            Self::Template => "form template",
            Self::Plan => "analysis plan",
            Self::Rules => "rule base",
        }
    }

    /// `None` if the study has the built-in one.
    pub fn own_name(self, Draft { definition, template, plan, rules, .. }: &Draft) -> Option<&String> {
        match self {
            Self::Template => template.as_ref().and(Some(&definition.form)),
            Self::Plan => plan.as_ref().and(Some(&definition.analysis)),
            Self::Rules => rules.as_ref().and(definition.rules.as_ref()).map(|choice| &choice.base),
        }
    }

    /// `None` if the study has the built-in one.
    pub fn own_digest(self, draft: &Draft) -> Option<String> {
        let text = match self {
            Self::Template => &draft.template,
            Self::Plan => &draft.plan,
            Self::Rules => &draft.rules,
        };
        text.as_deref().map(digest::sha256_hex)
    }

    /// Fails if the text is faulty.
    pub fn set(self, draft: &mut Draft, name: String, text: Option<String>) -> Result<()> {
        match self {
            Self::Template => {
                (draft.definition.form, draft.template) = (name, text);
                drafting::template(draft).map(drop)
            }
            Self::Plan => {
                (draft.definition.analysis, draft.plan) = (name, text);
                drafting::plan(draft).map(drop)
            }
            Self::Rules => {
                (draft.definition.rules.get_or_insert_default().base, draft.rules) = (name, text);
                sources::rules(draft).map(drop)
            }
        }
    }
}
