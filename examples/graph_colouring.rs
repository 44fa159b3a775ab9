//! Colours a graph with as few colours as possible, so that no edge joins two vertices of one colour.
//!
//! `cargo run --release --example graph_colouring -- FILE.col` reads a graph in the DIMACS format.

use std::collections::HashSet;
use std::error::Error;

use backtrail::render::{Cell, Grid};
use backtrail::spaces::Pairwise;
use backtrail::{Assignment, Problem, Solver, Space};

const WHEEL: &str = "\
c A hub, and a rim of seven.
p edge 8 14
e 1 2\ne 1 3\ne 1 4\ne 1 5\ne 1 6\ne 1 7\ne 1 8
e 2 3\ne 3 4\ne 4 5\ne 5 6\ne 6 7\ne 7 8\ne 8 2";

const MAX_VERTICES: usize = 100_000;

#[derive(Default)]
struct Graph {
    vertices: usize,
    /// Both ways round.
    edges: HashSet<(usize, usize)>,
}

impl Graph {
    fn parse(text: &str) -> Result<Self, String> {
        let mut graph = None::<Self>;
        for (line, text) in (1..).zip(text.trim_start_matches('\u{feff}').lines()) {
            let number = |word: &str, most| {
                let number = word.parse().ok().filter(|number| (1..=most).contains(number));
                number.ok_or(format!("line {line}: {word} is not a number from 1 to {most}"))
            };
            match (&text.split_whitespace().collect::<Vec<_>>()[..], &mut graph) {
                ([], _) => {}
                ([comment, ..], _) if comment.starts_with('c') => {}
                (["p", _, vertices, _], None) => {
                    graph = Some(Self { vertices: number(vertices, MAX_VERTICES)?, ..Self::default() });
                }
                (["e", a, b], Some(graph)) => match (number(a, graph.vertices)? - 1, number(b, graph.vertices)? - 1) {
                    (a, b) if a == b => return Err(format!("line {line}: no colouring allows a loop")),
                    (a, b) => graph.edges.extend([(a, b), (b, a)]),
                },
                _ => return Err(format!("line {line}: expected `p edge VERTICES EDGES` once, then `e A B`")),
            }
        }
        graph.ok_or("there is no `p edge` line".into())
    }
}

struct Colouring<'a>(&'a Graph, usize);

impl Problem for Colouring<'_> {
    type Value = usize;

    fn variables(&self) -> usize {
        self.0.vertices
    }

    /// Colours can be renamed in order of first use, so early vertices need only early colours.
    fn domain(&self, vertex: usize) -> impl IntoIterator<Item = usize> {
        0..self.1.min(vertex + 1)
    }

    fn consistent(&self, coloured: &Assignment<usize>, vertex: usize, colour: &usize) -> bool {
        coloured.iter().all(|(other, c)| c != colour || !self.0.edges.contains(&(vertex, other)))
    }

    fn space(&self) -> impl Space<Value = usize> {
        Pairwise::new(self)
    }
}

fn main() -> Result<(), Box<dyn Error>> {
    let file = std::env::args().nth(1).map(std::fs::read).transpose()?;
    let graph = Graph::parse(&file.as_deref().map_or(WHEEL.into(), String::from_utf8_lossy))?;
    for count in 1.. {
        if let Some(colours) = Solver::new(Colouring(&graph, count)).first()? {
            println!("{count} colours are enough. Each row has the vertices of one:");
            let class = |colour| (1..=graph.vertices).filter(|vertex| colours[vertex - 1] == colour).collect();
            let classes: Vec<Vec<usize>> = (0..count).map(class).collect();
            let cell = |colour: usize, index: usize| classes[colour].get(index).map_or(Cell::blank(), Cell::new);
            print!("{}", Grid::from_fn(count, classes.iter().map(Vec::len).max().unwrap_or(0), cell));
            break;
        }
        println!("Too few colours: {count}");
    }
    Ok(())
}

#[test]
fn the_space_agrees_with_the_check() {
    backtrail::check::agree(&Colouring(&Graph::parse(WHEEL).unwrap(), 4)).unwrap();
}

#[test]
fn files_are_read_or_refused() {
    assert_eq!(Graph::parse("c two\r\n\r\np edge 2 1\r\nc again\r\ne 1 2\r\n").unwrap().edges.len(), 2);
    for text in ["", "e 1 2", "p edge 2 1\ne 1 3", "p edge 2 1\ne 1 1", "p edge 2 1\ne 1"] {
        assert!(Graph::parse(text).is_err(), "{text}");
    }
}
