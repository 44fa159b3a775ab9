//! A headless browser, found on `PATH`, with one tab.

mod chromium;
mod firefox;
mod websocket;

use std::path::Path;
use std::time::{Duration, Instant};

use serde_json::Value;

pub use chromium::Chromium;
pub use firefox::Firefox;

const TIMEOUT: Duration = Duration::from_secs(120);

/// The operations that each browser's protocol provides. An uncaught error in a page's script fails the test.
pub trait Driver {
    fn set_viewport(&mut self, width: u32, height: u32);
    /// Starts to load `url`.
    fn navigate(&mut self, url: &str);
    /// Starts to reload the page.
    fn reload(&mut self);
    fn evaluate(&mut self, expression: &str) -> Value;
    fn click_point(&mut self, x: f64, y: f64);
    /// `key` is a value of `KeyboardEvent.key`.
    fn press_key(&mut self, key: &str);
    /// The URLs requested since the previous call. Firefox does not report `file:` URLs.
    fn take_requests(&mut self) -> Vec<String>;
}

/// Polls `poll` until it returns a value, and panics after `TIMEOUT`.
fn poll_until<T>(description: &str, mut poll: impl FnMut() -> Option<T>) -> T {
    let deadline = Instant::now() + TIMEOUT;
    loop {
        if let Some(value) = poll() {
            return value;
        }
        assert!(Instant::now() < deadline, "timed out after {TIMEOUT:?} waiting for {description}");
        std::thread::sleep(Duration::from_millis(20));
    }
}

impl dyn Driver + '_ {
    /// Loads the file at `path`, which must differ from the current page's, with `fragment` after its URL.
    pub fn open_file(&mut self, path: &Path, fragment: &str) {
        self.wait_for_new_document(|browser| browser.navigate(&format!("file://{}{fragment}", path.display())));
    }

    pub fn reload_page(&mut self) {
        self.wait_for_new_document(|browser| browser.reload());
    }

    fn wait_for_new_document(&mut self, start_loading: impl FnOnce(&mut Self)) {
        self.evaluate("window.isPreviousDocument = true");
        start_loading(self);
        self.wait_until("!window.isPreviousDocument && document.readyState === 'complete'");
    }

    pub fn wait_until(&mut self, condition: &str) {
        poll_until(condition, || (self.evaluate(condition) == true).then_some(()));
    }

    /// The value of `expression` for each element that matches `selector`, with `it` for the element.
    pub fn map_elements(&mut self, selector: &str, expression: &str) -> Value {
        self.evaluate(&format!("Array.from(document.querySelectorAll({selector:?}), it => {expression})"))
    }

    pub fn get_text(&mut self, selector: &str) -> String {
        self.map_elements(selector, "it.textContent")[0].as_str().expect(selector).into()
    }

    /// Clicks an element with the mouse, at these fractions of its width and height.
    pub fn click_at(&mut self, selector: &str, [x_fraction, y_fraction]: [f64; 2]) {
        let bounds = self.map_elements(selector, "it.getBoundingClientRect().toJSON()")[0].take();
        let [x, y, width, height] = ["x", "y", "width", "height"].map(|name| bounds[name].as_f64().expect(selector));
        self.click_point(x + x_fraction * width, y + y_fraction * height);
    }

    pub fn click(&mut self, selector: &str) {
        self.click_at(selector, [0.5, 0.5]);
    }
}
