use std::collections::{BTreeSet, HashMap};

use backtrail::cover::{BinaryMatrix, Cover, CoverError, Dlx};
use backtrail::{Simd, Solver, check};
use proptest::prelude::*;

use crate::support::{assert_solves, collect_solutions, create_seeded_config, hash_inputs};

type Items = Vec<(usize, Option<usize>)>;

/// Options of up to `length` items each, within a window of `spread` primary items.
fn generate_options(seed: usize, [primary, secondary, options, length, spread]: [usize; 5]) -> Vec<Items> {
    let option = |index| {
        let random = |stream, below: usize| hash_inputs([seed, index, stream, 0, 0]) % below.max(1);
        let start = random(0, primary);
        let mut items: BTreeSet<_> =
            (0..=random(1, length)).map(|k| (start + random(2 + k, spread)) % primary).collect();
        items.extend((secondary > 0 && random(20, 2) == 0).then(|| primary + random(21, secondary)));
        items.into_iter().map(|item| (item, Some(random(22, 3)).filter(|&c| item >= primary && c > 0))).collect()
    };
    (0..options).map(option).collect()
}

fn build_cover(primary: usize, secondary: usize, options: &[Items]) -> Cover<usize, usize> {
    let mut cover = Cover::new(0..primary, primary..primary + secondary).unwrap();
    (0..).zip(options).for_each(|(index, items)| cover.add_coloured(index, items.iter().copied()).unwrap());
    cover
}

/// Covers the first item that is not used yet in every way, remembering the counts of states met before.
fn count_reference(primary: usize, options: &[Items], used: &mut Items, known: &mut HashMap<Items, u128>) -> u128 {
    let Some(next) = (0..primary).find(|&item| !used.contains(&(item, None))) else { return 1 };
    let mut key = used.clone();
    key.sort_unstable();
    key.dedup();
    if let Some(&count) = known.get(&key) {
        return count;
    }
    let mut count = 0;
    for option in options.iter().filter(|option| option[0].0 == next) {
        if option.iter().all(|a| used.iter().all(|b| a.0 != b.0 || a.1.is_some() && a.1 == b.1)) {
            used.extend(option);
            count += count_reference(primary, options, used, known);
            used.truncate(used.len() - option.len());
        }
    }
    known.insert(key, count);
    count
}

proptest! {
    #![proptest_config(create_seeded_config(100))]

    #[test]
    fn small_covers_match_the_definition(
        seed: u16, primary in 1..8_usize, secondary in 0..4_usize, count in 0..24_usize
    ) {
        let options = generate_options(seed.into(), [primary, secondary, count, 3, primary]);
        let solutions = assert_solves(&build_cover(primary, secondary, &options));
        prop_assert_eq!(solutions.len() as u128, count_reference(primary, &options,
            &mut Vec::new(), &mut HashMap::new()));
    }
}

/// Large enough for the sparse form, several layers and bulk counts to take turns.
#[test]
fn larger_covers_match_the_reference() {
    let mut compared = 0;
    for seed in 0..60 {
        let primary = 14 + seed % 30;
        let mut options = generate_options(seed, [primary, 3, 150 + 9 * seed, 9, 9]);
        options.retain(|option| option.len() >= 2 + primary / 14);
        let expected = count_reference(primary, &options, &mut Vec::new(), &mut HashMap::new());
        if !(100..300_000).contains(&expected) {
            continue;
        }
        let cover = build_cover(primary, 3, &options);
        let order = collect_solutions(&Solver::new(&cover));
        assert_eq!(order.iter().collect::<BTreeSet<_>>().len() as u128, expected);
        for simd in Simd::available() {
            assert_eq!(Solver::new(&cover).simd(simd).threads(3).count(), Ok(expected), "seed {seed}, {simd:?}");
        }
        assert!(collect_solutions(&Solver::new(&cover).simd(Simd::Off).threads(3)) == order, "seed {seed}");
        compared += 1;
    }
    assert!(compared >= 10, "{compared}");
}

