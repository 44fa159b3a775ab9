//! Solves a program, and prints what MiniZinc expects.

use std::fmt::Write;
use std::io;
use std::num::NonZero;
use std::ops::ControlFlow;
use std::time::{Duration, Instant};

use super::scope::{Operand, Output, Scope};
use super::search::SearchAnnotations;
use super::{Error, ParseError, builtins, float_builtins, json, syntax};
use crate::model::{Int, Model};
use crate::search::{Best, Cancel, Objective, Solver, Statistics, Stopped};

/// An optimum in which a variable that was declared without bounds reaches this is one only by the limit of the values.
const UNBOUNDED_MAGNITUDE: u64 = 1 << 56;

/// MiniZinc's standard flags.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Options {
    /// `-a`: every solution or, in an optimisation, every improvement.
    pub all: bool,
    /// `-n`: this many solutions of a satisfaction problem.
    pub solutions: Option<NonZero<u64>>,
    /// `-i`: every improvement.
    pub intermediate: bool,
    /// `-f`: treat the search annotations as one strategy among others.
    pub free_search: bool,
    /// `-p`: the number of threads. With more than one, solutions may differ from run to run.
    pub threads: usize,
    /// `-r`: the seed.
    pub seed: u64,
    /// `-s`: print statistics.
    pub statistics: bool,
    /// `-t`: the time limit, which includes reading.
    pub time_limit: Option<Duration>,
    /// It ends the search as the time limit does.
    pub cancel: Cancel,
    /// It gets each warning, such as of a search annotation that is ignored.
    pub on_warning: Option<fn(&str)>,
    /// `-v`: it gets lines about the model and about each improvement.
    pub on_log: Option<fn(&str)>,
}

/// Solves a FlatZinc text, which may be in JSON. `print` gets whole lines: each solution as it is found, and then how the search ended.
pub fn solve(text: &str, options: &Options, mut print: impl FnMut(&str) -> io::Result<()>) -> Result<(), Error> {
    let (started, mut model) = (Instant::now(), Model::new());
    let Translation { scope, objective, float_outputs } =
        translate(text, options, &mut model).map_err(|ParseError { byte_offset, cause }| Error::Text {
            line: crate::text::iter_lines(&format!("{}.", &text[..byte_offset])).count(),
            cause,
        })?;
    let log = |line: std::fmt::Arguments| {
        options.on_log.iter().for_each(|log| log(&format!("{:.3} s: {line}", started.elapsed().as_secs_f64())))
    };
    log(format_args!("{model:?}"));
    let solver =
        Solver::new(&model).threads(options.threads.max(1)).with_portfolio(options.threads > 1).seed(options.seed);
    let time_left = options.time_limit.map(|limit| limit.saturating_sub(started.elapsed()));
    let solver = time_left.into_iter().fold(solver.cancel_on(&options.cancel), Solver::time_limit);

    let (mut found, mut best, mut bound) = (0, None, None);
    let mut show = |solution: &[i64]| print(&format_solution(&scope, &float_outputs, solution));
    let complete: Result<bool, Stopped> = if let Some(objective) = objective {
        let (eager, mut printed) = (options.all || options.intermediate || options.solutions.is_some(), Ok(()));
        let unbounded = Vec::from_iter(scope.list_unbounded().filter_map(|x| model.find_output(x)));
        let is_at_limit =
            |solution: &[i64]| unbounded.iter().any(|&output| solution[output].unsigned_abs() >= UNBOUNDED_MAGNITUDE);
        let outcome = solver.optimize(&objective, |better| {
            log(format_args!("objective {}", better.value));
            (found, best) = (found + 1, Some(better.clone()));
            if eager && printed.is_ok() && (found == 1 || !is_at_limit(&better.solution)) {
                printed = show(&better.solution).inspect_err(|_| options.cancel.cancel());
            }
        });
        printed?;
        let is_late = |best: &&Best<i64>| found > 1 && is_at_limit(&best.solution);
        if outcome.is_ok()
            && best
                .iter()
                .any(|best| is_at_limit(&best.solution) && best.value.unsigned_abs() >= UNBOUNDED_MAGNITUDE >> 16)
        {
            return Ok(print("=====UNBOUNDED=====\n")?);
        }
        best.iter().filter(|best| !eager || is_late(best)).try_for_each(|best| show(&best.solution))?;
        bound = outcome.as_ref().map_or_else(|stopped| stopped.best.as_ref()?.bound, |best| Some(best.as_ref()?.value));
        outcome.map(|_| true)
    } else {
        let solution_limit = options.solutions.map_or(if options.all { u64::MAX } else { 1 }, u64::from);
        let mut visit = |solution: &[i64]| {
            found += 1;
            show(solution).map_or_else(
                |error| ControlFlow::Break(Err(error)),
                |()| if found == solution_limit { ControlFlow::Break(Ok(())) } else { ControlFlow::Continue(()) },
            )
        };
        let flow = match solution_limit {
            1 => solver.first().map(|first| first.map_or(ControlFlow::Continue(()), |solution| visit(&solution))),
            _ => solver.try_for_each(visit),
        };
        match flow {
            Ok(ControlFlow::Break(printed)) => Ok(printed.map(|()| false)?),
            flow => flow.map(|_| true),
        }
    };
    match (complete, found) {
        (Ok(true), 0) => print("=====UNSATISFIABLE=====\n")?,
        (Ok(true), _) => print("==========\n")?,
        (_, 0) => print("=====UNKNOWN=====\n")?,
        _ => {}
    }
    if options.statistics {
        print(&format_statistics(&model, solver.statistics(), started, found, [best.map(|best| best.value), bound]))?;
    }
    Ok(())
}

