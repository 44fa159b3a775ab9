//! Problems with planted answers, and checks as a user would write them.

use std::ops::RangeInclusive;

use backtrail::{Assignment, Problem};
use rand_xoshiro::Xoshiro256PlusPlus;
use rand_xoshiro::rand_core::{Rng, SeedableRng};

struct Random(Xoshiro256PlusPlus);

impl Random {
    fn new(seed: u64) -> Self {
        Self(Xoshiro256PlusPlus::seed_from_u64(seed))
    }

    fn next_below(&mut self, bound: usize) -> usize {
        (self.0.next_u64() % bound as u64) as usize
    }

    fn shuffle<T>(&mut self, items: &mut [T]) {
        (1..items.len()).for_each(|index| items.swap(index, self.next_below(index + 1)));
    }
}

/// A variable is a package, and its value is a version, or `None` if it is not installed.
#[derive(Debug)]
pub struct Resolver {
    /// For each package and version, the versions that it allows of each of its dependencies.
    pub dependencies: Vec<Vec<Vec<Requirement>>>,
    pub dependents: Vec<Vec<usize>>,
    /// For each package that must be installed, the versions that are allowed.
    pub requested: Vec<Option<RangeInclusive<usize>>>,
}

type Requirement = (usize, RangeInclusive<usize>);

impl Resolver {
    /// With `has_conflict`, two chains of dependencies need different versions of one package.
    pub fn generate(package_count: usize, pinned_count: usize, has_conflict: bool, seed: u64) -> Self {
        let mut random = Random::new(seed);
        let version_counts = Vec::from_iter((0..package_count).map(|_| 4 + random.next_below(12)));
        let planted = Vec::from_iter(version_counts.iter().map(|&count| random.next_below(count)));
        let mut dependencies = Vec::from_iter(version_counts.iter().map(|&count| vec![Vec::new(); count]));
        for package in 0..package_count - 1 {
            for _ in 0..1 + random.next_below(6) {
                let other = package + 1 + random.next_below(package_count - package - 1);
                for (version, requirements) in dependencies[package].iter_mut().enumerate() {
                    // Later versions need later versions.
                    let middle =
                        (planted[other] + version).saturating_sub(planted[package]).min(version_counts[other] - 1);
                    let range = middle.saturating_sub(random.next_below(3))..=middle + random.next_below(3);
                    requirements.extend((random.next_below(5) > 0).then_some((other, range)));
                }
            }
        }
        let mut requested = vec![None; package_count];
        requested[..package_count / 20].fill(Some(0..=usize::MAX));
        for package in (0..pinned_count).map(|_| random.next_below(package_count)) {
            requested[package] = Some(planted[package]..=planted[package]);
        }
        let (shared, stride) = (package_count - 1 - random.next_below(5), package_count / 5);
        for (root, range) in [0..=1, 2..=usize::MAX].into_iter().enumerate().filter(|_| has_conflict) {
            let links = (1..4).map(|link| (link * stride + random.next_below(stride), 0..=usize::MAX));
            Vec::from_iter(links).into_iter().chain([(shared, range)]).fold(root, |package, requirement| {
                dependencies[package].iter_mut().for_each(|requirements| requirements.push(requirement.clone()));
                requirement.0
            });
        }
        let mut dependents = vec![Vec::new(); package_count];
        for (package, versions) in dependencies.iter().enumerate() {
            versions.iter().flatten().for_each(|requirement| dependents[requirement.0].push(package));
        }
        dependents.iter_mut().for_each(Vec::dedup);
        Self { dependencies, dependents, requested }
    }
}

impl Problem for Resolver {
    type Value = Option<usize>;

    fn variables(&self) -> usize {
        self.dependencies.len()
    }

    fn domain(&self, package: usize) -> impl IntoIterator<Item = Option<usize>> {
        [None].into_iter().chain((0..self.dependencies[package].len()).rev().map(Some))
    }

    fn consistent(&self, chosen: &Assignment<Option<usize>>, package: usize, &version: &Option<usize>) -> bool {
        let is_within =
            |version: Option<usize>, range: &RangeInclusive<usize>| version.is_some_and(|v| range.contains(&v));
        let list_requirements =
            |package: usize, version: Option<usize>| version.map_or(&[][..], |v| &self.dependencies[package][v]);
        let is_allowed_by = |&dependent: &usize| {
            let requirements = list_requirements(dependent, chosen.get(dependent).copied().flatten());
            requirements.iter().all(|(other, range)| *other != package || is_within(version, range))
        };
        self.requested[package].as_ref().is_none_or(|range| is_within(version, range))
            && list_requirements(package, version)
                .iter()
                .all(|(other, range)| chosen.get(*other).is_none_or(|&v| is_within(v, range)))
            && self.dependents[package].iter().all(is_allowed_by)
    }
}

