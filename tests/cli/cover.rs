use crate::run_on;

const ROTA: &str = "| Who works when.\nmorning afternoon | the_company_van\n\nmorning the_company_van:north\n\
                    afternoon the_company_van:north\nafternoon the_company_van:south\nmorning afternoon\n";

#[test]
fn one_all_and_the_count() {
    assert_eq!(
        run_on("cover", ROTA).expect_success(),
        "morning the_company_van:north\nafternoon the_company_van:north\n"
    );
    assert_eq!(run_on("cover - --count", ROTA).expect_success(), "2\n");
    assert_eq!(run_on("cover --all", "a b\na\nb\na b").expect_success(), "a\nb\n\na b\n");
    assert_eq!(run_on("cover --all --format line", "a b\na\nb\na b").expect_success(), "a | b\na b\n");
    assert_eq!(
        run_on("cover --format json", "a \"b\"\na \"b\"").expect_success(),
        "{\"options\":[[\"a\",\"\\\"b\\\"\"]]}\n"
    );
    assert!(run_on("cover --format svg", "<a>\n<a>").expect_success().contains(">&lt;a&gt;</text>"));
}

#[test]
fn files_as_windows_saves_them() {
    let text = format!("\u{feff}{}", ROTA.replace('\n', "\r\n"));
    let utf16: Vec<u8> = text.encode_utf16().flat_map(u16::to_le_bytes).collect();
    for bytes in [text.as_bytes(), &utf16] {
        assert_eq!(run_on("cover --all", bytes).expect_success(), run_on("cover --all", ROTA).expect_success());
    }
}

#[test]
fn an_option_without_a_primary_item_is_ignored_with_a_warning() {
    let run = run_on("cover --count", "a | x\na\nx");
    assert!((run.status, &*run.out) == (0, "1\n") && run.err.contains("line 3: the option has no primary item"));
}

#[test]
fn failures_have_their_exit_status() {
    run_on("cover", "a b\na").expect_failure(1, "no solution");
    run_on("cover", "a b\na c").expect_failure(2, "line 2: the item \"c\"");
    run_on("cover", "").expect_failure(2, "no line of items");
}

#[test]
fn a_matrix_is_solved_and_stored_in_a_job() {
    let matrix = "1 0 0 1\n0 1 1 0\n1 1 0 0\n0 0 1 1\n0 1 0 0\n";
    assert_eq!(run_on("cover --all --format line", matrix).expect_success(), "1 4 | 2 3\n1 2 | 3 4\n");
    let directory = tempfile::tempdir().unwrap();
    let directory = directory.path().display();
    assert_eq!(run_on(&format!("cover --count --job {directory}/job.json"), matrix).expect_success(), "2\n");
    assert_eq!(run_on(&format!("cover --count --split 1 --into {directory}/parts"), matrix).status, 0);
    assert_eq!(run_on(&format!("run {directory}/parts/0.json"), "").out, "2\n");
}

#[test]
fn dlx_text_that_resembles_a_matrix_is_solved_with_a_warning() {
    let run = run_on("cover --count", "0 1\n0 1");
    assert!((run.status, &*run.out) == (0, "1\n") && run.err.contains("read as DLX text"), "{run:?}");
}

#[test]
fn control_characters_in_names_are_escaped() {
    let text = "a\u{1b}[2J | x\na\u{1b}[2J x:\u{9b}red";
    for format in ["board", "line"] {
        assert_eq!(run_on(&format!("cover --format {format}"), text).expect_success(), "a\\u001b[2J x:\\u009bred\n");
    }
    assert_eq!(
        run_on("cover --format json", text).expect_success(),
        "{\"options\":[[\"a\\u001b[2J\",\"x:\\u009bred\"]]}\n"
    );
    assert!(!run_on("cover --format svg", text).expect_success().contains(['\u{1b}', '\u{9b}']));
}
