//! Whose certificates Tacit accepts, from PostgreSQL and from a model's provider.

use std::io::{Read, Write};
use std::net::TcpListener;
use std::sync::Arc;

use rustls::pki_types::pem::PemObject;
use rustls::pki_types::{CertificateDer, PrivateKeyDer};
use rustls::{ServerConfig, ServerConnection, StreamOwned};
use tacit_harness::tacit::Tacit;

use super::daemons::{DATABASE_PASSWORD, Daemons};

/// `server.pem` is for 127.0.0.1, and signed by `ours.pem` and not by `other.pem`.
fn with_certificates() -> Daemons {
    let daemons = Daemons::new();
    let make = "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -days 1";
    for name in ["ours", "other"] {
        daemons.run(&format!("{make} -keyout {name}.key -out {name}.pem -subj /CN={name}"));
    }
    daemons.run(&format!(
        "{make} -keyout server.key -out server.pem -subj /CN=server -CA ours.pem -CAkey ours.key \
         -addext subjectAltName=IP:127.0.0.1 -addext basicConstraints=critical,CA:FALSE"
    ));
    daemons
}

async fn trusting(file: &str) -> Tacit {
    Tacit::on_sqlite().await.with_env("SSL_CERT_FILE", file).with_env("SSL_CERT_DIR", "")
}

#[tokio::test]
#[ignore = "needs openssl, and PostgreSQL's programs on the path"]
async fn postgres_is_verified_by_the_systems_store_or_by_sslrootcert() {
    let mut daemons = with_certificates();
    let tls = "-c ssl=on -c ssl_cert_file=../server.pem -c ssl_key_file=../server.key";
    let port = daemons.start_postgres(tls).await;
    let url =
        |host| format!("postgres://tacit:{DATABASE_PASSWORD}@{host}:{port}/postgres?sslmode=verify-full");
    let (ours, other) =
        (trusting(&daemons.path("ours.pem")).await, trusting(&daemons.path("other.pem")).await);

    ours.ok(&["study", "list", "--database-url", &url("127.0.0.1")]);
    let named = format!("{}&sslrootcert={}", url("127.0.0.1"), daemons.path("ours.pem"));
    other.ok(&["study", "list", "--database-url", &named]);

    let error = other.fails(&["study", "list", "--database-url", &url("127.0.0.1")]);
    assert!(error.contains("UnknownIssuer") && error.contains("sslrootcert="), "{error}");
    let error = ours.fails(&["study", "list", "--database-url", &url("localhost")]);
    assert!(error.contains("not valid for name"), "{error}");
}

/// Answers every request with "yes". Gives its URL.
fn start_provider(daemons: &Daemons) -> String {
    let certificate = CertificateDer::from_pem_file(daemons.path("server.pem")).unwrap();
    let key = PrivateKeyDer::from_pem_file(daemons.path("server.key")).unwrap();
    #[allow(deprecated, reason = "the provider that Tacit itself uses")]
    let config = ServerConfig::builder_with_provider(rustls::crypto::ring::default_provider().into());
    let config = config.with_safe_default_protocol_versions().unwrap();
    let config = config.with_no_client_auth().with_single_cert(vec![certificate], key);
    let (config, listener) = (Arc::new(config.unwrap()), TcpListener::bind("127.0.0.1:0").unwrap());
    let url = format!("https://{}", listener.local_addr().unwrap());
    let body = r#"{"choices": [{"message": {"content": "yes"}}]}"#;
    let reply =
        format!("HTTP/1.1 200 OK\r\nconnection: close\r\ncontent-length: {}\r\n\r\n{body}", body.len());
    std::thread::spawn(move || {
        for socket in listener.incoming().flatten() {
            let mut stream = StreamOwned::new(ServerConnection::new(config.clone()).unwrap(), socket);
            if stream.read(&mut [0]).is_ok() {
                stream.write_all(reply.as_bytes()).ok();
                stream.read_to_end(&mut Vec::new()).ok();
            }
        }
    });
    url
}

/// Elsewhere the system checks a provider's certificate itself, and does not read `SSL_CERT_FILE`.
#[cfg(target_os = "linux")]
#[tokio::test]
#[ignore = "needs openssl"]
async fn a_provider_is_called_over_https_only_if_the_systems_store_trusts_it() {
    let daemons = with_certificates();
    let url = start_provider(&daemons);
    let calling = async |authority| {
        let tacit = trusting(&daemons.path(authority)).await;
        tacit.with_env("OPENAI_BASE_URL", &url).with_env("OPENAI_API_KEY", "key")
    };
    assert!(calling("ours.pem").await.ok(&["models", "check", "openai:m"]).contains("answered in"));
    let error = calling("other.pem").await.fails(&["models", "check", "openai:m"]);
    assert!(error.contains("UnknownIssuer"), "{error}");
}
