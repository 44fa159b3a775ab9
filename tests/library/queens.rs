use backtrail::puzzles::Queens;
use backtrail::{Simd, Solver, check};

use crate::support::assert_solves;

/// OEIS A000170 and A002562, from N = 0.
const TOTAL: [u128; 17] = [1, 1, 0, 0, 2, 10, 4, 40, 92, 352, 724, 2680, 14200, 73712, 365596, 2279184, 14772512];
const UNIQUE: [u128; 17] = [1, 1, 0, 0, 1, 2, 1, 6, 12, 46, 92, 341, 1787, 9233, 45752, 285053, 1846955];

#[test]
fn counts_match_oeis_at_every_level_and_thread_count() {
    for (simd, threads) in Simd::available().into_iter().flat_map(|simd| [1, 2, 5].map(|threads| (simd, threads))) {
        for size in 0..=if simd == Simd::Auto { 16 } else { 14 } {
            let solver = Solver::new(Queens::new(size)).simd(simd).threads(threads);
            let counts = (solver.count().unwrap(), solver.count_unique().unwrap());
            assert_eq!(counts, (TOTAL[size], UNIQUE[size]), "{size} queens, {simd:?} on {threads}");
        }
    }
}

#[test]
fn solutions_come_in_lexicographic_order() {
    for size in 0..=11 {
        assert!(assert_solves(&Queens::new(size)).is_sorted());
    }
}

#[test]
fn the_space_and_the_symmetry_agree_with_the_check() {
    for size in 0..=12 {
        check::agree(&Queens::new(size)).unwrap();
    }
}

#[test]
fn first_solutions_of_larger_boards() {
    // OEIS A141843, counted from 1.
    let first =
        |size| Solver::new(Queens::new(size)).first().unwrap().unwrap().iter().map(|c| c + 1).collect::<Vec<_>>();
    assert_eq!(first(16), [1, 3, 5, 2, 13, 9, 14, 12, 15, 6, 16, 7, 4, 11, 8, 10]);
    assert_eq!(first(20), [1, 3, 5, 2, 4, 13, 15, 12, 18, 20, 17, 9, 16, 19, 8, 10, 7, 14, 6, 11]);
}
