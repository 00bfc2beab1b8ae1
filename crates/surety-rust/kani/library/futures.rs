//! An executor that polls in a loop and needs no waking.

use std::cell::{Cell, RefCell};
use std::future::{Future, poll_fn};
use std::pin::{Pin, pin};
use std::ptr::null;
use std::task::{Context, Poll, Waker};

type Task = Pin<Box<dyn Future<Output = ()>>>;

/// The tasks of the running [`block_on_with_spawn`]. One that is being polled is taken out of its place.
#[derive(Default)]
struct Executor {
    tasks: RefCell<Vec<Option<Task>>>,
    is_done: RefCell<Vec<bool>>,
}

thread_local! {
    static EXECUTOR: Cell<*const Executor> = const { Cell::new(null()) };
}

/// Picks the task to poll next.
pub trait SchedulingStrategy {
    fn pick_task(&mut self, num_tasks: usize) -> (usize, SchedulingAssumption);
}

/// Whether executions in which the picked task has already finished may be dropped.
pub enum SchedulingAssumption {
    CanAssumeRunning,
    CannotAssumeRunning,
}

/// Polls the tasks in turn.
#[derive(Default)]
pub struct RoundRobin {
    index: usize,
}

impl SchedulingStrategy for RoundRobin {
    fn pick_task(&mut self, num_tasks: usize) -> (usize, SchedulingAssumption) {
        self.index = (self.index + 1) % num_tasks;
        (self.index, SchedulingAssumption::CannotAssumeRunning)
    }
}

/// A future that is ready once its task has finished.
pub struct JoinHandle {
    index: usize,
}

impl Future for JoinHandle {
    type Output = ();

    fn poll(self: Pin<&mut Self>, _: &mut Context) -> Poll<()> {
        if with_executor(|executor| executor.is_done.borrow()[self.index]) { Poll::Ready(()) } else { Poll::Pending }
    }
}

/// Polls the future until it is ready.
pub fn block_on<T>(future: impl Future<Output = T>) -> T {
    let mut future = pin!(future);
    loop {
        if let Poll::Ready(value) = poll(future.as_mut()) {
            return value;
        }
    }
}

/// Runs the future, and all that it spawns, to the end.
pub fn block_on_with_spawn<F: Future<Output = ()> + Sync + 'static>(future: F, mut strategy: impl SchedulingStrategy) {
    let executor = Executor::default();
    assert!(EXECUTOR.replace(&executor).is_null(), "`block_on_with_spawn` cannot be nested");
    spawn(future);
    let mut finished = 0;
    while finished < executor.tasks.borrow().len() {
        let (index, assumption) = strategy.pick_task(executor.tasks.borrow().len());
        let Some(mut task) = executor.tasks.borrow_mut()[index].take() else {
            crate::assume(matches!(assumption, SchedulingAssumption::CannotAssumeRunning));
            continue;
        };
        if poll(task.as_mut()).is_ready() {
            executor.is_done.borrow_mut()[index] = true;
            finished += 1;
        } else {
            executor.tasks.borrow_mut()[index] = Some(task);
        }
    }
    EXECUTOR.set(null());
}

/// Adds a task to the running [`block_on_with_spawn`].
pub fn spawn<F: Future<Output = ()> + Sync + 'static>(future: F) -> JoinHandle {
    with_executor(|executor| {
        let index = executor.tasks.borrow().len();
        executor.tasks.borrow_mut().push(Some(Box::pin(future)));
        executor.is_done.borrow_mut().push(false);
        JoinHandle { index }
    })
}

/// Lets other tasks run.
pub fn yield_now() -> impl Future<Output = ()> {
    let mut has_yielded = false;
    poll_fn(move |_| if std::mem::replace(&mut has_yielded, true) { Poll::Ready(()) } else { Poll::Pending })
}

fn with_executor<R>(action: impl FnOnce(&Executor) -> R) -> R {
    action(unsafe { EXECUTOR.get().as_ref() }.expect("`spawn` is for use within `block_on_with_spawn`"))
}

fn poll<F: Future + ?Sized>(future: Pin<&mut F>) -> Poll<F::Output> {
    future.poll(&mut Context::from_waker(Waker::noop()))
}
