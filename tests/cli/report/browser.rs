//! Opens a page in headless Chromium, served from a port of the test's own.

use std::io::{BufRead, BufReader, Write};
use std::net::TcpListener;
use std::sync::{Arc, Mutex};

use serde_json::Value;

use crate::support::{Folder, Run};

/// The page may run no script, so a frame around it does the looking: once at a desk's width, once at a phone's.
const OBSERVER: &str = r#"<!doctype html><link rel="icon" href="data:,">
<iframe src="/page" width="1000"></iframe><iframe src="/page" width="360"></iframe><pre></pre>
<script>onload = () => {
  const [desk, phone] = [frames[0], frames[1]], all = query => [...desk.document.querySelectorAll(query)];
  const text = element => element.innerText.replace(/\s+/g, " ").trim();
  const seen = {
    text: Object.fromEntries(all("header[id], section[id], article[id]").map(part => [part.id, text(part)])),
    bold: all("b").map(text),
    elements: [...new Set(all("*").map(element => element.localName))],
    attributes: [...new Set(all("*").flatMap(element => element.getAttributeNames()))],
    fetched: desk.performance.getEntriesByType("resource").map(entry => entry.name),
    too_wide_by: [desk, phone].map(({ document: { documentElement: root } }) => root.scrollWidth - root.clientWidth),
  };
  const escape = c => "\\u" + c.charCodeAt(0).toString(16).padStart(4, "0");
  document.querySelector("pre").textContent = JSON.stringify(seen).replace(/[<>&\u00a0]/g, escape);
}</script>"#;

/// Serves `page` until the tests end. Gives its address, and the paths of all other requests.
pub fn serve(page: String) -> (String, Arc<Mutex<Vec<String>>>) {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let address = format!("http://{}", listener.local_addr().unwrap());
    let requests = Arc::new(Mutex::new(Vec::new()));
    let (log, page) = (requests.clone(), Arc::new(page));
    std::thread::spawn(move || {
        for mut stream in listener.incoming().flatten() {
            let (log, page) = (log.clone(), page.clone());
            // Chromium opens spare connections and says nothing on them.
            std::thread::spawn(move || {
                let lines = BufReader::new(&stream).lines().map_while(Result::ok);
                let head: Vec<String> = lines.take_while(|line| !line.is_empty()).collect();
                let body = match head.first().and_then(|line| line.split(' ').nth(1)) {
                    Some("/") => OBSERVER,
                    Some("/page") => &page,
                    other => {
                        log.lock().unwrap().extend(other.map(String::from));
                        ""
                    }
                };
                let head = format!(
                    "Content-Type: text/html\r\nContent-Length: {}\r\nConnection: close",
                    body.len()
                );
                let _ =
                    stream.write_all(format!("HTTP/1.1 200 OK\r\n{head}\r\n\r\n{body}").as_bytes());
            });
        }
    });
    (address, requests)
}

fn chromium(folder: &Folder, arguments: &[&str]) -> String {
    let program = std::env::var("TRIPSEAL_CHROMIUM").unwrap_or("chromium".into());
    let mut command = folder.program(&program, arguments);
    command.args([
        "--headless",
        "--disable-gpu",
        "--disable-quic",
        "--no-first-run",
        "--disable-sync",
    ]);
    command.args([
        "--disable-background-networking",
        "--disable-component-update",
        "--no-proxy-server",
    ]);
    command.arg("--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1");
    command.arg(format!(
        "--user-data-dir={}",
        folder.path("profile").display()
    ));
    // Chromium does not start as root with its sandbox.
    #[cfg(unix)]
    if std::os::unix::fs::MetadataExt::uid(&folder.root().metadata().unwrap()) == 0 {
        command.arg("--no-sandbox");
    }
    Run::of(&mut command, b"").ok()
}

/// What the observer saw, and under `requests` what the server was asked for besides the page.
pub fn open(page: &str) -> Value {
    let (address, requests) = serve(page.to_owned());
    let dom = chromium(&Folder::new(), &["--dump-dom", &address]);
    let seen = dom
        .split_once("<pre>")
        .and_then(|(_, rest)| rest.split_once("</pre>"))
        .expect(&dom)
        .0;
    let mut seen: Value = serde_json::from_str(seen).expect(&dom);
    seen["requests"] = requests.lock().unwrap().clone().into();
    seen
}

/// The text of each printed page, having checked that the paper is A4.
pub fn print(page: &str) -> Vec<String> {
    let (folder, (address, _)) = (Folder::new(), serve(page.to_owned()));
    chromium(
        &folder,
        &[
            "--no-pdf-header-footer",
            "--print-to-pdf=page.pdf",
            &format!("{address}/page"),
        ],
    );
    let run = |program, arguments| Run::of(&mut folder.program(program, arguments), b"").ok();
    crate::support::assert_says(&run("pdfinfo", &["page.pdf"][..]), &["(A4)"]);
    run("pdftotext", &["-layout", "page.pdf", "-"])
        .split_terminator('\x0c')
        .map(String::from)
        .collect()
}
