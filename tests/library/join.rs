//! `Join`, on random permutation problems that have nothing to do with queens.

use backtrail::job::{Job, JobError, JobFile};
use backtrail::puzzles::Queens;
use backtrail::spaces::join::{Join, Parts, PartsError, Symmetry};
use backtrail::{Assignment, Cube, InOrder, Problem, Simd, Solver, Space, check};
use proptest::prelude::*;

use crate::support::{brute_force, create_problem, create_seeded_config, hash_inputs, is_queen_consistent};

/// A permutation whose squares have random claims, which `symmetries` map to one another.
#[derive(Clone, Debug)]
struct RandomClaims {
    size: usize,
    /// A bit for each row, and each column, of the second group.
    groups: [u32; 2],
    symmetries: Vec<Symmetry>,
    claims: Vec<Option<u64>>,
}

impl RandomClaims {
    fn new(size: usize, generators: [usize; 2], seed: usize, blocked_percent: usize, claim_count: usize) -> Self {
        let symmetries: Vec<Symmetry> = generators.iter().filter_map(|&index| Symmetry::all().nth(index)).collect();
        // Every symmetry keeps the groups by parity. Without any, the groups may be of any sizes.
        let groups = [0, 1]
            .map(|kind| if symmetries.is_empty() { hash_inputs([seed, kind, 0, 0, 0]) as u32 } else { 0xaaaa_aaaa });
        // A random set of squares and its images, as indices.
        let list_images = |stream: usize, percent: usize| {
            let mut images = vec![Vec::from_iter(
                (0..size * size).filter(|&i| hash_inputs([seed, stream, i, 0, 1]) % 100 < percent),
            )];
            for index in 0..8 {
                for symmetry in &symmetries {
                    let Some(squares) = images.get(index) else { break };
                    let map_square = |square: &usize| symmetry.apply(size, (square / size, square % size));
                    let image = squares.iter().map(map_square).map(|(row, column)| row * size + column).collect();
                    images.extend(Some(image).filter(|image| !images.contains(image)));
                }
            }
            images
        };
        let mut claims = vec![Some(0); size * size];
        for (bit, squares) in (0..64).rev().zip((0..claim_count).flat_map(|stream| list_images(stream, 12))) {
            squares.iter().for_each(|&square| claims[square] = claims[square].map(|claims| claims | 1 << bit));
        }
        list_images(64, blocked_percent).iter().flatten().for_each(|&square| claims[square] = None);
        Self { size, groups, symmetries, claims }
    }

    fn get_color(&self, row: usize, column: usize) -> u32 {
        (self.groups[0] >> row ^ self.groups[1] >> column) & 1
    }
}

impl Problem for RandomClaims {
    type Value = usize;

    fn variables(&self) -> usize {
        self.size
    }

    fn domain(&self, _: usize) -> impl IntoIterator<Item = usize> {
        0..self.size
    }

    fn consistent(&self, placed: &Assignment<usize>, row: usize, &column: &usize) -> bool {
        let Some(claims) = self.claims[row * self.size + column] else { return false };
        placed.iter().all(|(r, &c)| {
            let shares_claim = self.claims[r * self.size + c].is_some_and(|other| other & claims != 0);
            c != column && !(shares_claim && self.get_color(r, c) == self.get_color(row, column))
        })
    }

    fn space(&self) -> impl Space<Value = usize> {
        let [is_second_row, is_second_column] = self.groups.map(|group| move |line: usize| group >> line & 1 == 1);
        let parts = Parts::new(self.size, is_second_row, is_second_column, |r, c| self.claims[r * self.size + c]);
        Join::new(InOrder::new(self), parts.unwrap().with_symmetries(self.symmetries.clone()).unwrap())
    }
}

