mod dead_ends;

use backtrail::puzzles::Queens;
use backtrail::render::{Cell, Grid, sheet};
use insta::assert_snapshot;

#[test]
fn draws_queens_boards() {
    assert_snapshot!("eight_queens", Queens::new(8).draw(&[0, 4, 7, 5, 2, 6, 1, 3]));
    let boards = [[1, 3, 0, 2], [2, 0, 3, 1]].map(|columns| Queens::new(4).draw(&columns));
    assert_snapshot!("four_queens_sheet", sheet(&boards));
}

#[test]
fn boxes_givens_and_groups() {
    let number = |row: usize, column: usize| if row == column { Cell::blank() } else { Cell::new(row * 4 + column) };
    assert_snapshot!("boxes", Grid::from_fn(3, 5, number).boxes(2, 3));
    let givens = Grid::from_fn(2, 4, |row, column| number(row + 2, column).given(column == 1)).boxes(1, 2);
    assert_snapshot!("givens", format!("{givens}{}", givens.svg()));
    assert_snapshot!("groups", Grid::from_fn(2, 2, |row, column| Cell::blank().group(row * column)).svg());
}

#[test]
fn labels_stay_text() {
    let grid = Grid::from_fn(1, 2, |_, column| [Cell::new("<b>&\n"), Cell::blank().glyph('<')][column].clone());
    assert!(grid.svg().contains(">&lt;b&gt;&amp; </text>") && grid.svg().contains(">&lt;</text>"));
    assert_eq!(grid.to_string(), "<b>&      .\n");
}

#[test]
fn empty_grids_draw_nothing() {
    let grid = Grid::from_fn(0, 0, |_, _| Cell::blank());
    assert_eq!(grid.to_string(), "");
    assert!(grid.svg().ends_with("</svg>\n") && sheet(&[]).ends_with("</svg>\n"));
}

#[test]
fn a_long_caption_shrinks() {
    let svg = |caption: &str| Grid::from_fn(1, 4, |_, _| Cell::blank()).caption(caption).svg();
    assert!(svg("short").contains(r#"font-size="16""#) && svg(&"long".repeat(9)).contains(r#"font-size="8""#));
}
