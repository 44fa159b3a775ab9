//! Chromium, driven through the DevTools protocol on a pipe.

use std::io::{BufRead, BufReader, Write};
use std::process::{Child, ChildStdout, Command, Stdio};

use serde_json::{Value, json};
use tempfile::TempDir;

use super::Driver;

/// Chromium reads from descriptor 3 and writes to 4. Its sandbox does not start as root. It resolves no host name.
const LAUNCH_SCRIPT: &str = r#"
    if [ "$(id -u)" = 0 ]; then set -- --no-sandbox; fi
    exec chromium "$@" --headless --disable-gpu --disable-dev-shm-usage --no-first-run --disable-sync --disable-quic \
        --disable-background-networking --disable-component-update --host-resolver-rules='MAP * ~NOTFOUND' \
        --remote-debugging-pipe --user-data-dir="$0" about:blank 3<&0 4>&1 </dev/null >/dev/null 2>&1"#;

pub struct Chromium {
    process: Child,
    messages: BufReader<ChildStdout>,
    command_count: u64,
    /// The protocol's identifier for the connection to the tab.
    tab_id: Value,
    requests: Vec<String>,
    _profile: TempDir,
}

impl Chromium {
    pub fn launch() -> Self {
        let profile = tempfile::tempdir().unwrap();
        let mut shell = Command::new("sh");
        shell.args(["-c", LAUNCH_SCRIPT]).arg(profile.path()).stdin(Stdio::piped()).stdout(Stdio::piped());
        let mut process = shell.spawn().unwrap();
        let messages = BufReader::new(process.stdout.take().unwrap());
        let mut browser =
            Self { process, messages, command_count: 0, tab_id: Value::Null, requests: Vec::new(), _profile: profile };
        let target = browser.send_command("Target.createTarget", json!({ "url": "about:blank" }))["targetId"].take();
        let attachment = json!({ "targetId": target, "flatten": true });
        browser.tab_id = browser.send_command("Target.attachToTarget", attachment)["sessionId"].take();
        for domain in ["Page", "Runtime", "Network"] {
            browser.send_command(&format!("{domain}.enable"), json!({}));
        }
        browser
    }

    fn receive_message(&mut self) -> Value {
        let mut bytes = Vec::new();
        assert!(self.messages.read_until(0, &mut bytes).unwrap() > 0, "chromium has exited, or is not on PATH");
        let message: Value = serde_json::from_slice(&bytes[..bytes.len() - 1]).unwrap();
        assert!(message["method"] != "Runtime.exceptionThrown" && message["error"].is_null(), "{message}");
        self.requests.extend(message["params"]["request"]["url"].as_str().map(String::from));
        message
    }

    fn send_command(&mut self, method: &str, params: Value) -> Value {
        self.command_count += 1;
        let mut command = json!({ "id": self.command_count, "method": method, "params": params });
        if !self.tab_id.is_null() {
            command["sessionId"] = self.tab_id.clone();
        }
        self.process.stdin.as_mut().unwrap().write_all(format!("{command}\0").as_bytes()).unwrap();
        loop {
            let mut message = self.receive_message();
            if message["id"] == self.command_count {
                return message["result"].take();
            }
        }
    }
}

impl Driver for Chromium {
    fn set_viewport(&mut self, width: u32, height: u32) {
        let metrics = json!({ "width": width, "height": height, "deviceScaleFactor": 1, "mobile": width < 500 });
        self.send_command("Emulation.setDeviceMetricsOverride", metrics);
    }

    fn navigate(&mut self, url: &str) {
        self.send_command("Page.navigate", json!({ "url": url }));
    }

    fn reload(&mut self) {
        self.send_command("Page.reload", json!({}));
    }

    fn evaluate(&mut self, expression: &str) -> Value {
        let mut reply =
            self.send_command("Runtime.evaluate", json!({ "expression": expression, "returnByValue": true }));
        assert!(reply["exceptionDetails"].is_null(), "{reply}");
        reply["result"]["value"].take()
    }

    fn click_point(&mut self, x: f64, y: f64) {
        for kind in ["mousePressed", "mouseReleased"] {
            let event = json!({ "type": kind, "x": x, "y": y, "button": "left", "clickCount": 1 });
            self.send_command("Input.dispatchMouseEvent", event);
        }
    }

    fn press_key(&mut self, key: &str) {
        // The browser's default actions depend on the virtual key code.
        let code = match key {
            "Tab" => 9,
            " " => 32,
            "End" => 35,
            "Home" => 36,
            "ArrowLeft" => 37,
            "ArrowRight" => 39,
            "ArrowDown" => 40,
            "n" => 78,
            _ => panic!("no virtual key code for {key:?}"),
        };
        for kind in ["rawKeyDown", "keyUp"] {
            let event = json!({ "type": kind, "key": key, "windowsVirtualKeyCode": code });
            self.send_command("Input.dispatchKeyEvent", event);
        }
    }

    fn take_requests(&mut self) -> Vec<String> {
        std::mem::take(&mut self.requests)
    }
}

impl Drop for Chromium {
    fn drop(&mut self) {
        // `wait` closes the pipe, which makes Chromium exit.
        _ = self.process.wait();
    }
}