fn generate_problem(sizes: std::ops::Range<usize>, min_claim_count: usize) -> impl Strategy<Value = RandomClaims> {
    let blocked_percent = prop_oneof![Just(0), 0..12_usize, 0..60_usize];
    (sizes, [0..14_usize, 0..14_usize], 0..1_usize << 30, blocked_percent, min_claim_count..=8).prop_map(
        |(size, generators, seed, percent, claim_count)| {
            RandomClaims::new(size, generators, seed, percent, claim_count)
        },
    )
}

proptest! {
    #![proptest_config(create_seeded_config(200))]

    #[test]
    fn small_problems_agree_with_their_checks(problem in generate_problem(0..8, 0)) {
        check::agree(&problem).unwrap();
    }
}

proptest! {
    #![proptest_config(create_seeded_config(24))]

    #[test]
    fn larger_problems_match_brute_force(problem in generate_problem(9..11, 6)) {
        let expected = brute_force(&problem).len() as u128;
        for (simd, threads) in Simd::available().into_iter().zip([1, 3].into_iter().cycle()) {
            prop_assert_eq!(Solver::new(&problem).simd(simd).threads(threads).count(), Ok(expected));
        }
    }
}

/// The permutations of `size` positions, of which those from `group_size` on are the second rows and columns.
fn create_permutations(size: usize, group_size: usize) -> RandomClaims {
    RandomClaims {
        size,
        groups: [u32::MAX << group_size; 2],
        symmetries: Vec::new(),
        claims: vec![Some(0); size * size],
    }
}

#[test]
fn a_pattern_with_too_many_placements_is_divided_by_rows() {
    // The one pattern has 10! placements, which is more than a table may hold.
    assert_eq!(Solver::new(create_permutations(10, 10)).count(), Ok(3_628_800));
}

#[test]
fn a_count_within_a_cube_joins_what_is_left() {
    let mut board = Queens::new(15);
    board.place((3, 5)).unwrap();
    let solver = Solver::new(Queens::new(15));
    assert_eq!(solver.assuming([(3, 5)]).count(), Solver::new(&board).count());
    let halves = [0..6, 6..15].map(|columns| solver.within(Cube::new().with(7, columns)).count().unwrap());
    assert_eq!(halves[0] + halves[1], 2_279_184);
}

#[test]
fn samples_of_a_join_are_uniform_and_the_same_on_any_cpu() {
    // This is large enough to be sampled by patterns, and each square is equally likely in each row.
    let solver = || Solver::new(create_permutations(12, 6)).seed(3);
    let samples = solver().sample(360).unwrap();
    let mut frequencies = [0_i32; 12 * 12];
    for sample in &samples {
        assert!((0..12).all(|column| sample.contains(&column)));
        sample.iter().enumerate().for_each(|(row, column)| frequencies[12 * row + column] += 1);
    }
    // The statistic has 121 degrees of freedom, and is scaled by 12/11.
    let chi_squared = frequencies.iter().map(|frequency| (frequency - 30).pow(2)).sum::<i32>() / 30;
    assert!((85..190).contains(&chi_squared), "{chi_squared}");
    assert_eq!(solver().threads(3).simd(Simd::Off).sample(5).unwrap(), samples[..5]);
}

#[test]
fn a_count_of_a_large_board_reaches_a_limit_early() {
    let solver = Solver::new(Queens::new(26)).threads(1).node_limit(10_000_000);
    assert_eq!(solver.count_up_to(1000), Ok(1000));
}

#[test]
fn invalid_parts_are_refused() {
    let create_parts =
        |size, modulus| Parts::new(size, |l| l % modulus == 1, |l| l % 2 == 1, |r, c| (r + c > 0).then_some(0));
    assert_eq!(create_parts(33, 2).unwrap_err(), PartsError::GroupTooLarge(17));
    assert_eq!(create_parts(30, 3).unwrap_err(), PartsError::GroupTooLarge(20));
    for (modulus, symmetry) in [(2, Symmetry::HALF_TURN), (3, Symmetry::TRANSPOSITION)] {
        let error = create_parts(6, modulus).unwrap().with_symmetries([symmetry]).unwrap_err();
        assert_eq!(error, PartsError::NotASymmetry(symmetry));
    }
}

