//! The figures that `--stats` prints.

use serde::{Deserialize, Serialize};
use std::fmt;
use std::ops::AddAssign;

/// The work of one function, or of all. Times are summed over the workers.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub struct Statistics {
    pub explorations: u64,
    /// It includes `solver_seconds`.
    pub explore_seconds: f64,
    pub solver_seconds: f64,
    /// It includes the wait for the replay binary.
    pub replay_seconds: f64,
    pub instructions: u64,
    pub states: u64,
    pub merges: u64,
    pub solver_queries: u64,
    pub sat_calls: u64,
    pub terms: u64,
    pub effort: u64,
}

#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub struct RunStatistics {
    /// Finding the toolchain and opening the IR of std.
    pub toolchain_seconds: f64,
    /// Compiling the code with its harnesses, and indexing the IR.
    pub compile_seconds: f64,
    pub check_seconds: f64,
    /// Of this process, without rustc and the replays.
    pub peak_memory_bytes: u64,
    pub work: Statistics,
}

impl AddAssign for Statistics {
    fn add_assign(&mut self, other: Statistics) {
        self.explorations += other.explorations;
        self.explore_seconds += other.explore_seconds;
        self.solver_seconds += other.solver_seconds;
        self.replay_seconds += other.replay_seconds;
        self.instructions += other.instructions;
        self.states += other.states;
        self.merges += other.merges;
        self.solver_queries += other.solver_queries;
        self.sat_calls += other.sat_calls;
        self.terms += other.terms;
        self.effort += other.effort;
    }
}

impl fmt::Display for RunStatistics {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let work = &self.work;
        let interpreting = work.explore_seconds - work.solver_seconds;
        let speed = if interpreting > 0.0 { work.instructions as f64 / interpreting / 1e6 } else { 0.0 };
        writeln!(f, "  toolchain     {:8.3} s", self.toolchain_seconds)?;
        writeln!(f, "  compile       {:8.3} s", self.compile_seconds)?;
        writeln!(f, "  check         {:8.3} s, in which the workers together spent", self.check_seconds)?;
        writeln!(f, "    interpreting{interpreting:8.3} s in {} explorations", work.explorations)?;
        writeln!(f, "    solving     {:8.3} s", work.solver_seconds)?;
        writeln!(f, "    replaying   {:8.3} s", work.replay_seconds)?;
        writeln!(f, "  instructions  {}, {speed:.1} million a second of interpreting", work.instructions)?;
        writeln!(f, "  states        {}, with {} merges", work.states, work.merges)?;
        writeln!(f, "  solver calls  {}, of which {} reached SAT", work.solver_queries, work.sat_calls)?;
        writeln!(f, "  terms         {}", work.terms)?;
        writeln!(f, "  effort        {}", work.effort)?;
        writeln!(f, "  peak memory   {} MiB", self.peak_memory_bytes >> 20)
    }
}

pub fn peak_memory_bytes() -> u64 {
    // SAFETY: all zeros is a valid `rusage`, and `getrusage` writes only within it.
    let usage = unsafe {
        let mut usage: libc::rusage = std::mem::zeroed();
        libc::getrusage(libc::RUSAGE_SELF, &mut usage);
        usage
    };
    let unit = if cfg!(target_os = "macos") { 1 } else { 1024 };
    usage.ru_maxrss as u64 * unit
}
