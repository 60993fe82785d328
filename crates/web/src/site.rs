//! The server's address as visitors see it, and the links that are handed out.

use std::str::FromStr;

use tacit_app::studies::fieldwork::recruitment;
use tacit_forms::definition::Cohort;

pub const CONSOLE_ROOT: &str = "/console";

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Site {
    /// Such as `https://lab.example`.
    origin: String,
    /// Empty, or such as `/tacit`.
    prefix: String,
}

impl Site {
    pub fn origin(&self) -> &str {
        &self.origin
    }

    pub fn prefix(&self) -> &str {
        &self.prefix
    }

    /// Whether its links work on this machine alone.
    pub fn is_local(&self) -> bool {
        let host = self.origin.split_once("://").map_or("", |(_, host)| host);
        ["127.", "[::1]", "localhost:"].iter().any(|start| host.starts_with(start)) || host == "localhost"
    }

    pub fn is_https(&self) -> bool {
        self.origin.starts_with("https:")
    }

    /// `path`, which starts with a slash, for use within the site.
    pub fn path(&self, path: &str) -> String {
        format!("{}{path}", self.prefix)
    }

    pub fn url(&self, path: &str) -> String {
        format!("{}{}{path}", self.origin, self.prefix)
    }

    /// The link to give to participants, or to the service that recruits them.
    pub fn cohort_link(&self, link: &str, cohort: &Cohort) -> String {
        self.join_link(link) + &recruitment::link_query(cohort)
    }

    pub fn join_link(&self, token: &str) -> String {
        self.url(&format!("/join/{token}"))
    }

    pub fn console(&self) -> String {
        self.url(CONSOLE_ROOT)
    }

    pub fn workbench(&self, name: &str) -> String {
        format!("{}/workbench/{name}", self.console())
    }

    /// A set-up link, an invitation to the console or a reset link.
    pub fn account_link(&self, token: &str) -> String {
        format!("{}/link/{token}", self.console())
    }

    pub fn annotator_link(&self, token: &str) -> String {
        self.url(&format!("/annotate/{token}"))
    }

    pub fn sitting_link(&self, token: &str) -> String {
        self.url(&format!("/s/{token}"))
    }
}

impl FromStr for Site {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        const REMEDY: &str = "write an address such as https://lab.example or https://lab.example/tacit";
        let url = reqwest::Url::parse(text).map_err(|_| REMEDY)?;
        let plain_path =
            url.path().bytes().all(|byte| byte.is_ascii_alphanumeric() || b"/-_.~".contains(&byte));
        if !["http", "https"].contains(&url.scheme())
            || url.query().is_some()
            || !plain_path
            || url.path().contains("//")
        {
            return Err(REMEDY);
        }
        Ok(Self {
            origin: url.origin().ascii_serialization(),
            prefix: url.path().trim_end_matches('/').to_owned(),
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn links_keep_a_path_prefix_with_or_without_its_last_slash() {
        for written in ["https://Lab.example/tacit", "https://lab.example:443/tacit/"] {
            assert_eq!(
                written.parse::<Site>().unwrap().join_link("abc"),
                "https://lab.example/tacit/join/abc"
            );
        }
        assert!("lab.example".parse::<Site>().is_err());
    }
}
