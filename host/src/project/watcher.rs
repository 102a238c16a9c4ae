//! Loads a server's workspace in the background, and again when its files or the client's roots change.
//!
//! Each such change begins a new *round*. A call waits until the latest round has loaded what it needs, and
//! a round that is no longer the latest stops indexing.

use super::inputs::Inputs;
use super::loader::{Loader, Need};
use super::plan::Plan;
use super::read::Solution;
use super::workspace::Workspace;
use crate::memory;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;
use std::sync::mpsc::{self, Receiver, Sender};
use std::time::{Duration, SystemTime};
use tokio::sync::watch;
use tokio::time::{Instant, timeout, timeout_at};

const CHECK_EVERY: Duration = Duration::from_secs(3);
/// A client may say that it has roots, and never give them.
const ROOTS_WAIT: Duration = Duration::from_secs(2);

/// The handle by which calls wait for the workspace, and the client moves it.
pub struct Watcher {
    state: watch::Sender<State>,
    wake: Sender<()>,
}

#[derive(Default)]
struct State {
    workspace: Workspace,
    round: u64,
    /// How much this round has loaded.
    loaded: Option<Need>,
    /// What this round was read from, once it has been.
    inputs: Option<Arc<Inputs>>,
    /// Until when calls wait for the roots that the client has been asked for.
    roots_due: Option<Instant>,
}

impl State {
    fn begin_round(&mut self) {
        self.round += 1;
        self.loaded = None;
        self.inputs = None;
    }
}

impl Watcher {
    /// Starts to load a workspace.
    pub fn start(mut loader: Loader, workspace: Workspace) -> Arc<Self> {
        loader.forget();
        let (wake, woken) = mpsc::channel();
        let state = watch::Sender::new(State {
            workspace,
            ..State::default()
        });
        let watcher = Arc::new(Self { state, wake });
        let background = watcher.clone();
        std::thread::spawn(move || background.run(loader, &woken));
        watcher
    }

    /// Makes calls wait a little for [`Watcher::receive_roots`].
    pub fn expect_roots(&self) {
        let due = Instant::now() + ROOTS_WAIT;
        self.state.send_modify(|state| state.roots_due = Some(due));
    }

    /// Moves to the workspace of the client's roots. With `None` the client would not say, and it stays.
    pub fn receive_roots(&self, workspace: Option<Workspace>) {
        self.state.send_modify(|state| {
            state.roots_due = None;
            if let Some(workspace) = workspace.filter(|new| *new != state.workspace) {
                state.workspace = workspace;
                state.begin_round();
            }
        });
        let _ = self.wake.send(());
    }

    /// Returns once what a call needs is loaded, or else after `limit`.
    pub async fn wait_for(&self, need: Need, limit: Duration) {
        let ready = async {
            self.wait_for_roots().await;
            self.wait_for_round(need).await;
            // An assistant edits or restores, and asks at once. The next regular check would come too late.
            let inputs = self.state.borrow().inputs.clone();
            if need == Need::References && inputs.is_some_and(|inputs| inputs.is_due()) {
                self.check_inputs();
                self.wait_for_round(need).await;
            }
        };
        let _ = timeout(limit, ready).await;
    }

    async fn wait_for_roots(&self) {
        let roots_due = self.state.borrow().roots_due;
        if let Some(due) = roots_due.filter(|due| *due > Instant::now()) {
            let _ = timeout_at(due, self.wait_until(|state| state.roots_due.is_none())).await;
        }
    }

    async fn wait_for_round(&self, need: Need) {
        self.wait_until(|state| state.loaded >= Some(need)).await;
    }

    async fn wait_until(&self, holds: impl Fn(&State) -> bool) {
        let mut changes = self.state.subscribe();
        let _ = changes.wait_for(holds).await;
    }

    /// Begins a round if the files of the latest one have changed.
    fn check_inputs(&self) {
        let (round, inputs) = {
            let state = self.state.borrow();
            (state.round, state.inputs.clone())
        };
        if inputs.is_some_and(|inputs| inputs.have_changed()) {
            self.update(round, State::begin_round);
            let _ = self.wake.send(());
        }
    }

    fn is_latest(&self, round: u64) -> bool {
        self.state.borrow().round == round
    }

    /// Changes the state, unless another round has begun.
    fn update(&self, round: u64, change: impl FnOnce(&mut State)) {
        self.state.send_if_modified(|state| {
            let is_latest = state.round == round;
            if is_latest {
                change(state);
            }
            is_latest
        });
    }

    fn run(&self, mut loader: Loader, woken: &Receiver<()>) {
        loop {
            let (round, workspace) = {
                let state = self.state.borrow();
                (state.round, state.workspace.clone())
            };
            // If this thread died, every later call would wait out its limit, and get an old answer.
            let load = AssertUnwindSafe(|| self.load(round, &workspace, &mut loader));
            let solution = catch_unwind(load).ok();
            if solution.is_none() {
                loader.forget();
            }
            self.update(round, |state| state.loaded = Some(Need::References));
            let load_pages = AssertUnwindSafe(|| loader.load_pages(|| self.is_latest(round)));
            let _ = catch_unwind(load_pages);
            memory::release_freed();

            while self.is_latest(round) {
                if woken.recv_timeout(CHECK_EVERY).is_ok() {
                    continue;
                }
                self.check_inputs();
                if loader.has_damaged_set() {
                    self.update(round, State::begin_round);
                }
                // Not every source file is among the inputs, yet an edit to any may declare a name.
                if let Some(solution) = &solution {
                    loader.scan_names(solution);
                }
            }
        }
    }

    fn load(&self, round: u64, workspace: &Workspace, loader: &mut Loader) -> Solution {
        let started = SystemTime::now();
        let mut solution = workspace.read();
        let plan = Plan::new(&solution);
        let mut files = std::mem::take(&mut solution.inputs);
        files.extend(plan.awaited.iter().cloned());
        let inputs = Arc::new(Inputs::new(files, started));
        self.update(round, |state| state.inputs = Some(inputs));

        let on_versions = || self.update(round, |state| state.loaded = Some(Need::Versions));
        let is_wanted = || self.is_latest(round);
        loader.load(workspace, &solution, &plan, on_versions, is_wanted);
        solution
    }
}
