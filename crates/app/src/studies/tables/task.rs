//! The kinds of question that a study of a table asks.

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TableTask {
    Choice,
    Scale,
    Comparison,
    /// The form names its columns itself.
    Own,
}

impl TableTask {
    /// The built-in form, which for a form of the user's own gives the study's first wording.
    pub fn form(self) -> &'static str {
        match self {
            Self::Choice | Self::Own => "choice",
            Self::Scale => "scale",
            Self::Comparison => "comparison",
        }
    }

    pub fn named(form: &str) -> Option<Self> {
        [Self::Choice, Self::Scale, Self::Comparison].into_iter().find(|task| task.form() == form)
    }

    /// A template that was copied from a built-in one still takes its columns from the study.
    pub fn of_template(text: &str) -> Self {
        match (text.contains("{a}"), text.contains("{labels}")) {
            (true, _) => Self::Comparison,
            (false, true) => Self::Choice,
            (false, false) => Self::Own,
        }
    }
}
