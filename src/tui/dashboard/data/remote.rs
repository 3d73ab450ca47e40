//! Values that a background thread works out for a page.

use std::sync::mpsc::{Sender, channel};
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use color_eyre::eyre::Result;

use super::Store;
use crate::report::Filter;
use crate::tui::Waker;
use crate::tui::dashboard::context::Context;

/// A shorter wait is not shown, as that would only flicker.
const NOTICEABLE: Duration = Duration::from_millis(120);

/// A job takes every core, so the frame that answers the key is let out first.
const HEAD_START: Duration = Duration::from_millis(2);

type Job = Box<dyn FnOnce(&mut Store) + Send>;
type Slot<T> = Arc<Mutex<Option<Result<T>>>>;

/// A thread that owns a [`Store`], and does jobs with it in turn.
pub struct Worker(Sender<Job>);

impl Worker {
    pub fn start(store: impl FnOnce() -> Store + Send + 'static, waker: Waker) -> Self {
        let (jobs, queue) = channel::<Job>();
        std::thread::spawn(move || {
            let mut store = store();
            while let Ok(first) = queue.recv() {
                std::thread::sleep(HEAD_START);
                for job in [first].into_iter().chain(queue.try_iter()) {
                    job(&mut store);
                    waker.wake();
                }
            }
        });
        Self(jobs)
    }

    pub fn tell(&self, job: impl FnOnce(&mut Store) + Send + 'static) {
        // The thread ends only by a panic, which ends the program.
        let _ = self.0.send(Box::new(job));
    }
}

/// How a page's data stands.
#[derive(Default)]
pub struct Status {
    /// The filter and the [`Context::edition`] of the latest question.
    asked: Option<(Filter, u64)>,
    /// The filter of the answer that the page holds.
    answered: Option<Filter>,
    waiting_since: Option<Instant>,
    pub error: Option<String>,
}

impl Status {
    pub fn has_data(&self) -> bool {
        self.answered.is_some()
    }

    pub fn is_waiting(&self) -> bool {
        self.waiting_since.is_some()
    }

    pub fn is_slow(&self) -> bool {
        self.waiting_since.is_some_and(|since| since.elapsed() >= NOTICEABLE)
    }

    /// What the page holds is for this filter, not an earlier one.
    pub fn is_for(&self, filter: &Filter) -> bool {
        self.answered.as_ref() == Some(filter)
    }
}

pub struct Remote<T> {
    slot: Slot<T>,
    pub status: Status,
}

impl<T> Default for Remote<T> {
    fn default() -> Self {
        Self { slot: Slot::default(), status: Status::default() }
    }
}

impl<T: Send + 'static> Remote<T> {
    /// Starts the job if the filter or the data have changed, and hands over each answer once.
    pub fn poll(
        &mut self,
        cx: &Context,
        job: impl FnOnce(&mut Store, &Filter) -> Result<T> + Send + 'static,
    ) -> Option<T> {
        self.poll_on(&cx.worker, cx, job)
    }

    pub fn poll_on(
        &mut self,
        worker: &Worker,
        cx: &Context,
        job: impl FnOnce(&mut Store, &Filter) -> Result<T> + Send + 'static,
    ) -> Option<T> {
        let question = Some((cx.filter.clone(), cx.edition));
        if self.status.asked != question {
            (self.slot, self.status.asked) = (Slot::default(), question);
            self.status.waiting_since.get_or_insert_with(Instant::now);
            let (slot, filter) = (Arc::downgrade(&self.slot), cx.filter.clone());
            // A question that was overtaken, or whose page has closed, costs nothing.
            worker.tell(move |store| {
                let Some(slot) = slot.upgrade() else { return };
                let answer = job(store, &filter);
                if let Ok(mut slot) = slot.lock() {
                    *slot = Some(answer);
                }
            });
        }
        let answer = self.slot.lock().ok()?.take()?;
        self.status.waiting_since = None;
        self.status.answered = Some(cx.filter.clone());
        self.status.error = answer.as_ref().err().map(|error| format!("{error:#}"));
        answer.ok()
    }

    /// Makes the next poll ask again.
    pub fn expire(&mut self) {
        self.status.asked = None;
    }
}