#[test]
fn the_first_option_is_not_dropped() {
    let cover = build_cover(3, 0, &[vec![(2, None)], vec![(0, None)], vec![(1, None)]]);
    let solutions = assert_solves(&cover);
    assert!(solutions.len() == 1 && cover.chosen(&solutions[0]).eq(&[0, 1, 2]));
    check::agree(&cover).unwrap();
}

#[test]
fn no_items_have_one_cover_and_an_item_without_options_none() {
    assert_eq!(assert_solves(&build_cover(0, 2, &[])).len(), 1);
    assert_eq!(assert_solves(&build_cover(2, 0, &[vec![(0, None)]])).len(), 0);
}

#[test]
fn dominoes_on_a_strip() {
    let strip = |length: usize| {
        let pairs = (0..2 * length).flat_map(|cell| [(cell, cell + 1 + cell % 2), (cell, cell + 2)]);
        let pairs: BTreeSet<_> = pairs.filter(|pair| pair.1 < 2 * length).collect();
        build_cover(2 * length, 0, &pairs.into_iter().map(|(a, b)| vec![(a, None), (b, None)]).collect::<Vec<_>>())
    };
    assert_eq!(Solver::new(strip(28)).count(), Ok(514_229));
    let long = strip(100_000);
    assert_eq!(long.chosen(&Solver::new(&long).first().unwrap().unwrap()).len(), 100_000);
}

#[test]
fn a_rejected_option_leaves_the_cover_unchanged() {
    assert_eq!(Cover::<_, ()>::new(["a"], ["a"]).unwrap_err(), CoverError::Repeated("\"a\"".into()));
    let mut cover = Cover::new(['a'], ['x']).unwrap();
    assert_eq!(cover.add(1, ['a', 'b']), Err(CoverError::Unknown("'b'".into())));
    assert_eq!(cover.add(2, ['a', 'x', 'a']), Err(CoverError::Repeated("'a'".into())));
    assert_eq!(cover.add(3, ['x']), Err(CoverError::NoPrimary));
    assert_eq!(cover.add_coloured(4, [('a', Some(0))]), Err(CoverError::ColouredPrimary("'a'".into())));
    assert_eq!((cover.options().len(), Solver::new(&cover).count()), (0, Ok(0)));
}

#[test]
fn invisible_marks_around_a_dlx_text_change_no_name() {
    let Dlx { cover, .. } = Dlx::parse("\u{feff}| saved by DOS\r\na b | x\r\na x:red\r\nb x:red\u{1a}").unwrap();
    assert_eq!(Solver::new(&cover).count(), Ok(1));
}

#[test]
fn dlx_errors_name_their_line() {
    for (text, message) in [
        ("| only a comment\n\n", "there is no line of items"),
        ("a b a", "line 1: the item \"a\" is repeated"),
        ("a | x | y", "line 1: \"|\" is not a name"),
        ("a:1", "line 1: \"a:1\" is not a name"),
        ("a b\n\n| c\na c", "line 4: the item \"c\" is not among"),
        ("a | x\ra x x:1", "line 2: the item \"x\" is repeated"),
        ("a | x\r\na:1", "line 2: the item \"a\" is primary"),
        ("# mine\na\na", "line 2: the item \"a\" is not among the declared items; line 1 was read as the items"),
        ("a,b\na", "line 2: the item \"a\" is not among the declared items; line 1 was read as the items"),
        ("a | x\na x:", "line 2: \"x:\" is not item or item:colour"),
        ("a | x\na x:gr\u{fffd}n", "line 2: \"x:gr\u{fffd}n\" is not valid text"),
    ] {
        let error = Dlx::parse(text).unwrap_err().to_string();
        assert!(error.starts_with(message), "{error}");
    }
}