#[test]
fn the_parts_of_a_split_have_about_equal_work() {
    let (directory, solver) = (tempfile::tempdir().unwrap(), Solver::new(Queens::new(15)));
    let finish_part = |(index, part): (usize, Job)| {
        let mut file = JobFile::create(directory.path().join(index.to_string()), part).unwrap();
        let count = solver.work_on(&mut file).unwrap();
        (count, solver.statistics().nodes)
    };
    let parts = Job::new(&solver, "").split(&solver, 16).unwrap();
    let (counts, pattern_counts): (Vec<_>, Vec<_>) = parts.into_iter().enumerate().map(finish_part).unzip();
    assert_eq!(counts.iter().sum::<u128>(), solver.count().unwrap());
    let whole = solver.statistics().nodes;
    // The nodes above the patterns depend on how the work was divided.
    assert!(pattern_counts.iter().sum::<u64>().abs_diff(whole) < whole / 1000);
    assert!(pattern_counts.iter().all(|count| (whole / 64..whole / 8).contains(count)), "{pattern_counts:?}");
}

#[test]
fn patterns_are_refused_for_a_space_that_is_no_join() {
    let (directory, solver) = (tempfile::tempdir().unwrap(), Solver::new(Queens::new(13)));
    let part = Job::holding(&solver, "13 queens".into()).split(&solver, 2).unwrap().remove(0);
    let mut file = JobFile::create(directory.path().join("job"), part).unwrap();
    std::assert_matches!(
        Solver::new(create_problem(13, 13, is_queen_consistent)).work_on(&mut file),
        Err(JobError::OtherProblem)
    );
}

#[cfg(feature = "gpu")]
mod gpu {
    use std::sync::LazyLock;

    use backtrail::Gpu;

    use super::*;

    static GPU: LazyLock<Gpu> = LazyLock::new(|| Gpu::open().unwrap());

    proptest! {
        #![proptest_config(create_seeded_config(30))]

        #[test]
        #[ignore = "needs Vulkan"]
        fn random_problems_match_the_cpu(problem in generate_problem(0..13, 2)) {
            prop_assert_eq!(Solver::new(&problem).gpu(&GPU).count(), Solver::new(&problem).count());
        }
    }

    #[test]
    #[ignore = "needs Vulkan"]
    fn queens_match_oeis() {
        let count = |size| Solver::new(Queens::new(size)).gpu(&GPU).count().unwrap();
        assert_eq!([8, 13, 14, 15].map(count), [92, 73_712, 365_596, 2_279_184]);
    }

    /// Small boards reach neither the shader's loop over many fragments nor sums of over 32 bits.
    #[test]
    #[ignore = "needs Vulkan"]
    fn long_probes_and_large_sums_are_right() {
        // Each row may take its own column, and those next to it: the count is a Fibonacci number.
        let mut band = create_permutations(16, 0);
        (0..16 * 16_usize)
            .filter(|index| (index / 16).abs_diff(index % 16) > 1)
            .for_each(|index| band.claims[index] = None);
        assert_eq!(Solver::new(band).gpu(&GPU).count(), Ok(1597));

        // The first six lines of each group have only white squares, and the others only black ones.
        let mut blocks = create_permutations(25, 12);
        let is_allowed = |row: usize, column: usize| {
            let is_white = (row < 12) != (column < 12);
            [row, column].iter().all(|line| matches!(line, 0..6 | 12..18) == is_white)
        };
        (0..25 * 25).filter(|index| !is_allowed(index / 25, index % 25)).for_each(|index| blocks.claims[index] = None);
        assert_eq!(Solver::new(blocks).gpu(&GPU).count(), Ok(720 * 720 * 720 * 5040));
    }
}
