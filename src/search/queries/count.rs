//! Counting, with reports on the way.

use std::sync::Arc;
use std::time::Duration;

use crate::problem::{Cube, Cursor, Goal, Problem, Space, WeightedCube};
use crate::random::Random;
use crate::search::depth_first::subproblem::Subproblem;
use crate::search::limits::control::Control;
use crate::search::parallel::work_splitting::{self, Observer};
use crate::search::progress::probe::Prober;
use crate::search::progress::{Progress, ProgressEstimator, ProgressListener, Snapshot};
use crate::search::{Solver, Stopped};

/// Progress is reported this often, from this long after the start.
const REPORT_INTERVAL: Duration = Duration::from_millis(500);

/// Stores snapshots of a count.
pub(crate) trait CheckpointWriter {
    /// The share of the work that earlier runs did.
    fn fraction_before(&self) -> f64;

    fn is_due(&mut self) -> bool;

    /// `last` is set once the count has ended.
    fn write_checkpoint(&mut self, snapshot: Snapshot, fraction: Option<f64>, last: bool);
}

impl<P: Problem> Solver<P> {
    /// The number of solutions. It uses the problem's [`symmetry`](Problem::symmetry).
    pub fn count(&self) -> Result<u128, Stopped> {
        self.count_up_to(u128::MAX)
    }

    /// The number of solutions, or `limit` if there are that many or more. With 2, it tells none, one and several
    /// apart.
    pub fn count_up_to(&self, limit: u128) -> Result<u128, Stopped> {
        self.count_cubes(self.list_symmetry_classes(), limit, &self.create_control())
    }

    /// Calls `report` twice a second during each count that takes longer than that, on the calling thread.
    ///
    /// The work left is estimated by probing it, which takes about 1% of the time.
    #[must_use]
    pub fn on_progress(mut self, report: impl Fn(Progress) + Send + Sync + 'static) -> Self {
        self.settings_mut().progress = Some(ProgressListener(Arc::new(report)));
        self
    }

    /// Counts on `gpu` if the problem's space is a [`Join`](crate::spaces::Join), and otherwise on the CPU. The threads
    /// then build tables, and count a sample of the tasks again. If they find a mismatch, or the device is lost, the
    /// count stops with [`Reason::GpuFailure`](crate::Reason::GpuFailure).
    ///
    /// ```no_run
    /// # use backtrail::{Gpu, Solver, puzzles::Queens};
    /// let solver = Solver::new(Queens::new(20)).gpu(&Gpu::open()?);
    /// assert_eq!(solver.count()?, 39_029_188_884);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    #[cfg(feature = "gpu")]
    #[must_use]
    pub fn gpu(mut self, gpu: &crate::Gpu) -> Self {
        self.settings_mut().gpu = Some(gpu.clone());
        self
    }

    /// The number of solutions in `cube`, without symmetry.
    pub(crate) fn count_in(&self, cube: &Cube) -> Result<u128, Stopped> {
        self.count_cubes(vec![WeightedCube { cube: cube.clone(), weight: 1 }], u128::MAX, &self.create_control())
    }

    /// What a count searches. Assumptions need not keep the problem's symmetry.
    pub(crate) fn list_symmetry_classes(&self) -> Vec<WeightedCube> {
        match self.cube() {
            cube if cube.is_whole() => self.problem().symmetry().into_iter().collect(),
            cube => vec![WeightedCube { cube: cube.clone(), weight: 1 }],
        }
    }

    pub(crate) fn count_cubes(
        &self,
        cubes: Vec<WeightedCube>,
        limit: u128,
        control: &Arc<Control>,
    ) -> Result<u128, Stopped> {
        self.count_cubes_with_observer(cubes, limit, control, None)
    }

    pub(crate) fn count_cubes_with_observer(
        &self,
        cubes: Vec<WeightedCube>,
        limit: u128,
        control: &Arc<Control>,
        checkpoint_writer: Option<&mut dyn CheckpointWriter>,
    ) -> Result<u128, Stopped> {
        let space = self.create_space(control);
        let settings = &self.settings().adapt_to_count(&space);
        let estimator = settings.progress.as_ref().map(|listener| {
            let cursor = space.clone().cursor(settings.create_request(Goal::Count, control));
            let prober = Prober::new(cursor, Random::new(settings.seed, 0), control.clone(), 0);
            let mut estimator = ProgressEstimator::new(prober, self.problem(), settings.count_threads());
            estimator.before =
                checkpoint_writer.as_ref().map_or(0.0, |checkpoint_writer| checkpoint_writer.fraction_before());
            (estimator, listener)
        });
        let watched = estimator.is_some() || checkpoint_writer.is_some();
        let mut watch = CountObserver {
            control,
            estimator,
            next_report: REPORT_INTERVAL,
            fraction: None,
            checkpoint_writer,
            is_checkpoint_due: false,
        };
        let observer = watched.then_some(&mut watch as &mut dyn Observer);
        let total = work_splitting::count(
            space.clone(),
            cubes.into_iter().map(Subproblem::new),
            limit,
            settings,
            control,
            observer,
        );
        self.finish(control);
        total.and_then(|total| self.confirm_space(&space, control).map(|()| total))
    }
}

struct CountObserver<'a, 'k, C, P> {
    control: &'a Control,
    estimator: Option<(ProgressEstimator<'a, C, P>, &'a ProgressListener)>,
    next_report: Duration,
    fraction: Option<f64>,
    checkpoint_writer: Option<&'k mut dyn CheckpointWriter>,
    /// The checkpoint writer needs the next snapshot.
    is_checkpoint_due: bool,
}

impl<C: Cursor, P: Problem> CountObserver<'_, '_, C, P> {
    fn must_report(&self) -> bool {
        self.estimator.is_some() && self.control.elapsed() >= self.next_report
    }
}

impl<C: Cursor, P: Problem> Observer for CountObserver<'_, '_, C, P> {
    fn is_due(&mut self) -> bool {
        self.is_checkpoint_due |=
            self.checkpoint_writer.as_mut().is_some_and(|checkpoint_writer| checkpoint_writer.is_due());
        self.is_checkpoint_due || self.must_report()
    }

    fn observe(&mut self, snapshot: Snapshot, last: bool) {
        if let (true, Some((estimator, ProgressListener(report)))) = (!last && self.must_report(), &mut self.estimator)
        {
            let progress = estimator.report(&snapshot);
            (self.fraction, self.next_report) = (Some(progress.fraction), self.control.elapsed() + REPORT_INTERVAL);
            report(progress);
        }
        if let (true, Some(checkpoint_writer)) =
            (std::mem::take(&mut self.is_checkpoint_due) || last, &mut self.checkpoint_writer)
        {
            checkpoint_writer.write_checkpoint(snapshot, self.fraction, last);
        }
    }
}
