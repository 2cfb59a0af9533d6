//! A decoded sound, and one playing of it.

use std::io::Cursor;
use std::num::NonZero;
use std::sync::{Arc, Weak};
use std::time::Duration;

use anyhow::{Result, anyhow, ensure};
use config_core::Live;
use rodio::conversions::{ChannelCountConverter, SampleRateConverter};
use rodio::{ChannelCount, Decoder, SampleRate, Source};

pub(super) const CHANNELS: ChannelCount = NonZero::new(2).unwrap();
pub(super) const RATE: SampleRate = NonZero::new(44_100).unwrap();
const MAX_MINUTES: usize = 5;
/// A change of volume is spread over a few milliseconds, or it would click.
const MAX_GAIN_CHANGE: f32 = 1.0 / 512.0;

/// Samples in the mixer's own format.
#[derive(Clone)]
pub struct Sound(Arc<[f32]>);

/// It reads its volumes for every sample, which costs two atomic loads.
pub(super) struct Voice {
    sound: Sound,
    position: usize,
    is_looping: bool,
    volumes: [Live<f32>; 2],
    gain: f32,
    owner: Weak<()>,
}

impl Sound {
    /// Decodes WAV or Ogg Vorbis.
    pub fn decode(bytes: Vec<u8>) -> Result<Self> {
        // The decoders panic on some headers, such as one with a sample rate of 0.
        std::panic::catch_unwind(|| Self::convert(bytes)).map_err(|_| anyhow!("it is damaged"))?
    }

    fn convert(bytes: Vec<u8>) -> Result<Self> {
        let decoder = Decoder::try_from(Cursor::new(bytes))?;
        let limit = MAX_MINUTES * 60 * RATE.get() as usize * usize::from(CHANNELS.get());
        // `UniformSourceIterator` would take Vorbis's empty first packet for the end.
        let (channels, rate) = (decoder.channels(), decoder.sample_rate());
        let resampled = SampleRateConverter::new(decoder, rate, RATE, channels);
        let converted = ChannelCountConverter::new(resampled, channels, CHANNELS);
        let samples: Arc<[f32]> = converted.take(limit + 1).collect();
        ensure!(!samples.is_empty(), "it has no samples");
        ensure!(samples.len() <= limit, "it is over {MAX_MINUTES} minutes long");
        Ok(Self(samples))
    }
}

impl Voice {
    pub fn new(sound: &Sound, volumes: [&Live<f32>; 2], owner: &Arc<()>) -> Self {
        Self {
            sound: sound.clone(),
            position: 0,
            is_looping: false,
            gain: volumes[0].get() * volumes[1].get(),
            volumes: volumes.map(Live::clone),
            owner: Arc::downgrade(owner),
        }
    }

    pub fn looping(self) -> Self {
        Self { is_looping: true, ..self }
    }
}

impl Iterator for Voice {
    type Item = f32;

    fn next(&mut self) -> Option<f32> {
        if self.is_looping && self.position == self.sound.0.len() {
            self.position = 0;
        }
        let sample = self.sound.0.get(self.position).filter(|_| self.owner.strong_count() > 0)?;
        self.position += 1;
        let wanted = self.volumes[0].get() * self.volumes[1].get();
        self.gain = wanted.clamp(self.gain - MAX_GAIN_CHANGE, self.gain + MAX_GAIN_CHANGE);
        Some(sample * self.gain)
    }
}

impl Source for Voice {
    fn current_span_len(&self) -> Option<usize> {
        None
    }

    fn channels(&self) -> ChannelCount {
        CHANNELS
    }

    fn sample_rate(&self) -> SampleRate {
        RATE
    }

    fn total_duration(&self) -> Option<Duration> {
        None
    }
}
