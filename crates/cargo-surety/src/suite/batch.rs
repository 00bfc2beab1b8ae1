//! Gets a record for every row of a batch. One process is enough, unless a row ends it for the others.

use super::answer::{Answer, Limit, Verdict};
use super::attempt::{Attempt, Ending};
use super::judge::judge;
use super::plan::{Batch, Task};
use super::results::Record;
use std::collections::HashSet;
use std::time::Duration;

/// How much of a compiler's message goes into a cell.
const MOST_ERROR_LINES: usize = 3;

/// `settle` may hear of a row twice, early and from the final report. The later record counts.
pub fn run(batch: &Batch, build_time: Duration, settle: &dyn Fn(Record)) -> anyhow::Result<()> {
    let answer = |(entry, row): Task, answers: &[&Answer]| settle(judge(entry, row, answers));
    let mut groups = vec![batch.tasks.clone()];
    while let Some(tasks) = groups.pop() {
        let mut attempt = Attempt::new(&tasks, batch.lanes, build_time);
        let mut settled = HashSet::new();
        let ending = attempt.run(|attempt| {
            for &task in &tasks {
                if !settled.contains(&task.0.line)
                    && let Some(answers) = attempt.answers_for(task)
                {
                    settled.insert(task.0.line);
                    answer(task, &answers);
                }
            }
        })?;
        let mut open = Vec::new();
        for &task in &tasks {
            match attempt.answers_for(task) {
                Some(answers) => answer(task, &answers),
                None => open.push(task),
            }
        }
        let (mut again, mut alone) = (Vec::new(), Vec::new());
        for &task in &open {
            match fate(task, &open, &tasks, &attempt, &ending) {
                Fate::Answered(last) => answer(task, &[&last]),
                Fate::Again => again.push(task),
                Fate::Alone => alone.push(vec![task]),
            }
        }
        groups.extend(alone);
        groups.extend((!again.is_empty()).then_some(again));
    }
    Ok(())
}

/// What becomes of a row that its process did not answer.
enum Fate {
    Answered(Box<Answer>),
    /// Another row was at fault.
    Again,
    /// It may have been at fault, which a process of its own will show.
    Alone,
}

/// `open` are the rows left of the attempt's `tasks`. Not all of them go `Again`, so the groups shrink.
fn fate(task: Task, open: &[Task], tasks: &[Task], attempt: &Attempt, ending: &Ending) -> Fate {
    let names = |(entry, row): &Task, job: &str| row.recipe.matches(&entry.harness, job);
    let started = |task: &Task| attempt.running.iter().find(|(job, _)| names(task, job)).map(|(_, start)| *start);
    let stopped = |limit: Option<Limit>, reason: String| {
        // A cap is a wall only if the search met it, and not the build.
        let verdict = if limit.is_some() && started(&task).is_some() { Verdict::Inconclusive } else { Verdict::Absent };
        let seconds = started(&task).map_or(0.0, |start| start.elapsed().as_secs_f64());
        Fate::Answered(Box::new(Answer { verdict, limit, seconds, ..Answer::absent(reason) }))
    };
    match ending {
        Ending::Overdue(job) if names(&task, job) => {
            stopped(Some(Limit::Time), format!("the search reached the timeout of {} s", task.1.time.as_secs_f64()))
        }
        Ending::Overdue(job) if open.iter().any(|other| names(other, job)) => Fate::Again,
        Ending::Overdue(job) => stopped(None, format!("`{job}`, which no row names, did not end")),
        Ending::Cut { .. } if tasks.len() > 1 && started(&task).is_some() => Fate::Alone,
        Ending::Cut { .. } if tasks.len() > 1 && open.iter().any(|other| started(other).is_some()) => Fate::Again,
        Ending::Cut { limit, reason } => stopped(*limit, reason.clone()),
        Ending::Reported { errors } => {
            let about = |(entry, _): &Task| errors.iter().find(|error| error.contains(&format!("`{}`", entry.harness)));
            match about(&task) {
                Some(error) => stopped(None, brief(error)),
                // A name that matches nothing can keep the whole process from starting.
                None if attempt.answers.is_empty() && open.iter().any(|other| about(other).is_some()) => Fate::Again,
                None => {
                    let general = errors.iter().find(|&error| open.iter().all(|other| about(other) != Some(error)));
                    stopped(
                        None,
                        general.map_or(format!("nothing is called `{}`", task.0.harness), |error| brief(error)),
                    )
                }
            }
        }
    }
}

fn brief(error: &str) -> String {
    let lines = error.trim_start_matches("error: ").lines().map(str::trim).filter(|line| !line.is_empty());
    lines.take(MOST_ERROR_LINES).collect::<Vec<_>>().join(" ")
}
