//! Each question in each space, at three sizes, on one thread. It prints the best time of several runs.
//!
//! `cargo bench --bench questions -- WORD...` keeps the rows whose names have all the words.

use std::hint::black_box;
use std::time::{Duration, Instant};

use backtrail::cover::Cover;
use backtrail::model::Model;
use backtrail::puzzles::sudoku::{Generator, Shape};
use backtrail::spaces::lanes::{Lanes, Plan, Step};
use backtrail::spaces::{Covering, Lookahead, Pairwise, Word};
use backtrail::trace::Until;
use backtrail::{Assignment, Batch, Either, InOrder, Problem, Solver, Space, Stopped};

const TIME_LIMIT: Duration = Duration::from_secs(2);

/// A deep and easy search: colour a path in three colours. Or a shallow and wide one: give the variables different
/// values, none of them its own number.
#[derive(Clone, Copy, Debug)]
enum Instance {
    Path(usize),
    Derangements(usize),
}

#[derive(Clone, Copy, Debug)]
enum SpaceKind {
    InOrder,
    Lookahead,
    Pairwise,
    Covering,
    Lanes,
}

impl Instance {
    /// The numbers of variables, of values and of required items.
    fn get_sizes(self) -> (usize, usize, usize) {
        match self {
            Self::Path(length) => (length, 3, 0),
            Self::Derangements(size) => (size, size, size),
        }
    }

    /// Each possible value with the items that it uses up.
    fn list_values(self) -> impl Iterator<Item = (usize, usize, Vec<usize>)> {
        let (variables, values, _) = self.get_sizes();
        (0..variables * values).map(move |index| (index / values, index % values)).filter_map(
            move |(variable, value)| match self {
                Self::Path(_) => Some((variable, value, vec![3 * variable + value, 3 * variable + value + 3])),
                Self::Derangements(_) => (variable != value).then(|| (variable, value, vec![value])),
            },
        )
    }

    fn build_cover(self) -> Cover<usize, ()> {
        let (variables, _, required) = self.get_sizes();
        let mut cover = Cover::new(0..variables + required, variables + required..4 * variables + 3).unwrap();
        for (variable, _, items) in self.list_values() {
            cover.add((), items.into_iter().map(|item| variables + item).chain([variable])).unwrap();
        }
        cover
    }

    fn build_model(self) -> Model {
        let (mut model, (variables, values, _)) = (Model::new(), self.get_sizes());
        let x = model.int_vec(variables, 0..values as i64);
        if let Self::Path(_) = self {
            x.array_windows().for_each(|[a, b]| model.post(a.ne(b)));
        } else {
            x.iter().zip(0..).for_each(|(x, own)| model.post(x.ne(own)));
            model.all_different(x);
        }
        model
    }
}

/// The state is the values that are excluded; `keep` masks those that stay excluded.
#[derive(Clone, Copy)]
struct ValueStep {
    forbidden: u32,
    keep: u32,
}

impl Step<1> for ValueStep {
    #[inline(always)]
    fn candidates<W: Word>(self, [used]: [W; 1]) -> W {
        !(used | self.forbidden)
    }

    #[inline(always)]
    fn place<W: Word>(self, [used]: [W; 1], value: W) -> [W; 1] {
        [used & self.keep | value]
    }
}

struct BenchProblem(Instance, SpaceKind);

impl Problem for BenchProblem {
    type Value = usize;

    fn variables(&self) -> usize {
        self.0.get_sizes().0
    }

    fn domain(&self, _: usize) -> impl IntoIterator<Item = usize> {
        0..self.0.get_sizes().1
    }

    fn consistent(&self, set: &Assignment<usize>, variable: usize, value: &usize) -> bool {
        match self.0 {
            Instance::Path(_) => {
                [variable.wrapping_sub(1), variable + 1].iter().all(|&next| set.get(next) != Some(value))
            }
            Instance::Derangements(_) => *value != variable && set.iter().all(|(_, other)| other != value),
        }
    }

