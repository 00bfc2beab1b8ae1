//! One process that works on rows, watched from outside until it ends or passes a cap.

use super::answer::{Answer, Limit};
use super::feed::{Event, Feed};
use super::manifest::Row;
use super::plan::Task;
use anyhow::Context;
use serde_json::Value;
use std::fs::File;
use std::path::Path;
use std::process::{Command, ExitStatus};
use std::time::{Duration, Instant};
use surety_process::{Child, Scratch};

const POLL: Duration = Duration::from_millis(20);
/// Weighing a tree reads the status of every process on the machine.
const WEIGH_EVERY: Duration = Duration::from_millis(200);
/// A search that stops by itself says where it was, so it gets this long to do so.
const GRACE: Duration = Duration::from_secs(5);
/// For the native builds and runs of a differential test, which come after the search.
const DIFFERENTIAL_GRACE: Duration = Duration::from_secs(300);

pub struct Attempt<'t> {
    /// They share a build and a memory cap.
    tasks: &'t [Task<'t>],
    lanes: usize,
    build_time: Duration,
    /// The names of the jobs, once the build is over.
    pub planned: Option<Vec<String>>,
    pub running: Vec<(String, Instant)>,
    pub answers: Vec<Answer>,
    last_event: Instant,
}

pub enum Ending {
    /// The process gave its report, whose results are now the `answers`, or refused its arguments.
    Reported { errors: Vec<String> },
    /// This job passed its time, and the process was ended.
    Overdue(String),
    /// The process died or was ended, through no known job's fault.
    Cut { limit: Option<Limit>, reason: String },
}

