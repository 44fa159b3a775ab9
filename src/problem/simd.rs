use fearless_simd::Level;

/// The widest vector instructions that a search may use. Answers never depend on it.
///
/// A level that the CPU lacks means the best one that it has.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Simd {
    /// The best that the CPU has: AVX-512, AVX2, SSE or NEON.
    #[default]
    Auto,
    /// At most AVX2.
    Avx2,
    /// At most SSE4.2.
    Sse4,
    /// Only what every CPU of this architecture has: SSE2 or NEON.
    Baseline,
    /// One node at a time. A [`Join`](crate::spaces::Join) has no scalar form, and counts as with `Baseline`.
    Off,
}

impl Simd {
    /// One setting for each different level that this CPU has, the widest first.
    pub fn available() -> Vec<Self> {
        let mut levels = vec![Self::Auto, Self::Avx2, Self::Sse4, Self::Baseline, Self::Off];
        levels.dedup_by_key(|level| level.instructions());
        levels
    }

    /// The name of the instruction set that this setting means on this CPU.
    pub fn instructions(self) -> &'static str {
        match self.level() {
            None => "scalar",
            #[cfg(any(target_arch = "x86", target_arch = "x86_64"))]
            Some(Level::Avx512(_)) => "AVX-512",
            #[cfg(any(target_arch = "x86", target_arch = "x86_64"))]
            Some(Level::Avx2(_)) => "AVX2",
            #[cfg(any(target_arch = "x86", target_arch = "x86_64"))]
            Some(Level::Sse4_2(_)) => "SSE4.2",
            #[cfg(any(target_arch = "x86", target_arch = "x86_64"))]
            Some(Level::Sse2(_)) => "SSE2",
            #[cfg(target_arch = "aarch64")]
            Some(Level::Neon(_)) => "NEON",
            Some(_) => "portable vectors",
        }
    }

    /// The level to dispatch to, or `None` for scalar code.
    pub(crate) fn level(self) -> Option<Level> {
        let best = Level::new();
        match self {
            Self::Off => None,
            Self::Baseline => Some(Level::baseline()),
            #[cfg(any(target_arch = "x86", target_arch = "x86_64"))]
            Self::Avx2 => Some(best.as_avx2().map_or(best, Level::Avx2)),
            #[cfg(any(target_arch = "x86", target_arch = "x86_64"))]
            Self::Sse4 => Some(best.as_sse4_2().map_or(best, Level::Sse4_2)),
            _ => Some(best),
        }
    }
}
