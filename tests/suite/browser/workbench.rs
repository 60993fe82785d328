//! From an uploaded text to an exported graph, and two tabs on one graph.

use serde_json::{Value, json};
use tacit_harness::console_client::{ADMINISTRATOR, PASSWORD};
use tacit_harness::server::TestServer;
use tacit_harness::tacit::Tacit;

use super::chromium::{Chromium, DESKTOP, PHONE};
use crate::workbench::STORY;

const ENTER: char = '\u{e007}';

struct WorkbenchUser(Chromium);

impl WorkbenchUser {
    /// Sets up the console, and uploads the story.
    async fn arrive(tacit: &Tacit, server: &TestServer, width: u32) -> Self {
        let browser = Chromium::start(width).await;
        browser.open(server.announced["set_up_link"].as_str().unwrap()).await;
        for (field, text) in [("#name", "Test"), ("#email", ADMINISTRATOR), ("#password", PASSWORD)] {
            browser.type_into(field, text).await;
        }
        browser.follow("main button").await;
        for link in ["nav a[href$=workbenches]", "main a[href$=new]"] {
            browser.follow(link).await;
            browser.assert_accessible().await;
        }
        browser.type_into("#file", tacit.write("story.txt", STORY).to_str().unwrap()).await;
        browser.follow("main form button").await;
        browser.until("document.querySelector('mark[data-id]')").await;
        Self(browser)
    }

    async fn saved(&self, summary: &str) {
        let news = "document.getElementById('bench-news').textContent";
        self.0.until(&format!("{news}.startsWith({}) && {news}.endsWith('Saved.')", json!(summary))).await;
    }

    async fn press(&self, keys: &str) {
        self.0.page.active_element().await.unwrap().send_keys(keys).await.unwrap();
    }

    async fn relate(&self, subject: &str, relation: &str, object: &str) {
        self.0.eval("document.getElementById('add-relation').reset()").await;
        self.0.type_into("#subject", &format!("{subject}\t{relation}\t{object}{ENTER}")).await;
    }

    async fn texts(&self, selector: &str) -> Value {
        self.0
            .eval(&format!("[...document.querySelectorAll({})].map((it) => it.textContent)", json!(selector)))
            .await
    }

    async fn settle_the_characters(&self) {
        assert_eq!(self.texts("#text mark.confirmed").await, json!([]));
        self.0.click("[aria-label='Reject Harwick']").await;
        self.saved("Rejected Harwick").await;

        // WebDriver cannot make the browser's own drag.
        let drag = "[['Mam', 'dragstart'], ['Mara Voss', 'drop']].forEach(([name, type]) =>
            document.querySelector(`[data-name='${name}']`).dispatchEvent(new DragEvent(type)))";
        self.0.eval(drag).await;
        self.saved("Merged Mam into Mara Voss").await;
        assert_eq!(self.texts("#text mark.confirmed").await, json!(["Mara Voss", "Mam", "Mam"]));

        self.0.click("[data-name=Piet] .name").await;
        self.0.assert_accessible().await;
        self.press("s").await;
        for place in [2, 3] {
            self.0.click(&format!("#split label:nth-of-type({place}) [name=mentions]")).await;
        }
        self.0.assert_accessible().await;
        self.0.type_into("#split-into", &format!("Old Piet{ENTER}")).await;
        self.saved("Split Old Piet from Piet").await;

        // After an emoji, which JavaScript counts twice.
        let select = "((words) => getSelection().setBaseAndExtent(words, words.data.indexOf('dawn'), words, words.length))
            (document.querySelector('#text p').firstChild)";
        self.0.eval(select).await;
        self.0.until_it_says("“dawn”").await;
        self.0.click("[data-focus='New character']").await;
        self.saved("Added dawn, with 1 mention").await;
        self.press("z").await;
        self.saved("Undid: Added dawn").await;
        self.0.click("#accept-all").await;
        self.saved("Accepted Lena and Joris").await;
        assert_eq!(self.texts("#text mark:not(.confirmed)").await, json!([]));
    }

    async fn settle_the_relations(&self) {
        self.0.click("[data-step=relations]").await;
        self.relate("Mam", "mother", "Piet, Lena").await;
        self.saved("Confirmed that Mara Voss").await;
        self.relate("old", "father", "Mara").await;
        self.saved("Confirmed that Old Piet").await;
        self.0.click("#effects summary").await;
        self.0
            .until("document.querySelector('#effects .proof')?.textContent.includes(', so Old Piet is')")
            .await;

        self.relate("Joris", "father", "Mara").await;
        self.0.until("document.querySelectorAll('#review .conflict .quote').length === 2").await;
        self.0.until("document.querySelector('#text .evidence')").await;
        for pane in ["graph", "table", "text"] {
            self.0.eval(&format!("document.querySelector('[data-pane={pane}]').click()")).await;
            self.0.assert_accessible().await;
        }
        let sides = self.texts("#review .sides .name").await;
        let wrong =
            sides.as_array().unwrap().iter().position(|side| side.as_str().unwrap().starts_with("Joris"));
        self.0.type_into("#review", &(wrong.unwrap() + 1).to_string()).await;
        self.saved("Rejected that Joris").await;
        self.0.until_it_says("Withdrawn with it").await;
        self.press("z").await;
        self.0.until("document.querySelector('#review .conflict')").await;
        self.0.click("#redo").await;
        self.saved("Redid: Rejected that Joris").await;
    }
}

