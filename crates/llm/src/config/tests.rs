use super::*;
use crate::Prices;

const WRITTEN: &str = r#"format = 1
[[models]]
label = "Modèle"
model = "openai:big"
concurrency = 3
input_price = 2
output_price = 0.5
[[models]]
model = "Lab:acme/small"
context_tokens = 32_000
[providers.lab]
url = "http://lab.example/v1"
key_variable = "LAB_KEY"
requests_per_minute = 60
"#;

fn loaded(bytes: &[u8]) -> Result<Config> {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join(FILE), bytes).unwrap();
    Config::load(None, folder.path())
}

fn resolved(config: &Config, model: &str) -> ModelConfig {
    config.resolve(&model.parse().unwrap()).unwrap()
}

#[test]
fn the_listed_models_are_offered_however_the_file_was_saved() {
    let windows = format!("\u{feff}{}", WRITTEN.replace('\n', "\r\n"));
    let utf16: Vec<u8> = windows.encode_utf16().flat_map(u16::to_le_bytes).collect();
    for bytes in [WRITTEN.as_bytes(), windows.as_bytes(), &utf16] {
        let config = loaded(bytes).unwrap();
        let offered = |model| {
            let listed = config.model_config(model)?;
            Some((
                listed.label.as_str(),
                listed.limiter().limits().concurrency,
                listed.context_tokens,
                listed.prices,
            ))
        };
        let prices = Some(Prices { input: 2.0, output: 0.5 });
        assert_eq!(offered("openai:big"), Some(("Modèle", Some(3), 8192, prices)));
        assert_eq!(offered("lab:acme/small"), Some(("small", Some(8), 32_000, None)));
        assert_eq!((offered("openai:other"), config.models.len()), (None, 2));
    }
}

#[test]
fn a_providers_models_share_its_limits_listed_or_not() {
    let config = loaded(WRITTEN.as_bytes()).unwrap();
    let (listed, other) = (resolved(&config, "lab:acme/small"), resolved(&config, "lab:other"));
    assert!(std::ptr::eq(listed.limiter(), other.limiter()));
    assert_eq!(other.limiter().limits().requests_per_minute, Some(60));
}

#[test]
fn a_context_size_is_known_by_the_name_or_else_modest() {
    let models =
        ["openai:gpt-4o-mini", "openai:anthropic/Claude-x", "mistral:new", "ollama:mistral-small", "local"];
    let sizes = models.map(|model| resolved(&Config::default(), model).context_tokens);
    assert_eq!(sizes, [128_000, 200_000, 8192, 8192, 4096]);
}

#[test]
fn a_model_is_another_at_another_address_but_not_with_another_key_or_provider_name() {
    let identity =
        |written: String, model| resolved(&loaded(written.as_bytes()).unwrap(), model).identity().unwrap();
    let first = identity(WRITTEN.to_owned(), "lab:m");
    assert_eq!(first, identity(WRITTEN.replace("lab.example/v1", "me:pw@lab.example/v1/?key=1"), "lab:m"));
    assert_eq!(first, identity(WRITTEN.replace("Lab:", "gpu:").replace("s.lab]", "s.gpu]"), "gpu:m"));
    assert_ne!(first, identity(WRITTEN.replace("lab.example", "lab.example:81"), "lab:m"));
    assert_ne!(first, identity(WRITTEN.to_owned(), "lab:n"));
}

#[test]
fn the_file_is_optional_unless_it_is_named() {
    let folder = tempfile::tempdir().unwrap();
    for config in [Config::load(None, folder.path()), loaded(b"format = 1")] {
        assert_eq!(config.unwrap().models.len(), usize::from(cfg!(feature = "embedded")));
    }
    let error = Config::load(Some(&folder.path().join("typo.toml")), folder.path()).err().unwrap();
    assert!(error.to_string().contains("typo.toml"), "{error}");
}

#[test]
fn a_mistake_is_reported_with_its_line_and_without_a_key() {
    for (right, wrong, message) in [
        ("openai:big", "big", "line 4: \"big\" names no model"),
        ("openai:big", "opnai:big", "line 4: there is no provider named \"opnai\""),
        ("= 3\n", "= 0\n", "line 5: concurrency is from 1 to 256"),
        ("concurrency", "speed", "line 5: unknown field `speed`"),
        ("Modèle", " ", "line 3: a label has 1 to 80"),
        ("Modèle", "small", "line 9: two models are labelled \"small\""),
        ("Lab:acme/small", "openai:big", "line 9: openai:big is listed twice"),
        ("output_price = 0.5", "", "line 6: give both"),
        ("0.5", "nan", "line 7: an amount is from 0"),
        ("url = ", "# ", "line 11: give the provider lab a `url`"),
        ("url = ", "kind = ", "line 12: the kinds are openai, azure"),
        ("LAB_KEY", "sk-secret", "line 13: key_variable is the name"),
        ("key_variable = \"LAB_KEY", "api_key = \"sk-secret", "line 13: a key does not belong"),
        ("format = 1", "format = 2", "Upgrade Tacit"),
    ] {
        let error = loaded(WRITTEN.replace(right, wrong).as_bytes()).err().unwrap().to_string();
        assert!(error.contains(message), "{error}");
        assert!(!error.contains("secret"), "{error}");
    }
}
