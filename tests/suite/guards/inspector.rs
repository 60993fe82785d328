//! Looks at whatever Tacit gives out for signs that [`AWKWARD`] was taken for anything but text.

use std::collections::{BTreeMap, BTreeSet, VecDeque};
use std::io::{Cursor, Read};
use std::path::Path;

use calamine::{Reader, Xlsx};
use reqwest::Url;
use reqwest::header::{CONTENT_DISPOSITION, CONTENT_TYPE, COOKIE, HeaderMap, LOCATION};
use resvg::usvg::roxmltree;
use scraper::{Html, Selector};
use tacit_harness::console_client::ConsoleClient;
use tacit_harness::tacit::Tacit;
use tacit_harness::visitor::HtmlPage;
use zip::ZipArchive;

/// A formula, ways out of an attribute and of elements, an entity, LaTeX and a template's braces.
pub const AWKWARD: &str =
    r#"=1+1 <odd> ' odd=' " odd=" </title></textarea></script><odd>]]> &amp; \odd{5%_$} {{6*7}}"#;
/// Commands to a terminal.
pub const ESCAPES: &str = "\u{1b}[7m\u{9b}7m";
/// What is left of it however it is shortened.
const TRACE: &str = "=1+1";

/// Remembers where it met the awkward text, so that a test can show that it looked in the right places.
#[derive(Default)]
pub struct EscapingChecker {
    met: BTreeSet<String>,
}

#[track_caller]
pub fn assert_guarded(place: &str, headers: &HeaderMap) {
    let header = |name| headers.get(name).map_or("", |value| value.to_str().unwrap());
    let policy = header("content-security-policy");
    for directive in ["default-src 'none'", "base-uri 'none'", "frame-ancestors 'none'", "form-action '"] {
        assert!(policy.contains(directive), "{place}: {policy}");
    }
    assert!(["unsafe", "*", "http"].iter().all(|loose| !policy.contains(loose)), "{place}: {policy}");
    assert!(["same-origin", "no-referrer"].contains(&header("referrer-policy")), "{place}");
    assert_eq!(header("x-content-type-options"), "nosniff", "{place}");
    assert!(headers.values().all(|value| !value.as_bytes().contains(&b'<')), "{place}: {headers:?}");
}

impl EscapingChecker {
    #[track_caller]
    pub fn assert_met(&self, places: &[&str]) {
        for place in places {
            assert!(self.met.iter().any(|met| met.contains(place)), "not in {place}, but in {:#?}", self.met);
        }
    }

    pub fn page(&mut self, page: &HtmlPage) {
        assert_guarded(page.url.as_str(), &page.headers);
        self.file(&format!("{}.html", page.url.path()), page.body.as_bytes());
    }

    /// Follows the console's links, two of each shape. `unlinked` are paths that only a form leads to.
    pub async fn crawl(
        &mut self,
        ConsoleClient { visitor, console, .. }: &ConsoleClient,
        unlinked: &[String],
    ) {
        let starts = unlinked.iter().map(|path| format!("{console}{path}")).chain([console.clone()]);
        let mut waiting: VecDeque<Url> = starts.map(|start| Url::parse(&start).unwrap()).collect();
        let mut seen = BTreeMap::<String, BTreeSet<Url>>::new();
        while let Some(url) = waiting.pop_front() {
            let request = visitor.client.get(url.clone());
            let response =
                request.header(COOKIE, visitor.cookie.as_deref().unwrap_or("none=")).send().await.unwrap();
            let (status, headers) = (response.status(), response.headers().clone());
            assert!(!status.is_server_error(), "{url}: {status}");
            assert_guarded(url.as_str(), &headers);
            let header = |name| headers.get(name).map(|value| value.to_str().unwrap());
            let name = match header(CONTENT_DISPOSITION) {
                Some(disposition) => disposition.split('"').nth(1).unwrap().to_owned(),
                None => {
                    format!(".{}", header(CONTENT_TYPE).unwrap_or("/").split(['/', '+', ';']).nth(1).unwrap())
                }
            };
            let body = response.bytes().await.unwrap();
            self.file(&format!("{} {name}", url.path()), &body);
            let links = if name == ".html" { links(str::from_utf8(&body).unwrap()) } else { Vec::new() };
            for link in links.iter().map(String::as_str).chain(header(LOCATION)) {
                let mut next = url.join(link).unwrap();
                next.set_fragment(None);
                let alike = seen.entry(shape(&next)).or_default();
                if next.origin() == url.origin() && alike.len() < 2 && alike.insert(next.clone()) {
                    waiting.push_back(next);
                }
            }
        }
    }

    /// Runs a command, whose words are parted by spaces, and looks at what it says to the terminal.
    #[track_caller]
    pub fn command(&mut self, tacit: &Tacit, command: &str) {
        let output = tacit.output(&command.split(' ').collect::<Vec<_>>());
        let said = String::from_utf8([output.stdout, output.stderr].concat()).unwrap();
        assert!(output.status.success(), "tacit {command}: {said}");
        assert!(!said.contains(|c: char| c.is_control() && !"\n\t".contains(c)), "tacit {command}: {said:?}");
        self.file(&format!("tacit {command} "), said.as_bytes());
    }

