//! A limit on the size of files stands in for a full disk, which a test cannot make.
#![cfg(target_os = "linux")]

use std::process::Command;

use sqlx::Executor;
use tacit_harness::database::connect;
use tacit_harness::process::Process;
use tacit_harness::tacit::Tacit;
use tacit_harness::visitor::HttpClient;

use super::{eventually, publish};

#[tokio::test]
async fn a_server_is_not_ready_until_its_disk_has_room_again() {
    let tacit = Tacit::on_sqlite().await;
    publish(&tacit, "");
    let server = Process::serve(&tacit, &[]);
    let limit = |size: &str| {
        let arguments = [format!("--pid={}", server.id()), format!("--fsize={size}:")];
        assert!(Command::new("prlimit").args(arguments).status().unwrap().success());
    };
    let ask = async || HttpClient::new().get(server.at("/readyz")).await;

    limit("0");
    let page = ask().await;
    assert_eq!((page.status, &*page.body), (503, "not ready: the database's disk is full\n"));

    limit("unlimited");
    eventually("ready again", async || ask().await.status == 200).await;
}

#[tokio::test]
async fn a_server_stays_ready_while_another_process_writes() {
    let tacit = Tacit::on_sqlite().await;
    publish(&tacit, "");
    let (server, mut writer) = (Process::serve(&tacit, &[]), connect(&tacit).await);
    writer.execute("BEGIN IMMEDIATE").await.unwrap();

    assert_eq!(HttpClient::new().get(server.at("/readyz")).await.status, 200);
}

#[tokio::test]
async fn doctor_finds_a_full_disk_with_or_without_a_server() {
    let tacit = Tacit::on_sqlite().await;
    publish(&tacit, "");
    let examine = || {
        let mut doctor = Command::new("prlimit");
        doctor
            .args(["--fsize=0", env!("CARGO_BIN_EXE_tacit"), "doctor"])
            .env_clear()
            .current_dir(tacit.folder());
        let output = doctor.output().unwrap();
        let findings = String::from_utf8(output.stdout).unwrap();
        assert_eq!(output.status.code(), Some(1), "{findings}");
        assert!(findings.contains("PROBLEM  Disk: the database's disk is full"), "{findings}");
    };

    examine();
    let _server = Process::serve(&tacit, &[]);
    examine();
}
