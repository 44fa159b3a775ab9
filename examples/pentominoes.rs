//! Packs the twelve pentominoes into a 6 x 10 box, as exact cover.
//!
//! `cargo run --example pentominoes -- --svg > pentominoes.svg` draws it in colour.

use std::collections::BTreeSet;
use std::error::Error;

use backtrail::Solver;
use backtrail::cover::{Cover, CoverError};
use backtrail::render::{Cell, Grid};

/// Each piece, drawn in rows.
const PIECES: [(char, &str); 12] = [
    ('F', ".## ##. .#."),
    ('I', "#####"),
    ('L', "#### #..."),
    ('N', "###. ..##"),
    ('P', "### ##."),
    ('T', "### .#. .#."),
    ('U', "#.# ###"),
    ('V', "### #.. #.."),
    ('W', "#.. ##. .##"),
    ('X', ".#. ### .#."),
    ('Y', "#### .#.."),
    ('Z', "##. .#. .##"),
];

type Square = (usize, usize);

/// What must be used exactly once.
#[derive(Debug, PartialEq, Eq, Hash)]
enum Item {
    Piece(usize),
    Square(Square),
}

/// The different ways to turn and flip a piece.
fn orientations(drawing: &str) -> BTreeSet<BTreeSet<Square>> {
    let rows = drawing.split(' ').enumerate();
    let mut shape: BTreeSet<Square> =
        rows.flat_map(|(r, row)| row.match_indices('#').map(move |(c, _)| (r, c))).collect();
    let mut all = BTreeSet::new();
    for step in 0..8 {
        let bottom = shape.iter().map(|&(r, _)| r).max().unwrap_or(0);
        shape = shape.iter().map(|&(r, c)| if step % 2 == 0 { (c, r) } else { (bottom - r, c) }).collect();
        all.insert(shape.clone());
    }
    all
}

/// An option is a piece and the squares that it lies on.
fn packing(height: usize, width: usize) -> Result<Cover<Item, (usize, Vec<Square>)>, CoverError> {
    let squares = || (0..height).flat_map(|row| (0..width).map(move |column| (row, column)));
    let mut cover = Cover::new((0..PIECES.len()).map(Item::Piece).chain(squares().map(Item::Square)), [])?;
    for (piece, (_, drawing)) in PIECES.into_iter().enumerate() {
        for shape in orientations(drawing) {
            for (top, left) in squares() {
                let covered: Vec<Square> = shape.iter().map(|&(r, c)| (top + r, left + c)).collect();
                if covered.iter().all(|&(row, column)| row < height && column < width) {
                    cover.add(
                        (piece, covered.clone()),
                        covered.into_iter().map(Item::Square).chain([Item::Piece(piece)]),
                    )?;
                }
            }
        }
    }
    Ok(cover)
}

fn main() -> Result<(), Box<dyn Error>> {
    let cover = packing(6, 10)?;
    let solution = Solver::new(&cover).first()?.ok_or("the pieces do not fit")?;
    let grid = Grid::from_fn(6, 10, |row, column| {
        let placed = cover.chosen(&solution).find(|(_, squares)| squares.contains(&(row, column)));
        placed.map_or(Cell::blank(), |&(piece, _)| Cell::new(PIECES[piece].0).group(piece))
    });
    if std::env::args().any(|argument| argument == "--svg") {
        print!("{}", grid.svg());
    } else {
        println!("{grid}\nPackings of a 3 x 20 box: {}", Solver::new(packing(3, 20)?).count()?);
    }
    Ok(())
}

#[test]
fn the_pieces_have_63_orientations() {
    assert_eq!(PIECES.iter().map(|(_, drawing)| orientations(drawing).len()).sum::<usize>(), 63);
}
