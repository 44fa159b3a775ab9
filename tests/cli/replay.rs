//! The pages of `--trace` and of the library, in Chromium and in Firefox.

use std::io::Write;

use backtrail::model::Model;
use backtrail::puzzles::Queens;
use backtrail::render::{Board, Cell, Grid, Replay};
use backtrail::{Solver, trace::Until};
use serde_json::{Value, json};
use tempfile::NamedTempFile;

use crate::browser::{Chromium, Driver, Firefox};
use crate::trace::{HARD_SUDOKU, run_traced};

/// Makes each function a test in each browser, such as `replay::firefox::labels_stay_text`.
macro_rules! browser_tests {
    ($($test:ident),* $(,)?) => {
        mod chromium {
            $(#[test] #[ignore = "needs Chromium"] fn $test() { super::$test(&mut super::Chromium::launch()) })*
        }
        mod firefox {
            $(#[test] #[ignore = "needs Firefox"] fn $test() { super::$test(&mut super::Firefox::launch()) })*
        }
    };
}

browser_tests![
    four_queens_step_by_step,
    mouse_operates_every_control,
    keyboard_operates_every_control,
    given_queens_are_fixed_from_the_start,
    table_shows_givens_and_the_failed_variable,
    click_on_a_leaf_shows_its_outcome,
    sudoku_ends_on_the_printed_solution,
    sudoku_has_reasons_and_a_legend,
    address_follows_the_step,
    board_and_controls_fit_every_viewport,
    labels_stay_text,
];

const DESKTOP: (u32, u32) = (1200, 800);

/// Opens `html` in a viewport of `width` by `height`. The result keeps the file in existence.
fn open_page(page: &mut dyn Driver, html: &str, (width, height): (u32, u32), fragment: &str) -> NamedTempFile {
    let mut file = NamedTempFile::with_suffix(".html").unwrap();
    file.write_all(html.as_bytes()).unwrap();
    page.set_viewport(width, height);
    page.open_file(file.path(), fragment);
    file
}

fn get_step(page: &mut dyn Driver) -> u64 {
    page.evaluate("Number(slider.value)").as_u64().unwrap()
}

fn get_last_step(page: &mut dyn Driver) -> u64 {
    page.evaluate("Number(slider.max)").as_u64().unwrap()
}

fn get_squares(page: &mut dyn Driver, selector: &str) -> Value {
    page.map_elements(selector, "Number(it.dataset.square)")
}

/// The squares of a board of `size` rows whose centres lie inside the first path that matches `selector`.
fn get_covered_squares(page: &mut dyn Driver, selector: &str, size: usize) -> Value {
    let is_covered = format!("it.isPointInFill(new DOMPoint(s % {size} * 40 + 20, Math.floor(s / {size}) * 40 + 20))");
    let squares = page.map_elements(selector, &format!("[...Array({size} * {size}).keys()].filter(s => {is_covered})"));
    squares.get(0).cloned().unwrap_or(json!([]))
}

fn get_legend(page: &mut dyn Driver) -> Value {
    page.map_elements("#legend span:not([hidden])", "it.className")
}

fn step_to_dead_end(page: &mut dyn Driver) {
    while !page.get_text("#status").starts_with("Dead end.") {
        assert!(get_step(page) < get_last_step(page), "the replay has no further dead end");
        page.press_key("ArrowRight");
    }
}

fn assert_loads_only_itself(page: &mut dyn Driver, file: &NamedTempFile) {
    let url = format!("file://{}", file.path().display());
    let requests = page.take_requests();
    assert!(requests.iter().all(|request| *request == url), "{requests:?}");
}

fn four_queens_step_by_step(page: &mut dyn Driver) {
    let file = open_page(page, &run_traced("queens 4", "").1, DESKTOP, "");
    let mut lines = Vec::new();
    while page.evaluate("slider.value !== slider.max") == true {
        page.click("#step");
        let (queens, attacked) =
            (get_squares(page, ".piece:not(.undone)"), get_covered_squares(page, "svg .attacked", 4));
        lines.push(format!("{:<36} queens {queens}, attacked {attacked}", page.get_text("#status")));
    }
    insta::assert_snapshot!("four_queens_step_by_step", lines.join("\n"));
    assert_eq!(page.get_text("#counters"), "Step 15 of 15: 8 nodes, 2 dead ends, 1 solution");
    assert_eq!(get_squares(page, "svg .tried"), json!([0]));
    assert_loads_only_itself(page, &file);
}

fn mouse_operates_every_control(page: &mut dyn Driver) {
    open_page(page, &run_traced("queens 6 --all", "").1, DESKTOP, "#3");
    let (last, tree) = (get_last_step(page), page.evaluate("tree.toDataURL()"));
    for (button, expected) in [("#step", 4), ("#back", 3), ("#end", last), ("#step", last), ("#start", 0), ("#back", 0)]
    {
        page.click(button);
        assert_eq!(get_step(page), expected, "after {button}");
    }
    page.click("#next");
    page.click("#next");
    assert_eq!(page.get_text("#status"), "Solution 2.");
    assert_eq!(get_squares(page, ".piece"), json!([2, 11, 13, 22, 24, 33]));
    assert_ne!(page.evaluate("tree.toDataURL()"), tree);

    page.click_at("#slider", [0.5, 0.5]);
    assert!(get_step(page).abs_diff(last / 2) <= 2);
    page.click("#end");
    // The whole tree is symmetric, so its root is at the top in the middle.
    page.click_at("#tree", [0.5, 0.03]);
    assert_eq!(get_step(page), 0);

    page.click("#play");
    page.wait_until("slider.value >= 2");
    assert_eq!(page.get_text("#play"), "Pause");
    page.click("#play");
    let paused_step = get_step(page);
    std::thread::sleep(std::time::Duration::from_millis(600));
    assert_eq!((get_step(page), &*page.get_text("#play")), (paused_step, "Play"));
    page.evaluate("speed.value = 1000");
    page.click("#play");
    page.wait_until("slider.value === slider.max && play.textContent === 'Play'");
    assert!(page.get_text("#status").ends_with("Nothing is left to try."));
}

fn keyboard_operates_every_control(page: &mut dyn Driver) {
    open_page(page, &run_traced("queens 6 --all", "").1, DESKTOP, "");
    let last = get_last_step(page);
    let assert_keys_work = |page: &mut dyn Driver, control: &str| {
        for (key, expected) in [("End", last), ("ArrowLeft", last - 1), ("Home", 0), ("ArrowRight", 1)] {
            let speed = page.evaluate("speed.value");
            page.press_key(key);
            assert_eq!((get_step(page), page.evaluate("speed.value")), (expected, speed), "{key} after {control}");
        }
        page.press_key("n");
        assert_eq!(page.get_text("#status"), "Solution 1.");
        for label in ["Pause", "Play"] {
            page.press_key(" ");
            assert_eq!(page.get_text("#play"), label, "after {control}");
        }
    };
    for control in ["h1", "#start", "#slider"] {
        page.click(control);
        assert_keys_work(page, control);
    }
    page.press_key("Tab");
    page.press_key(" ");
    assert_eq!((page.evaluate("document.activeElement.id"), get_step(page)), (json!("start"), 0));

    page.evaluate("(speed.value = 1, speed.focus())");
    page.press_key("ArrowDown");
    assert_eq!(page.evaluate("speed.value"), "4");
    assert_keys_work(page, "#speed");
    assert_eq!(
        page.evaluate("[document.activeElement.id, speed.value, speed.matches(':open')]"),
        json!(["speed", "4", false])
    );
}

fn given_queens_are_fixed_from_the_start(page: &mut dyn Driver) {
    let last_row_given = format!("{}...Q....\n", "........\n".repeat(7));
    open_page(page, &run_traced("queens --board", &last_row_given).1, DESKTOP, "");
    let attacked = [3, 11, 19, 27, 31, 32, 35, 38, 41, 43, 45, 50, 51, 52, 56, 57, 58, 60, 61, 62, 63];
    assert_eq!(get_squares(page, ".piece.given"), json!([59]));
    assert_eq!(get_covered_squares(page, "svg .attacked", 8), json!(attacked));
    assert!(get_legend(page).as_array().unwrap().contains(&json!("given")));

    let board = "X.....\n......\n.....Q\n......\n......\n....X.\n";
    open_page(page, &run_traced("queens --all --board", board).1, DESKTOP, "");
    let mut lines = Vec::new();
    while page.evaluate("slider.value !== slider.max") == true {
        page.press_key("ArrowRight");
        assert_eq!(get_squares(page, "[data-square='17']"), json!([17]));
        assert_eq!(get_squares(page, ".piece.given"), json!([17]));
        let outlined = get_covered_squares(page, "svg .conflict", 6);
        lines.push(format!(
            "{:<40} queens {}, outlined {outlined}",
            page.get_text("#status"),
            get_squares(page, ".chosen.piece")
        ));
    }
    insta::assert_snapshot!("given_queen_step_by_step", lines.join("\n"));
    page.click("#start");
    page.click("#step");
    assert_eq!(page.map_elements(".piece.given", "getComputedStyle(it).fill"), json!(["rgb(255, 255, 255)"]));
    assert_eq!(page.map_elements(".piece.chosen", "getComputedStyle(it).fill")[0], "rgb(28, 28, 28)");
}

fn table_shows_givens_and_the_failed_variable(page: &mut dyn Driver) {
    let solver = Solver::new(Queens::new(4));
    let trace = solver.assuming([(3, 0)]).trace(Until::end()).unwrap().explain_dead_ends(solver.problem());
    open_page(page, &Replay::new(&trace).html(), DESKTOP, "");
    assert_eq!(page.map_elements("tr.given > *", "it.textContent"), json!(["Variable 3", "0"]));

    open_page(page, &run_traced("cover", "a b c\na b\nb c\n").1, DESKTOP, "");
    step_to_dead_end(page);
    let item = page.get_text("tr.conflict th");
    assert!(["a", "c"].contains(&&*item) && page.get_text("tr.conflict td").is_empty());
    assert!(page.get_text("#status").starts_with(&format!("Dead end. {item}: no consistent value is left.")));
}

fn click_on_a_leaf_shows_its_outcome(page: &mut dyn Driver) {
    open_page(page, &run_traced("queens 8", "").1, DESKTOP, "");
    for (node, expected_status, expected_counts) in [
        ("nodes.at(-1)", "Solution 1.", "1 solution"),
        ("nodes.find(node => node.outcome === DEAD_END)", "Dead end.", "1 dead end, 0 solutions"),
        ("nodes[1]", "Row 1: try 1.", "1 node, 0 dead ends, 0 solutions"),
    ] {
        page.click("#end");
        let fractions = page.evaluate(&format!("[{node}.x / tree.clientWidth, {node}.y / tree.clientHeight]"));
        page.click_at("#tree", serde_json::from_value(fractions).unwrap());
        let (status, counts) = (page.get_text("#status"), page.get_text("#counters"));
        assert!(status.starts_with(expected_status) && counts.ends_with(expected_counts), "{status} {counts}");
    }
}

fn sudoku_ends_on_the_printed_solution(page: &mut dyn Driver) {
    let (run, html) = run_traced("sudoku solve --format line", HARD_SUDOKU);
    open_page(page, &html, DESKTOP, "#100000");
    let mut digits = HARD_SUDOKU.as_bytes().to_vec();
    for cell in page.map_elements("[data-square]", "[Number(it.dataset.square), it.textContent]").as_array().unwrap() {
        digits[cell[0].as_u64().unwrap() as usize] = cell[1].as_str().unwrap().as_bytes()[0];
    }
    assert_eq!(String::from_utf8(digits).unwrap(), run.out.trim_end());
}

fn sudoku_has_reasons_and_a_legend(page: &mut dyn Driver) {
    open_page(page, &run_traced("sudoku solve", HARD_SUDOKU).1, DESKTOP, "");
    assert_eq!(
        get_legend(page),
        json!(["path", "dead-end", "solution", "given", "chosen", "forced", "implied", "tried"])
    );
    step_to_dead_end(page);
    assert!(page.get_text("#status").starts_with("Dead end. Propagation leaves no "));
    assert_eq!(page.map_elements("svg .conflict", "1"), json!([1]));
    for role in ["chosen", "forced", "implied"] {
        let legend_colour = page.map_elements(&format!("#legend .{role} b"), "getComputedStyle(it).color")[0].take();
        assert_eq!(page.map_elements(&format!("svg .{role}"), "getComputedStyle(it).fill")[0], legend_colour, "{role}");
    }
    page.press_key("ArrowRight");
    assert_eq!(page.map_elements("svg .conflict, svg .implied", "1"), json!([]));

    open_page(page, &run_traced("sudoku solve", "..1....1........").1, DESKTOP, "#100");
    assert!(page.get_text("#status").starts_with("Dead end. The digit 1 is repeated in box 2."));
    assert_eq!(get_covered_squares(page, "svg .conflict", 4), json!([2, 3, 6, 7]));
}

fn address_follows_the_step(page: &mut dyn Driver) {
    let _file = open_page(page, &run_traced("queens 8", "").1, DESKTOP, "#40");
    let history_length = page.evaluate("history.length");
    page.click("#step");
    assert_eq!(page.evaluate("location.hash"), "#41");
    page.reload_page();
    assert_eq!((get_step(page), page.evaluate("history.length")), (41, history_length));

    page.evaluate("location.hash = '#7'");
    page.wait_until("slider.value === '7'");
    // This is more history updates than a browser accepts in a burst.
    page.evaluate("Array.from({ length: 1200 }, (_, index) => (index % 2 ? back : step).click()).length");
    page.click("#end");
    page.wait_until("location.hash === '#' + slider.max");
    page.click("#play");
    page.wait_until("play.textContent === 'Pause' && location.hash !== '#' + slider.max");
}

fn board_and_controls_fit_every_viewport(page: &mut dyn Driver) {
    let (queens, sudoku) = (run_traced("queens 12 --count", "").1, run_traced("sudoku solve", HARD_SUDOKU).1);
    for (viewport @ (width, height), min_board_size) in
        [(DESKTOP, 400), ((360, 740), 200), ((360, 560), 140), ((844, 340), 300), ((640, 320), 250)]
    {
        for html in [&sudoku, &queens] {
            open_page(page, html, viewport, "#20000");
            let page_size = page.map_elements("html", "[it.scrollWidth, it.scrollHeight]");
            assert_eq!(page_size, json!([[width, height]]));
            let is_visible = "{ const { x, y, right, bottom } = it.getBoundingClientRect(); \
                return x >= 0 && y >= 0 && right <= innerWidth && bottom <= innerHeight \
                    && it.contains(document.elementFromPoint((x + right) / 2, (y + bottom) / 2)) }";
            let visibility = page.map_elements("#scene, #tree, #status, input, button, select", is_visible);
            assert_eq!(visibility, json!(vec![true; 11]), "{viewport:?}");
            let sizes = page.map_elements("#scene, #tree", "Math.min(it.clientWidth, it.clientHeight)");
            assert!(
                sizes[0].as_u64() >= Some(min_board_size) && sizes[1].as_u64() >= Some(50),
                "{viewport:?}: {sizes}"
            );
        }
        assert!(page.get_text("#summary").contains("cut at 20000 steps"));
        assert!(page.get_text("#status").ends_with("is cut here."));
    }
}

fn labels_stay_text(page: &mut dyn Driver) {
    const LABEL: &str = r#"</title></script></i><img src=x onerror="document.title=1"><!-- &amp; {data} ${1} \ ' é"#;
    let mut model = Model::new();
    model.ints::<2>(0..=1);
    let trace = Solver::new(model).trace(Until::first()).unwrap();
    let create_replay = || Replay::labelled(&trace, |_, _| LABEL).title(LABEL).note(LABEL).names(|_| LABEL);
    let grid = Grid::from_fn(1, 3, |_, column| if column == 2 { Cell::new(LABEL) } else { Cell::blank() });
    let on_board = create_replay().board(Board::new(grid.caption(LABEL), |variable, _| (0, variable)));
    for (html, selector) in [(create_replay().html(), "th, td"), (on_board.html(), "svg text:not(.axis)")] {
        let file = open_page(page, &html, DESKTOP, "");
        page.click("#end");
        let texts = page.map_elements(&format!("title, h1, #summary + p, {selector}"), "it.textContent");
        assert_eq!(texts, json!(vec![LABEL; 7]));
        page.click("#back");
        assert_eq!(page.get_text("#status"), format!("{LABEL}: try {LABEL}."));
        assert_eq!(page.map_elements("img", "1"), json!([]));
        assert_loads_only_itself(page, &file);
    }

    let trace = Solver::new(Queens::new(2)).trace(Until::first()).unwrap();
    open_page(page, &Replay::labelled(&trace, |_, _| LABEL).names(|_| LABEL).html(), DESKTOP, "");
    step_to_dead_end(page);
    assert_eq!(page.get_text("#status"), format!("Dead end. {LABEL}: the value {LABEL} leads to a conflict."));
}
