//! Stored jobs hold fingerprints, so the procedures here must never change.

use std::time::{Duration, Instant};

use super::{Assignment, Interrupt, Problem};
use crate::random::Random;

/// The first stage has this many answers, and each later one doubles their number.
const FIRST_STAGE_ANSWERS: u64 = 1 << 10;
const MAX_STAGES: usize = 11;

/// A new fingerprint begins another stage while it has taken less than this.
const TIME_BUDGET: Duration = Duration::from_millis(10);

/// Up to this many stages, it may take longer.
const PREFERRED_STAGES: usize = 5;
const EXTENDED_TIME_BUDGET: Duration = Duration::from_millis(250);

/// No more values of a domain are counted, or tried in a row.
const MAX_SCANNED_VALUES: usize = 1 << 12;

/// A hash that tells problems apart. See [`Problem::write_fingerprint`].
///
/// It is the same on every platform and in every release.
#[derive(Debug)]
pub struct Fingerprint {
    /// The hash of everything written.
    pub(crate) declared: u64,
    /// The hash of the sampled answers at the end of each stage. A slow check gets fewer stages, so two fingerprints
    /// are compared on the stages that both have.
    pub(crate) stages: Vec<u64>,
    /// Cleared by a problem whose check no longer gives the answers that job files of version 1 hashed.
    pub(crate) has_version_1_strength: bool,
    sampled: u64,
    answer_count: u64,
    /// How many stages to compute. `None` means as many as the time budget allows.
    stage_count: Option<usize>,
    is_complete: bool,
    started: Instant,
    interrupt: Interrupt,
}

/// The SplitMix64 finaliser, applied to `state` and `word`.
fn mix_word(state: u64, word: u64) -> u64 {
    let mut hash = (state ^ word).wrapping_add(0x9e37_79b9_7f4a_7c15);
    hash = (hash ^ hash >> 30).wrapping_mul(0xbf58_476d_1ce4_e5b9);
    hash = (hash ^ hash >> 27).wrapping_mul(0x94d0_49bb_1331_11eb);
    hash ^ hash >> 31
}

impl Fingerprint {
    /// The fingerprint of `problem`. After an interrupt it has only the stages that were complete.
    #[cfg_attr(not(feature = "jobs"), expect(dead_code))]
    pub(crate) fn compute(problem: &impl Problem, stage_count: Option<usize>, interrupt: Interrupt) -> Self {
        let (declared, stages, sampled, answer_count, is_complete) = Default::default();
        let started = Instant::now();
        let mut fingerprint = Self {
            declared,
            stages,
            has_version_1_strength: true,
            sampled,
            answer_count,
            stage_count,
            is_complete,
            started,
            interrupt,
        };
        problem.write_fingerprint(&mut fingerprint);
        if !fingerprint.is_complete {
            fingerprint.stages.push(fingerprint.sampled);
        }
        fingerprint
    }

    /// Adds a number.
    pub fn write_integer(&mut self, number: i64) {
        self.declared = mix_word(self.declared, number as u64);
    }

    /// Adds a text.
    pub fn write_text(&mut self, text: &str) {
        self.write_integer(text.len() as i64);
        text.bytes().for_each(|byte| self.write_integer(byte.into()));
    }

    /// Adds the sizes of the domains of `problem`, and the answers of its check along a seeded random walk through
    /// its tree: at least a thousand answers, and up to a million if they take only a few milliseconds.
    pub fn sample_check<P: Problem + ?Sized>(&mut self, problem: &P) {
        let count_values = |variable| match problem.domain(variable).into_iter() {
            values if values.size_hint().1 == Some(values.size_hint().0) => values.size_hint().0,
            values => values.take(MAX_SCANNED_VALUES).count(),
        };
        let sizes: Vec<usize> = (0..problem.variables()).map(count_values).collect();
        sizes.iter().chain([&sizes.len()]).for_each(|&size| self.write_integer(size as i64));
        if sizes.is_empty() || sizes.contains(&0) {
            return;
        }
        let (mut assigned, mut random) = (Assignment::new(sizes.len()), Random::new(0, 0));
        while self.needs_answers() {
            let variable = assigned.len();
            let accepted = sizes.get(variable).and_then(|&size| {
                let (start, open_domain) = (random.next_below(size), || problem.domain(variable).into_iter());
                let mut values = open_domain().skip(start).chain(open_domain()).take(size.min(MAX_SCANNED_VALUES));
                values.find(|value| {
                    self.needs_answers() && self.record_answer(problem.consistent(&assigned, variable, value))
                })
            });
            match accepted {
                Some(value) => assigned.push(variable, value),
                // Short jumps back are the likeliest, so that the walk gets deep in a tight problem.
                None => (0..1_u64 << random.next_below(1 << 30).trailing_ones())
                    .map_while(|_| assigned.pop())
                    .for_each(drop),
            }
        }
    }

    /// Whether sampling is to go on.
    pub(crate) fn needs_answers(&mut self) -> bool {
        self.is_complete |= self.interrupt.is_flagged();
        !self.is_complete
    }

    /// Adds a sampled answer, and returns it.
    pub(crate) fn record_answer(&mut self, answer: bool) -> bool {
        self.sampled = mix_word(self.sampled, answer.into());
        self.answer_count += 1;
        if self.answer_count == FIRST_STAGE_ANSWERS << self.stages.len() {
            self.stages.push(self.sampled);
            let budget = if self.stages.len() < PREFERRED_STAGES { EXTENDED_TIME_BUDGET } else { TIME_BUDGET };
            let has_time = self.stage_count.is_some() || self.started.elapsed() < budget;
            self.is_complete = !has_time || self.stages.len() >= self.stage_count.unwrap_or(MAX_STAGES).min(MAX_STAGES);
        }
        answer
    }
}
