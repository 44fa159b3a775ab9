//! Job-shop scheduling: each job visits the machines in its own order, a machine works on one job at a time, and the
//! last job should end as early as it can.
//!
//! `cargo run --example job_shop -- --svg > job_shop.svg` draws the Gantt chart in colour.

use std::error::Error;

use backtrail::Solver;
use backtrail::model::Model;

const MACHINES: usize = 6;

/// The steps of each job, as a machine and a duration. This is ft06, by Fisher and Thompson (1963).
const JOBS: [[(usize, i64); MACHINES]; 6] = [
    [(2, 1), (0, 3), (1, 6), (3, 7), (5, 3), (4, 6)],
    [(1, 8), (2, 5), (4, 10), (5, 10), (0, 10), (3, 4)],
    [(2, 5), (3, 4), (5, 8), (0, 9), (1, 1), (4, 7)],
    [(1, 5), (0, 5), (2, 5), (3, 3), (4, 8), (5, 9)],
    [(2, 9), (1, 3), (4, 5), (5, 4), (0, 3), (3, 1)],
    [(1, 3), (3, 3), (5, 9), (0, 10), (4, 4), (2, 1)],
];

/// One step of a job, with its place in the schedule.
struct Step {
    job: char,
    machine: usize,
    start: i64,
    end: i64,
}

/// A shortest schedule, job by job, and its length.
fn schedule() -> Result<(Vec<Step>, i64), Box<dyn Error>> {
    let mut model = Model::new();
    let horizon: i64 = JOBS.as_flattened().iter().map(|&(_, duration)| duration).sum();
    let makespan = model.int(0..=horizon);
    let mut steps = Vec::new();
    for (job, route) in ('A'..).zip(JOBS) {
        let starts = model.int_vec(route.len(), 0..=horizon);
        for (index, (machine, duration)) in route.into_iter().enumerate() {
            model.post((starts[index] + duration).le(starts.get(index + 1).unwrap_or(&makespan)));
            steps.push((job, machine, starts[index], duration));
        }
    }
    for machine in 0..MACHINES {
        let visits = steps.iter().filter(|step| step.1 == machine);
        model.disjunctive(visits.map(|&(.., start, duration)| (start, duration)));
    }
    let shortest = model.minimize(makespan);

    // Several schedules are equally short, and one thread always finds the same one.
    let best = Solver::new(model).threads(1).best(&shortest)?.ok_or("there is no schedule")?;
    let placed = steps.into_iter().map(|(job, machine, start, duration)| {
        let start = best.solution[start];
        Step { job, machine, start, end: start + duration }
    });
    Ok((placed.collect(), best.value))
}

fn print_text(steps: &[Step], makespan: i64) {
    for machine in 0..MACHINES {
        let busy = |time| steps.iter().find(|step| step.machine == machine && (step.start..step.end).contains(&time));
        let row: String = (0..makespan).map(|time| busy(time).map_or('.', |step| step.job)).collect();
        println!("machine {machine}  {row}");
    }
    let axis = Vec::from_iter((0..=makespan).step_by(5).map(|time| format!("{time:<5}"))).concat();
    println!("     time  {}\n\nThe shortest schedule takes {makespan}.", axis.trim_end());
}

fn print_svg(steps: &[Step], makespan: i64) {
    let (x, y) = (|time: i64| 90 + 13 * time, |machine: usize| 12 + 36 * machine);
    let label = |x: i64, y: usize, text: String| println!(r#"<text x="{x}" y="{y}">{text}</text>"#);
    let (width, height) = (x(makespan) + 20, y(MACHINES) + 28);
    print!(r#"<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}" "#);
    println!(r#"viewBox="0 0 {width} {height}" font-family="sans-serif" font-size="13" text-anchor="middle">"#);
    println!(r#"<rect width="{width}" height="{height}" fill="white"/>"#);
    for time in (0..=makespan).step_by(5) {
        println!(r#"<path d="M{} 6V{}" stroke="lightgray"/>"#, x(time), y(MACHINES));
        label(x(time), y(MACHINES) + 16, time.to_string());
    }
    (0..MACHINES).for_each(|machine| label(x(0) / 2, y(machine) + 19, format!("machine {machine}")));
    for &Step { job, machine, start, end } in steps {
        let (left, top, length, hue) = (x(start), y(machine), x(end) - x(start), u32::from(job) * 137 % 360);
        print!(r#"<rect x="{left}" y="{top}" width="{length}" height="28" "#);
        println!(r#"fill="hsl({hue},65%,75%)" stroke="black"/>"#);
        label(left + length / 2, top + 19, job.to_string());
    }
    println!("</svg>");
}

fn main() -> Result<(), Box<dyn Error>> {
    let (steps, makespan) = schedule()?;
    let print = if std::env::args().any(|argument| argument == "--svg") { print_svg } else { print_text };
    print(&steps, makespan);
    Ok(())
}

#[test]
fn the_schedule_is_feasible_and_has_the_known_optimum() {
    let (steps, makespan) = schedule().unwrap();
    assert_eq!(Vec::from_iter(steps.iter().map(|step| (step.machine, step.end - step.start))), JOBS.as_flattened());
    for (index, later) in steps.iter().enumerate() {
        assert!(0 <= later.start && later.end <= makespan);
        for earlier in &steps[..index] {
            assert!(earlier.job != later.job || earlier.end <= later.start);
            assert!(earlier.machine != later.machine || earlier.end <= later.start || later.end <= earlier.start);
        }
    }
    assert_eq!(makespan, 55);
}
