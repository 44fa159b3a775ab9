//! Firefox, driven through WebDriver BiDi on a loopback port.

use std::fs;
use std::path::Path;
use std::process::{Child, Command, Stdio};

use serde_json::{Value, json};
use tempfile::TempDir;

use super::websocket::WebSocket;
use super::{Driver, poll_until};

/// These keep Firefox's background services off the network.
const PREFERENCES: &str = r#"
user_pref("network.dns.disabled", true);
user_pref("network.proxy.type", 0);
user_pref("network.trr.mode", 5);
user_pref("network.captive-portal-service.enabled", false);
user_pref("network.connectivity-service.enabled", false);
"#;

pub struct Firefox {
    socket: WebSocket,
    command_count: u64,
    /// The protocol's identifier for the tab.
    tab_id: Value,
    requests: Vec<String>,
    // Fields are dropped in order, so the process exits before its profile is removed.
    _process: Process,
    _profile: TempDir,
}

/// A child process that is killed on drop.
struct Process(Child);

impl Drop for Process {
    fn drop(&mut self) {
        _ = self.0.kill();
        _ = self.0.wait();
    }
}

fn spawn_firefox(profile: &Path) -> Process {
    let spawn_program = |program| {
        let mut command = Command::new(program);
        command.args(["--headless", "--no-remote", "--remote-debugging-port=0", "--profile"]).arg(profile);
        command.stdin(Stdio::null()).stdout(Stdio::null()).stderr(Stdio::null()).spawn().map(Process).ok()
    };
    ["firefox-esr", "firefox"].into_iter().find_map(spawn_program).expect("neither firefox-esr nor firefox is on PATH")
}

impl Firefox {
    pub fn launch() -> Self {
        let profile = tempfile::tempdir().unwrap();
        fs::write(profile.path().join("user.js"), PREFERENCES).unwrap();
        let mut process = spawn_firefox(profile.path());
        let server: Value = poll_until("Firefox to report its port", || {
            assert_eq!(process.0.try_wait().unwrap(), None, "Firefox has exited");
            serde_json::from_slice(&fs::read(profile.path().join("WebDriverBiDiServer.json")).ok()?).ok()
        });
        let socket = WebSocket::connect(server["ws_port"].as_u64().unwrap().try_into().unwrap(), "/session");
        let (tab_id, requests) = Default::default();
        let mut browser = Self { socket, command_count: 0, tab_id, requests, _process: process, _profile: profile };
        browser.send_command("session.new", json!({ "capabilities": {} }));
        browser.tab_id = browser.send_command("browsingContext.create", json!({ "type": "tab" }))["context"].take();
        let events = json!({ "events": ["log.entryAdded", "network.beforeRequestSent"], "contexts": [browser.tab_id] });
        browser.send_command("session.subscribe", events);
        browser
    }

    fn send_command(&mut self, method: &str, params: Value) -> Value {
        self.command_count += 1;
        self.socket.send_text(&json!({ "id": self.command_count, "method": method, "params": params }).to_string());
        loop {
            let mut message: Value = serde_json::from_slice(&self.socket.receive_message()).unwrap();
            let is_script_error = message["method"] == "log.entryAdded" && message["params"]["level"] == "error";
            assert!(message["type"] != "error" && !is_script_error, "{message}");
            self.requests.extend(message["params"]["request"]["url"].as_str().map(String::from));
            if message["id"] == self.command_count {
                return message["result"].take();
            }
        }
    }

    /// Performs `actions` with an input source of type `source_type`.
    fn perform_actions(&mut self, source_type: &str, actions: Value) {
        let source = json!({ "type": source_type, "id": source_type, "actions": actions });
        self.send_command("input.performActions", json!({ "context": self.tab_id, "actions": [source] }));
    }
}

impl Driver for Firefox {
    fn set_viewport(&mut self, width: u32, height: u32) {
        let params = json!({ "context": self.tab_id, "viewport": { "width": width, "height": height } });
        self.send_command("browsingContext.setViewport", params);
    }

    fn navigate(&mut self, url: &str) {
        self.send_command(
            "browsingContext.navigate",
            json!({ "context": self.tab_id, "url": url, "wait": "complete" }),
        );
    }

    fn reload(&mut self) {
        self.send_command("browsingContext.reload", json!({ "context": self.tab_id, "wait": "complete" }));
    }

    fn evaluate(&mut self, expression: &str) -> Value {
        // The protocol tags every nested value with its type, so the result travels as one JSON string.
        let expression = format!("JSON.stringify(({expression}) ?? null)");
        let params = json!({ "expression": expression, "target": { "context": self.tab_id }, "awaitPromise": false });
        let reply = self.send_command("script.evaluate", params);
        assert_eq!(reply["type"], "success", "{reply}");
        serde_json::from_str(reply["result"]["value"].as_str().unwrap()).unwrap()
    }

    fn click_point(&mut self, x: f64, y: f64) {
        let [press, release] = ["pointerDown", "pointerUp"].map(|kind| json!({ "type": kind, "button": 0 }));
        self.perform_actions("pointer", json!([{ "type": "pointerMove", "x": x, "y": y }, press, release]));
    }

    fn press_key(&mut self, key: &str) {
        // WebDriver encodes named keys as private-use characters.
        let value = match key {
            "Tab" => "\u{e004}",
            "End" => "\u{e010}",
            "Home" => "\u{e011}",
            "ArrowLeft" => "\u{e012}",
            "ArrowRight" => "\u{e014}",
            "ArrowDown" => "\u{e015}",
            character => character,
        };
        self.perform_actions("key", json!(["keyDown", "keyUp"].map(|kind| json!({ "type": kind, "value": value }))));
    }

    fn take_requests(&mut self) -> Vec<String> {
        std::mem::take(&mut self.requests)
    }
}