impl<'t> Attempt<'t> {
    pub fn new(tasks: &'t [Task<'t>], lanes: usize, build_time: Duration) -> Attempt<'t> {
        let (lanes, last_event) = (lanes.min(tasks.len()), Instant::now());
        Attempt { tasks, lanes, build_time, planned: None, running: Vec::new(), answers: Vec::new(), last_event }
    }

    /// Calls `on_answer` whenever more jobs have finished.
    pub fn run(&mut self, mut on_answer: impl FnMut(&Attempt)) -> anyhow::Result<Ending> {
        let scratch = Scratch::new()?;
        let (stdout, stderr) = (scratch.path().join("stdout"), scratch.path().join("stderr"));
        let mut command = self.command()?;
        // A process that is killed leaves its temporary files, so they go into a folder that is removed from here.
        command.env("TMPDIR", scratch.path()).env("NO_COLOR", "1");
        command.stdout(File::create(&stdout)?).stderr(File::create(&stderr)?);
        let mut feed = Feed::attach(&mut command, &scratch.path().join("feed"))?;
        let mut child = Child::spawn(&mut command)?;
        let mut next_weighing = Instant::now();
        loop {
            let has_ended = child.has_ended();
            let answered = self.answers.len();
            feed.news()?.into_iter().for_each(|event| self.note(event));
            if has_ended {
                return Ok(self.read_report(child.wait()?.status, &stdout, &stderr));
            }
            if self.answers.len() > answered {
                on_answer(self);
            }
            if let Some(ending) = self.overdue() {
                return Ok(ending);
            }
            if Instant::now() >= next_weighing {
                if let Some(ending) = self.overweight(child.resident_bytes()) {
                    return Ok(ending);
                }
                next_weighing = Instant::now() + WEIGH_EVERY;
            }
            std::thread::sleep(POLL);
        }
    }

    /// The answers for a row, once every job that it names has finished.
    pub fn answers_for(&self, (entry, row): Task) -> Option<Vec<&Answer>> {
        let is_named = |name: &String| row.recipe.matches(&entry.harness, name);
        let jobs = self.planned.as_ref()?.iter().filter(|name| is_named(name)).count();
        let answers: Vec<_> = self.answers.iter().filter(|answer| is_named(&answer.name)).collect();
        (jobs > 0 && answers.len() >= jobs).then_some(answers)
    }

    fn shared(&self) -> &Row {
        self.tasks[0].1
    }

    fn command(&self) -> anyhow::Result<Command> {
        let Row { folder, recipe, memory_mib, .. } = self.shared();
        let mut command = Command::new(std::env::current_exe().context("cannot find this program")?);
        command.current_dir(folder).args([if recipe.is_pair { "equiv" } else { "verify" }, "--json"]);
        command.arg(format!("--timeout={}", self.longest_time().as_secs_f64()));
        command.arg(format!("--memory={memory_mib}")).arg(format!("--jobs={}", self.lanes));
        // Unlike Kani's `--harness`, this does not take every name that contains the row's.
        command.args(self.tasks.iter().map(|(entry, _)| format!("--function={}", entry.harness)));
        command.args(&recipe.arguments);
        end_with_this_thread(&mut command);
        Ok(command)
    }

    fn longest_time(&self) -> Duration {
        self.tasks.iter().map(|(_, row)| row.time).max().unwrap_or_default()
    }

    fn note(&mut self, event: Event) {
        self.last_event = Instant::now();
        match event {
            Event::Planned(names) => self.planned.get_or_insert_default().extend(names),
            Event::Started(name) => self.running.push((name, self.last_event)),
            Event::Finished(name, result) => {
                if let Some(at) = self.running.iter().position(|(running, _)| *running == name) {
                    self.running.remove(at);
                }
                self.answers.push(Answer { name, ..Answer::from_json(&result) });
            }
        }
    }

    fn overdue(&self) -> Option<Ending> {
        if self.running.is_empty() && self.last_event.elapsed() > self.build_time {
            let reason = format!("the build took over {} s; raise --build-timeout", self.build_time.as_secs_f64());
            return Some(Ending::Cut { limit: Some(Limit::Time), reason });
        }
        let late = self.running.iter().find(|(name, start)| start.elapsed() > self.time_allowed(name));
        late.map(|(name, _)| Ending::Overdue(name.clone()))
    }

    fn time_allowed(&self, job: &str) -> Duration {
        let rows = self.tasks.iter().filter(|(entry, row)| row.recipe.matches(&entry.harness, job));
        match rows.map(|(_, row)| row.time).max() {
            Some(time) if time < self.longest_time() => time,
            _ if self.shared().recipe.is_differential() => self.longest_time() + DIFFERENTIAL_GRACE,
            _ => self.longest_time() + GRACE,
        }
    }

    fn overweight(&self, resident_bytes: u64) -> Option<Ending> {
        let cap_mib = self.shared().memory_mib;
        let what = if self.planned.is_some() { "its processes" } else { "the build" };
        let reason = format!("{what} passed the memory limit of {cap_mib} MiB");
        let caps = if self.running.is_empty() { self.lanes } else { self.running.len() };
        let is_over = resident_bytes >> 20 >= u64::from(cap_mib) * caps as u64;
        is_over.then_some(Ending::Cut { limit: Some(Limit::Memory), reason })
    }

    fn read_report(&mut self, status: ExitStatus, stdout: &Path, stderr: &Path) -> Ending {
        let read = |path| String::from_utf8_lossy(&std::fs::read(path).unwrap_or_default()).into_owned();
        let report: Value = serde_json::from_str(&read(stdout)).unwrap_or_default();
        let complaint = read(stderr).trim().to_owned();
        let Some(results) = report["results"].as_array() else {
            return match status.code() {
                Some(2) if self.planned.is_none() => Ending::Reported { errors: vec![complaint] },
                _ => {
                    let last_words = complaint.lines().last().unwrap_or_default();
                    Ending::Cut { limit: None, reason: format!("the process died ({status}) {last_words}") }
                }
            };
        };
        self.answers = results.iter().map(Answer::from_json).collect();
        self.planned = Some(self.answers.iter().map(|answer| answer.name.clone()).collect());
        let errors = report["errors"].as_array().into_iter().flatten().filter_map(Value::as_str);
        Ending::Reported { errors: errors.map(str::to_owned).collect() }
    }
}

/// If the suite is killed outright, nothing holds the process to its caps any longer.
#[cfg(target_os = "linux")]
fn end_with_this_thread(command: &mut Command) {
    use std::os::unix::process::CommandExt;
    // SAFETY: `prctl` is a plain system call, which may be made between `fork` and `exec`.
    unsafe {
        command.pre_exec(|| {
            libc::prctl(libc::PR_SET_PDEATHSIG, libc::SIGTERM as libc::c_ulong);
            Ok(())
        })
    };
}

#[cfg(not(target_os = "linux"))]
fn end_with_this_thread(_: &mut Command) {}