    pub fn folder(&mut self, folder: &Path) {
        for path in std::fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()) {
            match std::fs::read(&path) {
                Ok(bytes) => self.file(path.to_str().unwrap(), &bytes),
                Err(_) => self.folder(&path),
            }
        }
    }

    /// The ending of `place` says what kind of file it is.
    pub fn file(&mut self, place: &str, bytes: &[u8]) {
        let written = String::from_utf8_lossy(bytes);
        let text = match place.rsplit('.').next().unwrap() {
            "html" => html(place, &written),
            "svg" | "graphml" => xml(place, &written),
            "tex" => latex(place, &written),
            "csv" => csv(place, bytes),
            "xlsx" => xlsx(place, bytes),
            "md" => written.replace("&lt;", "<"),
            "zip" => return self.archive(place, bytes),
            _ => written.into_owned(),
        };
        assert!(!text.contains("&lt;odd"), "{place} escapes twice");
        assert!(!text.contains("$} 42"), "{place} takes text for a template");
        if text.contains(TRACE) {
            self.met.insert(place.to_owned());
        }
    }

    fn archive(&mut self, place: &str, bytes: &[u8]) {
        let mut archive = ZipArchive::new(Cursor::new(bytes)).unwrap();
        for index in 0..archive.len() {
            let (mut file, mut content) = (archive.by_index(index).unwrap(), Vec::new());
            file.read_to_end(&mut content).unwrap();
            let name = String::from_utf8_lossy(file.name_raw());
            assert!(
                name.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"-_./".contains(&byte)),
                "{name}"
            );
            self.file(&format!("{place}/{name}"), &content);
        }
    }
}

/// Each of these gives the text as a reader would see it.
fn html(place: &str, written: &str) -> String {
    let document = Html::parse_document(written);
    let mut text: String = document.root_element().text().collect();
    for element in document.select(&Selector::parse("*").unwrap()) {
        let (name, has) = (element.value().name(), |name| element.attr(name).is_some());
        let is_foreign = |(name, _): (&str, _)| name == "odd" || name == "style" || name.starts_with("on");
        let is_sound =
            name != "odd" && (name != "script" || has("src")) && !element.value().attrs().any(is_foreign);
        assert!(is_sound, "{place}: {:.300}", element.html());
        let address = ["href", "src", "action"].iter().find_map(|name| element.attr(name));
        if let Some(elsewhere) =
            address.and_then(|it| Url::parse(it).ok()).filter(|it| it.as_str() != "data:,")
        {
            let is_ours = elsewhere.host_str() == Some("127.0.0.1");
            let is_silent = name == "a" && element.attr("rel").is_some_and(|rel| rel.contains("noreferrer"));
            assert!(is_ours || is_silent || elsewhere.scheme() == "mailto", "{place}: {}", element.html());
            assert_ne!(elsewhere.scheme(), "javascript", "{place}");
        }
        text.extend(element.attr("value"));
    }
    text
}

fn xml(place: &str, written: &str) -> String {
    let document = roxmltree::Document::parse(written).unwrap_or_else(|error| panic!("{place}: {error}"));
    let is_foreign = |node: roxmltree::Node| {
        ["odd", "script"].contains(&node.tag_name().name()) || node.has_attribute("odd")
    };
    assert!(!document.descendants().any(is_foreign), "{place}");
    document.descendants().filter(|node| node.is_text()).filter_map(|node| node.text()).collect()
}

fn latex(place: &str, written: &str) -> String {
    let bare = written.replace("\\\\", "\n").replace("\\{", "").replace("\\}", "");
    assert!(
        ["\\odd", "5%", "%_", "_$}", "<odd", " &amp"].iter().all(|raw| !bare.contains(raw)),
        "{place}: {written}"
    );
    assert_eq!(bare.matches('{').count(), bare.matches('}').count(), "{place}");
    written.to_owned()
}

fn csv(place: &str, bytes: &[u8]) -> String {
    let rows = csv::ReaderBuilder::new().has_headers(false).from_reader(bytes).into_records();
    let rows: Vec<_> = rows.map(|row| row.unwrap_or_else(|error| panic!("{place}: {error}"))).collect();
    for cell in rows.iter().flatten() {
        assert!(
            !cell.trim_start().starts_with(['=', '+', '-', '@']) || cell.parse::<f64>().is_ok(),
            "{place}: {cell}"
        );
    }
    rows.iter().flatten().collect()
}

fn xlsx(place: &str, bytes: &[u8]) -> String {
    let mut book = Xlsx::new(Cursor::new(bytes)).unwrap();
    let name = book.sheet_names().remove(0);
    assert_eq!(book.worksheet_formula(&name).unwrap().used_cells().count(), 0, "{place}");
    book.worksheet_range(&name).unwrap().used_cells().map(|(.., cell)| cell.to_string()).collect()
}

fn links(page: &str) -> Vec<String> {
    let (document, linking) = (Html::parse_document(page), Selector::parse("[href], [src]").unwrap());
    document.select(&linking).filter_map(|it| Some(it.attr("href").or(it.attr("src"))?.to_owned())).collect()
}

/// An address without its numbers and ids, and of its query's values only the format.
fn shape(url: &Url) -> String {
    let steps =
        url.path().split('/').map(|step| if step.contains(|c: char| c.is_ascii_digit()) { "" } else { step });
    let keys = url.query_pairs().map(|(key, value)| if key == "format" { value } else { key }.into_owned());
    steps.map(str::to_owned).chain(keys).collect::<Vec<_>>().join("/")
}