#[test]
fn multiplicities_are_refused_by_name() {
    for items in ["a b 2|c", "a b 1:2|c", "2|a 0:3|b c | x"] {
        let error = Dlx::parse(&format!("| DLX3\n{items}\na c\nb c")).unwrap_err().to_string();
        assert!(error.starts_with("line 2: ") && error.contains("multiplicities are not supported"), "{error}");
    }
    for items in ["a 2 | c", "a b2|c", "a 2| c"] {
        assert_eq!(Dlx::parse(items).unwrap().cover.primary().len(), 2);
    }
}

#[test]
fn names_and_colours_that_look_the_same_are_refused() {
    for [first, second] in [["caf\u{e9}", "cafe\u{301}"], ["red", "r\u{200b}ed"], ["\u{2665}", "\u{2665}\u{fe0f}"]] {
        for (text, line) in [
            (format!("a b | x\nx:{first} a\nx:{second} b"), 3),
            (format!("{first} {second} a\na"), 1),
            (format!("{first} a\n{second} a"), 2),
        ] {
            let error = Dlx::parse(&text).unwrap_err().to_string();
            assert!(error.starts_with(&format!("line {line}: ")) && error.contains("differ only by"), "{error}");
        }
        let text = format!("a b {first} | x\nx:{second} a {first}\nx:{second} b");
        assert_eq!(Solver::new(Dlx::parse(&text).unwrap().cover).count(), Ok(1));
    }
    assert!(Dlx::parse("a \u{200b} b\na b").unwrap_err().to_string().contains("not a visible name"));
}

#[test]
fn stored_lines_are_parsed_literally() {
    for (text, count) in [
        ("a 2|c\na c\n2 c\n2", 1),
        ("a b | x\na x:caf\u{e9}\nb x:cafe\u{301}", 0),
        ("a b | x\na x:\u{2665}\nb x:\u{2665}\u{fe0f}", 0),
    ] {
        let cover = Dlx::parse_literal(text).unwrap().cover;
        assert_eq!((cover.primary().len(), Solver::new(&cover).count()), (2, Ok(count)), "{text}");
        assert!(Dlx::parse(text).is_err(), "{text}");
    }
}

#[test]
fn a_matrix_is_converted_to_dlx() {
    let matrix = "1 0 0 1\n0 1 1 0\n1 1 0 0\n0 0 1 1\n0 1 0 0\n";
    let list = format!("[[{}]]", matrix.trim().replace(' ', ", ").replace('\n', "], ["));
    let texts = ["", ",", ";", "\t"].map(|separator| matrix.replace(' ', separator));
    for text in texts.into_iter().chain([matrix.into(), list.replace(", ", ",\n"), list]) {
        let dlx = BinaryMatrix::parse(&text).unwrap().unwrap().dlx;
        assert_eq!(dlx, "1 2 3 4\n1 4\n2 3\n1 2\n3 4\n2\n", "{text}");
        assert_eq!(Solver::new(Dlx::parse(&dlx).unwrap().cover).count(), Ok(2));
    }
    let labelled = BinaryMatrix::parse("# shifts\n,early shift,late\nAda,1,0\nBo,0,0\nCy,1,1").unwrap().unwrap();
    assert_eq!((&*labelled.dlx, labelled.ignored), ("\nearly_shift late\nearly_shift\nearly_shift late\n", vec![4]));
}

#[test]
fn a_matrix_is_never_confused_with_dlx() {
    for text in
        ["a b\na\nb", "0 1\n0\n1", "0 1 2\n0 1\n2", "00 01 10\n00 01\n10", "0 1 |\n0 1\n0 1", "0 1\n0 1", "1\n1", ""]
    {
        assert_eq!(BinaryMatrix::parse(text), Ok(None), "{text}");
    }
    for (text, message) in [
        ("1 0 0\n0 1", "line 2: this row of the matrix has 2 entries, not 3"),
        ("a,b\n#N/A,1\n0,1", "line 2: \"#N/A\" is not 0 or 1"),
        ("1 0 0\n0 2 1", "line 2: \"2\" is not 0 or 1"),
    ] {
        let error = BinaryMatrix::parse(text).unwrap_err().to_string();
        assert!(error.starts_with(message), "{error}");
    }
}
