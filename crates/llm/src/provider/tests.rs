//! Addresses are compared as text. Nothing here makes a request.

use super::*;

fn endpoint(provider: &Provider, variables: &str) -> Result<Endpoint> {
    let value = |name: &str| {
        variables.split(' ').find_map(|pair| Some(pair.strip_prefix(name)?.strip_prefix('=')?.to_owned()))
    };
    provider.endpoint("m", &value)
}

#[test]
fn the_usual_variables_lead_to_each_providers_address() {
    let azure = |rest| format!("AZURE_OPENAI_API_KEY=k AZURE_OPENAI_ENDPOINT=https://r.example{rest}");
    let dated = "https://r.example/openai/deployments/m/chat/completions?api-version=2024-10-21";
    for (kind, variables, address) in [
        (ProviderKind::OpenAi, "OPENAI_API_KEY=k", "https://api.openai.com/v1/chat/completions"),
        (ProviderKind::OpenAi, "OPENAI_BASE_URL=http://h/x/chat/completions/", "http://h/x/chat/completions"),
        (ProviderKind::Azure, &azure("/"), "https://r.example/openai/v1/chat/completions"),
        (ProviderKind::Azure, &azure("/openai/v1/"), "https://r.example/openai/v1/chat/completions"),
        (ProviderKind::Azure, &azure(" OPENAI_API_VERSION=2024-10-21"), dated),
        (
            ProviderKind::Azure,
            &azure("/openai/deployments/other/chat/completions?api-version=2024-10-21"),
            dated,
        ),
        (ProviderKind::Mistral, "MISTRAL_API_KEY=k", "https://api.mistral.ai/v1/chat/completions"),
        (ProviderKind::Anthropic, "ANTHROPIC_API_KEY=k", "https://api.anthropic.com/v1/messages"),
        (ProviderKind::Anthropic, "ANTHROPIC_BASE_URL=http://h/a/v1", "http://h/a/v1/messages"),
        (
            ProviderKind::Gemini,
            "GOOGLE_API_KEY=k",
            "https://generativelanguage.googleapis.com/v1beta/openai/chat/completions",
        ),
        (ProviderKind::Ollama, "", "http://127.0.0.1:11434/api/chat"),
        (ProviderKind::Ollama, "OLLAMA_HOST=0.0.0.0", "http://127.0.0.1:11434/api/chat"),
        (ProviderKind::Ollama, "OLLAMA_HOST=:9000", "http://127.0.0.1:9000/api/chat"),
        (ProviderKind::Ollama, "OLLAMA_HOST=https://gpu.example/v1", "https://gpu.example/api/chat"),
    ] {
        assert_eq!(endpoint(&Provider::built_in(kind), variables).unwrap().url.as_str(), address);
    }
}

#[test]
fn a_missing_or_faulty_setting_is_named_and_not_repeated() {
    for (kind, variables, remedy) in [
        (ProviderKind::OpenAi, "", "set OPENAI_API_KEY to your key, or OPENAI_BASE_URL"),
        (ProviderKind::OpenAi, "OPENAI_BASE_URL=me:secret@h", "set OPENAI_BASE_URL to an address"),
        (ProviderKind::OpenAi, "OPENAI_API_KEY=“secret”", "Copy it again"),
        (ProviderKind::Azure, "AZURE_OPENAI_API_KEY=secret", "set AZURE_OPENAI_ENDPOINT"),
        (ProviderKind::Azure, "AZURE_OPENAI_ENDPOINT=https://r.example", "set AZURE_OPENAI_API_KEY"),
        (ProviderKind::Mistral, "OPENAI_API_KEY=secret", "set MISTRAL_API_KEY"),
        (ProviderKind::Anthropic, "", "set ANTHROPIC_API_KEY"),
        (ProviderKind::Gemini, "", "set GEMINI_API_KEY"),
        (ProviderKind::Ollama, "TACIT_MODEL_TIMEOUT=soon", "whole number of seconds"),
    ] {
        let error = endpoint(&Provider::built_in(kind), variables).err().unwrap().to_string();
        assert!(error.contains(remedy), "{error}");
        assert!(!error.contains("secret"), "{error}");
    }
}

#[test]
fn a_provider_with_a_name_of_its_own_gets_no_key_but_its_own() {
    let url = Some("http://lab.example/v1".to_owned());
    let lab = Provider { name: "lab".into(), url, ..Provider::built_in(ProviderKind::OpenAi) };
    let variables = "OPENAI_API_KEY=theirs LAB_KEY=ours";
    assert_eq!(endpoint(&lab, variables).unwrap().key, None);
    let keyed = Provider { key_variable: Some("LAB_KEY".into()), ..lab };
    assert_eq!(endpoint(&keyed, variables).unwrap().key.as_deref(), Some("ours"));
    assert!(endpoint(&keyed, "OPENAI_API_KEY=theirs").is_err());
}