/// A graph colouring. With a limit on each colour it is a timetable: colours are slots, and the limit is the rooms.
#[derive(Debug)]
pub struct Colouring {
    pub neighbours: Vec<Vec<usize>>,
    pub colour_count: usize,
    pub max_per_colour: Option<usize>,
}

impl Colouring {
    pub fn generate(
        [vertex_count, edge_count, colour_count]: [usize; 3],
        max_per_colour: Option<usize>,
        seed: u64,
    ) -> Self {
        let (mut random, mut neighbours) = (Random::new(seed), vec![Vec::new(); vertex_count]);
        let mut planted = Vec::from_iter((0..vertex_count).map(|vertex| vertex % colour_count));
        random.shuffle(&mut planted);
        let mut added_count = 0;
        while added_count < edge_count {
            let [a, b] = [(); 2].map(|()| random.next_below(vertex_count));
            if planted[a] != planted[b] && !neighbours[a].contains(&b) {
                neighbours[a].push(b);
                neighbours[b].push(a);
                added_count += 1;
            }
        }
        Self { neighbours, colour_count, max_per_colour }
    }
}

impl Problem for Colouring {
    type Value = usize;

    fn variables(&self) -> usize {
        self.neighbours.len()
    }

    fn domain(&self, _vertex: usize) -> impl IntoIterator<Item = usize> {
        0..self.colour_count
    }

    fn consistent(&self, colours: &Assignment<usize>, vertex: usize, colour: &usize) -> bool {
        self.neighbours[vertex].iter().all(|&other| colours.get(other) != Some(colour))
            && self.max_per_colour.is_none_or(|max| colours.iter().filter(|other| other.1 == colour).count() < max)
    }
}

/// Five words across and five down, all different. The variables are the rows, and then the columns.
#[derive(Debug)]
pub struct Crossword {
    pub words: Vec<[u8; 5]>,
}

impl Crossword {
    pub fn generate(word_count: usize, seed: u64) -> Self {
        const LETTERS: &[u8] =
            b"eeeeeeeeeeeeaaaaaaaaasssssssssooooooorrrrrrriiiiiilllllltttttnnnnnuuuuddddcccpppmmmhhhyyyggbbkkfwvz";
        let mut random = Random::new(seed);
        let mut words =
            Vec::from_iter((5..word_count).map(|_| [(); 5].map(|()| LETTERS[random.next_below(LETTERS.len())])));
        let columns = [0, 1, 2, 3, 4].map(|column| [0, 1, 2, 3, 4].map(|row| words[row][column]));
        words.extend(columns);
        words.sort_unstable();
        words.dedup();
        Self { words }
    }
}

impl Problem for Crossword {
    type Value = [u8; 5];

    fn variables(&self) -> usize {
        10
    }

    fn domain(&self, _line: usize) -> impl IntoIterator<Item = [u8; 5]> {
        self.words.iter().copied()
    }

    fn consistent(&self, lines: &Assignment<[u8; 5]>, line: usize, word: &[u8; 5]) -> bool {
        let first_crossing = if line < 5 { 5 } else { 0 };
        (0..5).all(|index| lines.get(first_crossing + index).is_none_or(|other| other[line % 5] == word[index]))
            && (0..10).all(|other| lines.get(other) != Some(word))
    }
}

/// Two stars in each row, column and region, and no two that touch. A value is the columns of a row's stars.
#[derive(Debug)]
pub struct StarBattle {
    pub regions: Vec<Vec<usize>>,
}

impl StarBattle {
    /// `size` must be at least 9.
    pub fn generate(size: usize, seed: u64) -> Self {
        let mut random = Random::new(seed);
        let mut columns = Vec::from_iter((0..2 * size).map(|star| star / 2));
        let count_contacts = |columns: &[usize]| {
            let pairs = (0..2 * size).flat_map(|a| (a + 1..(a / 2 * 2 + 4).min(2 * size)).map(move |b| (a, b)));
            pairs.filter(|&(a, b)| columns[a].abs_diff(columns[b]) < 2).count()
        };
        while count_contacts(&columns) > 0 {
            let mut swapped = columns.clone();
            swapped.swap(random.next_below(2 * size), random.next_below(2 * size));
            if count_contacts(&swapped) <= count_contacts(&columns) + usize::from(random.next_below(200) == 0) {
                columns = swapped;
            }
        }
        // Each star shares its region with the nearest that is left, and the regions grow from the stars at random.
        let (mut stars, mut regions) =
            (Vec::from_iter((0..2 * size).map(|star| (star / 2, columns[star]))), vec![vec![size; size]; size]);
        for region in 0..size {
            let (row, column) = stars.remove(0);
            let nearest =
                (0..stars.len()).min_by_key(|&star| stars[star].0.abs_diff(row) + stars[star].1.abs_diff(column));
            [(row, column), stars.remove(nearest.unwrap())]
                .into_iter()
                .for_each(|(row, column)| regions[row][column] = region);
        }
        while regions.iter().flatten().any(|&region| region == size) {
            let [row, column, direction] = [size, size, 4].map(|bound| random.next_below(bound));
            let [other_row, other_column] =
                [[row + 1, column], [row.wrapping_sub(1), column], [row, column + 1], [row, column.wrapping_sub(1)]]
                    [direction];
            if regions[row][column] == size && other_row.max(other_column) < size {
                regions[row][column] = regions[other_row][other_column];
            }
        }
        Self { regions }
    }
}

