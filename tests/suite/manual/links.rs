//! Links between the pages, and from them to the repository's files.

use super::DocPage;

/// The anchors that GitHub gives a page's headings.
fn anchors(page: &DocPage) -> Vec<String> {
    let headings = page.lines().filter(|(block, line)| block.is_none() && line.starts_with('#'));
    let anchor = |heading: &str| {
        let words = heading.trim_start_matches('#').trim().to_lowercase().replace(' ', "-");
        words.chars().filter(|letter| letter.is_alphanumeric() || "-_".contains(*letter)).collect()
    };
    headings.map(|(_, heading)| anchor(heading)).collect()
}

fn links(page: &DocPage) -> Vec<&str> {
    let prose = page.lines().filter(|(block, _)| block.is_none());
    let targets = prose.flat_map(|(_, line)| line.split("](").skip(1).chain(line.split("src=\"").skip(1)));
    targets
        .filter_map(|rest| rest.split([')', '"']).next())
        .filter(|target| !target.contains("://"))
        .collect()
}

fn resolves(page: &DocPage, link: &str) -> bool {
    let (file, anchor) = link.split_once('#').unwrap_or((link, ""));
    let path = if file.is_empty() { page.path.clone() } else { page.path.with_file_name(file) };
    path.exists() && (anchor.is_empty() || anchors(&DocPage::read(path)).iter().any(|it| it == anchor))
}

#[test]
fn every_link_leads_to_a_file_and_a_heading() {
    let mut broken = Vec::new();
    for page in DocPage::all() {
        let astray = links(&page).into_iter().filter(|link| !resolves(&page, link));
        broken.extend(astray.map(|link| format!("{}: {link}", page.path.display())));
    }
    assert!(broken.is_empty(), "{}", broken.join("\n"));
}

#[test]
fn the_readme_lists_every_page() {
    let readme = DocPage::read(concat!(env!("CARGO_MANIFEST_DIR"), "/README.md").into());
    let listed = links(&readme);
    for page in DocPage::all().iter().filter(|page| !page.path.ends_with("README.md")) {
        assert!(listed.iter().any(|link| page.path.ends_with(link)), "{}", page.path.display());
    }
}
