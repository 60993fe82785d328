//! Each tutorial, followed in an empty folder.
//!
//! A `text` block shows lines that the commands above it print, with `…` for what varies. A `toml` block that
//! begins with `# Add to FILE` is added to that file.

use tacit_harness::tacit::Tacit;

use super::{DocPage, run};

fn is_printed(shown: &str, printed: &str) -> bool {
    printed.lines().any(|line| {
        let mut parts = shown.trim().split('…').map(str::trim_end);
        parts.try_fold(line, |rest, part| Some(rest.split_once(part)?.1)).is_some()
    })
}

#[tokio::test]
async fn each_prints_what_it_shows() {
    let tutorials: Vec<DocPage> = DocPage::all().into_iter().filter(DocPage::is_tutorial).collect();
    assert_eq!(tutorials.len(), 4);
    for page in tutorials {
        let tacit = Tacit::new().await;
        let (mut printed, mut compared) = (String::new(), 0);
        for block in page.text.split("```").skip(1).step_by(2) {
            match block.split_once('\n').unwrap() {
                ("sh", commands) => {
                    printed = commands.lines().map(|line| run(&tacit, line).unwrap()).collect();
                }
                ("text", shown) => {
                    for line in shown.lines() {
                        assert!(is_printed(line, &printed), "{}: {line}\n{printed}", page.path.display());
                        compared += 1;
                    }
                }
                ("toml", text) => {
                    let (file, addition) = text.strip_prefix("# Add to ").unwrap().split_once('\n').unwrap();
                    tacit.write(file, format!("{}\n{addition}", tacit.read(file)));
                }
                _ => {}
            }
        }
        assert!(compared > 5, "{} shows no output", page.path.display());
    }
}