#[tokio::test]
#[ignore = "needs a browser"]
async fn browser_goes_from_a_text_through_merge_split_conflict_and_undo_to_an_export() {
    for width in [DESKTOP, PHONE] {
        let tacit = Tacit::new().await;
        let server = TestServer::start(&tacit, &["serve"]);
        let scholar = WorkbenchUser::arrive(&tacit, &server, width).await;
        scholar.settle_the_characters().await;
        scholar.settle_the_relations().await;
        for (opener, dialog) in [("#open-history", "#history"), ("#open-keys", "#keys")] {
            scholar.0.click(opener).await;
            scholar.0.until(&format!("document.querySelector('{dialog}').open")).await;
            scholar.0.assert_accessible().await;
            scholar.0.click(&format!("{dialog} [data-close]")).await;
        }

        scholar.0.click(".menu:has(#format) summary").await;
        scholar.0.click("#format [value=csv]").await;
        let download = "const form = document.getElementById('format').form;
            fetch(`${form.action}?${new URLSearchParams(new FormData(form))}`).then((it) => it.text()).then(arguments[0])";
        let csv = scholar.0.page.execute_async(download, Vec::new()).await.unwrap();
        for row in [
            "Mara Voss,mother,Lena,annotated",
            "Old Piet,grandfather,Piet,inferred",
            "Joris,father,Mara Voss,rejected",
        ] {
            assert!(csv.as_str().unwrap().contains(row), "{row} is not in {csv}");
        }
    }
}

#[tokio::test]
#[ignore = "needs a browser"]
async fn browser_tabs_keep_each_others_edits_even_across_an_outage() {
    let tacit = Tacit::new().await;
    let server = TestServer::start(&tacit, &["serve"]);
    let scholar = WorkbenchUser::arrive(&tacit, &server, DESKTOP).await;
    let page = &scholar.0.page;
    scholar.0.click("[data-step=relations]").await;
    let (first, address) = (page.window().await.unwrap(), page.current_url().await.unwrap());
    page.switch_to_window(page.new_window(true).await.unwrap().handle).await.unwrap();
    scholar.0.open(address.as_str()).await;
    scholar.0.until_it_says("Add a relation").await;

    let port = server.port().to_owned();
    drop(server);
    scholar.relate("Lena", "friend", "Joris").await;
    scholar.0.until_it_says("Your edits are kept in this tab").await;
    page.switch_to_window(first).await.unwrap();
    scholar.relate("Mam", "mother", "Lena").await;
    let _server = TestServer::start(&tacit, &["serve", "--port", &port]);

    for window in page.windows().await.unwrap() {
        page.switch_to_window(window).await.unwrap();
        scholar.0.until("document.querySelectorAll('#ties .badge.confirmed').length === 2").await;
    }
    assert_eq!(tacit.json(&["workbench", "log", "story"]).as_array().unwrap().len(), 3);
}

#[tokio::test]
#[ignore = "needs a browser"]
async fn browser_double_click_makes_one_decision_in_every_list() {
    for width in [DESKTOP, PHONE] {
        let tacit = Tacit::new().await;
        let server = TestServer::start(&tacit, &["serve"]);
        let WorkbenchUser(browser) = WorkbenchUser::arrive(&tacit, &server, width).await;
        let lists = [
            ("characters", "#cast [aria-label^=Reject]", "Rejected"),
            ("characters", "#cast [aria-label^=Accept]", "Accepted"),
            ("characters", "#alias-groups [data-focus=No]", "Kept"),
            ("relations", "#review [data-focus=Reject]", "Rejected that"),
            ("relations", "#ties .suggested [aria-label^=Reject]", "Rejected that"),
            ("relations", "#ties .suggested [aria-label^=Confirm]", "Confirmed that"),
            ("suggestions", "#review [data-focus=Confirm]", "Confirmed that"),
            ("suggestions", "#review [data-focus=Reject]", "Rejected that"),
        ];
        // On a phone the table's rows have no buttons.
        let shown =
            lists.into_iter().filter(|(_, button, _)| width == DESKTOP || !button.starts_with("#ties"));
        for (number, (step, button, summary)) in shown.enumerate() {
            let name = format!("story-{number}");
            tacit.ok(&["workbench", "new", crate::annotation::STORY, "--name", &name]);
            if step == "suggestions" {
                tacit.ok(&["workbench", "reject", &name, "Captain Harrow", "father", "Ada"]);
                tacit.ok(&["workbench", "reject", &name, "Nell", "wife", "Martin Quill"]);
            }
            let log = || tacit.json(&["workbench", "log", &name]).as_array().unwrap().clone();
            let before = log().len();

            let step = if step == "characters" { step } else { "relations" };
            browser.open(&format!("{}/console/workbench/{name}#{step}", server.url())).await;
            browser.until(&format!("document.querySelector({})", json!(button))).await;
            browser.eval("document.querySelector('[data-pane=table]').click()").await;
            let saved = "document.getElementById('bench-news').textContent.endsWith('Saved.')";
            browser.double_click(button, saved).await;

            assert_eq!(browser.eval("document.querySelector('.row-editor')").await, Value::Null, "{button}");
            let made = log().split_off(before);
            assert_eq!(made.len(), 1, "{button}: {made:?}");
            assert!(made[0]["summary"].as_str().unwrap().starts_with(summary), "{button}: {made:?}");
        }
    }
}
