//! A run, and the streams that it is written to.

use super::output::{Output, Pace};
use super::run::{Happened, Inputs, Run};
use crate::error::FeedError;

pub struct Venue {
    pub run: Run,
    outputs: Vec<Output>,
    /// The earliest of their timers, with its output's place.
    next_timer: Option<(i64, usize)>,
    /// That of the last step or timer.
    pub time: i64,
}

impl Venue {
    pub fn new(inputs: &Inputs) -> Result<Self, FeedError> {
        Ok(Self { run: Run::new(inputs)?, outputs: Vec::new(), next_timer: None, time: i64::MIN })
    }

    pub fn add(&mut self, output: Output) {
        self.outputs.push(output);
        self.find_next_timer();
    }

    /// Takes over the outputs of a venue that has caught up with this one.
    pub fn append(&mut self, mut other: Self) {
        self.outputs.append(&mut other.outputs);
        self.find_next_timer();
    }

    /// Ends the snapshots of its outputs.
    pub fn go_online(&mut self, time: i64, pace: Pace) -> Result<(), FeedError> {
        for output in &mut self.outputs {
            output.go_online(time, pace)?;
        }
        self.find_next_timer();
        Ok(())
    }

    /// Whether a transaction is open that the run must still publish.
    #[inline]
    pub fn is_awaited(&self) -> bool {
        self.outputs.iter().any(Output::is_awaited)
    }

    /// The recordings get all that there is so far.
    pub fn save(&mut self) -> Result<(), FeedError> {
        for output in &mut self.outputs {
            output.save(&self.run.market, self.time)?;
        }
        self.find_next_timer();
        Ok(())
    }

    #[inline]
    fn find_next_timer(&mut self) {
        let mut earliest = None;
        for (at, output) in self.outputs.iter().enumerate() {
            if let Some(time) = output.timer()
                && earliest.is_none_or(|(other, _)| time < other)
            {
                earliest = Some((time, at));
            }
        }
        self.next_timer = earliest;
    }

    #[inline]
    pub fn next_time(&self) -> Option<i64> {
        match (self.next_timer, self.run.next_time()) {
            (Some((timer, _)), Some(step)) => Some(timer.min(step)),
            (timer, step) => timer.map(|(time, _)| time).or(step),
        }
    }

    /// Takes the next timer or step. It also gives the earliest time at which a listener gets what that has published.
    ///
    /// Of equal times the timer goes first, since a command may yet be posted for that time.
    #[inline]
    pub fn advance(&mut self, inputs: &Inputs) -> Result<(Happened, Option<i64>), FeedError> {
        let next_step = self.run.next_time();
        if let Some((time, at)) = self.next_timer.filter(|&(time, _)| next_step.is_none_or(|step| time <= step)) {
            self.time = time;
            let news = self.outputs[at].on_timer(&self.run.market, time)?;
            self.find_next_timer();
            return Ok((Happened::Nothing, news));
        }
        let Some(time) = next_step else { return Ok((Happened::Nothing, None)) };
        self.time = time;
        let happened = self.run.advance(inputs)?;
        let mut news = None;
        for output in &mut self.outputs {
            if let Some(date) = output.after_step(&self.run.market)? {
                news = Some(news.map_or(date, |news: i64| news.min(date)));
            }
        }
        self.find_next_timer();
        Ok((happened, news))
    }

    /// Takes the steps that are in the snapshots.
    pub fn run_to_start(&mut self, inputs: &Inputs) -> Result<(), FeedError> {
        while self.next_time().is_some_and(|time| time < inputs.start) {
            self.advance(inputs)?;
        }
        Ok(())
    }

    /// Goes as far as another venue of the same inputs has gone, with the timers up to `time`.
    pub fn catch_up(&mut self, steps: u64, time: i64, inputs: &Inputs) -> Result<(), FeedError> {
        let is_due = |(timer, _)| timer <= time;
        while (self.run.steps < steps && self.run.next_time().is_some()) || self.next_timer.is_some_and(is_due) {
            self.advance(inputs)?;
        }
        Ok(())
    }
}
