//! `tacit init` and `tacit completions`.

use tacit_harness::tacit::Tacit;

#[tokio::test]
async fn the_example_study_is_made_of_the_files_that_were_written_and_keeps_their_edits() {
    let tacit = Tacit::new().await;
    assert!(tacit.ok(&["init"]).contains("tacit study publish study.toml"));
    let form = tacit.read("forms/iie.toml");
    tacit.write("forms/iie.toml", format!("{form}\n[[nonsense]]\n"));
    assert!(tacit.fails(&["study", "publish", "study.toml", "--yes"]).contains("forms/iie.toml"));

    let edited = format!("# Mine\n{form}");
    tacit.write("forms/iie.toml", &edited);
    assert_eq!(tacit.json(&["init"])["written"], serde_json::json!([]));
    assert!(!tacit.ok(&["init"]).contains("README.md"), "a README that was there may be someone else's");
    assert!(tacit.fails(&["init", "study.toml"]).contains("study.toml is a file"));
    assert!(tacit.fails(&["study", "publish", "study"]).contains("For the file, write study.toml"));
    assert_eq!(tacit.read("forms/iie.toml"), edited);
    tacit.ok(&["study", "publish", "study.toml", "--yes"]);
    assert_eq!(tacit.json(&["study", "status", "example"])["version"], 1);
}

#[tokio::test]
async fn git_is_kept_from_the_database_and_an_own_gitignore_stays() {
    let tacit = Tacit::new().await.with_env("TACIT_DATABASE_URL", "");
    tacit.ok(&["init"]);
    assert!(tacit.read(".gitignore").lines().any(|line| line == "tacit-data/"));

    tacit.write(".gitignore", "mine\n");
    tacit.ok(&["init", "--data", "elsewhere"]);
    assert_eq!(tacit.read(".gitignore"), "mine\n");
    assert_eq!(tacit.read("elsewhere/.gitignore"), "/tacit.sqlite*\n");
}

#[tokio::test]
async fn completions_know_commands_and_their_options() {
    let tacit = Tacit::new().await;
    for shell in ["bash", "zsh", "fish"] {
        let script = tacit.ok(&["completions", shell]);
        assert!(script.contains("simulate"), "{shell}");
        assert!(script.contains("replay-stopping"), "{shell}");
    }
}
