//! A dependency resolver: one version of each package that is needed, or the packages that make that impossible.

use std::error::Error;
use std::ops::RangeInclusive;

use backtrail::spaces::Learning;
use backtrail::{Assignment, Problem, Solver, Space};

/// A package, and the versions of it that will do.
type Requirement = (&'static str, RangeInclusive<u32>);

/// Each release's package, version and requirements. Newer versions come first, so that they are tried first.
const RELEASES: &[(&str, u32, &[Requirement])] = &[
    ("shop", 1, &[("web", 2..=4), ("orm", 1..=3), ("log", 1..=2)]),
    ("web", 4, &[("http", 3..=3), ("json", 2..=2)]),
    ("web", 3, &[("http", 2..=3), ("json", 1..=2)]),
    ("web", 2, &[("http", 2..=2)]),
    ("orm", 3, &[("sql", 2..=2), ("json", 1..=1)]),
    ("orm", 2, &[("sql", 2..=2), ("log", 1..=1)]),
    ("http", 3, &[("tls", 3..=3)]),
    ("http", 2, &[("tls", 2..=3)]),
    ("sql", 2, &[("tls", 1..=2)]),
    ("mail", 1, &[("tls", 1..=1), ("log", 1..=2)]),
    ("json", 2, &[]),
    ("json", 1, &[]),
    ("log", 2, &[]),
    ("log", 1, &[]),
    ("tls", 3, &[]),
    ("tls", 2, &[]),
    ("tls", 1, &[]),
];

/// A variable is a package. Its value is the index of a release, or `None` if it is not installed.
struct Resolver {
    names: Vec<&'static str>,
    requested: &'static [&'static str],
    /// For each package, those that it may depend on, and those that may depend on it.
    related: Vec<Vec<usize>>,
}

impl Resolver {
    fn new(requested: &'static [&'static str]) -> Self {
        let mut names = Vec::from_iter(RELEASES.iter().map(|release| release.0));
        names.dedup();
        let depends_on = |a: &str, b: &str| RELEASES.iter().any(|r| r.0 == a && r.2.iter().any(|needed| needed.0 == b));
        let list_related =
            |a: &&str| Vec::from_iter((0..names.len()).filter(|&b| depends_on(a, names[b]) || depends_on(names[b], a)));
        Self { related: names.iter().map(list_related).collect(), names, requested }
    }

    /// Whether `release` allows `package` to be at `other`.
    fn allows(&self, release: Option<usize>, package: usize, other: Option<usize>) -> bool {
        let mut requirements = release.into_iter().flat_map(|release| RELEASES[release].2);
        requirements
            .all(|(name, range)| *name != self.names[package] || other.is_some_and(|r| range.contains(&RELEASES[r].1)))
    }
}

impl Problem for Resolver {
    type Value = Option<usize>;

    fn variables(&self) -> usize {
        self.names.len()
    }

    fn domain(&self, package: usize) -> impl IntoIterator<Item = Option<usize>> {
        let name = self.names[package];
        let releases = (0..RELEASES.len()).filter(move |&release| RELEASES[release].0 == name);
        (!self.requested.contains(&name)).then_some(None).into_iter().chain(releases.map(Some))
    }

    fn consistent(&self, chosen: &Assignment<Option<usize>>, package: usize, &release: &Option<usize>) -> bool {
        self.related[package].iter().all(|&other| {
            chosen
                .get(other)
                .is_none_or(|&theirs| self.allows(release, other, theirs) && self.allows(theirs, package, release))
        })
    }

    fn space(&self) -> impl Space<Value = Option<usize>> {
        Learning::new(self)
    }
}

fn format_release(&(name, version, requirements): &(&str, u32, &[Requirement]), shown: &[&str]) -> String {
    let listed = requirements.iter().filter(|requirement| shown.contains(&requirement.0));
    let texts = Vec::from_iter(listed.map(|(name, range)| format!("{name} {} to {}", range.start(), range.end())));
    format!("  {name:<5} {version}  {}", texts.join(", ")).trim_end().into()
}

fn main() -> Result<(), Box<dyn Error>> {
    for requested in [&["shop"][..], &["shop", "mail"]] {
        let solver = Solver::new(Resolver::new(requested));
        let names = &solver.problem().names;
        if let Some(solution) = solver.first()? {
            println!("To install {}:", requested.join(" and "));
            solution.iter().flatten().for_each(|&release| println!("{}", format_release(&RELEASES[release], names)));
        } else if let Some(conflict) = solver.explain_conflict()? {
            let clashing = Vec::from_iter(conflict.into_iter().map(|package| names[package]));
            println!("\n{} cannot be installed together, because of these releases:", requested.join(" and "));
            let releases = RELEASES.iter().filter(|release| clashing.contains(&release.0));
            releases.for_each(|release| println!("{}", format_release(release, &clashing)));
        }
    }
    Ok(())
}

#[test]
fn the_space_agrees_and_the_conflict_is_over_tls() {
    backtrail::check::agree(&Resolver::new(&["shop"])).unwrap();
    let resolver = Resolver::new(&["shop", "mail"]);
    let conflict = Solver::new(&resolver).explain_conflict().unwrap().unwrap();
    assert_eq!(
        Vec::from_iter(conflict.iter().map(|&package| resolver.names[package])),
        ["shop", "web", "http", "mail", "tls"]
    );
}