impl Problem for StarBattle {
    type Value = [usize; 2];

    fn variables(&self) -> usize {
        self.regions.len()
    }

    fn domain(&self, _row: usize) -> impl IntoIterator<Item = [usize; 2]> {
        let size = self.regions.len();
        (0..size).flat_map(move |left| (left + 2..size).map(move |right| [left, right]))
    }

    fn consistent(&self, rows: &Assignment<[usize; 2]>, row: usize, columns: &[usize; 2]) -> bool {
        let stars =
            || rows.iter().chain([(row, columns)]).flat_map(|(row, columns)| columns.map(|column| (row, column)));
        columns.iter().all(|&column| {
            stars().all(|(r, c)| r.abs_diff(row) != 1 || c.abs_diff(column) > 1)
                && stars().filter(|&(_, c)| c == column).count() <= 2
                && stars().filter(|&(r, c)| self.regions[r][c] == self.regions[row][column]).count() <= 2
        })
    }
}

/// The same puzzle, with a Boolean for each square.
#[derive(Debug)]
pub struct StarBattleSquares {
    size: usize,
    /// For each square, those of its row, of its column and of its region.
    units: Vec<[Vec<usize>; 3]>,
}

impl StarBattleSquares {
    pub fn new(StarBattle { regions }: &StarBattle) -> Self {
        let size = regions.len();
        let get_units = |square: usize| [square / size, square % size, regions[square / size][square % size]];
        let list_unit = |square, kind: usize| {
            Vec::from_iter((0..size * size).filter(|&other| get_units(other)[kind] == get_units(square)[kind]))
        };
        Self { size, units: (0..size * size).map(|square| [0, 1, 2].map(|kind| list_unit(square, kind))).collect() }
    }
}

impl Problem for StarBattleSquares {
    type Value = bool;

    fn variables(&self) -> usize {
        self.units.len()
    }

    fn domain(&self, _square: usize) -> impl IntoIterator<Item = bool> {
        [true, false]
    }

    fn consistent(&self, stars: &Assignment<bool>, square: usize, &is_star: &bool) -> bool {
        let list_near = |index: usize| index.saturating_sub(1)..self.size.min(index + 2);
        let mut near = list_near(square / self.size)
            .flat_map(|row| list_near(square % self.size).map(move |column| row * self.size + column));
        let has_capacity = |unit: &Vec<usize>| {
            let same_count = unit.iter().filter(|&&other| stars.get(other) == Some(&is_star)).count();
            same_count < if is_star { 2 } else { unit.len() - 2 }
        };
        (!is_star || near.all(|other| stars.get(other) != Some(&true))) && self.units[square].iter().all(has_capacity)
    }
}

/// What to do with each instance, whatever its type.
pub trait Visitor {
    fn visit(&mut self, name: String, problem: impl Problem + std::fmt::Debug, is_solvable: bool);
}

pub fn visit_instances(visitor: &mut impl Visitor, seed: u64) {
    for size in [100, 1000] {
        visitor.visit(format!("resolver {size}"), Resolver::generate(size, 0, false, seed), true);
        visitor.visit(format!("resolver {size}, pinned"), Resolver::generate(size, 10, false, seed), true);
        visitor.visit(format!("resolver {size}, conflict"), Resolver::generate(size, 0, true, seed), false);
    }
    for size in [[300, 690, 3], [10_000, 15_000, 3]] {
        visitor.visit(format!("colouring {}", size[0]), Colouring::generate(size, None, seed), true);
    }
    for (size, room_count) in [([200, 3000, 15], 14), ([500, 15_000, 30], 17)] {
        visitor.visit(format!("timetable {}", size[0]), Colouring::generate(size, Some(room_count), seed), true);
    }
    for word_count in [1000, 10_000] {
        visitor.visit(format!("crossword {word_count}"), Crossword::generate(word_count, seed), true);
    }
    for size in [10, 14] {
        let puzzle = StarBattle::generate(size, seed);
        visitor.visit(format!("star battle {size}, by squares"), StarBattleSquares::new(&puzzle), true);
        visitor.visit(format!("star battle {size}, by rows"), puzzle, true);
    }
}
