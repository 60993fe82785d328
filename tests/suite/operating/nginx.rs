//! `deploy/nginx.conf` in a real nginx, with two servers behind it.

use std::net::{TcpListener, TcpStream};
use std::process::{Child, Command};

use reqwest::Certificate;
use tacit_harness::console_client::{ADMINISTRATOR, PASSWORD};
use tacit_harness::process::Process;
use tacit_harness::tacit::Tacit;
use tacit_harness::visitor::{HtmlPage, HttpClient};

use super::{enter, eventually, finish, last_part, publish};
use crate::participant::answers;

struct Nginx(Child);

impl Nginx {
    /// Only the file's addresses and paths are changed.
    async fn start(tacit: &Tacit, [secure, plain]: [u16; 2], servers: &[Process; 2]) -> Self {
        let folder = tacit.folder().to_str().unwrap();
        let mut site = include_str!("../../../deploy/nginx.conf").to_owned();
        for (shipped, ours) in [
            ("server 127.0.0.1:8080", format!("server {}", servers[0].says("listening"))),
            ("server 127.0.0.1:8081", format!("server {}", servers[1].says("listening"))),
            ("listen 443", format!("listen 127.0.0.1:{secure}")),
            ("listen 80;", format!("listen 127.0.0.1:{plain};")),
            ("https://lab.example", format!("https://127.0.0.1:{secure}")),
            ("/etc/letsencrypt/live/lab.example", folder.to_owned()),
            ("/var/log/nginx", folder.to_owned()),
        ] {
            assert!(site.contains(shipped), "{shipped}");
            site = site.replace(shipped, &ours);
        }
        tacit.write("site.conf", site);
        let paths = ["client_body", "proxy", "fastcgi", "uwsgi", "scgi"]
            .map(|kind| format!("{kind}_temp_path {kind};"));
        // The logs that a distribution keeps for every site, which ours must stay out of.
        let main = "daemon off; master_process off; pid nginx.pid; error_log error.log info; events {}";
        tacit.write(
            "nginx.conf",
            format!("{main} http {{ access_log access.log; {} include site.conf; }}", paths.concat()),
        );
        let arguments = ["-p", folder, "-c", "nginx.conf", "-e", "stderr"];
        let nginx = Self(Command::new("nginx").args(arguments).spawn().expect("nginx is on the path"));
        eventually("nginx", async || TcpStream::connect(("127.0.0.1", secure)).is_ok()).await;
        nginx
    }
}

impl Drop for Nginx {
    fn drop(&mut self) {
        self.0.kill().ok();
        self.0.wait().ok();
    }
}

/// Makes a certificate for nginx, and a visitor who trusts it alone.
fn trusting_visitor(tacit: &Tacit) -> HttpClient {
    let arguments = "req -x509 -newkey rsa:2048 -nodes -days 1 -keyout privkey.pem -out fullchain.pem -subj /CN=test \
        -addext subjectAltName=IP:127.0.0.1 -addext basicConstraints=critical,CA:FALSE";
    let made =
        Command::new("openssl").args(arguments.split(' ')).current_dir(tacit.folder()).output().unwrap();
    assert!(made.status.success(), "{}", String::from_utf8_lossy(&made.stderr));
    HttpClient::trusting([Certificate::from_pem(tacit.read("fullchain.pem").as_bytes()).unwrap()])
}

/// Every link and form stays under the prefix, and every style sheet and script is there.
async fn assert_whole(visitor: &HttpClient, page: &HtmlPage) {
    assert_eq!(page.status, 200, "{}", page.body);
    for name in ["href", "src", "action"] {
        for address in
            page.attributes(&format!("[{name}]"), name).iter().filter(|it| !it.starts_with("data:"))
        {
            let url = page.url.join(address).unwrap();
            assert!(url.path().starts_with("/tacit/"), "{address} on {}", page.heading());
            assert!(!url.path().contains("/static/") || visitor.get(&url).await.status == 200, "{address}");
        }
    }
}

#[tokio::test]
#[ignore = "needs nginx and openssl"]
async fn a_participant_and_an_organiser_work_through_nginx_whose_logs_hold_no_link() {
    let reserved = [(); 2].map(|()| TcpListener::bind("127.0.0.1:0").unwrap());
    let ports = reserved.each_ref().map(|listener| listener.local_addr().unwrap().port());
    let origin = format!("https://127.0.0.1:{}", ports[0]);
    let tacit = Tacit::new().await.with_env("TACIT_PUBLIC_URL", &format!("{origin}/tacit"));
    let tacit = tacit.with_env("TACIT_TRUSTED_PROXY", "127.0.0.1");
    let (link, visitor) = (publish(&tacit, "entry = 'worker_id'"), trusting_visitor(&tacit));
    let mut servers = [(); 2].map(|()| Process::serve(&tacit, &[]));
    drop(reserved);
    let _nginx = Nginx::start(&tacit, ports, &servers).await;

    let first = enter(&visitor, &format!("{origin}{link}?worker_id=W-77")).await;
    assert_whole(&visitor, &first).await;
    let second = visitor.submit(&first, &answers(&first, "")).await;
    assert!(servers.iter().all(|server| server.log().contains("/s/{token}")));
    let plain = format!("http://127.0.0.1:{}{}", ports[1], second.url.path());
    assert_eq!(visitor.client.get(plain).send().await.unwrap().headers()["location"], second.url.as_str());

    let form = visitor.get(servers[1].says("set_up_link")).await;
    let cookie = form.headers["set-cookie"].to_str().unwrap();
    assert!(cookie.contains("Path=/tacit/console;"), "{cookie}");
    assert!(cookie.contains("Secure"), "{cookie}");
    let account = [("name", "Test"), ("email", ADMINISTRATOR), ("password", PASSWORD)];
    let stranger = HttpClient { cookie: form.cookies.last().cloned(), ..visitor.clone() };
    let organiser =
        HttpClient { cookie: stranger.submit(&form, &account).await.cookies.pop(), ..visitor.clone() };
    for path in ["", "/console/runs", "/console/study/pilot", "/console/study/pilot/cohort/main"] {
        let page = organiser.get(format!("{origin}/tacit{path}")).await;
        assert!(!page.url.path().contains("sign-in"), "{path}");
        assert_whole(&organiser, &page).await;
    }

    assert!(servers[0].terminate().success());
    assert_whole(&visitor, &finish(&visitor, second.clone(), "my-words").await.0).await;
    drop(servers);
    let away = visitor.submit(&second, &answers(&second, "")).await;
    assert!(away.status == 503, "{}", away.body);
    assert!(away.says("Nothing that was saved is lost"), "{}", away.body);

    eventually("the last line", async || tacit.read("tacit.log").contains(" /s 503 ")).await;
    let logs = ["tacit.log", "access.log", "error.log"].map(|name| tacit.read(name)).concat();
    for secret in [first.token(), last_part(&link), last_part(form.url.path()), "W-77".to_owned()] {
        assert!(!logs.contains(&secret), "{secret} is in {logs}");
    }
}