    fn space(&self) -> impl Space<Value = usize> {
        let step = |variable: usize| match self.0 {
            Instance::Path(_) => (variable, ValueStep { forbidden: 0, keep: 0 }),
            Instance::Derangements(_) => (variable, ValueStep { forbidden: 1 << variable, keep: !0 }),
        };
        let plan = move |_: &_| Plan::new([0], (0..self.variables()).map(step));
        match self.1 {
            SpaceKind::InOrder => Either::Left(Either::Left(InOrder::new(self))),
            SpaceKind::Lookahead => Either::Left(Either::Right(Lookahead::new(self))),
            SpaceKind::Pairwise => Either::Right(Either::Left(Either::Left(Pairwise::new(self)))),
            SpaceKind::Covering => Either::Right(Either::Left(Either::Right(Covering::new(
                self,
                self.0.get_sizes().2,
                self.0.list_values(),
            )))),
            SpaceKind::Lanes => Either::Right(Either::Right(Lanes::new(self, plan))),
        }
    }
}

fn measure_time<T>(question: impl Fn() -> Result<T, Stopped>) -> String {
    let (start_time, mut best) = (Instant::now(), Duration::MAX);
    while start_time.elapsed() < Duration::from_millis(100) {
        let start = Instant::now();
        if black_box(question()).is_err() {
            return format!("over {TIME_LIMIT:?}");
        }
        best = best.min(start.elapsed());
    }
    format!("{best:.1?}")
}

/// Each time includes building the problem. Questions that need the whole tree are asked only if it is `finite`.
fn bench_row<P: Problem<Value: PartialEq>>(
    name: String,
    finite: bool,
    cost: fn(&P::Value) -> i64,
    build: impl Fn() -> P,
) {
    if !std::env::args().skip(1).all(|word| word.starts_with('-') || name.contains(&word)) {
        return;
    }
    let solver = || Solver::new(build()).threads(1).time_limit(TIME_LIMIT);
    let mut times = vec![
        measure_time(|| solver().first()),
        measure_time(|| solver().any()),
        measure_time(|| solver().count_up_to(2)),
        measure_time(|| solver().estimate()),
        measure_time(|| solver().trace(Until::first())),
    ];
    if finite {
        let solution = solver().first().unwrap().unwrap();
        let assumptions = Vec::from_iter(solution.into_iter().enumerate().take(3));
        times.extend([
            measure_time(|| solver().explain(&assumptions)),
            measure_time(|| solver().count()),
            measure_time(|| solver().for_each(|solution| _ = black_box(solution))),
            measure_time(|| solver().solutions().try_for_each(|solution| solution.map(drop))),
            measure_time(|| solver().minimize(|solution| cost(&solution[1]) - cost(&solution[2]))),
            measure_time(|| solver().sample(10)),
        ]);
    }
    print_row(&name, &times);
}

fn print_row(name: &str, cells: &[impl AsRef<str>]) {
    println!("{name:28}{}", String::from_iter(cells.iter().map(|cell| format!("{:>10}", cell.as_ref()))));
}

fn main() {
    let questions = "first any up_to_2 estimate trace explain count for_each solutions minimize sample";
    print_row("", &Vec::from_iter(questions.split(' ')));
    for rules in [5, 9, 10].map(Instance::Derangements).into_iter().chain([100, 10_000, 100_000].map(Instance::Path)) {
        let finite = matches!(rules, Instance::Derangements(_));
        for kind in
            [SpaceKind::InOrder, SpaceKind::Lookahead, SpaceKind::Pairwise, SpaceKind::Covering, SpaceKind::Lanes]
        {
            bench_row(format!("{rules:?} {kind:?}"), finite, |&value| value as i64, || BenchProblem(rules, kind));
        }
        bench_row(format!("{rules:?} Cover"), finite, |&value| value as i64, || rules.build_cover());
        bench_row(format!("{rules:?} Model"), finite, |&value| value, || rules.build_model());
    }
    for size in [4, 9, 16] {
        let puzzles = Generator::new(Shape::of_size(size).unwrap()).puzzles(&Batch::new(), 0..1).unwrap();
        bench_row(format!("Sudoku({size})"), true, |&digit: &u8| digit.into(), || &puzzles[0]);
    }
}