struct Translation<'t> {
    scope: Scope<'t>,
    objective: Option<Objective<'static, i64>>,
    /// For each float variable that is printed, an output that is its numerator.
    float_outputs: Vec<Option<Int>>,
}

fn translate<'t>(text: &'t str, options: &Options, model: &mut Model) -> Result<Translation<'t>, ParseError> {
    let program = if text.trim_start().starts_with('{') { json::parse(text) } else { syntax::parse(text) }?;
    let goal = &program.goal;
    let is_listing =
        goal.name == "satisfy" && options.solutions.map_or(options.all, |solution_limit| solution_limit.get() > 1);
    let mut scope = Scope::declare(&program, model, is_listing)?;
    let (float_calls, calls): (_, Vec<_>) =
        program.constraints.iter().partition(|call| float_builtins::is_float_constraint(call));
    for call in calls {
        builtins::post(call, &scope, model).map_err(|cause| ParseError::from_call(call, &cause))?;
    }
    float_builtins::post_all(float_calls, &mut scope, model)?;
    let mut float_outputs = vec![None; scope.floats.len()];
    for &operand in scope.outputs.iter().flat_map(|output| &output.operands) {
        if let (Operand::FloatVariable(index), Ok(fraction)) = (operand, scope.to_fraction(operand)) {
            float_outputs[index].get_or_insert_with(|| model.define_output(fraction.numerator().clone()));
        }
    }

    let value = goal.arguments.first().map(|term| scope.to_fraction(scope.get_operand(term)?));
    let objective =
        match (goal.name, value.transpose().map_err(|cause| ParseError { byte_offset: goal.byte_offset, cause })?) {
            ("satisfy", _) => None,
            ("minimize", Some(value)) => Some(model.minimize(value.numerator())),
            ("maximize", Some(value)) => Some(model.maximize(value.numerator())),
            _ => {
                return Err(ParseError {
                    byte_offset: goal.byte_offset,
                    cause: "expected satisfy, minimize or maximize".into(),
                });
            }
        };
    // A list has one order, so a free one leaves the annotations out.
    let mut search = SearchAnnotations { scope: &scope, model, is_free: options.free_search, warnings: Vec::new() };
    goal.annotations
        .iter()
        .filter(|_| !(options.free_search && is_listing))
        .for_each(|annotation| search.apply_annotation(annotation));
    search.warnings.dedup();
    options.on_warning.iter().for_each(|warn| search.warnings.iter().for_each(|warning| warn(warning)));
    if options.free_search {
        model.free_search();
    }
    Ok(Translation { scope, objective, float_outputs })
}

fn format_solution(scope: &Scope, float_outputs: &[Option<Int>], solution: &[i64]) -> String {
    let mut text = String::new();
    for Output { name, is_array, ranges, operands } in &scope.outputs {
        _ = write!(text, "{name} = ");
        if !ranges.is_empty() {
            _ = write!(text, "array{}d(", ranges.len());
            ranges.iter().for_each(|(first, last)| _ = write!(text, "{first}..{last}, "));
        }
        text.push_str(if *is_array { "[" } else { "" });
        for (index, &operand) in operands.iter().enumerate() {
            text.push_str(if index > 0 { ", " } else { "" });
            _ = match (operand, scope.get_int(operand).map_or(0, |x| solution[x])) {
                (Operand::Constant(value), _) => write!(text, "{value}"),
                (Operand::Truth(truth), _) => write!(text, "{truth}"),
                (Operand::Variable(_), value) if scope.is_bool(operand) => write!(text, "{}", value == 1),
                (Operand::Variable(_), value) => write!(text, "{value}"),
                (Operand::FloatConstant(value), _) => write!(text, "{value:?}"),
                (Operand::FloatVariable(index), _) => {
                    let mut values = scope.floats[index].definition.iter().zip(float_outputs[index]);
                    values.try_for_each(|(fraction, numerator)| {
                        text.write_str(&fraction.format_value(solution[numerator]))
                    })
                }
            };
        }
        text.extend([if *is_array { "]" } else { "" }, if ranges.is_empty() { ";\n" } else { ");\n" }]);
    }
    text + "----------\n"
}

fn format_statistics(
    model: &Model,
    statistics: Statistics,
    started: Instant,
    solution_count: u64,
    [objective, bound]: [Option<i64>; 2],
) -> String {
    let (Statistics { nodes, dead_ends, restarts, peak_depth, elapsed }, (variable_count, propagator_count)) =
        (statistics, model.measure_engine());
    let mut text = String::new();
    let mut add = |name: &str, value: &dyn std::fmt::Display| _ = writeln!(text, "%%%mzn-stat: {name}={value}");
    add("initTime", &started.elapsed().saturating_sub(elapsed).as_secs_f64());
    add("solveTime", &elapsed.as_secs_f64());
    add("variables", &variable_count);
    add("propagators", &propagator_count);
    add("nodes", &nodes);
    add("failures", &dead_ends);
    add("restarts", &restarts);
    add("peakDepth", &peak_depth);
    add("nSolutions", &solution_count);
    objective.iter().for_each(|value| add("objective", value));
    bound.iter().for_each(|value| add("objectiveBound", value));
    text + "%%%mzn-stat-end\n"
}
