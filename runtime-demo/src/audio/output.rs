//! The end of the mixer. Whoever takes samples from it, the recording gets the same ones.

use std::fs::File;
use std::io::BufWriter;
use std::path::Path;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use hound::{SampleFormat, WavSpec, WavWriter};
use rodio::mixer::MixerSource;

use super::sound::{CHANNELS, RATE};
use crate::physics::STEPS_PER_SECOND;

const SAMPLES_PER_STEP: usize = (RATE.get() / STEPS_PER_SECOND) as usize * CHANNELS.get() as usize;
/// A WAV file counts its bytes in 32 bits.
const MAX_RECORDED: u32 = u32::MAX / 2 - (1 << 20);

#[derive(Clone)]
pub(super) struct Output(Arc<Mutex<State>>);

struct State {
    mix: MixerSource,
    recording: hound::Result<Option<WavWriter<BufWriter<File>>>>,
    /// The steps until speakers that take nothing count as gone.
    patience: u32,
}

impl Output {
    pub fn new(mix: MixerSource) -> Self {
        Self(Arc::new(Mutex::new(State { mix, recording: Ok(None), patience: 0 })))
    }

    pub fn record(&self, path: &Path) -> hound::Result<()> {
        let (channels, sample_rate) = (CHANNELS.get(), RATE.get());
        let spec = WavSpec {
            channels,
            sample_rate,
            bits_per_sample: 16,
            sample_format: SampleFormat::Int,
        };
        self.lock().recording = Ok(Some(WavWriter::create(path, spec)?));
        Ok(())
    }

    /// For the speakers' thread.
    pub fn take(&self, count: usize) -> Vec<i16> {
        let mut state = self.lock();
        state.patience = STEPS_PER_SECOND;
        state.mix(count)
    }

    pub fn step(&self) {
        let mut state = self.lock();
        match state.patience.checked_sub(1) {
            Some(left) => state.patience = left,
            None => drop(state.mix(SAMPLES_PER_STEP)),
        }
    }

    pub fn finish(&self) -> hound::Result<()> {
        std::mem::replace(&mut self.lock().recording, Ok(None))?.map_or(Ok(()), WavWriter::finalize)
    }

    fn lock(&self) -> MutexGuard<'_, State> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl State {
    fn mix(&mut self, count: usize) -> Vec<i16> {
        // An empty mixer gives `None`, and the cast clips.
        let mut next = || (self.mix.next().unwrap_or(0.0) * f32::from(i16::MAX)) as i16;
        let samples: Vec<i16> = (0..count).map(|_| next()).collect();
        if let Ok(Some(writer)) = &mut self.recording
            && writer.len() < MAX_RECORDED
            && let Err(error) = samples.iter().try_for_each(|sample| writer.write_sample(*sample))
        {
            self.recording = Err(error);
        }
        samples
    }
}
